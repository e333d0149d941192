//! The HTTP API, the console and the CompreFace routes. Turns requests into calls on the service,
//! and decides nothing itself but which roles a route admits.

mod compreface;
mod console;
mod envelope;
mod openapi;
mod problem;
mod request;
mod routes;
mod server;
mod wire;

use std::sync::Arc;

use axum::Router;
use axum::http::{HeaderValue, Method, StatusCode, header};
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

pub use server::{Tls, serve};

use crate::service::{Error, Service};
use problem::Problem;

#[derive(Clone)]
struct App {
    service: Arc<Service>,
}

/// Pages from `origins` may call it from a browser.
pub fn router(service: Arc<Service>, origins: Vec<HeaderValue>) -> Router {
    let app = App { service };
    let no_route =
        || async { Problem::new(StatusCode::NOT_FOUND, "not_found", "there is no such route; /docs lists them") };
    let no_method = || async {
        Problem::new(
            StatusCode::METHOD_NOT_ALLOWED,
            "method_not_allowed",
            "this route takes another method; /docs lists them",
        )
    };
    let panicked =
        |_| axum::response::IntoResponse::into_response(Problem::from(Error::Internal("a handler panicked".into())));
    let router = Router::from(routes::all())
        .merge(openapi::pages())
        .merge(console::pages())
        .nest("/api/v1", compreface::routes())
        .fallback(no_route)
        .method_not_allowed_fallback(no_method)
        .layer(CatchPanicLayer::custom(panicked))
        .layer(axum::middleware::from_fn_with_state(app.clone(), envelope::wrap))
        .with_state(app);
    router.layer(cors(origins))
}

fn cors(origins: Vec<HeaderValue>) -> CorsLayer {
    let is_allowed = move |origin: &HeaderValue, request: &axum::http::request::Parts| {
        origins.contains(origin) || [routes::FRAMES_PATH, console::COMPONENT_PATH].contains(&request.uri.path())
    };
    CorsLayer::new()
        .allow_origin(AllowOrigin::predicate(is_allowed))
        .allow_methods([Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE])
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers([header::ETAG, header::RETRY_AFTER, envelope::REQUEST_ID])
        .max_age(std::time::Duration::from_mins(10))
}
