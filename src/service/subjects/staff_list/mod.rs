//! Brings a collection in line with a staff list, in CSV or XLSX. Nobody is ever erased by one.

mod columns;
mod dates;
mod people;
mod photos;
mod plan;

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;
use tokio::task::spawn_blocking;

pub use columns::{Choices, Field};
pub use dates::DateOrder;
pub use plan::Effect;

use super::Subjects;
use crate::service::database::Write;
use crate::service::error::{Error, Result};
use crate::service::events::{Action, Entry};
use crate::service::memory::{Caller, Collection, Site};
use crate::service::names::SubjectId;
use crate::store::subjects::{self, SubjectRow};
use columns::Table;
use people::{Reader, Staff};
use photos::Owners;
use plan::{Existing, Planner, Step};

pub struct Import {
    pub file: Bytes,
    pub columns: Choices,
    /// By default, as the list's own dates show it.
    pub date_order: Option<DateOrder>,
    /// The paths of the pictures that go with it.
    pub photos: Vec<String>,
    /// For a list of only some people: nobody is disabled for being missing from it.
    pub is_partial: bool,
    /// Otherwise it is only a preview.
    pub apply: bool,
}

#[derive(Default)]
pub struct Outcome {
    pub headings: Vec<String>,
    /// Counted from 0.
    pub columns: BTreeMap<Field, usize>,
    /// While there are any, it cannot be applied.
    pub problems: Vec<String>,
    pub notes: Vec<String>,
    /// The list's people in its order, and then the leavers.
    pub people: Vec<Listed>,
    /// The paths that are nobody's, or could be of two people.
    pub unmatched_photos: Vec<String>,
}

pub struct Listed {
    pub effect: Effect,
    pub row: SubjectRow,
    pub changes: Vec<String>,
    pub is_disabled: bool,
    pub samples: usize,
    /// The paths of their pictures. One who is disabled gets none.
    pub photos: Vec<String>,
}

impl Subjects {
    /// Applies all of it or nothing. The caller enrolls the photos afterwards.
    pub async fn import(&self, caller: &Caller, collection: Option<&str>, import: Import) -> Result<Outcome> {
        let import = Arc::new(import);
        let collection = self.collections.for_caller(caller, collection)?;
        let (mut outcome, staff) = spawn_blocking({
            let import = import.clone();
            let collection = collection.clone();
            move || read(&import, &collection)
        })
        .await??;

        let write = if import.apply { Some(self.database.write_as(caller).await?) } else { None };
        let collection = self.collections.for_caller(caller, Some(&collection.name))?;
        let rows = subjects::of_collection(&mut self.database.read().await?, &collection.name).await?;
        let context = Context { caller: caller.clone(), collection, site: self.site.site(), now: self.clock.now() };
        let outcome =
            spawn_blocking(move || context.plan(&import, staff, rows, &mut outcome).map(|()| outcome)).await??;
        if let Some(write) = write {
            store(write, &outcome).await?;
        }
        Ok(outcome)
    }
}

fn read(import: &Import, collection: &Collection) -> Result<(Outcome, Staff)> {
    let table = Table::read(&import.file, &import.columns)?;
    let date_cells =
        table.rows.iter().flat_map(|row| [Field::ValidFrom, Field::ValidUntil].map(|field| table.cell(row, field)));
    let date_order = import.date_order.or_else(|| dates::order_of(date_cells.flatten()));
    let staff = Reader { table: &table, date_order, is_group: &|name| collection.people().has_group(name) }.staff();
    Ok((Outcome { headings: table.headings, columns: table.columns, ..Outcome::default() }, staff))
}

/// What planning needs, in a form that another thread can take.
struct Context {
    caller: Caller,
    collection: Arc<Collection>,
    site: Arc<Site>,
    now: i64,
}

impl Context {
    fn plan(&self, import: &Import, staff: Staff, rows: Vec<SubjectRow>, outcome: &mut Outcome) -> Result<()> {
        let planner =
            Planner { caller: &self.caller, collection: &self.collection.name, site: &self.site, now: self.now };
        let (numbers, people): (Vec<_>, Vec<_>) = staff.people.iter().map(|(number, person)| (*number, person)).unzip();
        let mut photos = vec![Vec::new(); people.len()];
        let owners = Owners::new(people.iter().copied());
        for path in &import.photos {
            owners.of(path).map_or(&mut outcome.unmatched_photos, |place| &mut photos[place]).push(path.clone());
        }
        outcome.problems = staff.problems;
        outcome.notes = staff.notes;
        let mut existing = Existing::new(rows)?;
        for (place, (subject, photos)) in existing.take(&people).into_iter().zip(photos).enumerate() {
            let step = subject.map_err(Error::invalid).and_then(|subject| match subject {
                Some(row) => planner.update(people[place], row),
                None => planner.add(people[place], &mut existing),
            });
            match step {
                Ok(step) => outcome.people.push(self.listed(step, photos)?),
                Err(fault) => outcome.problems.push(format!("row {}: {fault}", numbers[place])),
            }
        }
        // Somebody whose row cannot be read has not left.
        if outcome.problems.is_empty() && !import.is_partial {
            for row in existing.rest() {
                outcome.people.extend(planner.disable(row)?.map(|step| self.listed(step, Vec::new())).transpose()?);
            }
        }
        Ok(())
    }

    fn listed(&self, Step { effect, row, changes, is_disabled }: Step, photos: Vec<String>) -> Result<Listed> {
        let samples = self.collection.people().gallery().samples_of(&SubjectId::stored(&row.id)?);
        Ok(Listed { effect, row, changes, is_disabled, samples, photos: if is_disabled { Vec::new() } else { photos } })
    }
}

async fn store(mut write: Write, outcome: &Outcome) -> Result<()> {
    if let [first, others @ ..] = &outcome.problems[..] {
        let more = if others.is_empty() { String::new() } else { format!(" (and {} more problems)", others.len()) };
        return Err(Error::invalid(format!("nothing was imported: {first}{more}")));
    }
    let mut rows = Vec::new();
    for Listed { effect, row, .. } in &outcome.people {
        let action = match effect {
            Effect::Added => Action::SubjectCreate,
            Effect::Changed | Effect::Disabled => Action::SubjectChange,
            Effect::Unchanged | Effect::Skipped => continue,
        };
        let id = SubjectId::stored(&row.id)?;
        write.changed_subject(&row.collection, id);
        write.audit(Entry { detail: Some("staff_list"), ..Entry::new(action).within(&row.collection).about(id) });
        rows.push(row.clone());
    }
    subjects::put(&mut write.db, rows).await?;
    write.commit().await
}
