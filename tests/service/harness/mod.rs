//! Starts the real binary, and moves its clock.

mod client;
mod receiver;
pub mod visitor;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

use engine::face::drawn;
use engine::model::{Model, sface};
use jiff::SignedDuration;
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Connection, PgConnection, SqliteConnection};

pub use client::Client;
pub use receiver::Receiver;

pub const ADMIN_KEY: &str = "an-admin-key-for-tests";

/// A data folder and a database, which outlive the processes that serve them.
#[derive(Clone)]
pub struct Site {
    home: Arc<tempfile::TempDir>,
    pub variables: Vec<(&'static str, String)>,
    offsets: Arc<Mutex<Offsets>>,
}

/// How far the service's time of day, and its time that has passed, are from the machine's.
#[derive(Default)]
struct Offsets {
    wall: SignedDuration,
    steady: Duration,
}

/// A running process, and an admin's client of it.
pub struct Server {
    pub site: Site,
    pub process: Child,
    log: PathBuf,
    client: Client,
}

impl Site {
    /// On PostgreSQL, if the tests were given one.
    pub fn new() -> Self {
        let database = std::env::var("EIGENGATE_TEST_POSTGRES").ok().map(|server| new_database(&server));
        database.into_iter().fold(Self::on_sqlite(), |site, url| site.with("EIGENGATE_DATABASE_URL", &url))
    }

    pub fn on_sqlite() -> Self {
        Self {
            home: Arc::new(tempfile::tempdir().unwrap()),
            variables: vec![
                ("EIGENGATE_ADMIN_KEY", ADMIN_KEY.into()),
                ("EIGENGATE_DOWNLOAD", "false".into()),
                ("EIGENGATE_MODELS", std::env::var("EIGENGATE_TEST_MODELS").unwrap_or("models".into())),
            ],
            offsets: Arc::default(),
        }
    }

    pub fn with(mut self, name: &'static str, value: &str) -> Self {
        self.variables.push((name, value.into()));
        self
    }

    pub fn without(mut self, name: &str) -> Self {
        self.variables.retain(|(found, _)| *found != name);
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: &[u8]) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// Of every process that it has had.
    pub fn logs(&self) -> String {
        let files = self.home.path().read_dir().unwrap().flatten().map(|entry| entry.path());
        files
            .filter(|path| path.extension().is_some_and(|ending| ending == "log"))
            .flat_map(std::fs::read_to_string)
            .collect()
    }

    pub async fn sqlite(&self) -> SqliteConnection {
        SqliteConnection::connect(self.path("data/eigengate.db").to_str().unwrap()).await.unwrap()
    }

    /// The time of day of the site's processes.
    pub fn now(&self) -> jiff::Timestamp {
        jiff::Timestamp::now() + self.offsets.lock().unwrap().wall
    }

    /// For the site's processes, this much time goes by at once.
    pub fn pass(&self, time: Duration) {
        self.offsets.lock().unwrap().steady += time;
        self.step_clock(time.try_into().unwrap());
    }

    /// Somebody sets their time of day.
    pub fn step_clock(&self, step: SignedDuration) {
        let mut offsets = self.offsets.lock().unwrap();
        offsets.wall += step;
        self.write("clock.new", format!("{} {}", offsets.wall.as_millis(), offsets.steady.as_millis()).as_bytes());
        std::fs::rename(self.path("clock.new"), self.path("clock")).unwrap();
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars()
            .filter(|(name, _)| (name.starts_with("EIGENGATE_") && name != "EIGENGATE_SIMD") || name.starts_with("HF_"))
        {
            command.env_remove(name);
        }
        command
            .current_dir(self.home.path())
            .env("EIGENGATE_LISTEN", "127.0.0.1:0")
            .env("NO_PROXY", "127.0.0.1")
            .envs(self.variables.clone());
        command
    }

    pub fn eigengate(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_eigengate"));
        command.args(arguments);
        command
    }

    /// The exit code, and all that was printed.
    pub fn run(&self, arguments: &[&str]) -> (i32, String) {
        let Output { status, stdout, stderr } = self.eigengate(arguments).output().unwrap();
        (status.code().unwrap(), String::from_utf8([stdout, stderr].concat()).unwrap())
    }

