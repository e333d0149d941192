//! The command line. Results go to standard output, and progress to standard error.

mod backup;
mod batch;
mod client;
mod demo;
mod enroll;
mod entries;
mod files;
mod import;
mod keys;
mod logging;
mod models;
mod output;
mod people;
mod project;
mod recognise;
mod serve;
mod storage;
mod study;
mod train;
mod visitor;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use clap::error::ContextKind;
use clap::{CommandFactory, Parser, Subcommand};

use crate::whole_numbers::without_point;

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
    Import(import::Args),
    People(people::Args),
    Visitor(visitor::Args),
    Entries(entries::Args),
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
    let Cli { command, serve } = parse();
    match dispatch(command.unwrap_or(Command::Serve(serve))) {
        Ok(is_yes) => ExitCode::from(u8::from(!is_yes)),
        Err(error) => {
            eprintln!("error: {}", output::printable(&format!("{error:#}")));
            ExitCode::from(2)
        }
    }
}

/// An argument such as `30.0` that is refused is tried again as `30`.
fn parse() -> Cli {
    let mut arguments = Vec::from_iter(std::env::args_os());
    loop {
        let refusal = match Cli::try_parse_from(&arguments) {
            Ok(cli) => return cli,
            Err(refusal) => refusal,
        };
        let value = refusal.get(ContextKind::InvalidValue).map(ToString::to_string).unwrap_or_default();
        let option = refusal.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
        let option = option.split(' ').next().unwrap_or_default();
        let is_it =
            |pair: &[OsString]| (pair[0] == option && pair[1] == *value) || pair[1] == *format!("{option}={value}");
        let Some((place, whole)) = arguments.windows(2).position(is_it).zip(without_point(&value)) else {
            refusal.exit()
        };
        arguments[place + 1] = arguments[place + 1].to_string_lossy().replace(&value, whole).into();
    }
}

fn dispatch(command: Command) -> Result<bool> {
    match command {
        Command::Enroll(args) => return enroll::run(args),
        Command::Import(args) => return import::run(args),
        Command::Verify(args) => return recognise::verify(args),
        Command::Ready(address) => return Ok(address.is_ready()),
        Command::Serve(args) => serve::run(args)?,
        Command::Demo(args) => demo::run(args)?,
        Command::Identify(args) => recognise::identify(args)?,
        Command::People(args) => people::run(args)?,
        Command::Visitor(args) => visitor::run(args)?,
        Command::Entries(args) => entries::run(args)?,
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
