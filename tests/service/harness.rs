use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output};
use std::sync::Arc;
use std::time::{Duration, Instant};

use engine::face::drawn;
use engine::model::Model;
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use ureq::http::{HeaderMap, Request};

pub const ADMIN_KEY: &str = "an-admin-key-for-tests";

/// A data folder and a database, which outlive the processes that serve them.
#[derive(Clone)]
pub struct Site {
    home: Arc<tempfile::TempDir>,
    pub variables: Vec<(&'static str, String)>,
}

/// A running process, and an admin's client of it.
pub struct Server {
    pub site: Site,
    pub process: Child,
    log: PathBuf,
    client: Client,
}

#[derive(Clone)]
pub struct Client {
    pub address: String,
    key: String,
    agent: ureq::Agent,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Vec<u8>,
    pub json: Value,
}

pub trait Payload {
    fn bytes(self) -> Vec<u8>;
}

impl Payload for Value {
    fn bytes(self) -> Vec<u8> {
        self.to_string().into()
    }
}

impl Payload for Vec<u8> {
    fn bytes(self) -> Vec<u8> {
        self
    }
}

impl Payload for () {
    fn bytes(self) -> Vec<u8> {
        Vec::new()
    }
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
            variables: vec![("EIGENGATE_ADMIN_KEY", ADMIN_KEY.into())],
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

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("EIGENGATE_") && name != "EIGENGATE_SIMD")
        {
            command.env_remove(name);
        }
        command.current_dir(self.home.path()).env("EIGENGATE_LISTEN", "127.0.0.1:0").envs(self.variables.clone());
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
        let mut process = command.stderr(File::create(&log).unwrap()).spawn().unwrap();
        let url = eventually("the service listens", || {
            let text = std::fs::read_to_string(&log).unwrap();
            assert!(process.try_wait().unwrap().is_none(), "the service ended: {text}");
            text.lines().find_map(|line| serde_json::from_str::<Value>(line).ok()?["url"].as_str().map(String::from))
        });
        let agent = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .proxy(None)
            .max_idle_age(Duration::from_secs(2))
            .build()
            .into();
        let client = Client {
            address: url.trim_start_matches("http://").trim_end_matches('/').into(),
            key: ADMIN_KEY.into(),
            agent,
        };
        Server { site: self.clone(), process, log, client }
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

impl Client {
    pub fn with_key(&self, key: &str) -> Self {
        Self { key: key.into(), ..self.clone() }
    }

    /// A client with a new key of these terms.
    pub fn as_role(&self, role: &str, mut terms: Value) -> Self {
        terms["name"] = role.into();
        terms["role"] = role.into();
        self.with_key(self.call("POST /v1/keys", terms).expect(201)["key"].as_str().unwrap())
    }

    /// `line` is a method and a path.
    pub fn call(&self, line: &str, body: impl Payload) -> Answer {
        self.try_call(line, &[], body).unwrap()
    }

    pub fn try_call(&self, line: &str, headers: &[(&str, &str)], body: impl Payload) -> Result<Answer, ureq::Error> {
        let (parts, body) = self.open(line, headers, body)?.into_parts();
        let bytes = body.into_with_config().read_to_vec()?;
        Ok(Answer {
            status: parts.status.as_u16(),
            headers: parts.headers,
            json: serde_json::from_slice(&bytes).unwrap_or_default(),
            bytes,
        })
    }

    pub fn open(
        &self,
        line: &str,
        headers: &[(&str, &str)],
        body: impl Payload,
    ) -> Result<ureq::http::Response<ureq::Body>, ureq::Error> {
        let (method, path) = line.split_once(' ').unwrap();
        let request = Request::builder().method(method).uri(format!("http://{}{path}", self.address));
        let request = request.header("authorization", format!("Bearer {}", self.key)).header("x-api-key", &self.key);
        self.agent.run(
            headers
                .iter()
                .fold(request, |request, &(name, value)| request.header(name, value))
                .body(body.bytes())
                .unwrap(),
        )
    }

    pub fn get(&self, path: &str) -> Value {
        self.call(&format!("GET {path}"), ()).expect(200)
    }

    pub fn enroll(&self, subject: &str, sample: impl Payload) -> Value {
        self.call(&format!("POST /v1/enroll?subject={subject}"), sample).expect(201)
    }

    pub fn verify(&self, subject: &str, probe: impl Payload) -> Answer {
        self.call(&format!("POST /v1/verify?subject={subject}"), probe)
    }

    /// The largest face.
    pub fn identify(&self, probe: impl Payload) -> Value {
        self.call("POST /v1/identify", probe).expect(200)["faces"][0].take()
    }

    pub fn names(&self) -> Vec<String> {
        column(&self.get("/v1/subjects?limit=1000")["subjects"], "subject")
    }
}

impl Answer {
    #[track_caller]
    pub fn expect(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", String::from_utf8_lossy(&self.bytes));
        self.json
    }

    #[track_caller]
    pub fn refused(self, status: u16, code: &str) -> Value {
        assert_eq!((self.status, self.json["code"].as_str()), (status, Some(code)), "{}", self.json);
        assert_eq!(self.headers["content-type"], "application/problem+json");
        self.json
    }
}

pub fn column(rows: &Value, field: &str) -> Vec<String> {
    rows.as_array().unwrap().iter().map(|row| row[field].as_str().unwrap_or_default().to_owned()).collect()
}

/// A PNG of a drawn face.
pub fn photo(person: u64, shot: u64) -> Vec<u8> {
    drawn::portrait(person, shot).to_png()
}

/// Coefficients of a made-up person, for tests that need many people or exact distances.
pub fn vector(person: u64, shot: u64) -> Value {
    let model = Model::built_in();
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
#[tokio::main(flavor = "current_thread")]
async fn new_database(server: &str) -> String {
    let name = format!("test_{}", rand::random::<u64>());
    let mut db = PgConnection::connect(&format!("{server}/postgres")).await.unwrap();
    sqlx::query(AssertSqlSafe(format!("CREATE DATABASE {name}"))).execute(&mut db).await.unwrap();
    format!("{server}/{name}")
}
