//! Commands that study pictures and models, with no service.

mod compress;
mod evaluate;
mod explore;
mod find;
mod picture;
mod sitting;
mod spreadsheet;

use std::path::Path;
use std::sync::Arc;

use crate::model::Model;

/// Stands for the built-in model wherever a model file can.
const BUILT_IN: &str = "built-in";

#[derive(clap::Subcommand)]
pub enum Command {
    Evaluate(evaluate::Args),
    Find(find::Args),
    Explore(explore::Args),
    Compress(compress::Args),
}

pub fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Evaluate(args) => evaluate::run(args),
        Command::Find(args) => find::run(args),
        Command::Explore(args) => explore::run(args),
        Command::Compress(args) => compress::run(args),
    }
}

fn load_model(path: &Path) -> anyhow::Result<Arc<Model>> {
    super::files::model((path != BUILT_IN).then_some(path))
}

/// A report names its input without the folders above it, since reports get passed on.
fn title(input: &Path) -> String {
    input.file_name().unwrap_or(input.as_os_str()).display().to_string()
}
