//! Detect, project and compare: questions about pictures, which involve nobody enrolled.

use std::sync::Arc;

use bytes::Bytes;
use engine::face::{Bounds, Flaw, Quality, Shape, Strictness};
use engine::model::{Detection, Framing, Observation, Projection};

use super::probe::{ProbeFace, Vector, Which, faces_of, observe};
use crate::service::error::{Error, Result};
use crate::service::events::{Action, Entry, EventLog};
use crate::service::ladder::{Decision, Findings, Scores, outcome_of};
use crate::service::memory::{Caller, Collection, Registry};
use crate::service::metrics::Metrics;
use crate::service::reason::Reason;
use crate::service::work::Workers;

pub struct Pictures {
    pub(in crate::service) collections: Arc<Registry>,
    pub(in crate::service) events: Arc<EventLog>,
    pub(in crate::service) workers: Arc<Workers>,
    pub(in crate::service) metrics: Arc<Metrics>,
}

pub struct DetectedFace {
    pub bounds: Bounds,
    pub score: f32,
    pub landmarks: Shape,
    pub quality: Quality,
    /// What to change before enrolling it.
    pub flaw: Option<Flaw>,
}

pub struct ProjectedFace {
    pub bounds: Bounds,
    pub projection: Projection,
}

pub struct Projected {
    /// The model's id.
    pub model: String,
    pub faces: Vec<ProjectedFace>,
}

pub struct Compared {
    pub decision: Decision,
    /// What is left after laying one range scan's surface on the other's.
    pub stress: Option<f32>,
}

pub struct ComparedWithEach {
    pub source_bounds: Option<Bounds>,
    pub source_score: f32,
    /// One for each face of the second picture.
    pub decisions: Vec<Decision>,
}

impl Pictures {
    pub async fn detect(
        &self,
        caller: &Caller,
        collection: Option<&str>,
        file: Bytes,
        framing: Framing,
    ) -> Result<Vec<DetectedFace>> {
        let collection = self.collections.for_caller(caller, collection)?;
        self.with_observations(caller, collection, [file], framing, |collection, [observation], _| {
            let detected = |face: Detection| DetectedFace {
                bounds: face.bounds(),
                score: face.score(),
                landmarks: face.landmarks(),
                quality: face.quality(),
                flaw: face.flaw(&collection.model, Strictness::Enrolment),
            };
            Ok(observation.faces().map(detected).collect())
        })
        .await
    }

    pub async fn project(
        &self,
        caller: &Caller,
        collection: Option<&str>,
        file: Bytes,
        framing: Framing,
    ) -> Result<Projected> {
        let collection = self.collections.for_caller(caller, collection)?;
        self.with_observations(caller, collection, [file], framing, |collection, [observation], _| {
            let model = &collection.model;
            let projected =
                |face: Detection| ProjectedFace { bounds: face.bounds(), projection: model.project(face.input(model)) };
            Ok(Projected { model: model.id().into(), faces: observation.faces().map(projected).collect() })
        })
        .await
    }

    /// The dominant faces of two pictures.
    pub async fn compare(
        &self,
        caller: &Caller,
        collection: Option<&str>,
        files: [Bytes; 2],
        framing: Framing,
        with_stress: bool,
    ) -> Result<Compared> {
        let collection = self.collections.for_caller(caller, collection)?;
        let compare = move |collection: &Collection, [first, second]: &[Observation; 2], metrics: &Metrics| {
            let dominant = |observation| faces_of(&collection.model, observation, Which::Dominant, metrics).pop();
            let decision = match dominant(first).zip(dominant(second)) {
                Some((first, second)) => comparison(collection, &first, &second),
                None => Decision::no_face(),
            };
            let stress = || first.dominant().face()?.surface_stress(&second.dominant().face()?);
            Ok(Compared { decision, stress: if with_stress { stress() } else { None } })
        };
        let framing = Framing { thorough: true, ..framing };
        let compared = self.with_observations(caller, collection.clone(), files, framing, compare).await?;
        self.record(caller, &collection, compared.decision.reason);
        Ok(compared)
    }

