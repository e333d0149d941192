//! Works a door's relay. An opening is tried once and at once; locking again is tried until it works.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::json;
use tokio::runtime::Handle;
use tokio::sync::watch;

use super::mqtt::{Mqtt, door_topic};
use crate::service::clock::{Clock, Moment};
use crate::service::events::{Action, Entry, EventLog};
use crate::service::memory::{Door, DoorState, DoorTable, Relay};
use crate::service::outbound::{Call, Client};

/// An opening that has not been answered by then is given up, so that it cannot come late.
const PATIENCE: Duration = Duration::from_secs(3);
const UNLOCKED_SECONDS: u16 = 5;
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(2);
const TICK: Duration = Duration::from_millis(100);

pub struct Relays {
    table: Arc<DoorTable>,
    events: Arc<EventLog>,
    mqtt: Arc<Mqtt>,
    clock: Arc<Clock>,
    runtime: Handle,
    /// By name: the doors that are unlocked, and when to lock each.
    unlocked: Mutex<HashMap<String, (Arc<Door>, Moment)>>,
    /// By name: whether each door's latest call worked.
    works: Mutex<HashMap<String, bool>>,
}

impl Relays {
    pub fn new(table: Arc<DoorTable>, events: Arc<EventLog>, mqtt: Arc<Mqtt>, clock: Arc<Clock>) -> Self {
        Self {
            table,
            events,
            mqtt,
            clock,
            runtime: Handle::current(),
            unlocked: Mutex::default(),
            works: Mutex::default(),
        }
    }

    pub fn open_in_background(self: &Arc<Self>, door: Option<Arc<Door>>) {
        if let Some(door) = door {
            let relays = self.clone();
            self.runtime.spawn(async move { relays.open(door).await });
        }
    }

    /// Fails with the cause.
    pub async fn open(&self, door: Arc<Door>) -> Result<(), String> {
        let Some(relay) = &door.terms.relay else { return Ok(()) };
        // Before the call, which may open the door even if its answer is lost.
        if let Some(lock) = &relay.lock {
            self.lock_after(&door, Duration::from_secs(lock.seconds.unwrap_or(UNLOCKED_SECONDS).into()));
        }
        let outcome = self.call(relay).await;
        self.report(&door, &outcome, true);
        outcome
    }

    pub async fn lock(&self, door: &Arc<Door>) -> Result<(), String> {
        let Some(call) = door.terms.relay.as_ref().and_then(Relay::locking) else { return Ok(()) };
        let outcome = self.call(&call).await;
        if outcome.is_err() && self.table.find(&door.name).is_some_and(|now| now.terms.relay == door.terms.relay) {
            self.lock_after(door, PAUSE_AFTER_FAILURE);
        }
        self.report(door, &outcome, false);
        outcome
    }

    /// Locks each door when its time comes. It first locks them all, since the last process may have left one open.
    pub async fn run(self: Arc<Self>, mut is_leader: watch::Receiver<bool>) {
        let mut has_led = false;
        loop {
            if !has_led && *is_leader.borrow_and_update() {
                has_led = true;
                self.table.site().doors.values().for_each(|door| self.lock_after(door, PAUSE_AFTER_FAILURE));
            }
            for door in self.take_due(self.clock.moment()) {
                let relays = self.clone();
                tokio::spawn(async move { relays.lock(&door).await });
            }
            tokio::time::sleep(TICK).await;
        }
    }

    /// For when the service stops.
    pub async fn lock_all_now(&self) {
        let doors = self.take_due(self.clock.moment() + Duration::from_hours(1));
        futures_util::future::join_all(doors.iter().map(|door| self.lock(door))).await;
    }

    fn lock_after(&self, door: &Arc<Door>, time: Duration) {
        self.unlocked.lock().insert(door.name.clone(), (door.clone(), self.clock.moment() + time));
    }

    fn take_due(&self, now: Moment) -> Vec<Arc<Door>> {
        let is_held = |name: &str| self.table.find(name).is_some_and(|door| door.terms.state == DoorState::HeldOpen);
        let mut unlocked = self.unlocked.lock();
        let due = unlocked.extract_if(|_, (_, time)| *time <= now);
        due.filter(|(name, _)| !is_held(name)).map(|(_, (door, _))| door).collect()
    }

    async fn call(&self, relay: &Relay) -> Result<(), String> {
        let body = relay.body.as_deref().unwrap_or_default();
        let Some(url) = &relay.url else { return self.mqtt.publish(relay.topic.as_deref().unwrap_or_default(), body) };
        let usual_method = if relay.body.is_some() { "POST" } else { "GET" };
        let headers = Vec::from_iter(relay.headers.iter().map(|(name, value)| (name.as_str(), value.clone())));
        let call = Call { method: relay.method.as_deref().unwrap_or(usual_method), url, headers, body };
        let answer = tokio::time::timeout(PATIENCE, Client::trusting(None).send_with_password(call)).await;
        answer.map_err(|_| "no answer came within 3 s")?.map(drop)
    }

    /// Each failed opening is an event. Otherwise only a change is, so that retries do not flood the trail.
    fn report(&self, door: &Door, outcome: &Result<(), String>, is_opening: bool) {
        let worked_before = self.works.lock().insert(door.name.clone(), outcome.is_ok());
        let entry = Entry::new(Action::Relay).at(door);
        match outcome {
            Ok(()) if worked_before != Some(true) => self.events.record(entry),
            Err(cause) if is_opening || worked_before != Some(false) => {
                self.events.record(Entry { detail: Some(cause), ..entry.with_result("relay_failed") });
                let event = json!({"event_type": "relay_failed", "door": door.name, "detail": cause});
                self.mqtt.publish(&door_topic(&door.name, "event"), &event.to_string()).ok();
            }
            _ => {}
        }
    }
}
