//! Takes a check from its first frame to its result.

use std::sync::Arc;

use bytes::Bytes;
use engine::model::{Embedding, Framing};

use super::session::{Outcome, Session};
use super::{Bearer, Checks, PASSED, Purpose};
use crate::service::enrolment::{Enrolment, Source};
use crate::service::error::{Error, Result};
use crate::service::events::{Action, Entry};
use crate::service::hint::Hint;
use crate::service::ladder::{Findings, outcome_of};
use crate::service::memory::{Caller, Claim, Collection};
use crate::service::names::Name;
use crate::service::reason::Reason;
use crate::store::checks::{self, CheckRow};

/// What the browser is told.
pub enum Step {
    Go {
        hint: Hint,
        progress: f32,
    },
    /// An enrolment has no proof here, and is done whatever became of it: that a face is known already is
    /// not for the browser to learn.
    Done {
        proof: Option<String>,
    },
    /// The reason is the same for every face that is not let in.
    Failed(&'static str),
}

impl Checks {
    pub async fn take_frame(self: &Arc<Self>, bearer: Bearer, file: Bytes) -> Result<Step> {
        // In a task, so that closing the connection cannot undo a failure.
        tokio::spawn(self.clone().advance(bearer, file)).await?
    }

    async fn advance(self: Arc<Self>, Bearer { caller, row }: Bearer, file: Bytes) -> Result<Step> {
        let collection = self.collections.get(&row.collection)?;
        let now = self.clock.moment();
        let new = || Arc::new(Session::new(Purpose::of(&row), now).into());
        let session = self.running.sessions.lock().entry(row.id.clone()).or_insert_with(new).clone();
        let mut session = session.try_lock_owned().map_err(|_| Error::InUse("send one frame at a time"))?;
        let had_begun = session.has_begun();
        // It began in another process, and a second set of moves would be a second try.
        if row.begun.is_some() && !had_begun {
            return self.fail(&row, &collection, "interrupted").await;
        }
        let is_fresh = self.running.seen_frames.lock().add(&file);
        let files = [file.clone()];
        let gallery = collection.clone();
        let see = move || Ok((session.see(&gallery, &file, is_fresh, now)?, session));
        let (outcome, session) = self.workers.run_on(&caller, &files, see).await?;
        if session.has_begun()
            && !had_begun
            && let Err(error) = self.begin(&caller, &row, &collection).await
        {
            self.running.sessions.lock().remove(&row.id);
            return Err(error);
        }
        match (outcome, Purpose::of(&row)) {
            (Outcome::Go(hint), _) => Ok(Step::Go { hint, progress: session.progress() }),
            (Outcome::Failed(reason), _) => self.fail(&row, &collection, reason).await,
            (Outcome::Live(face), Purpose::Verify) => self.verify(&row, &collection, &face).await,
            (Outcome::Live(_), Purpose::Enroll) => {
                let result = self.enroll(&caller, &row, &session.kept).await?;
                self.end(&row, &collection, result).await?;
                Ok(Step::Done { proof: None })
            }
        }
    }

    /// A check to verify counts as a failure from here on, so that giving up at an unlucky prompt gains nothing.
    async fn begin(&self, caller: &Caller, row: &CheckRow, collection: &Collection) -> Result<()> {
        if Purpose::of(row) == Purpose::Verify {
            let claim = Claim::new(collection, &Name::stored(&row.subject));
            self.check_unlocked(&claim, caller)?;
            // Under its own id, so that checks that run side by side each count.
            self.lockouts.count_failure(&claim, &row.id).await;
        }
        let mut write = self.database.write().await?;
        if !checks::begin(&mut write.db, &row.id, self.clock.now()).await? {
            return Err(Error::Unauthorised);
        }
        write.commit().await
    }

    async fn verify(&self, row: &CheckRow, collection: &Collection, face: &Embedding) -> Result<Step> {
        let claim = Claim::new(collection, &Name::stored(&row.subject));
        let reason = {
            let people = collection.people();
            let compared = claim.subject.and_then(|id| people.gallery().verify(&id, face, &collection.policy()));
            let access = claim.subject.and_then(|id| people.access(id));
            let is_allowed = access.is_some_and(|access| access.bar(self.clock.now(), &[]).is_none());
            let outcome = outcome_of(compared.is_some_and(|compared| compared.is_match()));
            Findings { is_rivalled: false, flaw: None, outcome, is_locked: false, is_allowed }.reason()
        };
        if reason != Reason::Match {
            self.end(row, collection, reason.as_str()).await?;
            return Ok(Step::Failed("not_recognised"));
        }
        let ended = self.end(row, collection, PASSED).await?;
        self.lockouts.table.count_success_everywhere(&claim);
        Ok(Step::Done { proof: self.describe(ended)?.proof })
    }

    /// Gives the check's result. A weak model may not know a turned face, and then that frame is left out.
    async fn enroll(&self, bearer: &Caller, row: &CheckRow, frames: &[Bytes]) -> Result<&'static str> {
        let issuer = Caller { key: bearer.key.clone(), token: None };
        let enroll = async |files: &[Bytes]| {
            let source = Source::Pictures { files: files.into(), framing: Framing::default(), at: None };
            let enrolment = Enrolment { subject: Name::stored(&row.subject), source, force: false };
            self.enrolments.enroll(&issuer, Some(&row.collection), enrolment).await
        };
        let mut frames = frames.to_vec();
        let mut outcome = enroll(&frames).await;
        while let Err(Error::InPicture(place @ 1.., _)) = outcome {
            frames.remove(place);
            outcome = enroll(&frames).await;
        }
        match outcome {
            Ok(enrolled) => Ok(if enrolled.is_pending { "pending" } else { PASSED }),
            Err(error @ (Error::Store(_) | Error::Overloaded | Error::Offline)) => Err(error),
            Err(refusal) => Ok(refusal.code()),
        }
    }

    async fn fail(&self, row: &CheckRow, collection: &Collection, reason: &'static str) -> Result<Step> {
        self.end(row, collection, reason).await?;
        Ok(Step::Failed(reason))
    }

    async fn end(&self, row: &CheckRow, collection: &Collection, result: &'static str) -> Result<CheckRow> {
        let mut write = self.database.write().await?;
        let now = write.now();
        if !checks::end(&mut write.db, &row.id, result, now).await? {
            return Err(Error::Unauthorised);
        }
        let subject = collection.people().id(&Name::stored(&row.subject));
        write.audit(
            Entry::new(Action::Check).with_result(result).by(&row.issuer).within(&row.collection).about(subject),
        );
        write.commit().await?;
        self.running.sessions.lock().remove(&row.id);
        Ok(CheckRow { ended: Some(now), result: Some(result.into()), ..row.clone() })
    }
}
