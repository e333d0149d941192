//! One change to many subjects at once.

use std::collections::BTreeSet;

use super::{SubjectChange, Subjects};
use crate::service::error::{Error, Result};
use crate::service::events::{Action, Entry};
use crate::service::memory::{Access, Caller};
use crate::service::names::{self, Name, SubjectId};
use crate::store::subjects::{self, SubjectRow};

const MOST_AT_ONCE: usize = 10_000;

pub struct ChangeToMany {
    pub names: BTreeSet<Name>,
    /// Its groups are left out, since each subject has its own.
    pub change: SubjectChange,
    pub add_groups: Vec<String>,
    pub remove_groups: Vec<String>,
}

impl Subjects {
    /// Changes all of them or none.
    pub async fn change_many(&self, caller: &Caller, collection: Option<&str>, many: ChangeToMany) -> Result<()> {
        Error::unless((1..=MOST_AT_ONCE).contains(&many.names.len()), "name from 1 to 10,000 people")?;
        let (mut write, collection) = self.database.write_in(caller, collection).await?;
        let id_of = |name: &Name| {
            let missing =
                |_| Error::invalid(format!("there is nobody called {}, so nothing was changed", name.as_str()));
            collection.subject_id(name).map(|id| id.to_string()).map_err(missing)
        };
        let ids = many.names.iter().map(id_of).collect::<Result<Vec<_>>>()?;
        let added = names::groups(&many.add_groups)?;
        let removed = Vec::from_iter(names::groups(&many.remove_groups)?.iter().map(|group| names::group_key(group)));
        let mut changed = Vec::new();
        for row in subjects::find_each(&mut write.db, ids.into_iter()).await? {
            let id = SubjectId::stored(&row.id)?;
            let name = row.name.clone();
            let mut groups = Access::stored(row.access.as_deref(), row.expires)?.groups;
            groups.retain(|group| !removed.contains(&names::group_key(group)));
            groups.extend(added.iter().cloned());
            let change = SubjectChange { groups: Some(groups), ..many.change.clone() };
            let row = change.applied_to(row, write.now(), &self.site.site());
            let row = row.map_err(|fault| Error::invalid(format!("{name}: {fault}, so nothing was changed")))?;
            changed.push(SubjectRow { made_by: None, ..row });
            write.changed_subject(&collection.name, id);
            write.audit(Entry::new(Action::SubjectChange).within(&collection.name).about(id));
        }
        subjects::put(&mut write.db, changed).await?;
        write.commit().await
    }
}
