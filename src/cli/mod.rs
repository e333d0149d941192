//! The command line. Results go to standard output, and progress to standard error.

mod files;
mod output;
mod project;
mod study;
mod train;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Train(train::Args),
    Project(project::Args),
    #[command(flatten)]
    Study(study::Command),
}

pub fn run() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Train(args) => train::run(args),
        Command::Project(args) => project::run(args),
        Command::Study(command) => study::run(command),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        },
        |()| ExitCode::SUCCESS,
    )
}