    pub fn succeed(&self, arguments: &[&str]) -> String {
        let Output { status, stdout, stderr } = self.eigengate(arguments).output().unwrap();
        assert!(status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    pub fn serve(&self) -> Server {
        self.serve_by(self.eigengate(&[]))
    }

    pub fn serve_by(&self, mut command: Command) -> Server {
        let log = self.path(&format!("{}.log", rand::random::<u32>()));
        let mut process =
            command.args(["--clock-offsets", "clock"]).stderr(File::create(&log).unwrap()).spawn().unwrap();
        let url = eventually("the service listens", || {
            let text = std::fs::read_to_string(&log).unwrap();
            assert!(process.try_wait().unwrap().is_none(), "the service ended: {text}");
            text.lines().find_map(|line| serde_json::from_str::<Value>(line).ok()?["url"].as_str().map(String::from))
        });
        Server { site: self.clone(), process, log, client: Client::new(&url, ADMIN_KEY) }
    }

    /// Whether any file in the data folder holds these bytes.
    pub fn holds(&self, bytes: &[u8]) -> bool {
        let holds = |path: &Path| std::fs::read(path).is_ok_and(|file| memchr::memmem::find(&file, bytes).is_some());
        walkdir::WalkDir::new(self.path("data")).into_iter().flatten().any(|entry| holds(entry.path()))
    }
}

impl Server {
    pub fn start() -> Self {
        Site::new().serve()
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    /// As [`Site::pass`], and then waits until a replica has looked at its database again.
    pub fn pass(&self, time: Duration) {
        self.site.pass(time);
        until("it is ready", || self.call("GET /readyz", ()).status == 200);
    }

    /// It stands in for a full disk, since it needs no privilege.
    #[cfg(target_os = "linux")]
    pub fn limit_file_size(&self, bytes: &str) {
        let limit = [format!("--pid={}", self.process.id()), format!("--fsize={bytes}:")];
        assert!(Command::new("prlimit").args(limit).status().unwrap().success());
    }

    /// Kills it without warning, and starts another.
    pub fn restart(self) -> Self {
        let site = self.site.clone();
        drop(self);
        site.serve()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

impl std::ops::Deref for Server {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

pub fn column(rows: &Value, field: &str) -> Vec<String> {
    rows.as_array().unwrap().iter().map(|row| row[field].as_str().unwrap_or_default().to_owned()).collect()
}

/// A PNG of a drawn face.
pub fn photo(person: u64, shot: u64) -> Vec<u8> {
    drawn::portrait(person, shot).to_png()
}

pub fn sface_file() -> Vec<u8> {
    std::fs::read(Path::new(&std::env::var("EIGENGATE_TEST_MODELS").unwrap()).join(sface::FILE)).unwrap()
}

/// The one that a new site starts on.
pub fn model() -> Arc<Model> {
    static MODEL: LazyLock<Arc<Model>> = LazyLock::new(|| match std::env::var_os("EIGENGATE_TEST_MODELS") {
        Some(_) => Arc::new(sface::model(sface_file()).unwrap()),
        None => Model::built_in(),
    });
    MODEL.clone()
}

/// Coefficients of a made-up person, for tests that need many people or exact distances.
pub fn vector(person: u64, shot: u64) -> Value {
    let model = model();
    let [mut own, mut noise] = [person, !(person << 16 | shot)].map(SmallRng::seed_from_u64);
    let coefficients: Vec<f32> =
        (0..model.dimensions()).map(|_| own.random_range(-1.0..1.0) + noise.random_range(-0.3..0.3)).collect();
    json!({"model": model.id(), "coefficients": coefficients})
}

/// Waits for a state, however slow the machine.
#[track_caller]
pub fn eventually<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    while began.elapsed() < Duration::from_mins(2) {
        match check() {
            Some(found) => return found,
            None => std::thread::sleep(Duration::from_millis(10)),
        }
    }
    panic!("gave up waiting until {what}");
}

#[track_caller]
pub fn until(what: &str, mut holds: impl FnMut() -> bool) {
    eventually(what, || holds().then_some(()));
}

/// `server` is a URL with no database name.
pub fn new_database(server: &str) -> String {
    std::thread::scope(|scope| scope.spawn(|| create_database(server)).join().unwrap())
}

#[tokio::main(flavor = "current_thread")]
async fn create_database(server: &str) -> String {
    let name = format!("test_{}", rand::random::<u64>());
    let mut db = PgConnection::connect(&format!("{server}/postgres")).await.unwrap();
    sqlx::query(AssertSqlSafe(format!("CREATE DATABASE {name}"))).execute(&mut db).await.unwrap();
    format!("{server}/{name}")
}
