use std::path::PathBuf;

use anyhow::Result;
use jiff::tz::TimeZone;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use super::client::{Connection, InCollection, items, query, text};
use super::files;
use super::output::{Format, columns};

/// Report who came in, with each day's first and last entry
#[derive(clap::Args)]
#[command(after_help = "Examples:
  eigengate entries --from 2030-01-01 --until 2030-01-31 --csv january.csv
  eigengate entries --by door --door front")]
pub struct Args {
    /// The first day [default: all that the audit trail holds]
    #[arg(long, value_name = "DATE")]
    from: Option<String>,
    /// The last day
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
    #[arg(long, default_value = "person", value_parser = ["person", "door"])]
    by: String,
    /// Only this door
    #[arg(long)]
    door: Option<String>,
    /// Only this person
    #[arg(long)]
    subject: Option<String>,
    /// Write it to a file, for a spreadsheet
    #[arg(long, value_name = "FILE", conflicts_with = "json")]
    csv: Option<PathBuf>,
    #[command(flatten)]
    within: InCollection,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args) -> Result<()> {
    let client = args.connection.client()?;
    let id_of = |name: &String| {
        let path = format!("/v1/subjects/{}", utf8_percent_encode(name, NON_ALPHANUMERIC));
        client.call("GET", &path, &args.within.query(), &[]).map(|subject| text(&subject["id"]))
    };
    let subject_id = args.subject.as_ref().map(id_of).transpose()?;
    let filters = query([
        ("from", args.from),
        ("until", args.until),
        ("by", Some(args.by)),
        ("door", args.door),
        ("subject_id", subject_id),
    ]);
    let options = [args.within.query(), filters].concat();
    match &args.csv {
        Some(file) => files::write(file, &client.fetch("GET", "/v1/entries.csv", &options, &[])?),
        None => args.format.print(&client.call("GET", "/v1/entries", &options, &[])?, table),
    }
}

fn table(reply: &Value) -> Vec<String> {
    let zone_name = text(&reply["time_zone"]);
    let zone = TimeZone::get(&zone_name).unwrap_or(TimeZone::UTC);
    let clock =
        |time: &Value| text(time).parse().map_or("-".into(), |time| zone.to_datetime(time).strftime("%R").to_string());
    let cells = |row: &Value| {
        let person = row["display_name"].as_str().or(row["subject"].as_str()).unwrap_or("Erased person");
        let cell = |field: &str| text(&row[field]);
        [
            cell("date"),
            person.into(),
            cell("external_id"),
            clock(&row["first"]),
            clock(&row["last"]),
            cell("entries"),
            cell("doors"),
        ]
    };
    let mut lines =
        columns(["Date", "Person", "Id", "First", "Last", "Entries", "Doors"], items(&reply["rows"]).map(cells));
    lines.push(format!("Times are in {zone_name}."));
    lines
}
