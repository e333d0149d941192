use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use crate::harness::{Site, column, photo, until, vector};

#[test]
fn an_erased_subject_leaves_no_byte_in_the_data_folder() {
    let server = Site::on_sqlite().serve();
    server.enroll("Former-Name", photo(1, 1));
    server
        .call("PATCH /v1/subjects/Former-Name", json!({"subject": "Quintessa", "metadata": {"badge": "B-77123"}}))
        .expect(200);
    server.call("POST /v1/tokens", json!({"subject": "Quintessa"})).expect(201);
    server.verify("Quintessa", photo(4, 1)).expect(200);
    let sample = server.get("/v1/subjects/Quintessa/export")["samples"][0].take();
    let crop = base64_simd::STANDARD.decode_to_vec(sample["crop"].as_str().unwrap()).unwrap();
    let numbers: Vec<u8> =
        (0..4).flat_map(|index| (sample["coefficients"][index].as_f64().unwrap() as f32).to_le_bytes()).collect();
    let traces = [b"Quintessa", &b"B-77123"[..], &crop[100..132], &numbers];
    until("all is on disk", || traces.iter().all(|trace| server.site.holds(trace)));
    server.site.write("data/before-migration-from-0.backup", b"Quintessa");
    server.call("DELETE /v1/subjects/Quintessa", ()).expect(204);
    until("no trace is left", || traces.iter().chain([&&b"Former-Name"[..]]).all(|trace| !server.site.holds(trace)));
    let told = [
        server.log(),
        server.get("/v1/audit").to_string(),
        String::from_utf8(server.call("GET /metrics", ()).bytes).unwrap(),
    ];
    assert!(told.iter().all(|text| text.contains("verify")
        && !text.contains("Quintessa")
        && !text.contains(crate::harness::ADMIN_KEY)));
}

/// SQLite moves rows between pages as its trees grow and shrink, and may leave copies behind.
#[tokio::test]
async fn no_copy_of_a_name_survives_in_a_busy_database() {
    let server = Site::on_sqlite().serve();
    let name = |person: u64| format!("{:04}-person{}.", person * 7919 % 1500, "x".repeat(person as usize * 31 % 90));
    let line =
        |person| vector(person, 0).to_string().replacen('{', &format!("{{\"subject\":\"{}\",", name(person)), 1) + "\n";
    server.call("POST /v1/enroll/bulk", (0..1500).map(line).collect::<String>().into_bytes()).expect(201);
    let erased = || (0..1500).filter(|person| person % 3 != 0).map(name);
    erased().for_each(|name| drop(server.call(&format!("DELETE /v1/subjects/{name}"), ()).expect(204)));
    until("no name is left", || erased().all(|name| !server.site.holds(name.as_bytes())));
    assert!(server.site.holds(name(3).as_bytes()));
    let db = sqlx::SqlitePool::connect(server.site.path("data/eigengate.db").to_str().unwrap()).await.unwrap();
    assert_eq!(sqlx::query_scalar::<_, String>("PRAGMA integrity_check").fetch_one(&db).await.unwrap(), "ok");
    assert_eq!(server.restart().names().len(), 500);
}

#[test]
fn an_expired_subject_is_purged_unasked() {
    let server = Site::new().serve();
    server.enroll("guest", vector(1, 0));
    server.enroll("staff", vector(2, 0));
    server.call("PATCH /v1/subjects/guest", json!({"expires": "0027-06-01T00:00:00Z"})).refused(400, "invalid_request");
    server
        .call("POST /v1/subjects", json!({"subject": "x", "expires": "2001-01-01T00:00:00Z"}))
        .refused(400, "invalid_request");
    server
        .call("PATCH /v1/subjects/guest", json!({"expires": Timestamp::now() + SignedDuration::from_hours(1)}))
        .expect(200);
    server.pass(Duration::from_hours(2));
    assert!(server.identify(vector(1, 1))["subject"].is_null());
    until("the guest is gone", || server.names() == ["staff"]);
    assert_eq!(column(&server.get("/v1/audit?action=subject.erase")["entries"], "key"), [""]);
}

#[test]
fn a_brief_leap_of_the_clock_erases_nothing() {
    let server = Site::new().serve();
    let in_hours = |hours| Timestamp::now() + SignedDuration::from_hours(hours);
    server.call("POST /v1/subjects", json!({"subject": "staff", "expires": in_hours(24 * 100)})).expect(201);
    server
        .call(
            "POST /v1/subjects",
            json!({"subject": "guest", "expires": Timestamp::now() + SignedDuration::from_mins(2)}),
        )
        .expect(201);
    let leap = SignedDuration::from_hours(24 * 400);
    server.site.step_clock(leap);
    // The guest's time is truly up, so that erasure shows that the chores have run.
    server.pass(Duration::from_mins(3));
    until("the guest is gone", || !server.names().contains(&"guest".into()));
    assert_eq!(server.names(), ["staff"]);
    assert_eq!(server.get("/v1/audit?action=subject.create")["entries"].as_array().unwrap().len(), 2);
    server.pass(Duration::from_mins(11));
    until("a leap that lasts is believed", || server.names().is_empty());
}

#[test]
fn a_collection_can_keep_no_crops() {
    let server = Site::new().serve();
    server.enroll("ada", photo(1, 1));
    server.call("PUT /v1/collections/default", json!({"keep_crops": false})).expect(200);
    server.enroll("ada", photo(1, 2));
    assert_eq!(column(&server.get("/v1/subjects/ada/export")["samples"], "crop"), ["", ""]);
    assert_eq!(server.identify(photo(1, 3))["subject"], "ada");
}
