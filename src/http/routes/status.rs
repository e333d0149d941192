use super::prelude::*;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(healthz)).routes(routes!(readyz)).routes(routes!(metrics))
}

/// Say that the process is alive
#[utoipa::path(get, path = "/healthz", tag = "status", security(()), responses((status = 200, description = "Alive", body = String)))]
async fn healthz() -> &'static str {
    "ok\n"
}

/// Say whether doors can rely on this process
#[utoipa::path(get, path = "/readyz", tag = "status", security(()), responses((status = 200, description = "Ready", body = String)))]
async fn readyz(State(app): State<App>) -> Result<&'static str> {
    app.service.check_ready()?;
    Ok("ok\n")
}

/// Give rates, timings and sizes to Prometheus
#[utoipa::path(get, path = "/metrics", tag = "status", responses((status = 200, description = "The metrics", body = String, content_type = "application/openmetrics-text")))]
async fn metrics(State(app): State<App>, Auth(caller): Admin) -> Result<impl IntoResponse> {
    caller.check_unbound()?;
    Ok((
        [(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")],
        app.service.metrics_text(),
    ))
}
