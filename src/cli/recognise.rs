use std::path::PathBuf;

use anyhow::Result;
use serde_json::Value;

use super::client::{Connection, Look};
use super::files;
use super::output::Format;

/// Ask a running service who is in a picture
#[derive(clap::Args)]
#[command(after_help = "Example:\n  eigengate identify visitor.jpg --json")]
pub struct Identify {
    /// How many candidates to list
    #[arg(long, default_value_t = 5)]
    top: usize,
    #[command(flatten)]
    probe: Probe,
}

/// Ask a running service whether a picture is of one subject. Exits with 0 for a match, 1 for none, 2 for an error
#[derive(clap::Args)]
#[command(after_help = "Example:\n  eigengate verify --subject Ada visitor.jpg && echo welcome")]
pub struct Verify {
    #[arg(long)]
    subject: String,
    #[command(flatten)]
    probe: Probe,
}

#[derive(clap::Args)]
struct Probe {
    picture: PathBuf,
    #[command(flatten)]
    look: Look,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    format: Format,
}

pub fn identify(Identify { top, probe }: Identify) -> Result<()> {
    probe.format.print(&probe.send("/v1/identify", ("top", top.to_string()))?, identified)
}

pub fn verify(Verify { subject, probe }: Verify) -> Result<bool> {
    let reply = probe.send("/v1/verify", ("subject", subject))?;
    probe.format.print(&reply, |reply| vec![verdict(reply, &reply["mse"])])?;
    Ok(reply["match"] == true)
}

/// A line for each face.
pub fn identified(reply: &Value) -> Vec<String> {
    let line = |face: &Value| {
        format!("{}: {}", face["subject"].as_str().unwrap_or("nobody"), verdict(face, &face["candidates"][0]["mse"]))
    };
    let lines: Vec<_> = reply["faces"].as_array().into_iter().flatten().map(line).collect();
    if lines.is_empty() { vec!["no face".into()] } else { lines }
}

pub fn verdict(decision: &Value, mse: &Value) -> String {
    let scores = mse
        .as_f64()
        .zip(decision["threshold"].as_f64())
        .map(|(mse, threshold)| format!(" (mse {mse:.5}, threshold {threshold:.5})"));
    let advice = decision["advice"].as_str().map(|advice| format!("; {advice}"));
    format!(
        "{}{}{}",
        decision["reason"].as_str().unwrap_or("no answer").replace('_', " "),
        scores.unwrap_or_default(),
        advice.unwrap_or_default()
    )
}

impl Probe {
    fn send(&self, path: &str, option: (&'static str, String)) -> Result<Value> {
        self.connection.client()?.call(
            "POST",
            path,
            &[self.look.query(), vec![option]].concat(),
            &files::read(&self.picture)?,
        )
    }
}
