//! Who may add a face to a subject.

use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::{Client, Server, column, photo, vector};

/// Returns the id of the picture, which must wait.
fn offer(client: &Client, subject: &str, picture: Vec<u8>) -> String {
    let reply = client.call(&format!("POST /v1/enroll?subject={subject}"), picture).expect(202);
    assert_eq!(reply["pending"], true);
    reply["samples"][0]["id"].as_str().unwrap().into()
}

#[test]
fn an_enroll_key_cannot_take_over_a_member() {
    let server = Server::start();
    server.enroll("ada", photo(1, 1));
    let desk = server.as_role("enroll", json!({}));
    let of_stranger = offer(&desk, "ada", photo(4, 1));
    let of_member = offer(&desk.token_for("ada"), "ada", photo(1, 2));
    assert_eq!(offer(&desk, "ada", photo(4, 1)), of_stranger);
    let server = server.restart();
    assert_eq!(server.verify("ada", photo(4, 1)).expect(200)["match"], false);
    assert_eq!(column(&server.get("/v1/pending")["samples"], "id"), [of_stranger.as_str(), &of_member]);
    assert_eq!(server.get("/v1/subjects/ada/export")["pending"].as_array().unwrap().len(), 2);
    assert!(server.get("/v1/collections/default/health")["warnings"].to_string().contains("approval"));
    let crop = server.call(&format!("GET /v1/pending/{of_member}/crop"), ()).bytes;
    assert_eq!(server.identify(crop)["subject"], "ada");

    server.call(&format!("DELETE /v1/pending/{of_stranger}"), ()).expect(204);
    server.call(&format!("POST /v1/pending/{of_member}/approve"), ()).expect(204);
    for id in [&of_stranger, &of_member] {
        server.call(&format!("POST /v1/pending/{id}/approve"), ()).refused(404, "not_found");
    }
    assert_eq!(column(&server.get("/v1/subjects/ada/samples")["samples"], "id")[1..], [of_member]);
}

#[test]
fn a_key_adds_only_to_a_subject_that_it_has_just_made_and_nobody_has_changed() {
    let server = Server::start();
    let desk = server.as_role("enroll", json!({}));
    for (person, name) in (1..).zip(["fresh", "granted", "old"]) {
        desk.enroll(name, photo(person, 1));
    }
    desk.enroll("fresh", photo(1, 2));
    desk.token_for("fresh").enroll("fresh", photo(1, 3));
    offer(&server.as_role("enroll", json!({})), "fresh", photo(1, 4));
    server.call("PATCH /v1/subjects/granted", json!({"groups": ["vault"]})).expect(200);
    offer(&desk, "granted", photo(2, 2));
    server.token_for("granted").enroll("granted", photo(2, 3));
    server.pass(Duration::from_mins(16));
    offer(&desk, "old", photo(3, 2));
    server.call("POST /v1/subjects", json!({"subject": "empty", "groups": ["vault"]})).expect(201);
    offer(&desk, "empty", photo(4, 1));
    server.call("DELETE /v1/subjects/empty", ()).expect(204);
    assert_eq!(column(&server.get("/v1/pending")["samples"], "subject"), ["fresh", "granted", "old"]);
}

#[test]
fn pictures_do_not_vouch_for_each_other_in_a_chain() {
    let server = Server::start();
    let [from, to] = [1, 4].map(|person| engine::face::drawn::portrait(person, 1));
    let blend = |step: u32| {
        let level =
            |x: usize, y: usize| (u32::from(from.row(y)[x]) * (10 - step) + u32::from(to.row(y)[x]) * step) / 10;
        base64_simd::STANDARD
            .encode_to_string(engine::imaging::Grey::from_fn(320, 320, |x, y| level(x, y) as u8).to_png())
    };
    let fade = json!({"images": Value::from_iter((0..=10).map(blend))});
    server.call("POST /v1/enroll?subject=ada", fade.clone()).refused(409, "face_mismatch");
    server.enroll("ada", from.to_png());
    server.call("POST /v1/enroll?subject=ada", fade).refused(409, "face_mismatch");
}

#[test]
fn refusals_are_rate_limited() {
    let server = Server::start();
    server.enroll("ada", photo(1, 1));
    let desk = server.as_role("enroll", json!({}));
    let double = photo(1, 2);
    for _ in 0..10 {
        desk.call("POST /v1/enroll?subject=x", double.clone()).refused(409, "duplicate_face");
    }
    desk.token_for("x").call("POST /v1/enroll", double.clone()).refused(429, "rate_limited");
    server.pass(Duration::from_secs(61));
    desk.call("POST /v1/enroll?subject=x", double).refused(409, "duplicate_face");
}

#[test]
fn health_finds_a_stranger_among_any_number_of_samples() {
    let server = Server::start();
    for shot in 0..20 {
        server.enroll("ada", vector(1, shot));
    }
    for shot in 0..2 {
        server.enroll("ada&force=true", vector(2, shot));
    }
    assert_eq!(column(&server.get("/v1/collections/default/health")["needs_better_photo"], "subject"), ["ada"]);
}
