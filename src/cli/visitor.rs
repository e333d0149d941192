use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::client::{Connection, Look, query, text};
use super::files;
use super::output::Format;

/// Give a visitor a day's access. They are erased when the day ends
#[derive(clap::Args)]
#[command(after_help = "Example:\n  eigengate visitor --name \"Grace Hopper\" --group guests grace.jpg")]
pub struct Args {
    picture: PathBuf,
    #[arg(long)]
    name: String,
    /// [default: all that the key may give]
    #[arg(long)]
    group: Vec<String>,
    /// Such as 2030-01-31 [default: today]
    #[arg(long)]
    date: Option<String>,
    #[command(flatten)]
    look: Look,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args) -> Result<()> {
    let options =
        query([("name", Some(args.name)), ("groups", Some(json!(args.group).to_string())), ("date", args.date)]);
    let options = [args.look.query(), options].concat();
    let reply = args.connection.client()?.call("POST", "/v1/visitors", &options, &files::read(&args.picture)?)?;
    args.format.print(&reply, |reply| {
        vec![format!("{} may come in until {}", text(&reply["subject"]), text(&reply["expires"]))]
    })
}
