use std::collections::BTreeMap;

use super::prelude::*;
use crate::http::request::{Incoming, from_base64, from_json};
use crate::service::subjects::staff_list::{self, Choices, DateOrder, Effect, Field, Import};

const MAX_BODY_BYTES: usize = 25_000_000;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(import_staff_list))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ImportFields {
    /// A CSV or XLSX file, in base64.
    file: String,
    /// For each field that the headings do not settle: its column's heading or number from 1, or null for none.
    #[serde(default)]
    #[schema(value_type = BTreeMap<Field, Option<String>>)]
    columns: Choices,
    /// Needed only if no date of the list shows it.
    dates: Option<DateOrder>,
    /// The paths of the pictures that go with the list. The reply says whose each is.
    #[serde(default)]
    photos: Vec<String>,
    /// The list has only some people, so nobody is disabled for being missing from it.
    #[serde(default)]
    partial: bool,
    /// Otherwise nothing changes, and the reply is a preview.
    #[serde(default)]
    apply: bool,
}

#[derive(Serialize, ToSchema)]
struct ImportOutcome {
    headings: Vec<String>,
    /// The number of each field's column, from 1.
    columns: BTreeMap<Field, usize>,
    /// While there are any, it cannot be applied.
    problems: Vec<String>,
    /// The rows that were passed over.
    notes: Vec<String>,
    /// The list's people in its order, and then the leavers.
    people: Vec<ImportedPerson>,
    /// The paths that are nobody's, or could be of two people.
    unmatched_photos: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct ImportedPerson {
    subject: String,
    display_name: Option<String>,
    external_id: Option<String>,
    effect: Effect,
    /// For people to read.
    changes: Vec<String>,
    disabled: bool,
    /// How many they have so far.
    samples: usize,
    /// The paths to enroll for them.
    photos: Vec<String>,
}

impl From<staff_list::Listed> for ImportedPerson {
    fn from(listed: staff_list::Listed) -> Self {
        Self {
            subject: listed.row.name,
            display_name: listed.row.display_name,
            external_id: listed.row.external_id,
            effect: listed.effect,
            changes: listed.changes,
            disabled: listed.is_disabled,
            samples: listed.samples,
            photos: listed.photos,
        }
    }
}

/// Preview or apply a staff list
///
/// People are matched by external id, or else by name. Whoever came from an earlier list and is missing from this
/// one is disabled. Applying the same list again changes nothing.
#[utoipa::path(post, path = "/v1/import", tag = "subjects", params(InCollection), request_body = ImportFields, responses((status = 200, description = "What was done, or would be", body = ImportOutcome)))]
async fn import_staff_list(
    State(app): State<App>,
    Auth(caller): Admin,
    Query(collection): Query<InCollection>,
    mut body: Incoming,
) -> Result<Reply<ImportOutcome>> {
    let (text, _lease) = body.read(MAX_BODY_BYTES).await?;
    let fields: ImportFields = from_json(&text)?;
    let import = Import {
        file: from_base64(fields.file.into()).map_err(|_| Problem::invalid("send the list's file in base64"))?,
        columns: fields.columns,
        date_order: fields.dates,
        photos: fields.photos,
        is_partial: fields.partial,
        apply: fields.apply,
    };
    let outcome = app.service.subjects.import(&caller, collection.name(), import).await?;
    Ok(Reply(ImportOutcome {
        headings: outcome.headings,
        columns: outcome.columns.into_iter().map(|(field, column)| (field, column + 1)).collect(),
        problems: outcome.problems,
        notes: outcome.notes,
        people: outcome.people.into_iter().map(Into::into).collect(),
        unmatched_photos: outcome.unmatched_photos,
    }))
}
