//! People who come for a day, and are erased when it ends.

use bytes::Bytes;
use engine::model::Framing;
use jiff::civil::Date;

use super::{Enrolment, Enrolments, Source, storing};
use crate::service::clock::timestamp;
use crate::service::error::{Error, Result};
use crate::service::events::{Action, Entry};
use crate::service::memory::{Caller, Origin};
use crate::service::names::{self, Name, SubjectId};
use crate::service::subjects::{SubjectChange, new_row};
use crate::service::when::When;
use crate::store::subjects;

/// A visit can be prepared this many days ahead.
const MOST_DAYS_AHEAD: i32 = 31;

pub struct NewVisitor {
    pub display_name: String,
    /// With none, all that the caller's key may give.
    pub groups: Vec<String>,
    /// By default today, on the site's calendar.
    pub date: Option<Date>,
    pub picture: Bytes,
    pub framing: Framing,
}

impl Enrolments {
    /// Returns the name that the visitor was given, which no member has.
    pub async fn admit_visitor(&self, caller: &Caller, collection: Option<&str>, visitor: NewVisitor) -> Result<Name> {
        let collection = self.collections.for_caller(caller, collection)?;
        let display_name = names::label(&visitor.display_name, "a visitor's name")?;
        let groups = allowed_groups(caller, &visitor.groups)?;
        let id = SubjectId::new();
        let name = Name::parse(&format!("{display_name} (visitor {})", id.short()))?;
        let source = Source::Pictures { files: vec![visitor.picture], framing: visitor.framing, at: None };
        let enrolment = Enrolment { subject: name.clone(), source, force: false };
        self.refusals.check(caller)?;
        let samples = self.prepare(caller, &collection, &enrolment).await?;
        let (mut write, collection, mut samples) = self.begin_write(caller, &collection, &enrolment, samples).await?;

        let site = self.site.site();
        let zone = site.zone();
        let today = zone.to_datetime(timestamp(write.now())).date();
        let date = visitor.date.unwrap_or(today);
        let days_ahead = (date - today).get_days();
        Error::unless((0..=MOST_DAYS_AHEAD).contains(&days_ahead), "the day of a visit is today, or within 31 days")?;
        let end = When::from(date).as_end(&zone);
        let change = SubjectChange {
            display_name: Some(Some(display_name)),
            origin: Some(Origin::Visitor),
            groups: Some(groups),
            valid_from: Some(Some(When::from(date).as_start(&zone))),
            valid_until: Some(Some(end)),
            expires: Some(Some(end)),
            ..SubjectChange::default()
        };
        let row = change.applied_to(new_row(id, &collection.name, &name, caller, write.now()), write.now(), &site)?;
        subjects::insert(&mut write.db, vec![row]).await?;
        let sample = samples.remove(0);
        let embedding = sample.embedding.clone();
        let stored = storing::add_to(&mut write, &collection, id, sample).await?;
        // Somebody who is disabled must not get in again as a visitor.
        let guarded = self.guard(caller, &collection, vec![stored], vec![embedding]).await;
        guarded.inspect_err(|refusal| self.record_refusal(caller, &collection, &name, refusal))?;
        write.audit(Entry::new(Action::VisitorCreate).within(&collection.name).about(id));
        write.commit().await?;
        Ok(name)
    }
}

fn allowed_groups(caller: &Caller, asked: &[String]) -> Result<Vec<String>> {
    let asked = names::groups(asked)?;
    if !caller.may_give(&asked) {
        return Err(Error::Forbidden("put a visitor in that group"));
    }
    Ok(if asked.is_empty() { caller.key.terms.groups.clone() } else { asked })
}
