//! The console's files, served from the binary. It calls only the public API.

use axum::Router;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;

use super::request::Path;
use super::{App, Problem};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; media-src blob:; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// The web component for sign-in, which pages of any origin may load.
pub const COMPONENT_PATH: &str = "/console/face-check.js";

static FILES: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src/http/console/static");

pub(super) fn pages() -> Router<App> {
    Router::new()
        .route("/", get(async || file("index.html")))
        .route("/check", get(async || file("check.html")))
        .route("/console/{*file}", get(async |Path(name): Path<String>| file(&name)))
}

fn file(name: &str) -> Response {
    let Some(file) = FILES.get_file(name) else {
        return Problem::new(StatusCode::NOT_FOUND, "not_found", "there is no such file").into_response();
    };
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    (
        [
            (header::CONTENT_TYPE, kind),
            (header::CONTENT_SECURITY_POLICY, POLICY),
            (header::REFERRER_POLICY, "no-referrer"),
        ],
        file.contents(),
    )
        .into_response()
}
