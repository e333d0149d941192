//! A temporary folder in which to run the binary.

use std::ops::Range;
use std::path::PathBuf;
use std::process::{Command, Output};

use engine::face::drawn;
use engine::imaging::Grey;
use serde_json::Value;

pub struct Bench(tempfile::TempDir);

impl Bench {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn image(&self, name: &str) -> image::DynamicImage {
        image::open(self.path(name)).unwrap()
    }

    /// Writes `FOLDER/pPERSON/SHOT.png`.
    pub fn people(&self, folder: &str, people: Range<u64>, shots: Range<u64>) {
        for (person, shot) in people.flat_map(|person| shots.clone().map(move |shot| (person, shot))) {
            self.write(
                &format!("{folder}/p{person}/{shot}.png"),
                drawn::portrait(person, 100 * person + shot).to_png(),
            );
        }
    }

    /// Writes a picture of one grey level.
    pub fn flat(&self, name: &str, side: usize, level: u8) {
        self.write(name, Grey::from_fn(side, side, |_, _| level).to_png());
    }

    /// Standard output of a command that must succeed.
    #[track_caller]
    pub fn run(&self, command: &str) -> String {
        let output = self.output(command);
        assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    pub fn json(&self, command: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{command} --json"))).unwrap()
    }

    #[track_caller]
    pub fn refuses(&self, command: &str, cause: &str) {
        let output = self.output(command);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains(cause), "{command}: {message}");
    }

    fn output(&self, command: &str) -> Output {
        Command::new(env!("CARGO_BIN_EXE_eigengate")).args(command.split(' ')).current_dir(&self.0).output().unwrap()
    }
}

pub fn numbers(list: &Value) -> Vec<f64> {
    serde_json::from_value(list.clone()).unwrap()
}

#[track_caller]
pub fn assert_close(list: &Value, expected: &[f64]) {
    let is_close = |(got, expected): (&f64, &f64)| (got - expected).abs() <= 1e-4 * expected.abs().max(1.0);
    assert!(numbers(list).len() == expected.len() && numbers(list).iter().zip(expected).all(is_close), "{list}");
}

/// Everything that a page shows must be inside it.
#[track_caller]
pub fn assert_self_contained(page: &str) {
    assert!(page.contains("<img") && !page.contains("<script") && !page.contains("href="));
    assert_eq!(page.matches(" src=").count(), page.matches(" src=\"data:image/").count());
}
