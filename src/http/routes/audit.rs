use axum::body::Body;
use axum::http::HeaderMap;
use axum::response::sse::{self, KeepAlive, Sse};
use futures_util::{StreamExt, stream};
use jiff::tz::TimeZone;

use super::prelude::*;
use crate::http::wire::{as_spreadsheet_text, page, page_size, zone_name};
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
    display_name: Option<String>,
    external_id: Option<String>,
    /// Of a revoked key too.
    key_name: Option<String>,
    door: Option<String>,
    method: Option<String>,
    liveness: Option<String>,
    detail: Option<String>,
    /// Of a change to a key: that key's name. `detail` is its id.
    changed_key: Option<String>,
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
    #[param(inline)]
    from: Option<When>,
    #[param(inline)]
    until: Option<When>,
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
        let event = app.service.audit.named(row);
        Self {
            id: event.id,
            time: Time(event.time),
            key: event.key,
            collection: event.collection,
            action: event.action,
            result: event.result,
            subject_id: event.subject_id,
            subject: event.subject,
            display_name: event.display_name,
            external_id: event.external_id,
            key_name: event.key_name,
            door: event.door,
            method: event.method,
            liveness: event.liveness,
            detail: event.detail,
            changed_key: event.changed_key,
        }
    }

    /// Its fields, and then its time on the site's clock.
    fn for_spreadsheet(self, zone: &TimeZone) -> (Self, String, String) {
        let as_text = |cell: Option<String>| cell.map(as_spreadsheet_text);
        let local_time = zone.to_datetime(self.time.0).strftime("%F %T").to_string();
        let entry = Self {
            subject: as_text(self.subject),
            display_name: as_text(self.display_name),
            external_id: as_text(self.external_id),
            key_name: as_text(self.key_name),
            door: as_text(self.door),
            detail: as_text(self.detail),
            changed_key: as_text(self.changed_key),
            ..self
        };
        (entry, local_time, zone_name(zone))
    }
}

impl AuditOptions {
    fn into_filter(self, zone: &TimeZone) -> Filter {
        Filter {
            collection: self.collection,
            key: self.key,
            action: self.action,
            result: self.result,
            subject: self.subject_id,
            door: self.door,
            from: self.from.map(|time| time.as_start(zone)),
            until: self.until.map(|time| time.as_end(zone)),
            after: None,
            before: self.after,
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
    let filter = options.into_filter(&app.service.zone());
    let (rows, next) = page(app.service.audit.page(&caller, filter, size + 1).await?, size, |last| last.seq);
    Ok(Reply(AuditPage { entries: rows.into_iter().map(|row| AuditEntry::of(&app, row)).collect(), next }))
}

/// Export the audit trail as CSV
///
/// `time` is in UTC, and `local_time` in `time_zone`. A name that does not start with a letter gets an apostrophe, so that it stays text in a spreadsheet.
#[utoipa::path(get, path = "/v1/audit.csv", tag = "audit", params(AuditOptions), responses((status = 200, description = "Every row", body = String, content_type = "text/csv")))]
async fn export_audit(
    State(app): State<App>,
    Auth(caller): Admin,
    Query(options): Query<AuditOptions>,
) -> Result<impl IntoResponse> {
    const HEADER: &str = "id,time,key,collection,action,result,subject_id,subject,display_name,external_id,key_name,\
        door,method,liveness,detail,changed_key,local_time,time_zone\n";
    page_size(options.limit)?;
    let filter = options.into_filter(&app.service.zone());
    // A refusal must come before the status line does.
    app.service.audit.page(&caller, filter.clone(), 1).await?;
    let pages = stream::try_unfold(filter, move |filter| {
        let app = app.clone();
        let caller = caller.clone();
        async move {
            let rows = app.service.audit.page(&caller, filter.clone(), 5000).await?;
            let Some(last) = rows.last().map(|row| row.seq) else { return Ok::<_, axum::BoxError>(None) };
            let mut text = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
            let zone = app.service.zone();
            rows.into_iter().try_for_each(|row| text.serialize(AuditEntry::of(&app, row).for_spreadsheet(&zone)))?;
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
