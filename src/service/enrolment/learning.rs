//! Keeps up with a changing look, by adding samples from live visits.

use std::time::Duration;

use engine::gallery::MOST_LEARNED;
use engine::model::Crop;

use super::new_sample::NewSample;
use super::{Enrolments, storing};
use crate::service::clock::millis;
use crate::service::error::{MAX_SAMPLES, Result};
use crate::service::events::{Action, Entry};
use crate::service::names::SubjectId;
use crate::service::subjects::Sample;
use crate::service::work::in_background;
use crate::store::samples::{self, SampleRow};

/// So that the few learned samples are of different days.
const PAUSE: Duration = Duration::from_hours(20);

impl Enrolments {
    /// Does nothing unless the face clearly matches a sample that was enrolled. The oldest learned one makes room.
    pub(super) async fn learn(&self, collection: &str, subject: SubjectId, crop: Crop) -> Result<()> {
        let collection = self.collections.get(collection)?;
        let has_learned_lately = |rows: &[SampleRow], now: i64| {
            rows.iter().any(|row| row.learned_from.is_some() && now - row.created < millis(PAUSE))
        };
        let rows = samples::of_subject(&mut self.database.read().await?, &subject.to_string()).await?;
        if has_learned_lately(&rows, self.clock.now()) {
            return Ok(());
        }
        let model = collection.model.clone();
        let sample = in_background(move || NewSample::of_crop(crop, &model)).await??;

        let mut write = self.database.write().await?;
        let present = self.collections.get(&collection.name)?;
        if present.model.id() != collection.model.id() || !present.settings().learn {
            return Ok(());
        }
        let rows = samples::of_subject(&mut write.db, &subject.to_string()).await?;
        let held = rows.into_iter().map(|row| Sample::stored(row, &present.model)).collect::<Result<Vec<_>>>()?;
        let (learned, enrolled): (Vec<_>, Vec<_>) = held.into_iter().partition(|sample| sample.is_learned);
        let faces = Vec::from_iter(enrolled.iter().map(|sample| sample.embedding.clone()));
        let policy = present.policy();
        let voucher = present.people().gallery().vouches_for(&subject, &faces, &sample.embedding, &policy);
        let Some(voucher) = voucher.filter(|_| enrolled.len() + MOST_LEARNED <= MAX_SAMPLES) else { return Ok(()) };
        if learned.len() >= MOST_LEARNED {
            samples::erase(&mut write.db, &learned[0].id).await?;
            write.erases();
        }
        let sample = NewSample { learned_from: Some(enrolled[voucher].id.clone()), ..sample };
        storing::add_to(&mut write, &present, subject, sample).await?;
        write.audit(Entry::new(Action::SampleLearn).within(&present.name).about(subject));
        write.commit().await
    }
}
