//! Adds samples to subjects: all that one call brings, or none.

mod approval;
mod each;
mod guards;
mod learning;
mod new_sample;
mod review;
mod storing;
mod visitors;

use std::sync::Arc;

use bytes::Bytes;
use engine::imaging::{DecodeError, Point};
use engine::model::{Embedding, Framing, Model};
use futures_util::{StreamExt, TryStreamExt, stream};

pub use approval::Pending;
pub use guards::Refusals;
pub use review::{KeptVisit, Review};
pub use storing::Stored;
pub use visitors::NewVisitor;

use super::clock::Clock;
use super::database::{Database, Write};
use super::error::{Error, Result};
use super::events::{Action, Entry, EventLog};
use super::memory::{Caller, Collection, DoorTable, Keyring, Registry};
use super::metrics::Metrics;
use super::names::Name;
use super::recognition::Vector;
use super::work::Workers;
use crate::store::{keys, subjects};
use new_sample::NewSample;

pub struct Enrolments {
    pub(super) database: Arc<Database>,
    pub(super) collections: Arc<Registry>,
    pub(super) keyring: Arc<Keyring>,
    pub(super) site: Arc<DoorTable>,
    pub(super) events: Arc<EventLog>,
    pub(super) workers: Arc<Workers>,
    pub(super) metrics: Arc<Metrics>,
    pub(super) clock: Arc<Clock>,
    pub(super) refusals: Refusals,
}

pub struct Enrolment {
    pub subject: Name,
    pub source: Source,
    /// Passes the quality gate and both guards.
    pub force: bool,
}

pub enum Source {
    Pictures {
        files: Vec<Bytes>,
        framing: Framing,
        /// A point on the face to take, in place of the dominant one.
        at: Option<Point>,
    },
    Vector(Vector),
}

pub struct Enrolled {
    /// One for each picture, whether just added or sent before.
    pub samples: Vec<Stored>,
    /// Whether they wait for an admin's approval, and match nobody until then.
    pub is_pending: bool,
}

/// Coefficients that have been checked against a collection's model, for [`Enrolments::enroll_batch`].
pub struct BatchLine {
    subject: Name,
    sample: NewSample,
    model: Arc<Model>,
}

impl Enrolments {
    pub async fn enroll(&self, caller: &Caller, collection: Option<&str>, enrolment: Enrolment) -> Result<Enrolled> {
        if !caller.is_admin() && (enrolment.force || matches!(enrolment.source, Source::Vector(_))) {
            return Err(Error::Forbidden("force an enrolment, or send coefficients"));
        }
        if caller.subject().is_some_and(|own| own != enrolment.subject) {
            return Err(Error::Forbidden("enroll another subject"));
        }
        let collection = self.collections.for_caller(caller, collection)?;
        self.refusals.check(caller)?;
        let outcome = self.try_to_enroll(caller, &collection, &enrolment).await;
        outcome.inspect_err(|refusal| self.record_refusal(caller, &collection, &enrolment.subject, refusal))
    }

    /// Says why a batch would refuse this vector.
    pub fn batch_line(&self, caller: &Caller, collection: &str, subject: Name, vector: &Vector) -> Result<BatchLine> {
        let model = self.collections.for_caller(caller, Some(collection))?.model.clone();
        Ok(BatchLine { subject, sample: NewSample::of_vector(vector, &model)?, model })
    }

    /// With no guards. Returns how many samples were new.
    pub async fn enroll_batch(&self, caller: &Caller, collection: &str, batch: Vec<BatchLine>) -> Result<usize> {
        let (mut write, collection) = self.database.write_in(caller, Some(collection)).await?;
        if batch.iter().any(|line| line.model.id() != collection.model.id()) {
            return Err(Error::BadVector(format!(
                "the collection's model has just changed to {}",
                collection.model.id()
            )));
        }
        let samples = batch.into_iter().map(|line| (line.subject, line.sample)).collect();
        let stored = storing::add(&mut write, caller, &collection, samples).await?;
        write.audit(Entry::new(Action::EnrollBulk).within(&collection.name));
        write.commit().await?;
        Ok(stored.iter().filter(|sample| sample.is_new).count())
    }

    fn record_refusal(&self, caller: &Caller, collection: &Collection, subject: &Name, refusal: &Error) {
        let subject = collection.people().id(subject);
        let entry = Entry::new(Action::Enroll).with_result(refusal.code());
        self.events.record(entry.by(&caller.key.id).within(&collection.name).about(subject));
    }

