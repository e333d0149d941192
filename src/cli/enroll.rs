use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use engine::model::sources::{self, Source};
use serde::Serialize;

use super::batch::{self, Batch};
use super::client::{Connection, Look};
use super::output::Format;

/// A folder with one of these names holds pictures, and is nobody's name.
const PICTURE_FOLDERS: [&str; 8] = ["photo", "photos", "pictures", "pics", "images", "img", "faces", "fotos"];

/// Enroll people in a running service. Exits with 1 if any picture was refused
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  eigengate enroll --subject \"Ada Lovelace\" ada-1.jpg ada-2.jpg\n  eigengate enroll staff/"
)]
pub struct Args {
    /// A folder with a folder for each person, or a flat folder whose files are named after them; or, with
    /// --subject, that person's pictures
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    #[arg(long)]
    subject: Option<String>,
    /// Pass the quality gate, and the checks for a wrong or a doubled person
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    look: Look,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Outcome {
    #[serde(flatten)]
    pictures: batch::Outcome,
    /// The people of whom no picture was taken.
    no_photo: Vec<String>,
}

pub fn run(args: Args) -> Result<bool> {
    let client = args.connection.client()?;
    let people = args.people()?;
    let pictures = Batch { client: &client, query: args.look.query(), force: args.force }.enroll(&people)?;
    let no_photo = people.into_keys().filter(|subject| !pictures.has_taken(subject)).collect();
    let outcome = Outcome { pictures, no_photo };
    args.format.print(&outcome, |Outcome { pictures, no_photo }| {
        pictures
            .lines()
            .into_iter()
            .chain(no_photo.iter().map(|name| format!("no photo was taken of {name}")))
            .collect()
    })?;
    Ok(outcome.pictures.refused.is_empty() && outcome.no_photo.is_empty())
}

impl Args {
    /// Each person's files. A person's folder may have none.
    fn people(&self) -> Result<BTreeMap<String, Vec<PathBuf>>> {
        let mut people = BTreeMap::<_, Vec<_>>::new();
        for path in &self.paths {
            ensure!(path.exists(), "there is no {}", path.display());
            match &self.subject {
                Some(subject) if path.is_file() => people.entry(subject.clone()).or_default().push(path.clone()),
                Some(subject) => {
                    people
                        .entry(subject.clone())
                        .or_default()
                        .extend(sources::find(path)?.into_iter().map(|one| one.path));
                }
                None => {
                    ensure!(path.is_dir(), "say whose picture {} is, with --subject NAME", path.display());
                    for (person, files) in people_in(path)? {
                        ensure!(
                            !people.contains_key(&person) || person.contains(char::is_alphabetic),
                            "two of the folders have a picture called {person}; give the folder that holds them both"
                        );
                        people.entry(person).or_default().extend(files);
                    }
                }
            }
        }
        Ok(people)
    }
}

fn people_in(folder: &Path) -> Result<BTreeMap<String, Vec<PathBuf>>> {
    let mut people = BTreeMap::<_, Vec<_>>::new();
    for Source { path, person } in sources::find(folder)? {
        people.entry(person).or_default().push(path);
    }
    for inner in sources::folders(folder)? {
        let name = inner.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if !PICTURE_FOLDERS.contains(&name.to_lowercase().as_str()) {
            people.entry(name).or_default();
        } else if people.remove(&name).is_some() {
            for (person, files) in people_in(&inner)? {
                people.entry(person).or_default().extend(files);
            }
        }
    }
    Ok(people)
}
