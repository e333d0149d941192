//! Locks a subject after failed verifications, and stores the counts that `memory::LockoutTable` keeps.

use std::sync::Arc;
use std::time::Duration;

use super::clock::{Clock, millis};
use super::database::Database;
use super::error::{Result, report};
use super::events::{Action, Entry};
use super::memory::{Caller, Claim, LOCKOUT_MEMORY, LockoutTable};
use super::names::Name;
use crate::store::changes::Change;
use crate::store::lockouts;

/// How long a refusal waits for its count to reach the disk.
const PATIENCE: Duration = Duration::from_millis(250);

pub struct Lockouts {
    pub(super) database: Arc<Database>,
    pub(super) table: Arc<LockoutTable>,
    pub(super) clock: Arc<Clock>,
    pub(super) saving: tokio::sync::Mutex<()>,
}

impl Lockouts {
    /// How much longer the claim is locked for this caller.
    pub fn time_locked(&self, claim: &Claim, caller: &Caller) -> Option<Duration> {
        self.table.time_locked(claim, Some(&caller.key.id))
    }

    /// `place` is the id of a key, or of a check.
    pub async fn count_failure(self: &Arc<Self>, claim: &Claim, place: &str) {
        if self.table.count_failure(claim, place) {
            let lockouts = self.clone();
            let saving = tokio::spawn(async move { report("storing a lockout", lockouts.save().await) });
            tokio::time::timeout(PATIENCE, saving).await.ok();
        }
    }

    /// It is stored a moment later, since an open door waits for no write.
    pub fn count_success(&self, claim: &Claim, caller: &Caller) {
        self.table.count_success(claim, &caller.key.id);
    }

    pub async fn unlock(&self, caller: &Caller, collection: Option<&str>, name: &Name) -> Result<()> {
        let (mut write, collection) = self.database.write_in(caller, collection).await?;
        let claim = Claim::of(collection.subject_id(name)?);
        lockouts::replace(&mut write.db, &claim.id, Vec::new()).await?;
        write.changed(Change::Lockout(claim.id.clone()));
        write.audit(Entry::new(Action::SubjectUnlock).within(&collection.name).about(claim.subject));
        self.table.forget_unsaved(&claim);
        write.commit().await
    }

    pub async fn save(&self) -> Result<()> {
        if !self.table.has_unsaved() {
            return Ok(());
        }
        // One at a time, so that each attempt is marked as saved once.
        let _saving = self.saving.lock().await;
        // Once the write has begun, memory has other replicas' counts too.
        let mut write = self.database.write().await?;
        let mut saved = Vec::new();
        for unsaved in self.table.unsaved() {
            lockouts::replace(&mut write.db, &unsaved.claim, unsaved.rows).await?;
            write.changed(Change::Lockout(unsaved.claim.clone()));
            saved.push((unsaved.claim, unsaved.attempts));
        }
        write.commit().await?;
        for (claim, attempts) in saved {
            self.table.mark_saved(&claim, attempts);
        }
        Ok(())
    }

    pub async fn forget_quiet(&self) -> Result<()> {
        self.table.forget_quiet();
        let mut write = self.database.write().await?;
        lockouts::forget_before(&mut write.db, self.clock.settled_now() - millis(LOCKOUT_MEMORY)).await?;
        write.commit().await
    }
}
