//! Calls an address that an admin gave. It holds no thread while it waits, so hung receivers delay no other.

use std::sync::LazyLock;
use std::time::Duration;

use axum::body::Body;
use axum::http::{Request, Response, StatusCode, Uri, header};
use http_auth::{PasswordClient, PasswordParams};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::{self, connect::HttpConnector};
use hyper_util::rt::{TokioExecutor, TokioTimer};

use super::address;
use crate::tls;

const PATIENCE: Duration = Duration::from_secs(5);
/// Shorter than most servers keep a connection, so that none is used just as it closes.
const IDLE_LIFE: Duration = Duration::from_secs(3);
/// A webhook's reply is read only so that its connection can be used again.
const LONGEST_REPLY: usize = 65_536;

/// It follows no redirect, and uses no proxy. A failure is given as its cause, which never holds the address.
#[derive(Clone)]
pub struct Client(legacy::Client<HttpsConnector<HttpConnector>, String>);

pub struct Call<'a> {
    pub method: &'a str,
    pub url: &'a str,
    pub headers: Vec<(&'a str, String)>,
    pub body: &'a str,
}

impl Client {
    /// The authority in this PEM text alone, or else the system's.
    pub fn trusting(authority: Option<&str>) -> Self {
        static USUAL: LazyLock<Client> = LazyLock::new(|| Client::new(None));
        authority.map_or_else(|| USUAL.clone(), |pem| Self::new(Some(pem)))
    }

    fn new(authority: Option<&str>) -> Self {
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        let connector = HttpsConnectorBuilder::new().with_tls_config(tls::trusting(authority)).https_or_http();
        let mut builder = legacy::Client::builder(TokioExecutor::new());
        builder.pool_timer(TokioTimer::new()).pool_idle_timeout(IDLE_LIFE).http1_title_case_headers(true);
        Self(builder.build(connector.enable_http1().wrap_connector(tcp)))
    }

    /// For a webhook. A password in the address goes at once, as Basic.
    pub async fn post_json(&self, url: &str, mut headers: Vec<(&str, String)>, body: &str) -> Result<(), String> {
        headers.push(("content-type", "application/json".into()));
        if let Some(login) = url.parse().ok().as_ref().and_then(address::login) {
            headers.push(("authorization", http_auth::basic::encode_credentials(&login.user, &login.password)));
        }
        let response = successful(self.send(&Call { method: "POST", url, headers, body }).await?)?;
        tokio::spawn(tokio::time::timeout(PATIENCE, axum::body::to_bytes(response.into_body(), LONGEST_REPLY)));
        Ok(())
    }

    /// For a camera or a relay. A password in the address goes when it is asked for, as Digest or Basic.
    pub async fn send_with_password(&self, mut call: Call<'_>) -> Result<Response<Body>, String> {
        let response = self.send(&call).await?;
        let uri: Uri = call.url.parse().map_err(|_| "its address is damaged")?;
        let Some(login) = address::login(&uri).filter(|_| response.status() == StatusCode::UNAUTHORIZED) else {
            return successful(response);
        };
        let challenges =
            response.headers().get_all(header::WWW_AUTHENTICATE).into_iter().flat_map(|line| line.to_str());
        let client = challenges.fold(PasswordClient::builder(), |builder, line| builder.challenges(line)).build();
        let request = PasswordParams {
            username: &login.user,
            password: &login.password,
            uri: uri.path_and_query().map_or("/", |target| target.as_str()),
            method: call.method,
            body: Some(call.body.as_bytes()),
        };
        let answer = client.and_then(|mut client| client.respond(&request));
        call.headers
            .push(("authorization", answer.map_err(|_| "it asks for a password neither by Digest nor by Basic")?));
        successful(self.send(&call).await?)
    }

    async fn send(&self, call: &Call<'_>) -> Result<Response<Body>, String> {
        let mut request = Request::builder().method(call.method).uri(call.url);
        request = request.header(header::USER_AGENT, concat!("eigengate/", env!("CARGO_PKG_VERSION")));
        // Small devices refuse a POST with no length, even an empty one.
        if call.method != "GET" {
            request = request.header(header::CONTENT_LENGTH, call.body.len());
        }
        for (name, value) in &call.headers {
            request = request.header(*name, value);
        }
        let request = request.body(call.body.to_owned()).map_err(|cause| cause.to_string())?;
        let response =
            tokio::time::timeout(PATIENCE, self.0.request(request)).await.map_err(|_| "no answer came within 5 s")?;
        Ok(response.map_err(|cause| format!("{:#}", anyhow::Error::from(cause)))?.map(Body::new))
    }
}

fn successful(response: Response<Body>) -> Result<Response<Body>, String> {
    if response.status().is_success() { Ok(response) } else { Err(format!("it answered {}", response.status())) }
}
