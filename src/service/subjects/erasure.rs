//! Removes subjects, with all that is held on them.

use super::Subjects;
use crate::service::database::Write;
use crate::service::error::{Error, MAX_SAMPLES, Resource, Result};
use crate::service::events::{Action, Entry};
use crate::service::memory::{Access, Caller, Origin};
use crate::service::names::{Name, SubjectId};
use crate::store::changes::Change;
use crate::store::subjects;

/// In one write, when a collection is emptied.
const ERASED_AT_ONCE: usize = 100;

impl Subjects {
    pub async fn erase(&self, caller: &Caller, collection: Option<&str>, name: &Name) -> Result<()> {
        let (mut write, collection) = self.database.write_in(caller, collection).await?;
        erase(&mut write, &collection.name, collection.subject_id(name)?).await?;
        write.commit().await
    }

    /// To the caller, anybody but a visitor whose groups it may give does not exist.
    pub async fn erase_visitor(&self, caller: &Caller, collection: Option<&str>, name: &Name) -> Result<()> {
        let (mut write, collection) = self.database.write_in(caller, collection).await?;
        let id = collection.subject_id(name)?;
        let is_theirs = |access: &Access| access.origin == Origin::Visitor && caller.may_give(&access.groups);
        if !collection.people().access(id).is_some_and(is_theirs) {
            return Err(Error::NotFound(Resource::Subject));
        }
        erase(&mut write, &collection.name, id).await?;
        write.commit().await
    }

    /// Empties the caller's collection, and returns how many subjects it had.
    pub async fn erase_everyone(&self, caller: &Caller) -> Result<usize> {
        let mut count = 0;
        loop {
            let (mut write, collection) = self.database.write_in(caller, None).await?;
            let some: Vec<_> = collection.people().all().take(ERASED_AT_ONCE).map(|(_, id)| id).collect();
            for &id in &some {
                erase(&mut write, &collection.name, id).await?;
            }
            write.commit().await?;
            count += some.len();
            if some.len() < ERASED_AT_ONCE {
                return Ok(count);
            }
        }
    }

    /// Gives the samples of `from` to `into`, whose metadata and access hold from then on.
    pub async fn merge(&self, caller: &Caller, from: &Name, into: &Name) -> Result<()> {
        let (mut write, collection) = self.database.write_in(caller, None).await?;
        let from = collection.subject_id(from)?;
        let into = collection.subject_id(into)?;
        if [from, into].iter().map(|id| collection.people().gallery().samples_of(id)).sum::<usize>() > MAX_SAMPLES {
            return Err(Error::TooManySamples);
        }
        subjects::hand_over(&mut write.db, &from.to_string(), &into.to_string()).await?;
        erase(&mut write, &collection.name, from).await?;
        write.changed_subject(&collection.name, into);
        write.audit(Entry::new(Action::SubjectMerge).within(&collection.name).about(into));
        write.commit().await
    }

    /// Erases some of those whose `expires` has passed.
    pub async fn erase_expired(&self) -> Result<()> {
        let now = self.clock.settled_now();
        if subjects::expired(&mut self.database.read().await?, now).await?.is_empty() {
            return Ok(());
        }
        let mut write = self.database.write().await?;
        for subject in subjects::expired(&mut write.db, now).await? {
            erase(&mut write, &subject.collection, SubjectId::stored(&subject.id)?).await?;
        }
        write.commit().await
    }
}

async fn erase(write: &mut Write, collection: &str, id: SubjectId) -> Result<()> {
    subjects::erase(&mut write.db, &id.to_string()).await?;
    write.changed_subject(collection, id);
    write.changed(Change::Lockout(id.to_string()));
    write.audit(Entry::new(Action::SubjectErase).within(collection).about(id));
    write.erases();
    Ok(())
}
