//! Keeping up with a changing look: visits that doors keep, learning, and the health report.

use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::visitor::{film, frame, head, standing, turning};
use crate::harness::{Client, Server, column, eventually, photo, until, vector};

fn door(settings: Value) -> (Server, Client) {
    let server = Server::start();
    server.enroll("ada", photo(1, 1));
    server.call("PUT /v1/doors/front", settings).expect(201);
    let device = server.as_role("device", json!({"door": "front", "rate_limit": 10_000}));
    (server, device)
}

/// Waits until the visit has its entry, which is the `number`th.
fn come_and_go(server: &Server, device: &Client, frames: Vec<Vec<u8>>, number: usize) {
    device.visit(frames);
    server.pass(Duration::from_secs(6));
    until("the visit has ended", || server.get("/v1/audit?action=door")["entries"].get(number - 1).is_some());
}

fn kept(server: &Server, count: usize) -> Vec<String> {
    let ids = || column(&server.get("/v1/visits")["visits"], "id");
    eventually("that many visits are kept", || Some(ids()).filter(|ids| ids.len() == count))
}

#[test]
fn a_refused_visit_is_kept_only_if_asked_and_one_word_makes_it_a_sample() {
    let (server, device) = door(json!({"liveness": false}));
    server.enroll("ben", vector(2, 0));
    come_and_go(&server, &device, standing(4), 1);
    server.call("PUT /v1/doors/front", json!({"keep_visits_days": 3})).expect(200);
    come_and_go(&server, &device, standing(1), 2);
    come_and_go(&server, &device, standing(4), 3);
    let ids = kept(&server, 2);
    assert_eq!(column(&server.get("/v1/visits?refused=true")["visits"], "id"), ids[..1]);
    assert!(server.call(&format!("GET /v1/visits/{}/crop", ids[0]), ()).bytes.starts_with(b"\x89PNG"));
    let assign = |id: &str| server.call(&format!("POST /v1/visits/{id}/assign"), json!({"subject": "ben"}));
    assign(&ids[1]).refused(409, "duplicate_face");
    assign(&ids[0]).expect(204);
    assign(&ids[0]).refused(404, "not_found");
    assert_eq!(device.visit(standing(4))["subject"], "ben");
}

#[test]
fn kept_visits_go_with_their_person_with_time_and_with_the_setting() {
    let (server, device) = door(json!({"liveness": false, "keep_visits_days": 3}));
    come_and_go(&server, &device, standing(1), 1);
    let crop = server.call(&format!("GET /v1/visits/{}/crop", kept(&server, 1)[0]), ()).bytes;
    assert_eq!(server.get("/v1/subjects/ada/export")["visits"].as_array().unwrap().len(), 1);
    server.call("DELETE /v1/subjects/ada", ()).expect(204);
    kept(&server, 0);
    until("its bytes are gone", || !server.site.holds(&crop[1000..1100]));

    come_and_go(&server, &device, standing(4), 2);
    kept(&server, 1);
    server.pass(Duration::from_hours(3 * 24));
    kept(&server, 0);

    come_and_go(&server, &device, standing(4), 3);
    kept(&server, 1);
    server.call("PUT /v1/doors/front", json!({"keep_visits_days": 0})).expect(200);
    kept(&server, 0);
}

#[test]
fn learning_takes_only_live_visits_is_capped_and_goes_with_its_source() {
    let (server, device) = door(json!({}));
    server.set(json!({"learn": true}));
    let learned = || {
        let samples = server.get("/v1/subjects/ada/samples")["samples"].take();
        let learned = samples.as_array().unwrap().iter().filter(|sample| sample["learned"] == true);
        Vec::from_iter(learned.map(|sample| sample["id"].clone()))
    };
    come_and_go(&server, &device, film(&vec![head(1, [0.0, 0.0]); 30]), 1);
    come_and_go(&server, &device, film(&turning(4)), 2);
    assert_eq!(learned().len(), 0);
    let poses = turning(1);
    for day in 1..=6 {
        let before = learned();
        // Each day has its own light.
        let lit = |picture: &engine::imaging::Grey| {
            engine::imaging::Grey::from_fn(320, 320, |x, y| picture.row(y)[x].saturating_sub(day))
        };
        assert_eq!(device.visit(film(&Vec::from_iter(poses.iter().map(lit))))["opened"], true);
        until("it has learned", || learned() != before);
        server.pass(Duration::from_hours(24));
    }
    assert_eq!(learned().len(), 5);
    let enrolled = column(&server.get("/v1/subjects/ada/samples")["samples"], "id").remove(0);
    server.call(&format!("DELETE /v1/subjects/ada/samples/{enrolled}"), ()).expect(204);
    assert_eq!(server.get("/v1/subjects/ada")["samples"], 0);
}

#[test]
fn health_names_the_door_and_the_person_that_keep_failing() {
    let (server, device) = door(json!({}));
    let failing = || server.get("/v1/collections/default/health")["failing"].take();
    assert_eq!(failing(), json!([]));
    let still = head(1, [0.0, 0.0]);
    for visit in 1..=10 {
        come_and_go(&server, &device, (0..5).map(|number| frame(&still, 10 * visit + number)).collect(), visit);
    }
    let found = failing();
    assert_eq!([&found[0]["door"], &found[1]["subject"]], ["front", "ada"]);
    assert!(column(&found, "advice").iter().all(|advice| advice.contains("not turning their head")), "{found}");
}

#[test]
fn a_face_in_the_distance_is_named_but_opens_no_door() {
    let (server, device) = door(json!({"liveness": false}));
    let far = engine::face::drawn::scene(1600, 1200, &[(1, 400.0, 300.0, 80.0)], 2);
    assert_eq!(server.identify(far.to_png())["subject"], "ada");
    assert_eq!(device.visit(film(&vec![far.clone(); 4]))["opened"], false);
    server.set(json!({"min_face": 70}));
    assert_eq!(device.visit(film(&vec![far.clone(); 4]))["opened"], true);
    server.set(json!({"min_face": 300}));
    assert_eq!(server.call("POST /v1/identify", far.to_png()).expect(200)["faces"], json!([]));
}
