//! Whom a door lets in, and what it then calls.

use std::sync::atomic::Ordering;
use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::visitor::standing;
use crate::harness::{Client, Receiver, Server, photo};

fn door(mut settings: Value) -> (Server, Client) {
    let server = Server::start();
    server.enroll("ada", photo(1, 1));
    server.call("PATCH /v1/subjects/ada", json!({"groups": ["Cleaners"], "credentials": ["0042"]})).expect(200);
    settings["liveness"] = false.into();
    server.call("PUT /v1/doors/front", settings).expect(201);
    let device = server.as_role("device", json!({"door": "front"}));
    (server, device)
}

#[test]
fn a_schedule_follows_the_sites_zone_over_midnight_holidays_and_a_clock_change() {
    let nights = json!({"groups": ["cleaners"], "days": ["fri", "sat"], "from": "22:00", "until": "03:30"});
    let (server, device) = door(json!({"schedule": [nights]}));
    server.call("PATCH /v1/site", json!({"time_zone": "Europe/Berlin", "holidays": ["2040-03-16"]})).expect(200);
    for (time, opens) in [
        ("2040-03-09T21:59+01:00", false),
        ("2040-03-09T22:01+01:00", true),
        ("2040-03-10T03:00+01:00", true),
        ("2040-03-10T03:31+01:00", false),
        ("2040-03-16T23:00+01:00", false),
        ("2040-03-25T03:15+02:00", true),
        ("2040-03-25T03:45+02:00", false),
    ] {
        let wait = server.site.now().duration_until(time.parse().unwrap());
        server.pass(wait.unsigned_abs());
        assert_eq!(device.visit(standing(1))["opened"], opens, "{time}");
    }
}

#[test]
fn card_and_face_open_in_either_order_and_neither_does_alone() {
    let (server, device) = door(json!({"needs": "card_and_face"}));
    let present = |number: &str| device.call("POST /v1/doors/front/credential", json!({"number": number})).expect(204);
    assert_eq!(device.visit(standing(1))["detail"], "no_card");
    present("0042");
    assert_eq!(device.visit(standing(1))["opened"], true);
    for (number, person, opens) in [("0042", 1, true), ("42", 1, false), ("0042", 4, false)] {
        server.pass(Duration::from_secs(20));
        present(number);
        assert_eq!(device.visit(standing(person))["opened"], opens, "{number} {person}");
    }
}

#[test]
fn the_relay_opens_and_locks_again_and_its_password_is_never_shown() {
    let relay = Receiver::start(200);
    let url = relay.url.replace("//", "//admin:s3cret@");
    let (server, device) = door(json!({"relay": {"url": url, "body": "on", "lock": {"body": "off", "seconds": 1}}}));
    assert_eq!(device.visit(standing(1))["opened"], true);
    assert_eq!([relay.calls.recv().unwrap().1, relay.calls.recv().unwrap().1], ["on", "off"]);
    relay.status.store(500, Ordering::SeqCst);
    server.call("POST /v1/doors/front/unlock", ()).refused(424, "relay_failed");
    assert!(!server.get("/v1/doors").to_string().contains("s3cret") && !server.log().contains("s3cret"));
}

#[test]
fn a_door_that_is_locked_down_lets_nobody_in() {
    let (server, device) = door(json!({}));
    server.call("PUT /v1/doors/front/state", json!({"state": "locked_down"})).expect(204);
    assert_eq!(device.visit(standing(1))["reason"], "not_allowed");
    server.call("PUT /v1/doors/front/state", json!({"state": "normal"})).expect(204);
    assert_eq!(device.visit(standing(1))["opened"], true);
}

#[test]
fn a_camera_can_name_no_file_or_other_protocol() {
    let server = Server::start();
    for camera in ["file:///tmp/frame.png", "concat:a|b", "-i", "ftp://127.0.0.1:1/"] {
        assert_eq!(server.call("PUT /v1/doors/front", json!({"camera": camera})).status, 400, "{camera}");
    }
}
