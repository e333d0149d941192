//! The API's description, made from the routes, and the page that browses it.

use std::sync::{Arc, LazyLock};

use axum::Router;
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use utoipa::openapi::request_body::RequestBodyBuilder;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, Ref, RefOr, Required, ResponseBuilder};
use utoipa::{OpenApi, ToSchema};
use utoipa_swagger_ui::Config;

use super::request::Path;
use super::wire::File;
use super::{App, Problem, routes};

/// Routes under these tags share one request body.
const PICTURE_TAGS: [&str; 2] = ["recognise", "pictures"];
/// So does this one.
const PICTURE_OPERATION: &str = "admit_visitor";

/// Addresses are relative, so that the page works under any prefix.
const PAGE: &str = r#"<!doctype html><html lang="en"><meta charset="utf-8"><title>eigengate API</title>
<link rel="icon" href="data:,"><link rel="stylesheet" href="docs/swagger-ui.css"><div id="swagger-ui"></div>
<script src="docs/swagger-ui-bundle.js"></script><script src="docs/swagger-ui-standalone-preset.js"></script>
<script src="docs/swagger-initializer.js"></script></html>"#;

#[derive(OpenApi)]
#[openapi(
    info(description = "Face recognition for doors, kiosks and sign-in flows. Options of the routes that take pictures may also come as form or JSON fields."),
    servers((url = ".")),
    security(("key" = [])),
    components(schemas(Problem, File, PictureForm, PictureJson))
)]
struct Api;

#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes")]
struct PictureForm {
    #[schema(value_type = String, format = Binary, required = false)]
    image: Vec<u8>,
    /// Several, for enroll and compare.
    #[schema(inline, required = false)]
    images: Vec<File>,
}

/// Pictures in base64 or as data URIs. From an admin, enroll, identify and verify take what project gave instead.
#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes")]
struct PictureJson {
    image: Option<String>,
    images: Option<Vec<String>>,
    model: Option<String>,
    coefficients: Option<Vec<f32>>,
    doubt: Option<f32>,
}

fn openapi_yaml() -> &'static str {
    static YAML: LazyLock<String> = LazyLock::new(|| describe().to_yaml().expect("a test writes it"));
    &YAML
}

pub(super) fn pages() -> Router<App> {
    Router::new()
        .route("/openapi.yaml", get(async || ([(header::CONTENT_TYPE, "application/yaml")], openapi_yaml())))
        .route("/docs", get(Html(PAGE)))
        .route("/docs/", get(axum::response::Redirect::to("../docs")))
        .route("/docs/{file}", get(asset))
}

async fn asset(Path(name): Path<String>) -> Response {
    let config = Config::from("openapi.yaml").use_base_layout().validator_url("none");
    match utoipa_swagger_ui::serve(&name, Arc::new(config)) {
        Ok(Some(file)) => ([(header::CONTENT_TYPE, file.content_type)], file.bytes.into_owned()).into_response(),
        _ => Problem::new(StatusCode::NOT_FOUND, "not_found", "there is no such file").into_response(),
    }
}

fn describe() -> utoipa::openapi::OpenApi {
    let mut api = Api::openapi().merge_from(routes::all().into_openapi());
    api.components
        .get_or_insert_default()
        .add_security_scheme("key", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    let content = |schema: &str| Content::new(Some(Ref::from_schema_name(schema)));
    let paths = api.paths.paths.values_mut();
    for operation in paths
        .flat_map(|path| [&mut path.get, &mut path.put, &mut path.post, &mut path.patch, &mut path.delete])
        .flatten()
    {
        let refusal = ResponseBuilder::new()
            .description("A refusal or a failure")
            .content("application/problem+json", content("Problem"));
        operation.responses.responses.insert("default".into(), refusal.build().into());
        // An empty body counts as `{}`, and a schema says which fields are needed.
        if let Some(RefOr::T(body)) = &mut operation.request_body
            && body.content.contains_key("application/json")
        {
            body.required = None;
        }
        let has_picture_tag = operation.tags.iter().flatten().any(|tag| PICTURE_TAGS.contains(&tag.as_str()));
        if has_picture_tag || operation.operation_id.as_deref() == Some(PICTURE_OPERATION) {
            let shapes = [
                ("multipart/form-data", "PictureForm"),
                ("application/json", "PictureJson"),
                ("application/octet-stream", "File"),
            ];
            let body = shapes
                .into_iter()
                .fold(RequestBodyBuilder::new(), |body, (kind, schema)| body.content(kind, content(schema)));
            operation.request_body = Some(body.required(Some(Required::True)).build().into());
        }
    }
    api
}
