//! The faces of visits that doors keep for a few days, and an admin's word on whose they are.

use engine::gallery::Outcome;

use super::new_sample::NewSample;
use super::{Enrolments, storing};
use crate::service::doors::VisitFace;
use crate::service::encoding::StoredCrop;
use crate::service::error::{Error, Resource, Result};
use crate::service::events::{Action, Entry};
use crate::service::memory::{Caller, Collection};
use crate::service::names::{self, Labels, Name, SubjectId};
use crate::store::visit_crops::{self, Filter, VisitCropRow};
use crate::store::{Db, subjects};

const DAY_MS: i64 = 24 * 3600 * 1000;
/// A door keeps no more than its newest, however busy it is.
const MOST_AT_A_DOOR: i64 = 5000;

/// Which visits to list.
pub struct Review<'a> {
    pub only_refused: bool,
    /// Only those older than the one with this id.
    pub after: Option<&'a str>,
    pub limit: usize,
}

pub struct KeptVisit {
    pub id: String,
    pub door: Option<String>,
    pub result: String,
    pub time: i64,
    /// Whom it matched, or may well be.
    pub subject: Option<(Name, Labels)>,
}

impl Enrolments {
    /// Keeps the face if its door does, and learns from it if its collection does.
    pub async fn take_face(&self, face: VisitFace) -> Result<()> {
        if face.door.as_ref().is_some_and(|door| door.terms.keep_visits_days > 0) {
            self.keep(&face).await?;
        }
        match face.nearest {
            Some(subject) if face.is_live && self.collections.get(&face.collection)?.settings().learn => {
                self.learn(&face.collection, subject, face.crop).await
            }
            _ => Ok(()),
        }
    }

    /// Newest first.
    pub async fn visits(
        &self,
        caller: &Caller,
        collection: Option<&str>,
        review: Review<'_>,
    ) -> Result<Vec<KeptVisit>> {
        let collection = self.collections.for_caller(caller, collection)?;
        self.forget_old_visits().await?;
        let filter = Filter { collection: &collection.name, only_refused: review.only_refused, before: review.after };
        let rows = visit_crops::page(&mut self.database.read().await?, filter, review.limit).await?;
        let site = self.site.site();
        let people = collection.people();
        let names_of = |id: &str| SubjectId::stored(id).ok().and_then(|id| Some((people.name(id)?, people.labels(id))));
        let visits = rows.into_iter().map(|row| KeptVisit {
            door: site.doors.values().find(|door| door.id == row.door).map(|door| door.name.clone()),
            subject: row.nearest.as_deref().filter(|_| row.resembles).and_then(names_of),
            id: row.id,
            result: row.result,
            time: row.created,
        });
        Ok(visits.collect())
    }

    /// A PNG file.
    pub async fn visit_crop(&self, caller: &Caller, collection: Option<&str>, id: &str) -> Result<Vec<u8>> {
        let collection = self.collections.for_caller(caller, collection)?;
        Ok(find(&mut self.database.read().await?, &collection, id).await?.png)
    }

    /// Makes a visit's face an enrolled sample. The admin's word stands in for the guard against a mismatch.
    pub async fn assign_visit(&self, caller: &Caller, collection: Option<&str>, id: &str, name: &Name) -> Result<()> {
        let (mut write, collection) = self.database.write_in(caller, collection).await?;
        let subject = collection.subject_id(name)?;
        let row = find(&mut write.db, &collection, id).await?;
        let crop = StoredCrop { place: row.place, png: row.png }.decode()?;
        let judged = collection.clone();
        let sample = tokio::task::spawn_blocking(move || {
            let sample = NewSample::of_crop(crop, &judged.model)?;
            check_is_nobody_else(&judged, subject, &sample).map(|()| sample)
        });
        storing::add_to(&mut write, &collection, subject, sample.await??).await?;
        subjects::disown(&mut write.db, &subject.to_string()).await?;
        visit_crops::delete(&mut write.db, id).await?;
        write.erases();
        write.audit(Entry::new(Action::SampleAssign).within(&collection.name).about(subject));
        write.commit().await
    }

    pub async fn erase_visit(&self, caller: &Caller, collection: Option<&str>, id: &str) -> Result<()> {
        let (mut write, collection) = self.database.write_in(caller, collection).await?;
        find(&mut write.db, &collection, id).await?;
        visit_crops::delete(&mut write.db, id).await?;
        write.erases();
        write.audit(Entry::new(Action::VisitErase).within(&collection.name));
        write.commit().await
    }

    /// It goes by each door's setting as it is now.
    pub async fn forget_old_visits(&self) -> Result<()> {
        let ids = visit_crops::doors(&mut self.database.read().await?).await?;
        if ids.is_empty() {
            return Ok(());
        }
        let mut write = self.database.write().await?;
        let site = self.site.site();
        for door in site.doors.values().filter(|door| ids.contains(&door.id)) {
            let days = i64::from(door.terms.keep_visits_days);
            let most = if days > 0 { MOST_AT_A_DOOR } else { 0 };
            if visit_crops::trim(&mut write.db, &door.id, self.clock.settled_now() - days * DAY_MS, most).await? {
                write.erases();
            }
        }
        write.commit().await
    }

    async fn keep(&self, face: &VisitFace) -> Result<()> {
        let mut write = self.database.write().await?;
        let collection = self.collections.get(&face.collection)?;
        let is_erased = face.nearest.is_some_and(|id| collection.people().name(id).is_none());
        let door = face.door.as_ref().and_then(|door| self.site.find(&door.name));
        let Some(door) = door.filter(|door| door.terms.keep_visits_days > 0 && !is_erased) else { return Ok(()) };
        let StoredCrop { place, png } = StoredCrop::of(face.crop.clone());
        let row = VisitCropRow {
            id: names::new_id(),
            door: door.id.clone(),
            collection: collection.name.clone(),
            nearest: face.nearest.map(|id| id.to_string()),
            resembles: face.resembles,
            result: face.reason.as_str().into(),
            created: write.now(),
            place,
            png,
        };
        visit_crops::insert(&mut write.db, row).await?;
        write.commit().await
    }
}

async fn find(db: &mut Db, collection: &Collection, id: &str) -> Result<VisitCropRow> {
    visit_crops::find(db, &collection.name, id).await?.ok_or(Error::NotFound(Resource::Visit))
}

fn check_is_nobody_else(collection: &Collection, subject: SubjectId, sample: &NewSample) -> Result<()> {
    let policy = collection.policy();
    let people = collection.people();
    let found = people.gallery().identify(&sample.embedding, 1, &policy);
    match found.candidates.first().filter(|first| found.outcome == Outcome::Match && first.subject != subject) {
        Some(other) => Err(Error::DuplicateFace(people.name(other.subject).map(|name| name.as_str().into()))),
        None => Ok(()),
    }
}
