//! The routes that take what the `calculator` plugin gave, in place of pictures. They are for admins.

use axum::extract::State;
use axum::routing::post;
use axum::{Json as Reply, Router};
use engine::model::Embedding;
use serde::Deserialize;
use serde_json::json;

use super::recognise::{similarity_of, subjects};
use super::{ApiKey, App, Options, Result};
use crate::http::Problem;
use crate::http::request::{Admin, Json, Path};
use crate::service::recognition::{Probe, Vector};
use crate::service::{Caller, Error};

const MOST_EMBEDDINGS: usize = 256;

type Body<T> = std::result::Result<Json<T>, Problem>;

pub(super) fn routes() -> Router<App> {
    Router::new()
        .route("/recognition/embeddings/recognize", post(recognise))
        .route("/recognition/embeddings/faces/{id}/verify", post(verify))
        .route("/verification/embeddings/verify", post(compare))
}

#[derive(Deserialize)]
struct Embeddings {
    embeddings: Vec<Vec<f32>>,
}

#[derive(Deserialize)]
struct SourceAndTargets {
    source: Vec<f32>,
    targets: Vec<Vec<f32>>,
}

async fn recognise(
    State(app): State<App>,
    ApiKey(caller, _): ApiKey<Admin>,
    options: Options,
    body: Body<Embeddings>,
) -> Result {
    let top = options.get("prediction_count")?.unwrap_or(1).min(100);
    let mut result = Vec::new();
    let Embeddings { embeddings } = body?.0;
    for (embedding, vector) in embeddings.iter().zip(vectors(&app, &caller, &embeddings)?) {
        let decisions = app.service.recognition.identify(&caller, None, Probe::Vector(vector), top).await?.decided;
        result.push(json!({"embedding": embedding, "similarities": subjects(&decisions[0])}));
    }
    Ok(Reply(json!({"result": result})))
}

/// Against the subject that the sample is of.
async fn verify(
    State(app): State<App>,
    ApiKey(caller, _): ApiKey<Admin>,
    Path(id): Path<String>,
    body: Body<Embeddings>,
) -> Result {
    let name = app.service.subjects.sample_owner(&caller, &id).await?;
    let mut result = Vec::new();
    let Embeddings { embeddings } = body?.0;
    for (embedding, vector) in embeddings.iter().zip(vectors(&app, &caller, &embeddings)?) {
        let answer = app.service.recognition.verify(&caller, None, name.clone(), Probe::Vector(vector)).await?;
        result.push(json!({"embedding": embedding, "similarity": similarity_of(&answer.decided)}));
    }
    Ok(Reply(json!({"result": result})))
}

async fn compare(State(app): State<App>, ApiKey(caller, _): ApiKey<Admin>, body: Body<SourceAndTargets>) -> Result {
    let SourceAndTargets { source, targets } = body?.0;
    let source = vectors(&app, &caller, &[source])?.remove(0);
    let decisions = app.service.pictures.compare_vectors(&caller, source, vectors(&app, &caller, &targets)?).await?;
    let entry = |(target, decision)| json!({"embedding": target, "similarity": similarity_of(decision)});
    Ok(Reply(json!({"result": Vec::from_iter(targets.iter().zip(&decisions).map(entry))})))
}

/// The coefficients, and then the doubt: without it, two poor or covered faces could pass for one person.
pub(super) fn as_embedding(face: &Embedding) -> Vec<f32> {
    face.coefficients.iter().copied().chain([face.doubt]).collect()
}

/// Reads what [`as_embedding`] gave. It names no model, so it is taken to be of the collection's.
fn vectors(app: &App, caller: &Caller, embeddings: &[Vec<f32>]) -> Result<Vec<Vector>> {
    Error::unless((1..=MOST_EMBEDDINGS).contains(&embeddings.len()), "send from 1 to 256 embeddings")?;
    let model = app.service.collections.get(caller, None)?.model;
    let vector = |embedding: &Vec<f32>| {
        let mut coefficients = embedding.clone();
        let doubt = coefficients.pop();
        Vector { model: model.clone(), coefficients, doubt }
    };
    Ok(embeddings.iter().map(vector).collect())
}