    /// The first picture's one face against every face of the second.
    pub async fn compare_with_each(
        &self,
        caller: &Caller,
        files: [Bytes; 2],
        framing: Framing,
    ) -> Result<ComparedWithEach> {
        let collection = self.collections.for_caller(caller, None)?;
        let compare = |collection: &Collection, [source, target]: &[Observation; 2], metrics: &Metrics| {
            let first = faces_of(&collection.model, source, Which::Dominant, metrics).pop().ok_or(Error::NoFace)?;
            if first.is_rivalled {
                return Err(Error::SeveralFaces(source.faces().map(|face| face.bounds()).collect()));
            }
            let faces = faces_of(&collection.model, target, Which::Every, metrics).into_iter();
            let decisions = faces.map(|face| comparison(collection, &first, &ProbeFace { is_rivalled: false, ..face }));
            Ok(ComparedWithEach {
                source_bounds: first.bounds,
                source_score: first.score,
                decisions: decisions.collect(),
            })
        };
        let framing = Framing { thorough: true, ..framing };
        let compared = self.with_observations(caller, collection.clone(), files, framing, compare).await?;
        self.record_best(caller, &collection, &compared.decisions);
        Ok(compared)
    }

    /// One vector against each of several. Only admins may, as with every use of coefficients.
    pub async fn compare_vectors(
        &self,
        caller: &Caller,
        source: Vector,
        targets: Vec<Vector>,
    ) -> Result<Vec<Decision>> {
        let collection = self.collections.for_caller(caller, None)?;
        let judged = collection.clone();
        let job = move || {
            let face = |vector: &Vector| vector.checked(&judged.model).map(ProbeFace::from);
            let source = face(&source)?;
            targets.iter().map(|target| Ok(comparison(&judged, &source, &face(target)?))).collect::<Result<Vec<_>>>()
        };
        let decisions = self.workers.run(caller, job).await?;
        self.record_best(caller, &collection, &decisions);
        Ok(decisions)
    }

    /// On a worker, looks at each file and hands over what it saw.
    async fn with_observations<T: Send + 'static, const N: usize>(
        &self,
        caller: &Caller,
        collection: Arc<Collection>,
        files: [Bytes; N],
        framing: Framing,
        answer: impl FnOnce(&Collection, &[Observation; N], &Metrics) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let metrics = self.metrics.clone();
        let to_decode = files.clone();
        let framing = collection.framing(framing);
        let job = move || {
            let look = |(index, file): (usize, &Bytes)| {
                observe(&collection.model, file, framing, &metrics).map_err(|error| error.in_picture(index, N))
            };
            let observations = files.iter().enumerate().map(look).collect::<Result<Vec<_>>>()?;
            answer(&collection, observations.first_chunk().expect("there is one for each file"), &metrics)
        };
        self.workers.run_on(caller, &to_decode, job).await
    }

    fn record_best(&self, caller: &Caller, collection: &Collection, decisions: &[Decision]) {
        let has_match = decisions.iter().any(|decision| decision.reason == Reason::Match);
        self.record(caller, collection, if has_match { Reason::Match } else { Reason::NoMatch });
    }

    fn record(&self, caller: &Caller, collection: &Collection, reason: Reason) {
        self.metrics.count_decision(Action::Compare, reason);
        self.events.record(
            Entry::new(Action::Compare).with_result(reason.as_str()).by(&caller.key.id).within(&collection.name),
        );
    }
}

fn comparison(collection: &Collection, first: &ProbeFace, second: &ProbeFace) -> Decision {
    let policy = collection.policy();
    let compared = collection.people().gallery().compare(&first.embedding, &second.embedding, &policy);
    let findings = Findings {
        is_rivalled: first.is_rivalled || second.is_rivalled,
        flaw: first.flaw.or(second.flaw),
        outcome: outcome_of(compared.is_match()),
        is_locked: false,
        is_allowed: true,
    };
    let scores = Scores {
        face: Some(second.score),
        mse: Some(compared.mse),
        threshold: Some(compared.threshold),
        candidates: Vec::new(),
    };
    Decision { bounds: second.bounds, reason: findings.reason(), subject: None, flaw: findings.flaw, scores }
}
