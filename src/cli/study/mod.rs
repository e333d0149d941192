//! Commands that study pictures and models, with no service.

mod calibrate;
mod compress;
mod evaluate;
mod explore;
mod find;
mod picture;
mod reading;
mod roster;
mod spreadsheet;

use std::path::Path;

#[derive(clap::Subcommand)]
pub enum Command {
    Evaluate(evaluate::Args),
    Calibrate(calibrate::Args),
    Find(find::Args),
    Explore(explore::Args),
    Compress(compress::Args),
}

pub fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Evaluate(args) => evaluate::run(args),
        Command::Calibrate(args) => calibrate::run(args),
        Command::Find(args) => find::run(args),
        Command::Explore(args) => explore::run(args),
        Command::Compress(args) => compress::run(args),
    }
}

/// A report names its input without the folders above it, since reports get passed on.
fn title(input: &Path) -> String {
    input.file_name().unwrap_or(input.as_os_str()).display().to_string()
}
