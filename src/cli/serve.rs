use std::net::{TcpListener, ToSocketAddrs};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::http::{HeaderValue, Uri};
use clap::builder::BoolishValueParser;

use super::logging;
use super::models::NetworkSource;
use super::storage::Storage;
use crate::http::{self, Tls};
use crate::service::clock::Clock;
use crate::service::{self, Config, Error, ModelName, Service};
use crate::store;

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
    /// The model of new collections [default: sface where it can be had, or else built-in]
    #[arg(long, env = "EIGENGATE_MODEL")]
    model: Option<ModelName>,
    #[command(flatten)]
    network_source: NetworkSource,
    /// Failed verifications in a row that lock a subject; 0 turns it off, for measuring
    #[arg(long, env = "EIGENGATE_LOCKOUT_AFTER", default_value_t = 5)]
    lockout_after: u32,
    /// How long the audit trail is kept
    #[arg(long, env = "EIGENGATE_AUDIT_DAYS", default_value_t = service::AUDIT_DAYS, value_parser = clap::value_parser!(u16).range(1..))]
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
    /// For tests: a file with the milliseconds to add to the time of day, and to the time that has passed
    #[arg(long, hide = true)]
    clock_offsets: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    logging::start(args.log);
    args.storage.run(async |config| args.serve(config).await)
}

impl Args {
    async fn serve(&self, config: Config) -> Result<()> {
        raise_limit_of_open_files();
        service::lower_priority_of_parallel_work();
        let mut signalled = Box::pin(stop_signal()?);
        let origins = self.cors_origins.iter().filter(|text| !text.trim().is_empty()).map(|text| origin(text));
        let origins = origins.collect::<Result<_>>()?;
        let tls = self.tls().await?;
        let listener = self.listener(tls.is_some())?;
        let service = tokio::select! {
            service = start_once_reachable(self.config(config)) => service?,
            () = &mut signalled => return Ok(()),
        };
        let scheme = if tls.is_some() { "https" } else { "http" };
        tracing::info!(url = format!("{scheme}://{}/", listener.local_addr()?), "listening");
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

    fn config(&self, of_storage: Config) -> Config {
        Config {
            admin_key: self.admin_key.clone(),
            lockout_after: self.lockout_after,
            audit_retention: Duration::from_hours(24 * u64::from(self.audit_days)),
            offline_grace: Duration::from_secs(self.offline_seconds.into()),
            model: self.model,
            networks: self.network_source.networks(),
            clock: Arc::new(self.clock_offsets.clone().map_or_else(Clock::system, Clock::shifted_by)),
            ..of_storage
        }
    }

    async fn tls(&self) -> Result<Option<Tls>> {
        let Some((certificate, key)) = self.tls_certificate.clone().zip(self.tls_key.clone()) else { return Ok(None) };
        Ok(Some(Tls::from_pem_files(certificate, key).await.context("cannot use the TLS certificate and key")?))
    }

    fn listener(&self, has_tls: bool) -> Result<TcpListener> {
        let cannot_listen = || format!("cannot listen on {}", self.listen);
        let addresses: Vec<_> = self.listen.to_socket_addrs().with_context(cannot_listen)?.collect();
        let is_loopback = addresses.iter().all(|address| address.ip().to_canonical().is_loopback());
        ensure!(
            has_tls || self.allow_plain_http || is_loopback,
            "keys and faces would cross the network in the clear; set --tls-certificate and --tls-key, or --allow-plain-http (EIGENGATE_ALLOW_PLAIN_HTTP=true)"
        );
        TcpListener::bind(&addresses[..]).with_context(cannot_listen)
    }
}

/// After a power cut, PostgreSQL may come up later than this does.
async fn start_once_reachable(config: Config) -> Result<Arc<Service>> {
    let mut pause = Duration::from_millis(100);
    loop {
        match Service::start(config.clone()).await {
            Err(Error::Store(store::Error::Unreachable(cause))) if config.database_url.is_some() => {
                tracing::warn!(cause, "waiting for PostgreSQL");
            }
            outcome => return Ok(outcome?),
        }
        tokio::time::sleep(pause).await;
        pause = (2 * pause).min(Duration::from_secs(5));
    }
}

/// Each connection is an open file, and the usual soft limit of 1024 would let idle ones keep a door waiting.
fn raise_limit_of_open_files() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        /// macOS refuses more than this, whatever its hard limit says.
        const OPEN_MAX: u64 = 10_240;
        let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
        if setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum }).is_err() {
            setrlimit(Resource::Nofile, Rlimit { current: current.max(Some(OPEN_MAX)), maximum }).ok();
        }
    }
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
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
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