    async fn try_to_enroll(
        &self,
        caller: &Caller,
        collection: &Arc<Collection>,
        enrolment: &Enrolment,
    ) -> Result<Enrolled> {
        let samples = self.prepare(caller, collection, enrolment).await?;
        self.store(caller, collection, enrolment, samples).await
    }

    /// `samples` were prepared for `collection`, and are prepared again if its model has changed since.
    async fn begin_write(
        &self,
        caller: &Caller,
        collection: &Arc<Collection>,
        enrolment: &Enrolment,
        mut samples: Vec<NewSample>,
    ) -> Result<(Write, Arc<Collection>, Vec<NewSample>)> {
        let mut model = collection.model.clone();
        loop {
            let (write, present) = self.database.write_in(caller, Some(&collection.name)).await?;
            if present.model.id() == model.id() {
                return Ok((write, present, samples));
            }
            drop(write);
            model = present.model.clone();
            samples = self.prepare(caller, &present, enrolment).await?;
        }
    }

    async fn store(
        &self,
        caller: &Caller,
        collection: &Arc<Collection>,
        enrolment: &Enrolment,
        samples: Vec<NewSample>,
    ) -> Result<Enrolled> {
        let (mut write, collection, samples) = self.begin_write(caller, collection, enrolment, samples).await?;
        if let Some(token) = &caller.token
            && !keys::spend_token(&mut write.db, &token.hash).await?
        {
            return Err(Error::Unauthorised);
        }
        let existing = subjects::find(&mut write.db, &collection.name, enrolment.subject.as_str()).await?;
        let enrolled = match existing {
            Some(subject) if !approval::may_add_to(caller, &subject, write.now()) => {
                approval::hold(&mut write, caller, &subject, samples).await?
            }
            _ => self.add(&mut write, caller, &collection, enrolment, samples).await?,
        };
        let entry = Entry::new(Action::Enroll).within(&collection.name).about(enrolled.samples[0].subject);
        write.audit(if enrolled.is_pending { entry.with_result("pending") } else { entry });
        write.commit().await?;
        Ok(enrolled)
    }

    async fn add(
        &self,
        write: &mut Write,
        caller: &Caller,
        collection: &Arc<Collection>,
        enrolment: &Enrolment,
        samples: Vec<NewSample>,
    ) -> Result<Enrolled> {
        let embeddings: Vec<_> = samples.iter().map(|sample| sample.embedding.clone()).collect();
        let named = samples.into_iter().map(|sample| (enrolment.subject.clone(), sample)).collect();
        let stored = storing::add(write, caller, collection, named).await?;
        if !enrolment.force {
            self.guard(caller, collection, stored.clone(), embeddings).await?;
        }
        Ok(Enrolled { samples: stored, is_pending: false })
    }

    async fn guard(
        &self,
        caller: &Caller,
        collection: &Arc<Collection>,
        samples: Vec<Stored>,
        embeddings: Vec<Embedding>,
    ) -> Result<()> {
        self.refusals.check(caller)?;
        let collection = collection.clone();
        let asker = caller.clone();
        let outcome = tokio::task::spawn_blocking(move || guards::check(&collection, &asker, &samples, &embeddings));
        outcome.await?.inspect_err(|_| self.refusals.count(caller))
    }

    /// At least one sample.
    async fn prepare(&self, caller: &Caller, collection: &Collection, enrolment: &Enrolment) -> Result<Vec<NewSample>> {
        let model = &collection.model;
        let (files, framing, at) = match &enrolment.source {
            Source::Vector(vector) => return Ok(vec![NewSample::of_vector(vector, model)?]),
            Source::Pictures { files, .. } if files.is_empty() => return Err(DecodeError::Empty.into()),
            Source::Pictures { files, framing, at } => {
                (files, Framing { thorough: true, ..collection.framing(*framing) }, *at)
            }
        };
        let force = enrolment.force;
        let one = |index: usize| async move {
            let model = model.clone();
            let metrics = self.metrics.clone();
            let file = files[index].clone();
            let job = move || NewSample::of_picture(&model, &file, framing, at, force, &metrics);
            let sample = self.workers.run_on(caller, &files[index..=index], job).await;
            sample.map_err(|error| error.in_picture(index, files.len()))
        };
        let jobs: Vec<_> = (0..files.len()).map(one).collect();
        stream::iter(jobs).buffered(self.workers.cores()).try_collect().await
    }
}
