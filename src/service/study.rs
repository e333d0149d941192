//! Detect, project and compare: questions about pictures, which involve nobody enrolled.

use std::sync::Arc;

use bytes::Bytes;

use super::memory::Collection;
use super::probe::Seen;
use super::{Caller, Decision, Error, Reason, Result, Service};
use crate::face::{Bounds, Quality, Shape};
use crate::model::{Embedding, Framing, Observation, Sighting};

pub struct Detection {
    pub bounds: Bounds,
    pub score: f32,
    pub landmarks: Shape,
    pub quality: Quality,
}

pub struct Projection {
    pub bounds: Bounds,
    pub embedding: Embedding,
    pub residual: f32,
}

impl Service {
    pub async fn detect(
        self: &Arc<Self>,
        caller: &Caller,
        collection: Option<&str>,
        file: Bytes,
        framing: Framing,
    ) -> Result<Vec<Detection>> {
        let (service, model) = (self.clone(), self.collection(caller, collection)?.model.clone());
        let detection = |face: Sighting| Detection {
            bounds: face.bounds(),
            score: face.score(),
            landmarks: face.landmarks(),
            quality: face.quality(),
        };
        self.workers.run(move || Ok(service.observe(&model, &file, framing)?.faces().map(detection).collect())).await
    }

    /// With the model's id.
    pub async fn project(
        self: &Arc<Self>,
        caller: &Caller,
        collection: Option<&str>,
        file: Bytes,
        framing: Framing,
    ) -> Result<(String, Vec<Projection>)> {
        let (service, model) = (self.clone(), self.collection(caller, collection)?.model.clone());
        let job = move || {
            let projection = |face: Sighting| Projection {
                bounds: face.bounds(),
                embedding: face.embed(&model),
                residual: model.residual(face.sitter(&model)),
            };
            Ok((model.id().to_owned(), service.observe(&model, &file, framing)?.faces().map(projection).collect()))
        };
        self.workers.run(job).await
    }

    /// The dominant faces of two pictures. With `with_stress`, also what is left after laying one
    /// range scan's surface on the other's.
    pub async fn compare(
        self: &Arc<Self>,
        caller: &Caller,
        collection: Option<&str>,
        files: [Bytes; 2],
        framing: Framing,
        with_stress: bool,
    ) -> Result<(Decision, Option<f32>)> {
        self.with_both(caller, collection, files, framing, move |service, collection, observations| {
            let [first, second] = observations
                .each_ref()
                .map(|observation| service.faces_of(&collection.model, observation, false).pop());
            let decision = first
                .zip(second)
                .map_or_else(Decision::no_face, |(first, second)| comparison(collection, &first, &second));
            let stress = || observations[0].dominant().face()?.surface_stress(&observations[1].dominant().face()?);
            Ok((decision.reason, (decision, with_stress.then(stress).flatten())))
        })
        .await
    }

    /// The first picture's one face, as its box and score, against every face of the second.
    pub async fn compare_with_each(
        self: &Arc<Self>,
        caller: &Caller,
        files: [Bytes; 2],
        framing: Framing,
    ) -> Result<((Option<Bounds>, f32), Vec<Decision>)> {
        self.with_both(caller, None, files, framing, |service, collection, [source, target]| {
            let first = service.faces_of(&collection.model, source, false).pop().ok_or(Error::NoFace)?;
            if first.is_rivalled {
                return Err(Error::SeveralFaces(source.faces().map(|face| face.bounds()).collect()));
            }
            let faces = service.faces_of(&collection.model, target, true).into_iter();
            let decisions: Vec<_> =
                faces.map(|face| comparison(collection, &first, &Seen { is_rivalled: false, ..face })).collect();
            let reason = if decisions.iter().any(|decision| decision.reason == Reason::Match) {
                Reason::Match
            } else {
                Reason::NoMatch
            };
            Ok((reason, ((first.bounds, first.score), decisions)))
        })
        .await
    }

    async fn with_both<T: Send + 'static>(
        self: &Arc<Self>,
        caller: &Caller,
        collection: Option<&str>,
        files: [Bytes; 2],
        framing: Framing,
        decide: impl FnOnce(&Self, &Collection, &[Observation; 2]) -> Result<(Reason, T)> + Send + 'static,
    ) -> Result<T> {
        let (service, caller, collection) = (self.clone(), caller.clone(), self.collection(caller, collection)?);
        let job = move || {
            let framing = Framing { thorough: true, ..framing };
            let observe = |index: usize| {
                service.observe(&collection.model, &files[index], framing).map_err(|error| error.in_picture(index, 2))
            };
            let (reason, outcome) = decide(&service, &collection, &[observe(0)?, observe(1)?])?;
            service.note(&caller, &collection, "compare", reason, None);
            Ok(outcome)
        };
        self.workers.run(job).await
    }
}

fn comparison(collection: &Collection, first: &Seen, second: &Seen) -> Decision {
    let policy = collection.policy();
    let scores = collection.people.read().gallery.compare(&first.embedding, &second.embedding, &policy);
    let reason = first.objection().or(second.objection()).unwrap_or(if scores.is_match() {
        Reason::Match
    } else {
        Reason::NoMatch
    });
    Decision {
        bounds: second.bounds,
        score: Some(second.score),
        reason,
        flaw: first.flaw.or(second.flaw),
        mse: Some(scores.mse),
        threshold: Some(scores.threshold),
        ..Decision::no_face()
    }
}
