use std::sync::atomic::Ordering;
use std::time::Duration;

use hmac::{KeyInit, Mac};
use serde_json::json;

use crate::harness::visitor::{film, standing, turning};
use crate::harness::{Receiver, Server, column, eventually, photo, vector};

#[test]
fn the_audit_trail_is_filtered_paged_and_exported() {
    let server = Server::start();
    server.enroll("=cmd", vector(1, 0));
    (1..4).for_each(|person| drop(server.identify(vector(person, 1))));
    let first = server.get("/v1/audit?action=identify&limit=2");
    let rest = server.get(&format!("/v1/audit?action=identify&after={}", first["next"]));
    assert_eq!(
        [column(&first["entries"], "result"), column(&rest["entries"], "result")],
        [vec!["no_match"; 2], vec!["match"]]
    );
    assert_eq!(rest["entries"][0]["subject_id"], server.get("/v1/subjects/=cmd")["id"]);
    assert_eq!(server.get("/v1/audit?until=2001-01-01T00:00:00Z")["entries"], json!([]));
    let export = server.call("GET /v1/audit.csv", ()).bytes;
    let rows: Vec<_> = csv::Reader::from_reader(&export[..]).into_records().map(Result::unwrap).collect();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &row[4])), ["identify", "identify", "identify", "enroll"]);
    assert!(rows.iter().flatten().all(|cell| !cell.starts_with(['=', '+', '-', '@'])));
}

#[test]
fn the_stream_resumes_and_ends_when_its_key_is_revoked() {
    let server = Server::start();
    let key = server.call("POST /v1/keys", json!({"name": "watcher", "role": "admin"})).expect(201);
    let mut live = server.with_key(key["key"].as_str().unwrap()).events("", &[]);
    server.enroll("ada", vector(1, 0));
    server.identify(vector(1, 1));
    let enrolled = live.next().unwrap();
    let identified = live.next().unwrap();
    assert_eq!([&enrolled["type"], &identified["type"], &identified["subject"]], ["change", "decision", "ada"]);
    assert_eq!(server.events("", &[("last-event-id", &enrolled["id"].to_string())]).next(), Some(identified));
    server.call(&format!("DELETE /v1/keys/{}", key["id"].as_str().unwrap()), ()).expect(204);
    assert_eq!(live.next(), None);
}

#[test]
fn one_visit_to_a_device_makes_one_door_event() {
    let server = Server::start();
    (1..).zip(["ada", "ben", "cho"]).for_each(|(person, name)| drop(server.enroll(name, photo(person, 1))));
    let device = server.as_role("device", json!({}));
    let mut doors = server.events("?kind=door", &[]);
    (0..4).for_each(|_| drop(server.identify(photo(2, 2))));
    for frame in [standing(2), film(&turning(1)), film(&turning(1))].concat() {
        device.identify(frame);
    }
    device.verify("cho", photo(3, 2)).expect(200);
    let first = doors.next().unwrap();
    assert_eq!([&first["subject"], &first["key_name"], &doors.next().unwrap()["subject"]], ["ada", "device", "cho"]);
}

#[test]
fn a_change_is_signed_and_retried_across_a_restart_with_no_redirect() {
    let server = Server::start();
    let receiver = Receiver::start(302);
    let secret =
        server.call("POST /v1/webhooks", json!({"url": receiver.url, "kinds": ["change"]})).expect(201)["secret"]
            .take();
    server.enroll("ada", vector(1, 0));
    let (first, ..) = receiver.next();
    let (second, ..) = receiver.next();
    assert_eq!(first["webhook-id"], second["webhook-id"]);
    let _server = server.restart();
    receiver.status.store(204, Ordering::SeqCst);
    let (headers, body, event) =
        std::iter::repeat_with(|| receiver.next()).find(|(.., event)| event["action"] == "enroll").unwrap();
    let header = |name: &str| headers[name].to_str().unwrap();
    let key = base64_simd::STANDARD.decode_to_vec(secret.as_str().unwrap().strip_prefix("whsec_").unwrap()).unwrap();
    let signed = hmac::Hmac::<sha2::Sha256>::new_from_slice(&key).unwrap().chain_update(format!(
        "{}.{}.{body}",
        header("webhook-id"),
        header("webhook-timestamp")
    ));
    assert_eq!(
        header("webhook-signature"),
        format!("v1,{}", base64_simd::STANDARD.encode_to_string(signed.finalize().into_bytes()))
    );
    assert_eq!(event["subject"], "ada");
}

#[test]
fn a_stale_door_event_is_dropped_and_other_keys_are_filtered_out() {
    let server = Server::start();
    let receiver = Receiver::start(500);
    (1..).zip(["ada", "ben"]).for_each(|(person, name)| drop(server.enroll(name, photo(person, 1))));
    let key = server.call("POST /v1/keys", json!({"name": "front", "role": "device"})).expect(201);
    let other = server.as_role("device", json!({}));
    server.call("POST /v1/webhooks", json!({"url": receiver.url, "keys": [key["id"]]})).expect(201);
    let front = server.with_key(key["key"].as_str().unwrap());
    front.verify("ada", photo(1, 2)).expect(200);
    let first = receiver.next().2;
    assert_eq!(first["subject"], "ada");
    let last_error = eventually("the failure is shown", || {
        server.get("/v1/webhooks")["webhooks"][0]["last_error"].as_str().map(String::from)
    });
    assert!(last_error.contains("500"), "{last_error}");
    server.pass(Duration::from_secs(11));
    other.verify("ada", photo(1, 2)).expect(200);
    front.verify("ben", photo(2, 2)).expect(200);
    // The receiver still refuses, so a later event can come only once the first is given up.
    let next = std::iter::repeat_with(|| receiver.next().2).find(|event| event["id"] != first["id"]).unwrap();
    assert_eq!(next["subject"], "ben");
}
