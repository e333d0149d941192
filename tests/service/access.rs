use serde_json::{Value, json};

use crate::harness::{Client, Server, Site, eventually, photo, vector};

fn lock_out(client: &Client, subject: &str) -> u64 {
    let stranger = photo(4, 1);
    let answer = eventually("the subject locks", || {
        Some(client.verify(subject, stranger.clone())).filter(|answer| answer.status != 200)
    });
    let wait = answer.headers["retry-after"].to_str().unwrap().parse().unwrap();
    answer.refused(429, "locked");
    wait
}

#[test]
fn a_stream_of_failures_locks_the_subject_until_an_admin_lifts_it() {
    let server = Site::new().with("EIGENGATE_LOCKOUT_AFTER", "2").serve();
    server.enroll("ada", photo(1, 1));
    let device = server.as_role("device", json!({"rate_limit": 100_000}));
    assert!((1..=30).contains(&lock_out(&device, "nobody")));
    assert!((1..=30).contains(&lock_out(&device, "ada")));
    let server = server.restart();
    server.verify("ada", photo(1, 2)).refused(429, "locked");
    let face = server.identify(photo(1, 2));
    assert_eq!((&face["reason"], &face["subject"]), (&json!("locked"), &Value::Null));
    server.call("DELETE /v1/subjects/ada/lock", ()).expect(204);
    assert_eq!(server.verify("ada", photo(1, 2)).expect(200)["match"], true);
}

#[test]
fn a_success_clears_the_count_and_an_empty_frame_adds_nothing() {
    let server = Site::new().with("EIGENGATE_LOCKOUT_AFTER", "2").serve();
    server.enroll("ada", vector(1, 0));
    let blank = engine::imaging::Grey::from_fn(64, 64, |_, _| 9).to_png();
    for _ in 0..2 {
        assert_eq!(server.verify("ada", vector(2, 0)).expect(200)["reason"], "no_match");
        std::thread::sleep(std::time::Duration::from_millis(2100));
        assert_eq!(server.verify("ada", blank.clone()).expect(200)["reason"], "no_face");
        assert_eq!(server.verify("ada", vector(1, 1)).expect(200)["reason"], "match");
    }
}

#[test]
fn access_is_applied_after_the_search() {
    let server = Server::start();
    server.enroll("ada", photo(1, 1));
    server.enroll("ben", photo(2, 1));
    // So loose that ben would pass for ada, were she left out of the search.
    server.call("PUT /v1/collections/default", json!({"threshold": 1})).expect(200);
    let vault = server.as_role("device", json!({"groups": ["vault", "all"]}));
    server.call("PATCH /v1/subjects/ben", json!({"groups": ["vault"]})).expect(200);
    let steps = [
        (json!({"groups": ["lobby"]}), "not_allowed"),
        (json!({"groups": ["lobby", "vault"]}), "match"),
        (json!({"disabled": true}), "not_allowed"),
        (json!({"disabled": false, "valid_from": "2999-01-01T00:00:00Z"}), "not_allowed"),
        (json!({"valid_from": null, "valid_until": "2001-01-01T00:00:00+02:00"}), "not_allowed"),
        (json!({"valid_until": "2999-01-01T00:00:00Z"}), "match"),
    ];
    for (change, reason) in steps {
        server.call("PATCH /v1/subjects/ada", change.clone()).expect(200);
        let face = vault.identify(photo(1, 2));
        assert_eq!(
            (face["reason"].as_str(), face["subject"].as_str()),
            (Some(reason), (reason == "match").then_some("ada")),
            "{change}"
        );
        assert_eq!(vault.verify("ada", photo(1, 2)).expect(200), json!({"match": reason == "match", "reason": reason}));
    }
}

#[test]
fn a_key_over_its_rate_is_told_to_wait() {
    let server = Server::start();
    assert_eq!(server.call("POST /v1/keys", json!({"name": "door", "role": "device"})).expect(201)["rate_limit"], 60);
    let device = server.as_role("device", json!({"rate_limit": 1}));
    device.get("/v1/whoami");
    let answer = eventually("the limit is met", || {
        Some(device.call("GET /v1/whoami", ())).filter(|answer| answer.status != 200)
    });
    assert_eq!(answer.headers["retry-after"], "1");
    answer.refused(429, "rate_limited");
    server.get("/v1/whoami");
}

#[tokio::test]
async fn each_lock_is_twice_the_last_up_to_an_hour() {
    let mut server = Site::on_sqlite().with("EIGENGATE_LOCKOUT_AFTER", "1").serve();
    server.enroll("ada", photo(1, 1));
    let db = sqlx::SqlitePool::connect(server.site.path("data/eigengate.db").to_str().unwrap()).await.unwrap();
    for seconds in [30, 60, 120, 240, 480, 960, 1920, 3600, 3600] {
        lock_out(&server, "ada");
        until_stored(&db, seconds).await;
        // As if the lock had run out.
        sqlx::query("UPDATE lockouts SET locked_until = 0, last_failure = last_failure - 5000")
            .execute(&db)
            .await
            .unwrap();
        server = server.restart();
    }
}

async fn until_stored(db: &sqlx::SqlitePool, seconds: i64) {
    let length =
        || sqlx::query_scalar::<_, i64>("SELECT locked_until - last_failure FROM lockouts WHERE locked_until > 0");
    while length().fetch_optional(db).await.unwrap().is_none() {}
    assert_eq!(length().fetch_one(db).await.unwrap(), 1000 * seconds);
}
