//! A change to a door's settings.

use axum::http::{HeaderName, HeaderValue, Method};

use crate::service::address::{self, HIDDEN, WEB};
use crate::service::error::{Error, Result};
use crate::service::memory::{DoorState, DoorTerms, Needs, Period, Relay};
use crate::service::names;

const CAMERA_SCHEMES: &[&str] = &["rtsp", "rtsps", "http", "https"];
const MOST_PERIODS: usize = 100;

/// What is `None` is kept.
pub struct DoorChange {
    pub collection: Option<String>,
    pub camera: Option<Option<String>>,
    pub min_face: Option<Option<u32>>,
    pub region: Option<Option<[f32; 4]>>,
    pub rotation: Option<u16>,
    pub aspect: Option<Option<f32>>,
    pub groups: Option<Vec<String>>,
    pub schedule: Option<Vec<Period>>,
    pub needs: Option<Needs>,
    pub liveness: Option<bool>,
    pub liveness_always: Option<bool>,
    pub prompts: Option<bool>,
    pub keep_visits_days: Option<u16>,
    pub relay: Option<Option<Relay>>,
}

impl DoorChange {
    pub(super) fn applied_to(self, before: &DoorTerms) -> Result<DoorTerms> {
        let camera = self.camera.unwrap_or(before.camera.clone());
        let relay = self.relay.unwrap_or(before.relay.clone());
        let mut terms = DoorTerms {
            camera: camera
                .map(|url| checked_url(url, before.camera.as_deref(), CAMERA_SCHEMES, "the camera's address"))
                .transpose()?,
            min_face: self.min_face.unwrap_or(before.min_face),
            region: self.region.unwrap_or(before.region),
            rotation: self.rotation.unwrap_or(before.rotation),
            aspect: self.aspect.unwrap_or(before.aspect),
            groups: names::groups(self.groups.as_ref().unwrap_or(&before.groups))?,
            schedule: self.schedule.unwrap_or(before.schedule.clone()),
            needs: self.needs.unwrap_or(before.needs),
            liveness: self.liveness.unwrap_or(before.liveness),
            liveness_always: self.liveness_always.unwrap_or(before.liveness_always),
            prompts: self.prompts.unwrap_or(before.prompts),
            keep_visits_days: self.keep_visits_days.unwrap_or(before.keep_visits_days),
            relay: relay.map(|relay| checked_relay(relay, &before.relay.clone().unwrap_or_default())).transpose()?,
            state: before.state,
        };
        Error::unless(terms.schedule.len() <= MOST_PERIODS, "a schedule has at most 100 periods")?;
        Error::unless(terms.keep_visits_days <= 30, "a door keeps the faces of its visits for at most 30 days")?;
        for period in &mut terms.schedule {
            Error::unless(!period.days.is_empty(), "each period of the schedule needs at least one day")?;
            period.groups = names::groups(&period.groups)?;
        }
        if before.state == DoorState::HeldOpen && terms.relay != before.relay {
            return Err(Error::InUse("the door is held open; lock it before changing its relay"));
        }
        check_view(&terms)?;
        Ok(terms)
    }
}

/// As a reply may show them.
pub fn without_passwords(terms: &DoorTerms) -> DoorTerms {
    let mut terms = terms.clone();
    let hide = |url: &mut Option<String>| *url = url.as_deref().map(address::without_passwords);
    hide(&mut terms.camera);
    if let Some(relay) = &mut terms.relay {
        hide(&mut relay.url);
        if let Some(lock) = &mut relay.lock {
            hide(&mut lock.url);
        }
        for (_, value) in relay.headers.iter_mut().filter(|(name, _)| !name.eq_ignore_ascii_case("content-type")) {
            *value = HIDDEN.into();
        }
    }
    terms
}

fn check_view(terms: &DoorTerms) -> Result<()> {
    let is_inside = |[left, top, width, height]: [f32; 4]| {
        left >= 0.0 && top >= 0.0 && width.min(height) >= 0.05 && (left + width).max(top + height) <= 1.001
    };
    Error::unless(
        terms.min_face.is_none_or(|size| (16..=100_000).contains(&size)),
        "the smallest face must be at least 16 pixels",
    )?;
    Error::unless([0, 90, 180, 270].contains(&terms.rotation), "the rotation must be 0, 90, 180 or 270")?;
    Error::unless(
        terms.aspect.is_none_or(|aspect| (0.25..=4.0).contains(&aspect)),
        "the aspect is width over height, from 0.25 to 4",
    )?;
    Error::unless(
        terms.region.is_none_or(is_inside),
        "the region is its left, top, width and height as shares of the picture, and must lie inside it",
    )
}

fn checked_url(url: String, before: Option<&str>, schemes: &[&str], what: &str) -> Result<String> {
    let url = address::with_passwords(url, before)?;
    address::check(&url, schemes, what)?;
    Ok(url)
}

fn checked_relay(mut relay: Relay, before: &Relay) -> Result<Relay> {
    let checked = |url: Option<String>, before: Option<&str>| {
        url.map(|url| checked_url(url, before, WEB, "the relay's address")).transpose()
    };
    relay.url = checked(relay.url, before.url.as_deref())?;
    if let Some(lock) = &mut relay.lock {
        lock.url = checked(lock.url.take(), before.lock.as_ref().and_then(|lock| lock.url.as_deref()))?;
        Error::unless(
            lock.seconds.is_none_or(|seconds| (1..=600).contains(&seconds)),
            "a door stays unlocked for 1 to 600 seconds",
        )?;
    }
    for (name, value) in &mut relay.headers {
        if value == HIDDEN {
            let kept = before.headers.get(name).filter(|_| relay.url == before.url);
            *value =
                kept.cloned().ok_or(Error::invalid("the relay's address has changed, so type its headers again"))?;
        }
        Error::unless(
            name.parse::<HeaderName>().is_ok() && value.parse::<HeaderValue>().is_ok(),
            "a header of the relay is not valid",
        )?;
    }
    relay.method = relay.method.map(|method| method.trim().to_uppercase());
    Error::unless(
        relay.method.as_ref().is_none_or(|method| method.parse::<Method>().is_ok()),
        "the relay's method is not valid",
    )?;
    let opening = Relay { lock: None, ..relay.clone() };
    Error::unless(
        relay.locking().as_ref() != Some(&opening),
        "the call that locks must differ from the one that opens",
    )?;
    for call in relay.locking().into_iter().chain([opening]) {
        Error::unless(call.url.is_some() != call.topic.is_some(), "a relay has either an address or an MQTT topic")?;
        let is_topic = |topic: &String| (1..=256).contains(&topic.len()) && !topic.contains(['+', '#', '\0']);
        Error::unless(
            call.topic.as_ref().is_none_or(is_topic),
            "an MQTT topic is 1 to 256 characters, with no + or #",
        )?;
        Error::unless(call.body.is_none_or(|body| body.len() <= 4096), "a relay's body is at most 4096 bytes")?;
    }
    Ok(relay)
}
