//! Makes each door a device in Home Assistant, as <https://www.home-assistant.io/integrations/mqtt/> describes.

use std::collections::BTreeMap;

use serde_json::json;

use super::mqtt::{STATUS_TOPIC, door_topic};
use crate::service::memory::{Door, Site};

/// Home Assistant drops an event whose type is not listed.
const EVENT_TYPES: [&str; 11] = [
    "match",
    "no_match",
    "ambiguous",
    "low_quality",
    "not_allowed",
    "locked",
    "not_live",
    "unknown_face_returned",
    "camera_up",
    "camera_down",
    "relay_failed",
];

/// The topics and payloads to retain. An empty payload removes an entity.
pub fn changes(before: &Site, now: &Site) -> BTreeMap<String, String> {
    let gone = before.doors.values().flat_map(|door| entities(door)).map(|(topic, _)| (topic, String::new()));
    gone.chain(now.doors.values().flat_map(|door| entities(door))).collect()
}

fn entities(door: &Door) -> Vec<(String, String)> {
    let entity = |component: &str, leaf: &str, mut config: serde_json::Value| {
        config["unique_id"] = format!("{}-{leaf}", door.id).into();
        config["state_topic"] = door_topic(&door.name, leaf).into();
        config["availability_topic"] = STATUS_TOPIC.into();
        config["device"] =
            json!({"identifiers": [door.id], "name": door.name, "manufacturer": "eigengate", "model": "Door"});
        (format!("homeassistant/{component}/{}/{leaf}/config", door.id), config.to_string())
    };
    let mut entities = vec![
        entity(
            "sensor",
            "person",
            json!({"name": "Last person", "value_template": "{{ value_json.subject or 'Unknown' }}"}),
        ),
        entity("event", "event", json!({"name": "Event", "event_types": EVENT_TYPES})),
    ];
    if door.terms.camera.is_some() {
        entities.push(entity("binary_sensor", "camera", json!({"name": "Camera", "device_class": "connectivity"})));
    }
    entities
}
