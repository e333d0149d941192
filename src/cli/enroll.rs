use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use serde::Serialize;

use super::client::{Client, Connection, Look, Refusal};
use super::output::{Bar, Format};
use engine::model::sources::{self, Source};
use engine::progress::Progress;

/// Enroll people in a running service. Exits with 1 if any picture was refused
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  eigengate enroll --subject \"Ada Lovelace\" ada-1.jpg ada-2.jpg\n  eigengate enroll staff/"
)]
pub struct Args {
    /// A folder with a folder for each person; or, with --subject, that person's pictures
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

#[derive(Default, Serialize)]
struct Outcome {
    /// The number of pictures taken, by subject.
    enrolled: BTreeMap<String, usize>,
    /// The same, of pictures that wait for an admin's approval.
    pending: BTreeMap<String, usize>,
    refused: Vec<Refused>,
}

enum Answer {
    Enrolled,
    Pending,
    Refused(Refused),
}

#[derive(Serialize)]
struct Refused {
    file: String,
    subject: String,
    code: String,
    detail: String,
}

pub fn run(args: Args) -> Result<bool> {
    let client = args.connection.client()?;
    let sources = args.sources()?;
    let bar = Bar::new();
    bar.begin("Enrolling", sources.len());
    let mut by_person = BTreeMap::<_, Vec<_>>::new();
    for Source { path, person } in sources {
        by_person.entry(person).or_default().push(path);
    }
    // A person's pictures go in order, since each is checked against those before it.
    let of_person = |(subject, paths): (&String, &Vec<PathBuf>)| {
        paths
            .iter()
            .map(|path| args.send(&client, subject, path).inspect(|_| bar.advance()))
            .collect::<Result<Vec<_>>>()
    };
    let answers = by_person.par_iter().map(of_person).collect::<Result<Vec<_>>>()?;
    drop(bar);
    let mut outcome = Outcome::default();
    for (subject, answers) in by_person.keys().zip(answers) {
        for answer in answers {
            match answer {
                Answer::Enrolled => *outcome.enrolled.entry(subject.clone()).or_default() += 1,
                Answer::Pending => *outcome.pending.entry(subject.clone()).or_default() += 1,
                Answer::Refused(refused) => outcome.refused.push(refused),
            }
        }
    }
    args.format.print(&outcome, Outcome::lines)?;
    Ok(outcome.refused.is_empty())
}

impl Outcome {
    fn lines(&self) -> Vec<String> {
        let refused =
            self.refused.iter().map(|Refused { file, code, detail, .. }| format!("refused {file}: {detail} ({code})"));
        let pending = self
            .pending
            .iter()
            .map(|(subject, count)| format!("waiting for an admin's approval: {count} of {subject}"));
        let total = format!(
            "pictures enrolled: {}; people: {}; pictures refused: {}",
            self.enrolled.values().sum::<usize>(),
            self.enrolled.len(),
            self.refused.len()
        );
        refused.chain(pending).chain([total]).collect()
    }
}

impl Args {
    fn sources(&self) -> Result<Vec<Source>> {
        let mut all = Vec::new();
        for path in &self.paths {
            ensure!(path.exists(), "there is no {}", path.display());
            ensure!(
                path.is_dir() || self.subject.is_some(),
                "say whose picture {} is, with --subject NAME",
                path.display()
            );
            all.extend(if path.is_dir() {
                sources::find(path)?
            } else {
                vec![Source { path: path.clone(), person: String::new() }]
            });
        }
        Ok(all
            .into_iter()
            .map(|source| Source { person: self.subject.clone().unwrap_or(source.person), ..source })
            .collect())
    }

    /// A refusal that would meet every picture alike is an error.
    fn send(&self, client: &Client, subject: &str, path: &PathBuf) -> Result<Answer> {
        let refused = |code, detail| {
            Ok(Answer::Refused(Refused { file: path.display().to_string(), subject: subject.into(), code, detail }))
        };
        let file = match std::fs::read(path) {
            Ok(file) => file,
            Err(cause) => return refused("unreadable".into(), cause.to_string()),
        };
        let query = [self.look.query(), vec![("subject", subject.into()), ("force", self.force.to_string())]].concat();
        let error = match client.call("POST", "/v1/enroll", &query, &file) {
            Ok(reply) if reply["pending"] == true => return Ok(Answer::Pending),
            Ok(_) => return Ok(Answer::Enrolled),
            Err(error) => error,
        };
        match error.downcast()? {
            Refusal { status: 400 | 409 | 413 | 415 | 422, code, detail } => refused(code, detail),
            refusal => Err(refusal.into()),
        }
    }
}
