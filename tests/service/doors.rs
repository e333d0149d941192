//! Nothing else that the service does may keep a door shut. Each test opens one while the other
//! thing is known to be going on; `benches/door_latency.py` measures how long that takes.

use std::net::{TcpListener, TcpStream};
use std::time::Duration;

use serde_json::{Value, json};
use sqlx::Connection;

use crate::harness::{Client, Receiver, Server, Site, column, eventually, photo, until, vector};

/// Ada is enrolled, and a device watches for her.
pub struct Door {
    device: Client,
    events: Box<dyn Iterator<Item = Value>>,
}

impl Door {
    pub fn at(server: &Server) -> Self {
        server.enroll("ada", photo(1, 1));
        Self { device: server.as_role("device", json!({})), events: Box::new(server.events("?kind=door", &[])) }
    }

    /// Returns the event's id.
    pub fn open(&mut self) -> i64 {
        assert_eq!(self.device.verify("ada", photo(1, 2)).expect(200)["match"], true);
        let event = self.events.next().unwrap();
        assert_eq!(event["subject"], "ada");
        event["id"].as_i64().unwrap()
    }
}

pub fn audited_doors(server: &Server) -> Vec<i64> {
    let entries = server.get("/v1/audit?action=door")["entries"].take();
    entries.as_array().unwrap().iter().map(|entry| entry["id"].as_i64().unwrap()).collect()
}

/// Longer than a visit lasts.
const ABSENCE: Duration = Duration::from_secs(6);

#[tokio::test]
async fn it_opens_while_another_write_holds_the_database_and_the_audit_row_follows() {
    let server = Site::on_sqlite().serve();
    let receiver = Receiver::start(204);
    server.call("POST /v1/webhooks", json!({"url": receiver.url})).expect(201);
    let mut door = Door::at(&server);
    let mut db = server.site.sqlite().await;
    let write = db.begin_with("BEGIN IMMEDIATE").await.unwrap();
    let id = door.open();
    assert_eq!(receiver.next().2["id"], id);
    write.rollback().await.unwrap();
    until("it is audited", || audited_doors(&server) == [id]);
}

#[cfg(target_os = "linux")]
#[test]
fn it_opens_on_a_full_disk_and_ids_only_grow() {
    let server = Site::on_sqlite().serve();
    let mut door = Door::at(&server);
    server.limit_file_size("4096");
    server.call("POST /v1/enroll?subject=ben", vector(2, 0)).refused(507, "disk_full");
    let first = door.open();
    server.pass(ABSENCE);
    let second = door.open();
    let resumed = server.events("?kind=door", &[("last-event-id", &first.to_string())]).next().unwrap();
    assert_eq!(resumed["id"], second);
    server.limit_file_size("unlimited");
    until("both are audited", || audited_doors(&server) == [second, first]);
    assert!(Door::at(&server.restart()).open() > second && second > first);
}

#[test]
fn it_opens_while_a_large_collection_is_erased() {
    let server = Server::start();
    let mut door = Door::at(&server);
    server.call("PUT /v1/collections/large", ()).expect(201);
    let line = |person| format!("{{\"subject\":\"{person}\",{}\n", &vector(person, 0).to_string()[1..]);
    server
        .call("POST /v1/enroll/bulk?collection=large", (0..6000).map(line).collect::<String>().into_bytes())
        .expect(201);
    std::thread::scope(|scope| {
        scope.spawn(|| server.call("DELETE /v1/collections/large", ()).expect(204));
        until("it is hidden", || column(&server.get("/v1/collections")["collections"], "name") == ["default"]);
        door.open();
        server.enroll("ben", vector(2, 0));
    });
    assert_eq!(server.call("PUT /v1/collections/large", ()).expect(201)["subjects"], 0);
}

#[test]
fn slow_uploads_spend_only_their_senders_share_and_end_with_its_key() {
    let server = Server::start();
    let mut door = Door::at(&server);
    let issuer = server.call("POST /v1/keys", json!({"name": "desk", "role": "enroll"})).expect(201);
    let phone = server.with_key(issuer["key"].as_str().unwrap()).token_for("ben");
    let mut uploads = Vec::new();
    eventually("its share is spent", || {
        let mut upload = phone.begin("/v1/enroll", 1_000_000);
        if upload.status() == 503 {
            return Some(());
        }
        upload.send(&vec![0; 999_000]);
        uploads.push(upload);
        None
    });
    door.open();
    server.call("PATCH /v1/subjects/ada", json!({"groups": ["staff"]})).expect(200);
    server.as_role("enroll", json!({})).enroll("cho", photo(3, 1));
    server.call(&format!("DELETE /v1/keys/{}", issuer["id"].as_str().unwrap()), ()).expect(204);
    assert_eq!(uploads[0].status(), 401);
}

#[test]
fn an_absurd_shape_is_refused_from_its_header() {
    let mut header_only = engine::imaging::Grey::from_fn(300_000, 32, |_, _| 0).to_png();
    header_only.truncate(100);
    Server::start().call("POST /v1/identify", header_only).refused(413, "picture_too_large");
}

#[test]
fn hung_receivers_do_not_hold_up_a_healthy_one() {
    let server = Server::start();
    let hung = TcpListener::bind("127.0.0.1:0").unwrap();
    for _ in 0..100 {
        server.call("POST /v1/webhooks", json!({"url": format!("http://{}/", hung.local_addr().unwrap())})).expect(201);
    }
    let healthy = Receiver::start(204);
    server.call("POST /v1/webhooks", json!({"url": healthy.url})).expect(201);
    let id = Door::at(&server).open();
    assert_eq!(healthy.next().2["id"], id);
    assert!(!server.log().contains("was not taken"), "it came only after others had been given up");
}

#[cfg(target_os = "linux")]
#[test]
fn idle_connections_beyond_the_soft_limit_on_files_do_not_keep_it_waiting() {
    let site = Site::new();
    let mut command = site.command("prlimit");
    command.args(["--nofile=64:", env!("CARGO_BIN_EXE_eigengate")]);
    let server = site.serve_by(command);
    let idle: Vec<_> = (0..200).map(|_| TcpStream::connect(&server.address).unwrap()).collect();
    Door::at(&server).open();
    idle[0].set_nonblocking(true).unwrap();
    assert!(idle[0].peek(&mut [0]).is_err(), "it opened only after the idle ones had been closed");
}

#[test]
fn the_stream_withholds_the_door_event_of_an_erased_person() {
    let server = Server::start();
    let id = Door::at(&server).open();
    server.call("DELETE /v1/subjects/ada", ()).expect(204);
    let resumed = server.events("", &[("last-event-id", &(id - 1).to_string())]);
    assert!(resumed.take_while(|event| event["action"] != "subject.erase").all(|event| event["type"] != "door"));
}

#[test]
fn it_opens_again_after_the_time_of_day_is_set_back() {
    let server = Server::start();
    let mut door = Door::at(&server);
    door.open();
    server.site.step_clock(-jiff::SignedDuration::from_hours(1));
    server.pass(ABSENCE);
    door.open();
}
