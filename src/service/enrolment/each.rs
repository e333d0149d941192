//! A person's pictures as they lie in a folder: the good ones are enrolled, and the odd ones refused.

use bytes::Bytes;
use engine::model::{Embedding, Framing};
use futures_util::{StreamExt, stream};

use super::{Enrolled, Enrolment, Enrolments, Source};
use crate::service::error::{Error, Result};
use crate::service::memory::{Caller, Collection};
use crate::service::names::{Name, SubjectId};

impl Enrolments {
    /// As one enrolment for each file, with the most typical first. The outcomes are in the order of the files.
    pub async fn enroll_each(
        &self,
        caller: &Caller,
        collection: Option<&str>,
        subject: &Name,
        files: Vec<Bytes>,
        framing: Framing,
    ) -> Result<Vec<Result<Enrolled>>> {
        let collection = self.collections.for_caller(caller, collection)?;
        self.refusals.check(caller)?;
        let alone = |file| Enrolment {
            subject: subject.clone(),
            source: Source::Pictures { files: vec![file], framing, at: None },
            force: false,
        };
        let enrolments = Vec::from_iter(files.into_iter().map(alone));
        let jobs = Vec::from_iter(enrolments.iter().map(|enrolment| self.prepare(caller, &collection, enrolment)));
        let mut prepared: Vec<_> = stream::iter(jobs).buffered(self.workers.cores()).collect().await;
        let fit = prepared.iter().enumerate().filter_map(|(place, samples)| Some((place, samples.as_ref().ok()?)));
        let fit = Vec::from_iter(fit.map(|(place, samples)| (place, samples[0].embedding.clone())));
        let judged = collection.clone();
        let name = subject.clone();
        let order = self.workers.run(caller, move || Ok(order_of(&judged, &name, &fit))).await?;
        let mut outcomes = Vec::from_iter(prepared.iter().map(|_| Err(Error::PicturesDisagree)));
        for place in order.unwrap_or_default() {
            let samples = std::mem::replace(&mut prepared[place], Ok(Vec::new()))?;
            outcomes[place] = self.store(caller, &collection, &enrolments[place], samples).await;
        }
        for (outcome, prepared) in outcomes.iter_mut().zip(prepared) {
            if let Err(unfit) = prepared {
                *outcome = Err(unfit);
            }
            if let Err(refusal) = outcome {
                self.record_refusal(caller, &collection, subject, refusal);
            }
        }
        Ok(outcomes)
    }
}

/// `fit` has each picture's place and face. `None` if nobody can tell which of them show the subject.
fn order_of(collection: &Collection, subject: &Name, fit: &[(usize, Embedding)]) -> Option<Vec<usize>> {
    let (places, embeddings): (Vec<_>, Vec<_>) = fit.iter().map(|(place, face)| (*place, face)).unzip();
    let policy = collection.policy();
    let people = collection.people();
    let id = people.id(subject).unwrap_or_else(SubjectId::new);
    if people.gallery().samples_of(&id) > 0 {
        return Some(places);
    }
    let order = people.gallery().most_typical_first(&id, &embeddings, &policy)?;
    Some(order.into_iter().map(|rank| places[rank]).collect())
}
