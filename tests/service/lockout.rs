use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::{Client, Server, Site, photo, vector};

/// Longer than the gap that ends a presence.
const PAUSE: Duration = Duration::from_secs(4);

fn locking_after(failures: &str) -> Server {
    let server = Site::new().with("EIGENGATE_LOCKOUT_AFTER", failures).serve();
    server.enroll("ada", photo(1, 1));
    server
}

/// A stranger claims the name, and leaves.
fn fail(server: &Server, client: &Client, subject: &str) {
    assert_eq!(client.verify(subject, photo(4, 1)).expect(200)["reason"], "no_match");
    server.pass(PAUSE);
}

fn seconds_locked(client: &Client, subject: &str) -> u64 {
    let answer = client.verify(subject, photo(1, 2));
    let wait = answer.headers.get("retry-after").map(|wait| wait.to_str().unwrap().parse().unwrap());
    answer.refused(429, "locked");
    wait.unwrap()
}

#[test]
fn failures_lock_the_subject_until_an_admin_lifts_it() {
    let server = locking_after("2");
    let device = server.as_role("device", json!({}));
    for subject in ["nobody", "ada"] {
        fail(&server, &device, subject);
        fail(&server, &device, subject);
        assert!((1..=30).contains(&seconds_locked(&device, subject)));
    }
    let server = server.restart();
    let device = device.moved_to(&server);
    seconds_locked(&device, "ada");
    let face = device.identify(photo(1, 2));
    assert_eq!((&face["reason"], &face["subject"]), (&json!("locked"), &Value::Null));
    server.call("DELETE /v1/subjects/ada/lock", ()).expect(204);
    assert_eq!(device.verify("ada", photo(1, 2)).expect(200)["match"], true);
}

#[test]
fn a_success_clears_the_count_and_an_empty_frame_adds_nothing() {
    let server = locking_after("2");
    let blank = engine::imaging::Grey::from_fn(64, 64, |_, _| 9).to_png();
    for _ in 0..2 {
        fail(&server, &server, "ada");
        assert_eq!(server.verify("ada", blank.clone()).expect(200)["reason"], "no_face");
        assert_eq!(server.verify("ada", photo(1, 2)).expect(200)["reason"], "match");
    }
}

#[test]
fn one_unbroken_presence_is_one_attempt_for_ten_seconds() {
    let server = locking_after("2");
    let frame_is_answered = || {
        let is_answered = server.verify("ada", vector(9, 0)).status == 200;
        server.pass(Duration::from_secs(1));
        is_answered
    };
    let answered = (0..20).take_while(|_| frame_is_answered()).count();
    assert!((5..=11).contains(&answered), "{answered}");
}

#[test]
fn failures_at_one_door_bar_nobody_at_another_unless_they_come_from_several() {
    let server = locking_after("2");
    server.enroll("ben", photo(2, 1));
    let [front, back, side] = [(); 3].map(|()| server.as_role("device", json!({})));
    fail(&server, &front, "ada");
    fail(&server, &front, "ada");
    seconds_locked(&front, "ada");
    assert_eq!(back.identify(photo(1, 2))["subject"], "ada");
    fail(&server, &front, "ben");
    fail(&server, &back, "ben");
    assert_eq!(side.identify(photo(2, 2))["reason"], "locked");
}

#[test]
fn each_lock_is_twice_the_last_up_to_an_hour() {
    let server = locking_after("1");
    for seconds in [30, 60, 120, 240, 480, 960, 1920, 3600, 3600] {
        server.verify("ada", vector(9, 0)).expect(200);
        assert!((seconds / 2 + 1..=seconds).contains(&seconds_locked(&server, "ada")));
        server.pass(Duration::from_secs(seconds + 1));
    }
}

#[test]
fn failures_still_lock_after_the_time_of_day_is_set_back() {
    let server = locking_after("2");
    fail(&server, &server, "ada");
    server.site.step_clock(-jiff::SignedDuration::from_hours(1));
    fail(&server, &server, "ada");
    assert!(seconds_locked(&server, "ada") <= 30);
}
