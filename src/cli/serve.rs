use std::io::IsTerminal;
use std::net::{TcpListener, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::http::{HeaderValue, Uri};
use clap::builder::BoolishValueParser;
use tracing_subscriber::EnvFilter;

use crate::http::{self, Tls};
use crate::service::{Config, Service};
use crate::store::Folder;

pub const DEFAULT_LISTEN: &str = "127.0.0.1:8080";

#[derive(clap::Args)]
pub struct Args {
    /// The address and port
    #[arg(long, env = "EIGENGATE_LISTEN", default_value = DEFAULT_LISTEN)]
    listen: String,
    #[command(flatten)]
    storage: Storage,
    /// At least 16 characters [default: made at first start, in admin.key in the data folder]
    #[arg(long, env = "EIGENGATE_ADMIN_KEY", hide_env_values = true)]
    admin_key: Option<String>,
    /// Failed verifications in a row that lock a subject; 0 turns it off, for measuring
    #[arg(long, env = "EIGENGATE_LOCKOUT_AFTER", default_value_t = 5)]
    lockout_after: u32,
    /// How long the audit trail is kept
    #[arg(long, env = "EIGENGATE_AUDIT_DAYS", default_value_t = 30, value_parser = clap::value_parser!(u16).range(1..))]
    audit_days: u16,
    /// How long doors keep working while PostgreSQL cannot be reached
    #[arg(long, env = "EIGENGATE_OFFLINE_SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    offline_seconds: u32,
    /// A certificate chain, in PEM
    #[arg(long, env = "EIGENGATE_TLS_CERTIFICATE", value_name = "FILE", requires = "tls_key")]
    tls_certificate: Option<PathBuf>,
    /// Its private key, in PEM
    #[arg(long, env = "EIGENGATE_TLS_KEY", value_name = "FILE", requires = "tls_certificate")]
    tls_key: Option<PathBuf>,
    /// Serve without TLS beyond loopback, as behind a proxy or in a container
    #[arg(long, env = "EIGENGATE_ALLOW_PLAIN_HTTP", value_parser = BoolishValueParser::new())]
    allow_plain_http: bool,
    /// Origins whose pages may call the API, such as https://kiosk.example
    #[arg(long, env = "EIGENGATE_CORS_ORIGINS", value_name = "ORIGINS", value_delimiter = ',')]
    cors_origins: Vec<String>,
    /// error, warn, info or debug. Lines are JSON, unless they go to a terminal
    #[arg(long, env = "EIGENGATE_LOG", value_name = "LEVEL", default_value = "info")]
    log: tracing::Level,
}

/// Where the data is.
#[derive(clap::Args)]
pub struct Storage {
    /// The folder of the SQLite file and of admin.key
    #[arg(long, env = "EIGENGATE_DATA", value_name = "DIR", default_value = "data")]
    data: PathBuf,
    /// A PostgreSQL URL, in place of SQLite
    #[arg(long, env = "EIGENGATE_DATABASE_URL", value_name = "URL", hide_env_values = true)]
    database_url: Option<String>,
}

impl Storage {
    pub fn config(&self) -> Config {
        Config {
            database_url: self.database_url.clone().filter(|url| !url.is_empty()),
            ..Config::new(Folder::at(&self.data))
        }
    }
}

#[tokio::main]
pub async fn run(args: Args) -> Result<()> {
    start_logging(args.log);
    let signalled = stop_signal()?;
    let origins = args
        .cors_origins
        .iter()
        .filter(|text| !text.trim().is_empty())
        .map(|text| origin(text))
        .collect::<Result<_>>()?;
    let tls = match args.tls_certificate.zip(args.tls_key) {
        Some((certificate, key)) => {
            Some(Tls::from_pem_files(certificate, key).await.context("cannot use the TLS certificate and key")?)
        }
        None => None,
    };
    let cannot_listen = || format!("cannot listen on {}", args.listen);
    let addresses: Vec<_> = args.listen.to_socket_addrs().with_context(cannot_listen)?.collect();
    ensure!(
        tls.is_some()
            || args.allow_plain_http
            || addresses.iter().all(|address| address.ip().to_canonical().is_loopback()),
        "keys and faces would cross the network in the clear; set --tls-certificate and --tls-key, or --allow-plain-http (EIGENGATE_ALLOW_PLAIN_HTTP=true)"
    );
    let listener = TcpListener::bind(&addresses[..]).with_context(cannot_listen)?;
    let address = listener.local_addr()?;
    let service = Service::start(Config {
        admin_key: args.admin_key,
        lockout_after: args.lockout_after,
        audit_retention: Duration::from_hours(24 * u64::from(args.audit_days)),
        offline_grace: Duration::from_secs(args.offline_seconds.into()),
        ..args.storage.config()
    })
    .await?;
    tracing::info!(url = format!("{}://{address}/", if tls.is_some() { "https" } else { "http" }), "listening");
    let stopping = service.clone();
    let stop = async move {
        signalled.await;
        tracing::info!("draining");
        stopping.begin_stopping();
    };
    http::serve(listener, tls, http::router(service.clone(), origins), stop).await?;
    service.stop().await;
    Ok(())
}

/// Libraries stay at warnings, since their debug lines may hold queries and addresses.
fn start_logging(level: tracing::Level) {
    let filter = EnvFilter::new(format!("{},eigengate={level}", level.min(tracing::Level::WARN)));
    // A log on a full disk must not stop the service.
    let logs = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(std::io::stderr)
        .with_target(false)
        .log_internal_errors(false);
    if std::io::stderr().is_terminal() { logs.init() } else { logs.json().flatten_event(true).init() }
}

fn origin(text: &str) -> Result<HeaderValue> {
    let origin = text.trim().trim_end_matches('/').to_lowercase();
    let is_bare =
        origin.parse::<Uri>().is_ok_and(|uri| uri.scheme().is_some() && uri.path() == "/" && uri.query().is_none());
    ensure!(
        is_bare && !origin.contains('*'),
        "{text} is not an origin; list each as https://host or https://host:port"
    );
    Ok(origin.try_into()?)
}

#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    /// A limit on file size then fails the write, as a full disk does, and does not kill the process.
    const SIGXFSZ: i32 = 25;
    drop(signal(SignalKind::from_raw(SIGXFSZ))?);
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
