use axum::body::Body;
use axum::http::HeaderMap;
use axum::response::sse::{self, KeepAlive, Sse};
use futures_util::{StreamExt, stream};

use super::prelude::*;
use crate::http::wire::{page, page_size};
use crate::service::EventKind;
use crate::service::audit::Event;
use crate::store::events::{EventRow, Filter};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_audit)).routes(routes!(export_audit)).routes(routes!(stream_events))
}

/// Names are looked up on reading, so an erased person has none.
#[derive(Serialize, ToSchema)]
pub struct AuditEntry {
    id: i64,
    time: Time,
    /// Null for what the service did by itself.
    key: Option<String>,
    collection: Option<String>,
    action: String,
    /// `ok`, a decision's reason, or a refusal's code.
    result: String,
    subject_id: Option<String>,
    subject: Option<String>,
    key_name: Option<String>,
    door: Option<String>,
    method: Option<String>,
    liveness: Option<String>,
    detail: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct AuditPage {
    entries: Vec<AuditEntry>,
    next: Option<i64>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct AuditOptions {
    collection: Option<String>,
    /// A key's id.
    key: Option<String>,
    action: Option<String>,
    result: Option<String>,
    subject_id: Option<String>,
    door: Option<String>,
    from: Option<Time>,
    until: Option<Time>,
    /// The `next` of the page before.
    after: Option<i64>,
    /// Of a page. An export has every row.
    #[param(default = 100, minimum = 1, maximum = 1000)]
    limit: Option<usize>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct StreamOptions {
    collection: Option<String>,
    /// A key's id.
    key: Option<String>,
    kind: Option<EventKind>,
}

impl AuditEntry {
    pub(super) fn of(app: &App, row: EventRow) -> Self {
        let Event {
            id,
            time,
            collection,
            key,
            key_name,
            action,
            result,
            subject,
            subject_id,
            door,
            method,
            liveness,
            detail,
            ..
        } = app.service.audit.named(row);
        Self {
            id,
            time: Time(time),
            key,
            collection,
            action,
            result,
            subject_id,
            subject,
            key_name,
            door,
            method,
            liveness,
            detail,
        }
    }

    /// A spreadsheet takes a cell that starts with an apostrophe for text, whatever follows.
    fn for_spreadsheet(self) -> Self {
        let as_text = |cell: Option<String>| {
            cell.map(|text| if text.starts_with(char::is_alphabetic) { text } else { format!("'{text}") })
        };
        Self { subject: as_text(self.subject), key_name: as_text(self.key_name), detail: as_text(self.detail), ..self }
    }
}

impl From<AuditOptions> for Filter {
    fn from(
        AuditOptions { collection, key, action, result, subject_id, door, from, until, after, .. }: AuditOptions,
    ) -> Self {
        Self {
            collection,
            key,
            action,
            result,
            subject: subject_id,
            door,
            from: from.map(Into::into),
            until: until.map(Into::into),
            after: None,
            before: after,
            newest_first: true,
        }
    }
}

/// Read the audit trail, newest first
#[utoipa::path(get, path = "/v1/audit", tag = "audit", params(AuditOptions), responses((status = 200, description = "One page", body = AuditPage)))]
async fn list_audit(
    State(app): State<App>,
    Auth(caller): Admin,
    Query(options): Query<AuditOptions>,
) -> Result<Reply<AuditPage>> {
    let size = page_size(options.limit)?;
    let (rows, next) = page(app.service.audit.page(&caller, options.into(), size + 1).await?, size, |last| last.seq);
    Ok(Reply(AuditPage { entries: rows.into_iter().map(|row| AuditEntry::of(&app, row)).collect(), next }))
}

/// Export the audit trail as CSV
///
/// Times are in UTC. A name that does not start with a letter gets an apostrophe, so that it stays text in a spreadsheet.
#[utoipa::path(get, path = "/v1/audit.csv", tag = "audit", params(AuditOptions), responses((status = 200, description = "Every row", body = String, content_type = "text/csv")))]
async fn export_audit(
    State(app): State<App>,
    Auth(caller): Admin,
    Query(options): Query<AuditOptions>,
) -> Result<impl IntoResponse> {
    const HEADER: &str =
        "id,time,key,collection,action,result,subject_id,subject,key_name,door,method,liveness,detail\n";
    page_size(options.limit)?;
    let filter = Filter::from(options);
    // A refusal must come before the status line does.
    app.service.audit.page(&caller, filter.clone(), 1).await?;
    let pages = stream::try_unfold(filter, move |filter| {
        let app = app.clone();
        let caller = caller.clone();
        async move {
            let rows = app.service.audit.page(&caller, filter.clone(), 5000).await?;
            let Some(last) = rows.last().map(|row| row.seq) else { return Ok::<_, axum::BoxError>(None) };
            let mut text = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
            rows.into_iter().try_for_each(|row| text.serialize(AuditEntry::of(&app, row).for_spreadsheet()))?;
            Ok(Some((text.into_inner()?, Filter { before: Some(last), ..filter })))
        }
    });
    let headers = [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
        (header::CONTENT_DISPOSITION, "attachment; filename=\"audit.csv\""),
    ];
    Ok((headers, Body::from_stream(stream::iter([Ok(HEADER.into())]).chain(pages))))
}

/// Follow decisions and changes, as server-sent events
///
/// Resumes after `Last-Event-ID`. A door event that is over 10 seconds old is left out.
#[utoipa::path(get, path = "/v1/events", tag = "audit", params(StreamOptions, ("Last-Event-ID" = Option<i64>, Header)), responses((status = 200, description = "A stream that does not end", body = Event, content_type = "text/event-stream")))]
async fn stream_events(
    State(app): State<App>,
    Auth(caller): Admin,
    Query(options): Query<StreamOptions>,
    headers: HeaderMap,
) -> Result<impl IntoResponse> {
    let number = |id: &axum::http::HeaderValue| {
        id.to_str().ok().and_then(|id| id.parse().ok()).ok_or(Error::invalid("Last-Event-ID must be an event's id"))
    };
    let after = headers.get("last-event-id").map(number).transpose()?;
    let filter = Filter { collection: options.collection, key: options.key, after, ..Filter::default() };
    let events = app.service.audit.stream(caller, filter, options.kind).await?;
    let framed = events.map(|event| {
        event
            .map_err(axum::Error::new)
            .and_then(|event| sse::Event::default().id(event.id.to_string()).json_data(event))
    });
    // The first comment makes proxies and clients see that the stream is open.
    let opened = stream::iter([Ok(sse::Event::default().comment("open"))]).chain(framed);
    Ok(([("x-accel-buffering", "no")], Sse::new(opened).keep_alive(KeepAlive::default())))
}
