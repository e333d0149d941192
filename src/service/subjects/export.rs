//! All that is held on a person.

use super::{Sample, Subject, Subjects};
use crate::service::error::Result;
use crate::service::events::{Action, Entry};
use crate::service::memory::Caller;
use crate::service::names::Name;
use crate::store::events::{self, EventRow, Filter};
use crate::store::pending::{self, PendingRow};
use crate::store::visit_crops::{self, VisitCropRow};
use crate::store::{models, samples};

pub struct SubjectExport {
    pub subject: Subject,
    pub model: String,
    pub samples: Vec<ExportedSample>,
    pub pending: Vec<PendingRow>,
    pub visits: Vec<VisitCropRow>,
    pub trained_models: Vec<String>,
    pub audit: Vec<EventRow>,
}

pub struct ExportedSample {
    pub sample: Sample,
    /// A PNG file.
    pub crop: Option<Vec<u8>>,
}

impl Subjects {
    pub async fn export(&self, caller: &Caller, collection: Option<&str>, name: &Name) -> Result<SubjectExport> {
        let subject = self.get(caller, collection, name).await?;
        let collection = self.collections.for_caller(caller, collection)?;
        self.events
            .record(Entry::new(Action::SubjectExport).by(&caller.key.id).within(&collection.name).about(subject.id));
        // What is on disk is still worth having when the disk is full.
        self.database.flush_events().await.ok();
        let mut db = self.database.store().snapshot().await?;
        let id = subject.id.to_string();
        let mut held = Vec::new();
        for row in samples::of_subject(&mut db, &id).await? {
            let crop = samples::crop(&mut db, &row.id).await?.map(|crop| crop.png);
            held.push(ExportedSample { sample: Sample::stored(row, &collection.model)?, crop });
        }
        let about_them = Filter { subject: Some(id.clone()), ..Filter::default() };
        Ok(SubjectExport {
            subject,
            model: collection.model.id().into(),
            samples: held,
            pending: pending::of_subject(&mut db, &id).await?,
            visits: visit_crops::of_subject(&mut db, &id).await?,
            trained_models: models::holding(&mut db, &id).await?,
            audit: events::page(&mut db, &about_them, i32::MAX as usize).await?,
        })
    }
}
