//! What surrounds every request: its id, its log line, its metrics, and its unread body.

use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use axum::body::{Body, BodyDataStream, Bytes, HttpBody};
use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderName, HeaderValue, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures_util::{Stream, StreamExt};

use super::{App, Problem};

pub const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const LINGER: Duration = Duration::from_secs(10);

/// The log has the route's pattern and never its path or query, which may hold a name.
pub async fn wrap(State(app): State<App>, request: Request, next: Next) -> Response {
    let began = Instant::now();
    let method = request.method().clone();
    let route = request.extensions().get::<MatchedPath>().cloned();
    let id = request_id(&request);
    let has_nul = request.uri().path_and_query().is_some_and(|target| target.as_str().contains("%00"));
    let request = with_lingering_body(request);
    let mut response = if has_nul {
        Problem::invalid("the address must not hold a NUL character").into_response()
    } else {
        next.run(request).await
    };
    let route = route.as_ref().map_or("none", MatchedPath::as_str);
    let status = response.status().as_u16();
    app.service.metrics.count_request(route, status, began);
    if !(status == 200 && ["/healthz", "/readyz"].contains(&route)) {
        tracing::info!(request_id = id, %method, route, status, microseconds = began.elapsed().as_micros() as u64, "answered");
    }
    let headers = response.headers_mut();
    headers.insert(REQUEST_ID, id.try_into().expect("it is plain ASCII"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}

/// The caller's own, if it is safe to log and to send back.
fn request_id(request: &Request) -> String {
    let is_plain = |id: &&str| {
        (1..=64).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
    };
    let given = request.headers().get(REQUEST_ID).and_then(|id| id.to_str().ok()).filter(is_plain);
    given.map_or_else(|| format!("{:032x}", rand::random::<u128>()), String::from)
}

fn with_lingering_body(request: Request) -> Request {
    if request.body().is_end_stream() {
        return request;
    }
    let is_sending = !request.headers().contains_key(header::EXPECT);
    request.map(|body| Body::from_stream(Lingering { rest: Some(body.into_data_stream()), is_sending }))
}

/// A body that throws its remainder away when it is dropped. Closing a connection on a client that
/// is still sending would reset it, and the client would never read why it was refused.
struct Lingering {
    rest: Option<BodyDataStream>,
    /// False while the client waits for `100 Continue`.
    is_sending: bool,
}

impl Stream for Lingering {
    type Item = Result<Bytes, axum::Error>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Option<Self::Item>> {
        self.is_sending = true;
        let Some(rest) = &mut self.rest else { return Poll::Ready(None) };
        let chunk = ready!(rest.poll_next_unpin(context));
        if !matches!(chunk, Some(Ok(_))) {
            self.rest = None;
        }
        Poll::Ready(chunk)
    }
}

impl Drop for Lingering {
    fn drop(&mut self) {
        if self.is_sending
            && let Some(mut rest) = self.rest.take()
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            runtime.spawn(async move {
                tokio::time::timeout(LINGER, async { while let Some(Ok(_)) = rest.next().await {} }).await
            });
        }
    }
}
