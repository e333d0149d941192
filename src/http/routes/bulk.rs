use super::prelude::*;
use crate::http::request::{Incoming, from_json};
use crate::service::Caller;
use crate::service::enrolment::BatchLine;
use crate::service::recognition::Vector;

/// Each batch is one write, and other writes wait for it.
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
    body: Incoming,
) -> Result<impl IntoResponse> {
    let collection = app.service.collections.get(&caller, collection.name())?.name;
    let target = Target { app, caller, collection };
    let mut batches = Batches { body, rest: Vec::new() };
    let mut outcome = BulkOutcome::default();
    let mut storing = None;
    while let Some(lines) = batches.next().await? {
        let first = outcome.lines + 1;
        outcome.lines += lines.split_inclusive(|&byte| byte == b'\n').count();
        let parser = target.clone();
        let parsing = tokio::task::spawn_blocking(move || parser.parse(&lines, first));
        // One batch is stored while the next is read.
        outcome.added += finish(storing.take()).await?;
        let batch = parsing.await.map_err(Error::from)??;
        storing = Some(tokio::spawn(target.clone().store(batch)));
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

/// Cuts a body into batches of whole lines.
struct Batches {
    body: Incoming,
    rest: Vec<u8>,
}

impl Batches {
    async fn next(&mut self) -> Result<Option<Vec<u8>>> {
        let mut text = std::mem::take(&mut self.rest);
        while let Some(chunk) = self.body.chunk().await? {
            text.extend_from_slice(&chunk);
            if text.len() >= BATCH_BYTES {
                let end = memchr::memrchr(b'\n', &text).map_or(text.len(), |end| end + 1);
                self.rest = text.split_off(end);
                break;
            }
        }
        Ok((!text.is_empty()).then_some(text))
    }
}

/// Where the lines go.
#[derive(Clone)]
struct Target {
    app: App,
    caller: Caller,
    collection: String,
}

impl Target {
    /// `first` is the number of the first line.
    fn parse(&self, lines: &[u8], first: usize) -> Result<Vec<BatchLine>> {
        let mut batch = Vec::new();
        for (number, line) in (first..).zip(lines.split(|&byte| byte == b'\n')) {
            if !line.trim_ascii().is_empty() {
                let placed = |detail| format!("line {number}: {detail}; lines before {first} are stored");
                batch.push(self.parse_line(line).map_err(|error| Problem::from(error).with_detail(placed))?);
            }
        }
        Ok(batch)
    }

    fn parse_line(&self, line: &[u8]) -> Result<BatchLine, Error> {
        Error::unless(line.len() <= MAX_LINE_BYTES, "a line is at most 1 MB")?;
        let BulkLine { subject, model, coefficients, doubt } =
            from_json(line).map_err(|problem| Error::BadVector(problem.detail))?;
        let vector = Vector { model, coefficients, doubt };
        self.app.service.enrolments.batch_line(&self.caller, &self.collection, Name::parse(&subject)?, &vector)
    }

    async fn store(self, batch: Vec<BatchLine>) -> Result<usize, Error> {
        self.app.service.enrolments.enroll_batch(&self.caller, &self.collection, batch).await
    }
}
