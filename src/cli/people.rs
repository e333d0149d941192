use anyhow::Result;
use serde_json::{Value, json};

use super::client::{Connection, InCollection, items, query, text};
use super::output::{Format, columns};

/// List the people of a running service, or change many at once
#[derive(clap::Args)]
#[command(after_help = "Examples:
  eigengate people list --search emile
  eigengate people list --group staff --state no_photo
  eigengate people change Ada Ben --add-group night --valid-until 2030-01-31")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List people, by name
    List(List),
    /// Change the access of all the people named, or of none
    Change(Change),
}

#[derive(clap::Args)]
struct List {
    /// Parts of a name or an id, in any case and with or without accents
    #[arg(long)]
    search: Option<String>,
    #[arg(long)]
    group: Option<String>,
    #[arg(long, value_parser = ["active", "disabled", "outside_dates", "no_photo", "visitor"])]
    state: Option<String>,
    #[command(flatten)]
    within: InCollection,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Args)]
struct Change {
    /// As the first column of `people list` has them
    #[arg(required = true)]
    subjects: Vec<String>,
    #[arg(long, conflicts_with = "enable")]
    disable: bool,
    #[arg(long)]
    enable: bool,
    #[arg(long, value_name = "GROUP")]
    add_group: Vec<String>,
    #[arg(long, value_name = "GROUP")]
    remove_group: Vec<String>,
    /// Their first day, such as 2030-01-31; an empty one clears it
    #[arg(long, value_name = "DATE")]
    valid_from: Option<String>,
    /// Their last day; an empty one clears it
    #[arg(long, value_name = "DATE")]
    valid_until: Option<String>,
    #[command(flatten)]
    within: InCollection,
    #[command(flatten)]
    connection: Connection,
}

pub fn run(Args { action }: Args) -> Result<()> {
    match action {
        Action::List(args) => list(args),
        Action::Change(args) => change(args),
    }
}

fn list(args: List) -> Result<()> {
    let client = args.connection.client()?;
    let filters = query([("search", args.search), ("group", args.group), ("state", args.state)]);
    let mut people = Vec::new();
    let mut after = None;
    loop {
        let place = query([("limit", Some("1000".into())), ("after", after)]);
        let page = client.call("GET", "/v1/subjects", &[args.within.query(), filters.clone(), place].concat(), &[])?;
        people.extend(items(&page["subjects"]).cloned());
        after = page["next"].as_str().map(String::from);
        if after.is_none() {
            break;
        }
    }
    let row = |person: &Value| {
        let state = if person["disabled"] == true { "disabled" } else { "enabled" };
        let cell = |field: &str| text(&person[field]);
        [cell("subject"), cell("display_name"), cell("external_id"), cell("samples"), state.into(), cell("groups")]
    };
    args.format.print(&json!({"subjects": people}), |reply| {
        columns(["Subject", "Display name", "Id", "Samples", "State", "Groups"], items(&reply["subjects"]).map(row))
    })
}

fn change(args: Change) -> Result<()> {
    let mut request = json!({
        "subjects": args.subjects,
        "disabled": (args.disable || args.enable).then_some(args.disable),
        "add_groups": args.add_group,
        "remove_groups": args.remove_group,
    });
    for (field, date) in [("valid_from", args.valid_from), ("valid_until", args.valid_until)] {
        if let Some(date) = date {
            request[field] = (!date.is_empty()).then_some(date).into();
        }
    }
    args.connection.client()?.call("PATCH", "/v1/subjects", &args.within.query(), request.to_string().as_bytes())?;
    println!("changed: {}", args.subjects.len());
    Ok(())
}
