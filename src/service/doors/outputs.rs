//! Tells of what happens at a door: as an event, and over MQTT.

use std::sync::Arc;

use serde_json::json;

use super::mqtt::{Mqtt, door_topic};
use super::relay::Relays;
use crate::service::clock::{Clock, timestamp};
use crate::service::events::{Action, Entry, EventLog, Liveness, Method};
use crate::service::hint::Hint;
use crate::service::names::Name;

pub struct Outputs {
    pub events: Arc<EventLog>,
    pub mqtt: Arc<Mqtt>,
    pub relays: Arc<Relays>,
    pub clock: Arc<Clock>,
}

impl Outputs {
    /// It does not work the relay.
    pub fn announce_opening(&self, entry: Entry, person: Option<Name>) {
        self.events.open_door(entry);
        self.publish(entry, person);
    }

    /// For anything else that is worth an audit entry.
    pub fn announce_notice(&self, entry: Entry, person: Option<Name>) {
        self.events.record(entry);
        self.publish(entry, person);
    }

    pub fn announce_hint(&self, entry: Entry, hint: Hint) {
        self.events.publish_only(Entry { detail: Some(hint.text()), result: &hint.code(), ..entry });
        if let Some(door) = entry.door {
            self.mqtt.publish(&door_topic(door, "prompt"), hint.text()).ok();
        }
    }

    /// None of it is retained, so the broker holds no name after an erasure.
    fn publish(&self, entry: Entry, person: Option<Name>) {
        let Some(door) = entry.door else { return };
        let person = person.as_ref().map(Name::as_str);
        let event = json!({
            "event_type": entry.result,
            "door": door,
            "subject": person,
            "method": entry.method.map(Method::as_str),
            "liveness": entry.liveness.map(Liveness::as_str),
            "detail": entry.detail,
            "time": timestamp(self.clock.now()),
        });
        self.mqtt.publish(&door_topic(door, "event"), &event.to_string()).ok();
        if entry.action == Action::Door && entry.method != Some(Method::Admin) {
            self.mqtt.publish(&door_topic(door, "person"), &json!({"subject": person}).to_string()).ok();
        }
    }
}
