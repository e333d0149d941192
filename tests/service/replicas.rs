//! These need PostgreSQL. `EIGENGATE_TEST_PG_CTL` is a command that takes `stop` or `start`.

use std::sync::atomic::{AtomicBool, Ordering};

use std::time::Duration;

use serde_json::json;

use crate::crashes::{Ledger, check_ledger, churn};
use crate::doors::audited_doors;
use crate::harness::{Client, Server, Site, photo, until, vector};

fn postgres(action: &str) {
    let command = format!("{} {action}", std::env::var("EIGENGATE_TEST_PG_CTL").unwrap());
    assert!(std::process::Command::new("sh").args(["-c", &command]).status().unwrap().success());
}

fn together<const N: usize>(site: &Site) -> [Server; N] {
    std::thread::scope(|scope| [(); N].map(|()| scope.spawn(|| site.serve())).map(|start| start.join().unwrap()))
}

#[test]
#[ignore = "needs PostgreSQL"]
fn replicas_that_start_together_share_one_admin_key() {
    let site = Site::new().without("EIGENGATE_ADMIN_KEY");
    let replicas = together::<3>(&site);
    assert_eq!(replicas.iter().filter(|replica| replica.log().contains("made an admin key")).count(), 1);
    let key = std::fs::read_to_string(site.path("data/admin.key")).unwrap();
    replicas.iter().for_each(|replica| drop(replica.with_key(key.trim()).get("/v1/keys")));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn tokens_lockouts_keys_and_door_events_are_shared() {
    let [a, b] = together(&Site::new().with("EIGENGATE_LOCKOUT_AFTER", "2"));
    let token = a.call("POST /v1/tokens", json!({"subject": "ada"})).expect(201)["token"].take();
    b.with_key(token.as_str().unwrap()).enroll("ada", photo(1, 1));
    a.with_key(token.as_str().unwrap()).call("POST /v1/enroll", photo(1, 2)).refused(401, "unauthorized");
    let key = b.call("POST /v1/keys", json!({"name": "door", "role": "device"})).expect(201);
    let devices = [&a, &b].map(|replica| replica.with_key(key["key"].as_str().unwrap()));
    devices.iter().for_each(|device| until("it matches", || device.verify("ada", photo(1, 2)).json["match"] == true));
    until("the door is audited", || !audited_doors(&b).is_empty());
    a.verify("ada", photo(4, 1)).expect(200);
    a.pass(Duration::from_secs(4));
    b.verify("ada", photo(4, 1)).expect(200);
    until("both lock", || [&a, &b].iter().all(|replica| replica.identify(photo(1, 2))["reason"] == "locked"));
    a.call(&format!("DELETE /v1/keys/{}", key["id"].as_str().unwrap()), ()).expect(204);
    until("the key ends", || devices[1].call("GET /v1/whoami", ()).status == 401);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn another_replica_takes_over_the_chores_and_all_reload_after_a_restore() {
    let first = Server::start();
    first.enroll("ada", vector(1, 0));
    first.site.succeed(&["backup", "b"]);
    let expire = |replica: &Server, name: &str| {
        let expires = replica.site.now() + Duration::from_secs(20);
        replica.call("POST /v1/subjects", json!({"subject": name, "expires": expires})).expect(201);
        replica.pass(Duration::from_secs(21));
        until("it is purged", || replica.names() == ["ada"]);
    };
    expire(&first, "one");
    let second = first.site.serve();
    drop(first);
    expire(&second, "two");
    second.enroll("later", vector(2, 0));
    second.site.succeed(&["restore", "b"]);
    until("it reloads", || second.identify(vector(2, 1))["subject"].is_null());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn galleries_end_up_equal_after_a_replica_and_the_database_fail() {
    let site = Site::new();
    let ledger = Ledger::default();
    let goes_on = AtomicBool::new(true);
    let [a, b, c] = together(&site);
    let grows = || {
        let before = ledger.lock().unwrap().len();
        until("more is written", || ledger.lock().unwrap().len() > before + 40);
    };
    let clients = [&a, &b, &c].map(|replica| Client::clone(replica));
    let c = std::thread::scope(|scope| {
        for (start, client) in (0..).step_by(1_000_000).zip(&clients) {
            let ledger = &ledger;
            let goes_on = &goes_on;
            scope.spawn(move || churn(client, start..start + 1_000_000, ledger, || goes_on.load(Ordering::SeqCst)));
        }
        grows();
        let c = c.restart();
        grows();
        ["stop", "start"].into_iter().for_each(postgres);
        grows();
        goes_on.store(false, Ordering::SeqCst);
        c
    });
    let state = |replica: &Server| (replica.get("/v1/collections/default"), replica.identify(vector(1, 7)));
    until("they agree", || state(&a) == state(&b) && state(&b) == state(&c));
    [a, b, c].iter().for_each(|replica| check_ledger(replica, &ledger));
}
