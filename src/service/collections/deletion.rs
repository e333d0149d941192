//! Erases a collection in short steps, so that other writes get their turn between them.

use std::sync::Arc;

use super::{Collections, Precondition};
use crate::service::database::Database;
use crate::service::error::{Error, Result};
use crate::service::events::{Action, Entry};
use crate::service::memory::{Caller, DEFAULT_COLLECTION};
use crate::store::changes::Change;
use crate::store::collections;

impl Collections {
    /// It is gone for every caller after the first step. This returns after the last.
    pub async fn delete(&self, caller: &Caller, name: &str, precondition: Precondition) -> Result<()> {
        let (mut write, collection) = self.database.write_in(caller, Some(name)).await?;
        if name == DEFAULT_COLLECTION {
            return Err(Error::InUse("the default collection always exists; delete its subjects instead"));
        }
        precondition.check(Some(&collection))?;
        drop(collection);
        let now = write.now();
        collections::mark_deleted(&mut write.db, name, now).await?;
        write.changed(Change::Collection(name.into()));
        write.changed(Change::Keys);
        write.changed(Change::Webhooks);
        write.changed(Change::Doors);
        write.audit(Entry::new(Action::CollectionDelete).within(name));
        write.commit().await?;
        tokio::spawn(erase(self.database.clone(), name.into())).await?
    }

    /// Goes on with the erasures that a process left unfinished.
    pub async fn finish_deletions(&self) -> Result<()> {
        let names = collections::being_deleted(&mut self.database.read().await?).await?;
        for name in names {
            erase(self.database.clone(), name).await?;
        }
        Ok(())
    }
}

async fn erase(database: Arc<Database>, name: String) -> Result<()> {
    loop {
        let mut write = database.write().await?;
        if collections::erase_some(&mut write.db, &name).await? {
            write.erases();
            return write.commit().await;
        }
        write.commit().await?;
    }
}
