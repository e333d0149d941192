//! Enrolls many people's pictures, and says what became of each.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use engine::progress::Progress;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};

use super::client::{Client, Query, Refusal, items, text};
use super::files;
use super::output::Bar;

/// In one request: the most pictures that the service takes, and few enough bytes for several at once.
const MOST_PICTURES: usize = 32;
const MOST_BYTES: usize = 50_000_000;

pub struct Batch<'a> {
    pub client: &'a Client,
    pub query: Query,
    /// Passes the quality gate and the guards.
    pub force: bool,
}

#[derive(Default, Serialize)]
pub struct Outcome {
    /// The number of pictures taken, by subject.
    pub enrolled: BTreeMap<String, usize>,
    /// The same, of pictures that wait for an admin's approval.
    pending: BTreeMap<String, usize>,
    pub refused: Vec<Refused>,
}

#[derive(Serialize)]
pub struct Refused {
    file: String,
    subject: String,
    code: String,
    detail: String,
}

/// A file, and what the service said of it: `pending`, or a `problem`.
type Answer<'a> = (&'a Path, Value);

impl Batch<'_> {
    pub fn enroll(&self, people: &BTreeMap<String, Vec<PathBuf>>) -> Result<Outcome> {
        let bar = Bar::new();
        bar.begin("Enrolling people", people.len());
        let answers = people.par_iter().map(|(subject, paths)| self.person(subject, paths).inspect(|_| bar.advance()));
        let answers = answers.collect::<Result<Vec<_>>>()?;
        let mut outcome = Outcome::default();
        for (subject, answers) in people.keys().zip(answers) {
            for (path, answer) in answers {
                let problem = &answer["problem"];
                if problem.is_null() {
                    let counts = if answer["pending"] == true { &mut outcome.pending } else { &mut outcome.enrolled };
                    *counts.entry(subject.clone()).or_default() += 1;
                    continue;
                }
                outcome.refused.push(Refused {
                    file: path.display().to_string(),
                    subject: subject.clone(),
                    code: text(&problem["code"]),
                    detail: text(&problem["detail"]).replace("pass force=true", "add --force"),
                });
            }
        }
        Ok(outcome)
    }

    /// A person's pictures go together, so that the service can tell which is the odd one.
    fn person<'a>(&self, subject: &str, paths: &'a [PathBuf]) -> Result<Vec<Answer<'a>>> {
        let mut answers = Vec::new();
        let mut waiting: Vec<(&Path, Vec<u8>)> = Vec::new();
        for path in paths {
            match files::picture(path) {
                Ok(file) => waiting.push((path, file)),
                Err(cause) => answers.push((path.as_path(), problem("unreadable", &cause.to_string()))),
            }
            let bytes: usize = waiting.iter().map(|(_, file)| file.len()).sum();
            if self.force || waiting.len() == MOST_PICTURES || bytes >= MOST_BYTES {
                answers.extend(self.send(subject, std::mem::take(&mut waiting))?);
            }
        }
        answers.extend(self.send(subject, waiting)?);
        Ok(answers)
    }

    /// A refusal that would meet every person alike is an error.
    fn send<'a>(&self, subject: &str, pictures: Vec<(&'a Path, Vec<u8>)>) -> Result<Vec<Answer<'a>>> {
        if pictures.is_empty() {
            return Ok(Vec::new());
        }
        let images = Vec::from_iter(pictures.iter().map(|(_, file)| base64_simd::STANDARD.encode_to_string(file)));
        let body = json!({"subject": subject, "images": images, "force": self.force.then_some(true)}).to_string();
        let route = if self.force { "/v1/enroll" } else { "/v1/enroll/each" };
        let answers = match self.client.call("POST", route, &self.query, body.as_bytes()) {
            Ok(reply) if self.force => vec![reply],
            Ok(reply) => items(&reply["pictures"]).cloned().collect(),
            Err(error) => match error.downcast()? {
                Refusal { status: 400 | 409 | 413 | 415 | 422, code, detail } => {
                    vec![problem(&code, &detail); pictures.len()]
                }
                refusal => return Err(refusal.into()),
            },
        };
        Ok(pictures.into_iter().map(|(path, _)| path).zip(answers).collect())
    }
}

impl Outcome {
    pub fn lines(&self) -> Vec<String> {
        let refused = |Refused { file, code, detail, .. }: &Refused| format!("refused {file}: {detail} ({code})");
        let pending = |(subject, count)| format!("waiting for an admin's approval: {count} of {subject}");
        let total = format!(
            "pictures enrolled: {}; people: {}; pictures refused: {}",
            self.enrolled.values().sum::<usize>(),
            self.enrolled.len(),
            self.refused.len()
        );
        self.refused.iter().map(refused).chain(self.pending.iter().map(pending)).chain([total]).collect()
    }

    /// Whether any picture of this person was taken, at once or to wait.
    pub fn has_taken(&self, subject: &str) -> bool {
        self.enrolled.contains_key(subject) || self.pending.contains_key(subject)
    }
}

fn problem(code: &str, detail: &str) -> Value {
    json!({"problem": {"code": code, "detail": detail}})
}
