use super::prelude::*;
use crate::http::request::{Incoming, from_json};
use crate::service::{Caller, Vector};

const BATCH_BYTES: usize = 8_000_000;
const MAX_LINE_BYTES: usize = 1_000_000;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(enroll_bulk))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct BulkLine {
    subject: String,
    model: String,
    coefficients: Vec<f32>,
    doubt: Option<f32>,
}

#[derive(Default, Serialize, ToSchema)]
struct BulkOutcome {
    /// Lines that were read, blank ones too.
    lines: usize,
    /// Samples that were new.
    added: usize,
}

/// Stream coefficients into a collection
///
/// One JSON object a line, with no enrolment guards. Batches are stored as they come. After a refusal,
/// mend the line that it names and send it all again: what is already there adds nothing.
#[utoipa::path(post, path = "/v1/enroll/bulk", tag = "subjects", params(InCollection),
    request_body(content = BulkLine, content_type = "application/x-ndjson"),
    responses((status = 201, description = "On disk", body = BulkOutcome)))]
async fn enroll_bulk(
    State(app): State<App>,
    Auth(caller): Admin,
    Query(collection): Query<InCollection>,
    mut body: Incoming,
) -> Result<impl IntoResponse> {
    let collection = app.service.collection_summary(&caller, collection.name())?.name;
    let (mut outcome, mut text, mut has_ended) = (BulkOutcome::default(), Vec::new(), false);
    let mut storing = None;
    while !has_ended {
        while text.len() < BATCH_BYTES && !has_ended {
            body.chunk().await?.map_or_else(|| has_ended = true, |chunk| text.extend_from_slice(&chunk));
        }
        let end = if has_ended { text.len() } else { memchr::memrchr(b'\n', &text).map_or(text.len(), |end| end + 1) };
        let rest = text.split_off(end);
        let (lines, first) = (std::mem::replace(&mut text, rest), outcome.lines + 1);
        outcome.lines += lines.split_inclusive(|&byte| byte == b'\n').count();
        let (app, caller, collection) = (app.clone(), caller.clone(), collection.clone());
        let parsed = tokio::task::spawn_blocking(move || {
            parse(&app, &caller, &collection, &lines, first).map(|batch| (app, caller, collection, batch))
        });
        // One batch is stored while the next is read.
        outcome.added += finish(storing.take()).await?;
        let (app, caller, collection, batch) = parsed.await.map_err(Error::from)??;
        storing = Some(tokio::spawn(async move { app.service.enroll_batch(&caller, Some(&collection), batch).await }));
    }
    outcome.added += finish(storing).await?;
    Error::unless(outcome.lines > 0, "the body is empty; send one JSON object a line")?;
    Ok((StatusCode::CREATED, Reply(outcome)))
}

async fn finish(storing: Option<tokio::task::JoinHandle<Result<usize, Error>>>) -> Result<usize, Error> {
    match storing {
        Some(task) => task.await?,
        None => Ok(0),
    }
}

fn parse(app: &App, caller: &Caller, collection: &str, lines: &[u8], first: usize) -> Result<Vec<(Name, Vector)>> {
    let one = |line: &[u8]| {
        Error::unless(line.len() <= MAX_LINE_BYTES, "a line is at most 1 MB")?;
        let BulkLine { subject, model, coefficients, doubt } =
            from_json(line).map_err(|problem| Error::BadVector(problem.detail))?;
        let vector = Vector { model, coefficients, doubt };
        app.service.check_vector(caller, Some(collection), &vector)?;
        Ok::<_, Error>((Name::parse(&subject)?, vector))
    };
    let numbered = (first..).zip(lines.split(|&byte| byte == b'\n')).filter(|(_, line)| !line.trim_ascii().is_empty());
    let placed = |(number, line)| {
        one(line).map_err(|error| {
            Problem::from(error)
                .with_detail(|detail| format!("line {number}: {detail}; lines before {first} are stored"))
        })
    };
    numbered.map(placed).collect()
}
