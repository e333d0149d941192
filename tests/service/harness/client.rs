//! Calls the service over HTTP.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};
use ureq::http::{HeaderMap, Request};

use super::column;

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

impl Client {
    pub fn new(url: &str, key: &str) -> Self {
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        Self {
            address: url.trim_start_matches("http://").trim_end_matches('/').into(),
            key: key.into(),
            agent: config.max_idle_age(Duration::from_secs(2)).build().into(),
        }
    }

    /// The events of the stream, from the moment that this returns.
    pub fn events(&self, query: &str, headers: &[(&str, &str)]) -> impl Iterator<Item = Value> + use<> {
        let body = self.open(&format!("GET /v1/events{query}"), headers, ()).unwrap().into_body();
        let lines = BufReader::new(body.into_reader()).lines().map_while(Result::ok);
        lines.filter_map(|line| serde_json::from_str(line.strip_prefix("data: ")?).ok())
    }

    /// A request whose body is still to come.
    pub fn begin(&self, path: &str, length: usize) -> Upload {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let headers = format!(
            "Host: x\r\nAuthorization: Bearer {}\r\nExpect: 100-continue\r\nContent-Length: {length}",
            self.key
        );
        write!(stream, "POST {path} HTTP/1.1\r\n{headers}\r\n\r\n").unwrap();
        Upload(BufReader::new(stream))
    }

    /// A client with a new enrolment token of this client's making.
    pub fn token_for(&self, subject: &str) -> Self {
        self.with_key(self.call("POST /v1/tokens", json!({"subject": subject})).expect(201)["token"].as_str().unwrap())
    }

    /// Changes the default collection.
    pub fn set(&self, settings: Value) -> Value {
        self.call("PUT /v1/collections/default", settings).expect(200)
    }

    pub fn with_key(&self, key: &str) -> Self {
        Self { key: key.into(), ..self.clone() }
    }

    /// The same key, at another process.
    pub fn moved_to(&self, other: &Self) -> Self {
        other.with_key(&self.key)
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

pub struct Upload(BufReader<TcpStream>);

impl Upload {
    /// The next one that the service sends, `100` included.
    pub fn status(&mut self) -> u16 {
        let mut lines = (&mut self.0).lines().map(Result::unwrap);
        lines.find_map(|line| line.strip_prefix("HTTP/1.1 ")?[..3].parse().ok()).unwrap()
    }

    pub fn send(&mut self, bytes: &[u8]) {
        self.0.get_mut().write_all(bytes).unwrap();
    }
}
