use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;
use engine::model::sources;
use serde_json::{Value, json};

use super::batch::Batch;
use super::client::{Connection, InCollection, items, text};
use super::files;
use super::output::Format;
use crate::service::subjects::staff_list::{Choices, DateOrder, Field};

/// Bring a collection in line with a staff list. Exits with 1 if the list has problems, or a photo was refused
#[derive(clap::Args)]
#[command(after_help = "Examples:
  eigengate import staff.xlsx --photos photos/
  eigengate import staff.csv --column external_id=Badge --dates day_first --photos photos/ --apply")]
pub struct Args {
    /// A CSV or XLSX file with a row for each person
    list: PathBuf,
    /// Pictures, or folders of them, that are called by each person's id or name
    #[arg(long, value_name = "DIR")]
    photos: Option<PathBuf>,
    /// A column, by its heading or number, that holds external_id, name, first_name, last_name, department,
    /// groups, valid_from, valid_until, status or photo. `FIELD=` uses none [default: by the headings]
    #[arg(long, value_name = "FIELD=COLUMN", value_parser = parse_column)]
    column: Vec<(Field, Option<String>)>,
    /// How to read 03/04/2027, if no date of the list shows it
    #[arg(long, value_name = "ORDER")]
    dates: Option<DateOrder>,
    /// The list has only some people: disable nobody for being missing from it
    #[arg(long)]
    partial: bool,
    /// Make the changes. Without it, they are only shown
    #[arg(long)]
    apply: bool,
    #[command(flatten)]
    within: InCollection,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args) -> Result<bool> {
    let client = args.connection.client()?;
    let photos = args.photos()?;
    let mut request = json!({
        "file": base64_simd::STANDARD.encode_to_string(files::read(&args.list)?),
        "columns": Choices::from_iter(args.column.clone()),
        "dates": args.dates,
        "photos": Vec::from_iter(photos.keys()),
        "partial": args.partial,
    });
    let send =
        |request: &Value| client.call("POST", "/v1/import", &args.within.query(), request.to_string().as_bytes());
    let mut reply = send(&request)?;
    let is_sound = items(&reply["problems"]).next().is_none();
    if !(args.apply && is_sound) {
        let next = if is_sound {
            "nothing has changed yet; add --apply"
        } else {
            "nothing can be imported until these are mended"
        };
        let lacking = without_photo(&reply, |person| items(&person["photos"]).next().is_some());
        args.format.print(&reply, |reply| [described(reply), lacking, vec![next.into()]].concat())?;
        return Ok(is_sound);
    }
    request["apply"] = true.into();
    reply = send(&request)?;
    let files_of =
        |person: &Value| Vec::from_iter(items(&person["photos"]).filter_map(|path| photos.get(&text(path)).cloned()));
    let people = items(&reply["people"]).map(|person| (text(&person["subject"]), files_of(person)));
    let people = people.filter(|(_, files)| !files.is_empty()).collect();
    let pictures = Batch { client: &client, query: args.within.query(), force: false }.enroll(&people)?;
    let lacking = without_photo(&reply, |person| pictures.has_taken(&text(&person["subject"])));
    reply["pictures"] = serde_json::to_value(&pictures)?;
    args.format.print(&reply, |reply| [described(reply), pictures.lines(), lacking].concat())?;
    Ok(pictures.refused.is_empty())
}

impl Args {
    /// By their paths within the folder.
    fn photos(&self) -> Result<BTreeMap<String, PathBuf>> {
        let Some(folder) = &self.photos else { return Ok(BTreeMap::new()) };
        let within = |path: PathBuf| (path.strip_prefix(folder).unwrap_or(&path).to_string_lossy().into_owned(), path);
        Ok(sources::find(folder)?.into_iter().map(|source| within(source.path)).collect())
    }
}

fn described(reply: &Value) -> Vec<String> {
    let heading = |number: &Value| text(&reply["headings"][number.as_u64().unwrap_or(1) as usize - 1]);
    let columns = reply["columns"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(field, number)| format!("{field}={}", heading(number)));
    let mut lines = vec![format!("columns: {}", Vec::from_iter(columns).join(", "))];
    for person in items(&reply["people"]).filter(|person| person["effect"] != "unchanged") {
        lines.push(format!("{} {}: {}", text(&person["effect"]), text(&person["subject"]), text(&person["changes"])));
    }
    for (field, label) in
        [("notes", "note"), ("unmatched_photos", "nobody's photo, or two people's"), ("problems", "problem")]
    {
        lines.extend(items(&reply[field]).map(|item| format!("{label}: {}", text(item))));
    }
    let count =
        |effect| format!("{effect}: {}", items(&reply["people"]).filter(|person| person["effect"] == effect).count());
    lines.push(["added", "changed", "disabled", "unchanged"].map(count).join("; "));
    lines
}

/// A line for each person who would be let in, and has no sample.
fn without_photo(reply: &Value, gains_one: impl Fn(&Value) -> bool) -> Vec<String> {
    let lacks_one = |person: &&Value| person["disabled"] == false && person["samples"] == 0 && !gains_one(person);
    items(&reply["people"]).filter(lacks_one).map(|person| format!("no photo: {}", text(&person["subject"]))).collect()
}

fn parse_column(text: &str) -> Result<(Field, Option<String>), String> {
    let (field, column) = text.split_once('=').ok_or("write it as FIELD=COLUMN, such as external_id=Badge")?;
    let field = Field::from_str(field, true).map_err(|_| format!("{field} is no field; --help lists them"))?;
    Ok((field, (!column.is_empty()).then(|| column.into())))
}
