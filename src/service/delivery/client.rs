//! Calls an address that an admin gave. It holds no thread while it waits, so hung receivers delay no other.

use std::net::IpAddr;
use std::sync::LazyLock;
use std::time::Duration;

use axum::http::{Request, Uri, header};
use http_body_util::{BodyExt, Limited};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::{self, connect::HttpConnector};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use rustls::pki_types::CertificateDer;

use crate::tls;

const PATIENCE: Duration = Duration::from_secs(5);
/// Shorter than most servers keep a connection, so that none is used just as it closes.
const IDLE_LIFE: Duration = Duration::from_secs(3);
/// A reply is read only so that its connection can be used again.
const LONGEST_REPLY: usize = 65_536;

/// It follows no redirect, and uses no proxy.
#[derive(Clone)]
pub struct Client(legacy::Client<HttpsConnector<HttpConnector>, String>);

impl Client {
    /// The authority in this PEM text alone, or else the system's.
    pub fn trusting(authority: Option<&str>) -> Self {
        static USUAL: LazyLock<Client> = LazyLock::new(|| Client::new(tls::system_roots().to_vec()));
        authority.map_or_else(|| USUAL.clone(), |pem| Self::new(tls::certificates(pem.as_bytes())))
    }

    fn new(roots: Vec<CertificateDer<'static>>) -> Self {
        let mut store = rustls::RootCertStore::empty();
        store.add_parsable_certificates(roots);
        let builder = rustls::ClientConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into());
        let builder = builder.with_safe_default_protocol_versions().expect("the default provider has them");
        let config = builder.with_root_certificates(store).with_no_client_auth();
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        let connector =
            HttpsConnectorBuilder::new().with_tls_config(config).https_or_http().enable_http1().wrap_connector(tcp);
        let mut builder = legacy::Client::builder(TokioExecutor::new());
        Self(builder.pool_timer(TokioTimer::new()).pool_idle_timeout(IDLE_LIFE).build(connector))
    }

    /// Fails with the cause unless the answer is a 2xx.
    pub async fn post_json(&self, url: &str, headers: &[(&str, String)], body: String) -> Result<(), String> {
        let mut request = Request::post(url).header(header::CONTENT_TYPE, "application/json");
        request = request.header(header::USER_AGENT, concat!("eigengate/", env!("CARGO_PKG_VERSION")));
        if let Some(credentials) = basic_credentials(url) {
            request = request.header(header::AUTHORIZATION, credentials);
        }
        for (name, value) in headers {
            request = request.header(*name, value);
        }
        let request = request.body(body).map_err(|cause| cause.to_string())?;
        let response = tokio::time::timeout(PATIENCE, self.0.request(request)).await;
        let response = response.map_err(|_| "no answer came within 5 s")?;
        let response = response.map_err(|cause| format!("{:#}", anyhow::Error::from(cause)))?;
        let status = response.status();
        tokio::spawn(tokio::time::timeout(PATIENCE, Limited::new(response.into_body(), LONGEST_REPLY).collect()));
        if status.is_success() { Ok(()) } else { Err(format!("the receiver answered {status}")) }
    }
}

/// For an address of the form `http://user:password@host/`.
fn basic_credentials(url: &str) -> Option<String> {
    let uri: Uri = url.parse().ok()?;
    let (user, _) = uri.authority()?.as_str().rsplit_once('@')?;
    let user: Vec<u8> = percent_encoding::percent_decode_str(user).collect();
    Some(format!("Basic {}", base64_simd::STANDARD.encode_to_string(user)))
}

/// Door controllers live on private networks, so those are allowed. Cloud metadata services are link-local.
pub fn is_allowed(url: &str) -> bool {
    let Ok(uri) = url.parse::<Uri>() else { return false };
    let host = uri.host().unwrap_or_default();
    let is_link_local = match host.trim_matches(['[', ']']).parse::<IpAddr>().map(|address| address.to_canonical()) {
        Ok(IpAddr::V4(address)) => address.is_link_local(),
        Ok(IpAddr::V6(address)) => address.is_unicast_link_local(),
        Err(_) => false,
    };
    url.len() <= 2000 && matches!(uri.scheme_str(), Some("http" | "https")) && !host.is_empty() && !is_link_local
}
