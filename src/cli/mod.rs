//! The command line. Results go to standard output, and progress to standard error.

mod backup;
mod client;
mod demo;
mod enroll;
mod files;
mod keys;
mod logging;
mod models;
mod output;
mod project;
mod recognise;
mod serve;
mod storage;
mod study;
mod train;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

#[derive(Parser)]
#[command(version, about, args_conflicts_with_subcommands = true, next_help_heading = "With no command, it serves")]
#[command(after_help = "Examples:
  eigengate demo
  eigengate
  eigengate enroll --subject Ada ada.jpg
  eigengate identify visitor.jpg")]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: serve::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Run the service
    #[command(after_help = "Examples:
  eigengate serve --data /var/lib/eigengate
  eigengate serve --listen 0.0.0.0:8443 --tls-certificate cert.pem --tls-key key.pem")]
    Serve(serve::Args),
    /// Show enrolment, a match and a stranger turned away, with drawn faces and no set-up
    #[command(after_help = "Example:\n  eigengate demo --save faces/")]
    Demo(demo::Args),
    Enroll(enroll::Args),
    Identify(recognise::Identify),
    Verify(recognise::Verify),
    Keys(keys::Args),
    UseModel(models::UseModel),
    Backup(backup::Backup),
    Restore(backup::Restore),
    Train(train::Args),
    Project(project::Args),
    #[command(flatten)]
    Study(study::Command),
    /// Exit with 0 if the service is ready, as a container's health check
    #[command(after_help = "Example:\n  eigengate ready --url http://127.0.0.1:8080")]
    Ready(client::Address),
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  eigengate completions bash > ~/.local/share/bash-completion/completions/eigengate"
    )]
    Completions {
        shell: clap_complete::Shell,
    },
}

/// 0 for success, 1 for an answer of no, and 2 for an error.
pub fn run() -> ExitCode {
    let Cli { command, serve } = Cli::parse();
    match dispatch(command.unwrap_or(Command::Serve(serve))) {
        Ok(is_yes) => ExitCode::from(u8::from(!is_yes)),
        Err(error) => {
            eprintln!("error: {}", output::printable(&format!("{error:#}")));
            ExitCode::from(2)
        }
    }
}

fn dispatch(command: Command) -> Result<bool> {
    match command {
        Command::Enroll(args) => return enroll::run(args),
        Command::Verify(args) => return recognise::verify(args),
        Command::Ready(address) => return Ok(address.is_ready()),
        Command::Serve(args) => serve::run(args)?,
        Command::Demo(args) => demo::run(args)?,
        Command::Identify(args) => recognise::identify(args)?,
        Command::Keys(args) => keys::run(args)?,
        Command::UseModel(args) => models::use_model(args)?,
        Command::Backup(args) => backup::back_up(args)?,
        Command::Restore(args) => backup::restore(args)?,
        Command::Train(args) => train::run(args)?,
        Command::Project(args) => project::run(args)?,
        Command::Study(command) => study::run(command)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "eigengate", &mut script);
            std::io::Write::write_all(&mut std::io::stdout(), &script)?;
        }
    }
    Ok(true)
}
