//! What commands print.

use std::io::{ErrorKind, Write};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use engine::model::training::Skipped;
use engine::progress::Progress;

#[derive(clap::Args, Clone, Copy)]
pub struct Format {
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

impl Format {
    /// Prints `result`, or the lines that `for_people` makes of it.
    pub fn print<T: Serialize>(self, result: &T, for_people: impl FnOnce(&T) -> Vec<String>) -> Result<()> {
        let lines = if self.json {
            vec![serde_json::to_string(result)?]
        } else {
            for_people(result).iter().map(|line| printable(line)).collect()
        };
        let mut out = std::io::stdout().lock();
        match lines.iter().try_for_each(|line| writeln!(out, "{line}")) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        }
    }
}

/// Text in columns, under their headings.
pub fn columns<const N: usize>(headings: [&str; N], rows: impl Iterator<Item = [String; N]>) -> Vec<String> {
    let rows = Vec::from_iter([headings.map(String::from)].into_iter().chain(rows));
    let widths: [usize; N] = std::array::from_fn(|n| rows.iter().map(|row| row[n].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  "));
        String::from_iter(cells).trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

/// Keeps a name from steering the terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

pub fn name_skipped(skipped: &[Skipped]) {
    for Skipped { file, reason } in skipped {
        eprintln!("{}", printable(&format!("skipped {}: {reason}", file.display())));
    }
}

/// A bar on a terminal, and a line for each stage elsewhere.
pub struct Bar(ProgressBar);

impl Bar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{msg:24} {wide_bar} {pos}/{len}").expect("the template is fixed");
        Self(ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear))
    }
}

impl Progress for Bar {
    fn begin(&self, stage: &str, steps: usize) {
        if self.0.is_hidden() {
            eprintln!("{stage} ({steps})");
        }
        self.0.reset();
        self.0.set_length(steps as u64);
        self.0.set_message(stage.to_owned());
    }

    fn advance(&self) {
        self.0.inc(1);
    }
}
