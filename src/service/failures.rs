//! Reads in the audit trail which doors and people keep failing, and says what to do about each.

use std::collections::BTreeMap;

use super::events::Action;
use super::reason::{Bar, Reason};
use crate::store::events::EventRow;

/// A door is judged by this many of its latest visits, if it has had at least `FEW_VISITS`.
pub const VISITS_JUDGED: usize = 40;
const FEW_VISITS: usize = 10;
/// Likewise a person.
const TRIES_JUDGED: usize = 10;
const FEW_TRIES: usize = 4;

/// Where or for whom things go wrong.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Culprit {
    Door(String),
    /// The id of a key that names no door.
    Key(String),
    /// A subject's id.
    Subject(String),
}

/// `rows` are decisions and visits, newest first.
pub fn find(rows: &[EventRow]) -> Vec<(Culprit, String)> {
    let mut histories = BTreeMap::<_, Vec<_>>::new();
    for row in rows.iter().filter(|row| row.result != Reason::NoFace.as_str()) {
        let place = row.door.clone().map(Culprit::Door).or(row.key.clone().map(Culprit::Key));
        let person = row.subject.clone().or(row.resembles.clone()).map(Culprit::Subject);
        for culprit in place.into_iter().chain(person) {
            histories.entry(culprit).or_default().push(row.clone());
        }
    }
    let advise = |(culprit, mut history): (Culprit, Vec<EventRow>)| {
        // A visit has many frames, so where there are visits they alone count.
        let is_visit = |row: &EventRow| row.action == Action::Door.as_str();
        if history.iter().filter(|row| is_visit(row)).count() >= FEW_TRIES {
            history.retain(is_visit);
        }
        let advice =
            if let Culprit::Subject(_) = culprit { advice_for_person(&history) } else { advice_for_door(&history) };
        Some((culprit, advice?))
    };
    histories.into_iter().filter_map(advise).collect()
}

/// `visits` are newest first.
pub fn advice_for_door(visits: &[EventRow]) -> Option<String> {
    let visits = &visits[..visits.len().min(VISITS_JUDGED)];
    let (refused, commonest) = mostly_refused(visits).filter(|_| visits.len() >= FEW_VISITS)?;
    let remedy = match commonest.result.as_str() {
        "low_quality" => "as too dark, small or blurred: add light, or move the camera closer",
        "not_live" => "for not turning their head: put up a sign or a screen that asks for it",
        "not_allowed" => "by its rule: check its groups and hours, and that people have their cards",
        "several_faces" => "since several people were in view: aim the camera at one place",
        _ => "as not recognised: if they are members, use SFace, and add photos of them from this camera",
    };
    Some(format!("{refused} of its last {} visitors were turned away, most {remedy}", visits.len()))
}

fn advice_for_person(tries: &[EventRow]) -> Option<String> {
    let tries = &tries[..tries.len().min(TRIES_JUDGED)];
    let (refused, commonest) = mostly_refused(tries).filter(|_| tries.len() >= FEW_TRIES)?;
    let is_barred_by = |bar: Bar| commonest.detail.as_deref() == Some(bar.as_str());
    let remedy = match commonest.result.as_str() {
        "low_quality" => "for a poor picture: ask them to stand closer and hold still",
        "not_live" => "for not turning their head: show them how, or see whether somebody holds up their photo",
        "not_allowed" if is_barred_by(Bar::NoCard) || is_barred_by(Bar::WrongCard) => {
            "for their card: check its number"
        }
        "not_allowed" => "as not allowed: check their groups and dates, and whether they are disabled",
        "ambiguous" => "as too like somebody else: add a clearer photo of each",
        _ => "as not recognised: add a recent photo, or assign one of their refused visits to them",
    };
    Some(format!("turned away on {refused} of their last {} tries, most often {remedy}", tries.len()))
}

/// If at least half were refused: how many, and one with the commonest reason.
fn mostly_refused(rows: &[EventRow]) -> Option<(usize, &EventRow)> {
    let refused = Vec::from_iter(rows.iter().filter(|row| row.result != Reason::Match.as_str()));
    let commonest =
        refused.iter().max_by_key(|row| refused.iter().filter(|other| other.result == row.result).count())?;
    (2 * refused.len() >= rows.len()).then_some((refused.len(), commonest))
}
