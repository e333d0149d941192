//! Listens, with or without TLS, and drains.

use std::io;
use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum_server::accept::NoDelayAcceptor;
use axum_server::tls_rustls::{RustlsAcceptor, RustlsConfig};
use hyper_util::rt::TokioTimer;

/// Also how long an idle connection is kept.
const HEADER_TIMEOUT: Duration = Duration::from_secs(15);
const LONGEST_DRAIN: Duration = Duration::from_secs(20);

pub struct Tls(RustlsConfig);

impl Tls {
    pub async fn from_pem_files(certificate: PathBuf, key: PathBuf) -> io::Result<Self> {
        let mut config = Arc::unwrap_or_clone(RustlsConfig::from_pem_file(certificate, key).await?.get_inner());
        config.alpn_protocols = vec![b"http/1.1".into()];
        Ok(Self(RustlsConfig::from_config(config.into())))
    }
}

/// Once `stop` resolves, takes no new connection and finishes the requests under way.
pub async fn serve(
    listener: TcpListener,
    tls: Option<Tls>,
    router: Router,
    stop: impl Future<Output = ()> + Send + 'static,
) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let handle = axum_server::Handle::new();
    let mut server = axum_server::from_tcp(listener)?.handle(handle.clone()).http1_only();
    server.http_builder().http1().timer(TokioTimer::new()).header_read_timeout(HEADER_TIMEOUT);
    tokio::spawn(async move {
        stop.await;
        handle.graceful_shutdown(Some(LONGEST_DRAIN));
    });
    let app = router.into_make_service();
    match tls {
        Some(Tls(config)) => server.acceptor(RustlsAcceptor::new(config).acceptor(NoDelayAcceptor)).serve(app).await,
        None => server.acceptor(NoDelayAcceptor).serve(app).await,
    }
}
