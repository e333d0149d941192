//! Calls a running service.

use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::Value;
use ureq::Agent;
use ureq::http::{Request, Uri};
use ureq::tls::TlsConfig;

use super::files;
use super::serve::DEFAULT_LISTEN;
use super::storage::Storage;
use crate::tls;

/// A busy service is asked again this often.
const RETRIES: usize = 5;

#[derive(clap::Args)]
pub struct Address {
    /// The service's address [default: where EIGENGATE_LISTEN says, or http://127.0.0.1:8080]
    #[arg(long, env = "EIGENGATE_URL")]
    url: Option<String>,
    /// A certificate authority to trust for https, in PEM
    #[arg(long, env = "EIGENGATE_CA", value_name = "FILE")]
    ca: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct Connection {
    #[command(flatten)]
    address: Address,
    /// [default for a service on this machine: EIGENGATE_ADMIN_KEY, or admin.key in the data folder]
    #[arg(long, env = "EIGENGATE_KEY", hide_env_values = true)]
    key: Option<String>,
    #[command(flatten)]
    pub storage: Storage,
}

#[derive(clap::Args)]
pub struct InCollection {
    /// The gallery [default: the key's own, or default]
    #[arg(long)]
    collection: Option<String>,
}

/// How to look at pictures.
#[derive(clap::Args)]
pub struct Look {
    #[command(flatten)]
    pub within: InCollection,
    /// Each picture is one face, however tight
    #[arg(long)]
    cropped: bool,
    /// The smallest face to look for, in pixels
    #[arg(long, value_name = "PIXELS")]
    min_face: Option<u32>,
}

pub struct Client {
    agent: Agent,
    timeout: Option<Duration>,
    url: String,
    key: String,
}

/// The service's answer of no.
#[derive(Debug, thiserror::Error)]
#[error("{detail} ({code})")]
pub struct Refusal {
    pub status: u16,
    pub code: String,
    pub detail: String,
}

pub type Query = Vec<(&'static str, String)>;

/// Leaves out the options that have no value.
pub fn query<const N: usize>(options: [(&'static str, Option<String>); N]) -> Query {
    options.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}

/// A reply's field as text, or a dash for none.
pub fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) if !items.is_empty() => Vec::from_iter(items.iter().map(text)).join("; "),
        Value::Number(number) => number.to_string(),
        _ => "-".into(),
    }
}

/// The items of a reply's list.
pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

impl InCollection {
    pub fn query(&self) -> Query {
        query([("collection", self.collection.clone())])
    }
}

impl Look {
    pub fn query(&self) -> Query {
        let min_face = self.min_face.map(|size| size.to_string());
        [self.within.query(), query([("cropped", Some(self.cropped.to_string())), ("min_face", min_face)])].concat()
    }
}

impl Address {
    pub fn is_ready(&self) -> bool {
        self.client(String::new()).is_ok_and(|client| client.call("GET", "/readyz", &[], &[]).is_ok())
    }

    fn url(&self) -> String {
        let listen = std::env::var("EIGENGATE_LISTEN").unwrap_or(DEFAULT_LISTEN.into());
        let any_address = listen.parse().ok().filter(|address: &SocketAddr| address.ip().is_unspecified());
        let scheme = if std::env::var_os("EIGENGATE_TLS_CERTIFICATE").is_some() { "https" } else { "http" };
        let local =
            || format!("{scheme}://{}", any_address.map_or(listen, |address| format!("127.0.0.1:{}", address.port())));
        self.url.clone().unwrap_or_else(local).trim_end_matches('/').into()
    }

    fn client(&self, key: String) -> Result<Client> {
        let url = self.url();
        let roots = match &self.ca {
            Some(path) => tls::certificates(&files::read(path)?),
            None if url.starts_with("http:") => Vec::new(),
            None => tls::system_roots().to_vec(),
        };
        anyhow::ensure!(self.ca.is_none() || !roots.is_empty(), "--ca must be a certificate in PEM");
        Ok(Client::new(url, key, tls::client_config(&roots)))
    }
}

impl Connection {
    /// The local admin key goes to no other machine.
    pub fn client(&self) -> Result<Client> {
        let local_key = || {
            anyhow::ensure!(is_local(&self.address.url()), "give a key for that address, with --key or EIGENGATE_KEY");
            let file = self.storage.folder().admin_key();
            let stored = || {
                std::fs::read_to_string(&file)
                    .with_context(|| format!("no key in {}; start the service, or set --data or --key", file.display()))
            };
            std::env::var("EIGENGATE_ADMIN_KEY").or_else(|_| stored())
        };
        self.address.client(self.key.clone().map_or_else(local_key, Ok)?.trim().into())
    }
}

impl Client {
    pub fn with_key(&self, key: &str) -> Self {
        Self { agent: self.agent.clone(), timeout: self.timeout, url: self.url.clone(), key: key.into() }
    }

    pub fn new(url: String, key: String, tls: TlsConfig) -> Self {
        let config = Agent::config_builder().http_status_as_error(false).max_redirects(0).tls_config(tls);
        let config = if is_local(&url) { config.proxy(None) } else { config };
        Self { agent: config.build().into(), timeout: Some(Duration::from_mins(2)), url, key }
    }

    /// For a request whose work grows with a collection.
    pub fn without_timeout(self) -> Self {
        Self { timeout: None, ..self }
    }

    /// Fails with a [`Refusal`] if the service says no.
    pub fn call(&self, method: &str, path: &str, query: &[(&str, String)], body: &[u8]) -> Result<Value> {
        Ok(serde_json::from_slice(&self.fetch(method, path, query, body)?).unwrap_or_default())
    }

    /// The same, for a reply of any kind.
    pub fn fetch(&self, method: &str, path: &str, query: &[(&str, String)], body: &[u8]) -> Result<Vec<u8>> {
        let address = format!("{}{path}?{}", self.url, serde_urlencoded::to_string(query)?);
        let request = Request::builder()
            .method(method)
            .uri(address)
            .header("authorization", format!("Bearer {}", self.key))
            .body(body)?;
        let request = self.agent.configure_request(request).timeout_global(self.timeout).build();
        let send =
            || self.agent.run(request.clone()).with_context(|| format!("cannot reach the service at {}", self.url));
        let mut response = send()?;
        for _ in 0..RETRIES {
            if response.status() == 503 && method == "POST" {
                std::thread::sleep(Duration::from_secs(1));
                response = send()?;
            }
        }
        let status = response.status();
        let reply = response.body_mut().with_config().read_to_vec()?;
        if status.is_success() {
            return Ok(reply);
        }
        let reply: Value = serde_json::from_slice(&reply).unwrap_or_default();
        let text = |field: &str, otherwise: &str| reply[field].as_str().unwrap_or(otherwise).to_owned();
        let detail = text("detail", "the address is not an eigengate service");
        Err(Refusal { status: status.as_u16(), code: text("code", status.as_str()), detail }.into())
    }
}

fn is_local(url: &str) -> bool {
    let is_loopback = |host: &str| {
        host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback())
    };
    url.parse::<Uri>().is_ok_and(|uri| uri.host().is_some_and(is_loopback))
}
