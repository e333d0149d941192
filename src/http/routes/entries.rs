use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::prelude::*;
use crate::http::wire::{as_spreadsheet_text, zone_name};
use crate::service::Caller;
use crate::service::audit::{DayOfEntries, Grouping};
use crate::store::events::Filter;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_entries)).routes(routes!(export_entries))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct EntryOptions {
    /// By default every one that the key sees.
    collection: Option<String>,
    #[serde(default)]
    #[param(inline)]
    by: Grouping,
    door: Option<String>,
    /// The id of a device's key.
    key: Option<String>,
    subject_id: Option<String>,
    #[param(inline)]
    from: Option<When>,
    #[param(inline)]
    until: Option<When>,
}

#[derive(Serialize, ToSchema)]
struct Entries {
    /// The site's, in which days begin and end.
    time_zone: String,
    /// The audit trail holds nothing from before this.
    kept_since: Time,
    rows: Vec<EntryRow>,
}

/// One person's day. An erased person has only an id.
#[derive(Serialize, ToSchema)]
struct EntryRow {
    #[schema(value_type = String, format = Date)]
    date: Date,
    subject_id: Option<String>,
    subject: Option<String>,
    display_name: Option<String>,
    external_id: Option<String>,
    doors: Vec<String>,
    first: Time,
    last: Time,
    entries: usize,
}

impl From<DayOfEntries> for EntryRow {
    fn from(DayOfEntries { date, first, last, entries, doors }: DayOfEntries) -> Self {
        Self {
            date,
            subject_id: first.subject_id,
            subject: first.subject,
            display_name: first.display_name,
            external_id: first.external_id,
            doors: doors.into_iter().collect(),
            first: Time(first.time),
            last: Time(last),
            entries,
        }
    }
}

impl EntryRow {
    const HEADINGS: [&str; 9] =
        ["date", "person", "external_id", "doors", "first", "last", "entries", "time_zone", "subject_id"];

    fn into_cells(self, zone: &TimeZone) -> [String; 9] {
        let clock = |time: Time| zone.to_datetime(time.0).strftime("%T").to_string();
        [
            self.date.to_string(),
            as_spreadsheet_text(self.display_name.or(self.subject).unwrap_or("Erased person".into())),
            as_spreadsheet_text(self.external_id.unwrap_or_default()),
            as_spreadsheet_text(self.doors.join("; ")),
            clock(self.first),
            clock(self.last),
            self.entries.to_string(),
            zone_name(zone),
            self.subject_id.unwrap_or_default(),
        ]
    }
}

async fn rows(app: &App, caller: &Caller, options: EntryOptions, zone: &TimeZone) -> Result<Vec<EntryRow>> {
    let filter = Filter {
        collection: options.collection,
        door: options.door,
        key: options.key,
        subject: options.subject_id,
        from: options.from.map(|time| time.as_start(zone)),
        until: options.until.map(|time| time.as_end(zone)),
        ..Filter::default()
    };
    Ok(app.service.audit.entries(caller, filter, options.by, zone).await?.into_iter().map(Into::into).collect())
}

/// Report who came in, with each day's first and last entry
#[utoipa::path(get, path = "/v1/entries", tag = "audit", params(EntryOptions), responses((status = 200, description = "Every row", body = Entries)))]
async fn list_entries(
    State(app): State<App>,
    Auth(caller): Admin,
    Query(options): Query<EntryOptions>,
) -> Result<Reply<Entries>> {
    let zone = app.service.zone();
    let rows = rows(&app, &caller, options, &zone).await?;
    Ok(Reply(Entries { time_zone: zone_name(&zone), kept_since: app.service.audit.oldest_kept().into(), rows }))
}

/// Export that report as CSV, for a spreadsheet
///
/// It starts with a byte-order mark. Text that does not start with a letter gets an apostrophe, so that it stays text.
#[utoipa::path(get, path = "/v1/entries.csv", tag = "audit", params(EntryOptions), responses((status = 200, description = "Every row", body = String, content_type = "text/csv")))]
async fn export_entries(
    State(app): State<App>,
    Auth(caller): Admin,
    Query(options): Query<EntryOptions>,
) -> Result<impl IntoResponse> {
    let zone = app.service.zone();
    let rows = rows(&app, &caller, options, &zone).await?;
    let mut sheet = csv::Writer::from_writer(Vec::from("\u{feff}"));
    for cells in
        [EntryRow::HEADINGS.map(String::from)].into_iter().chain(rows.into_iter().map(|row| row.into_cells(&zone)))
    {
        sheet.write_record(cells).expect("memory takes any row");
    }
    let headers = [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
        (header::CONTENT_DISPOSITION, "attachment; filename=\"entries.csv\""),
    ];
    Ok((headers, sheet.into_inner().expect("memory takes any row")))
}
