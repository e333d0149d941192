//! Kills the binary in the middle of its work, then checks every acknowledged write.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::sync::Mutex;
use std::time::Duration;

use serde_json::json;

use crate::collections::textbook_model;
use crate::harness::{Client, Server, Site, photo, until, vector};

/// For each subject: whether it must exist. One whose last request got no answer has no entry.
pub type Ledger = Mutex<BTreeMap<u64, bool>>;

/// Enrolls people and deletes every third, until a request gets no answer or `goes_on` says no.
pub fn churn(client: &Client, people: std::ops::Range<u64>, ledger: &Ledger, goes_on: impl Fn() -> bool) {
    for person in people.take_while(|_| goes_on()) {
        let Ok(answer) = client.try_call(&format!("POST /v1/enroll?subject=p{person}"), &[], vector(person, 0)) else {
            return;
        };
        if answer.status == 201 && person % 3 == 0 {
            let Ok(answer) = client.try_call(&format!("DELETE /v1/subjects/p{person}"), &[], ()) else { return };
            ledger.lock().unwrap().extend((answer.status == 204).then_some((person, false)));
        } else {
            ledger.lock().unwrap().extend((answer.status == 201).then_some((person, true)));
        }
    }
}

pub fn check_ledger(client: &Client, ledger: &Ledger) {
    for (&person, &exists) in ledger.lock().unwrap().iter() {
        assert_eq!(client.identify(vector(person, 1))["subject"] == format!("p{person}"), exists, "p{person}");
    }
}

#[test]
fn acknowledged_enrolments_and_deletions_survive() {
    let mut server = Server::start();
    let ledger = Ledger::default();
    for round in 1..=3 {
        let client = Client::clone(&server);
        server = std::thread::scope(|scope| {
            let starts = [0, 1, 2].map(|writer| 1_000_000 * (3 * round + writer));
            let client = &client;
            let ledger = &ledger;
            let writers =
                starts.map(|start| scope.spawn(move || churn(client, start..start + 1_000_000, ledger, || true)));
            until("enough is written", || ledger.lock().unwrap().len() as u64 >= 40 * round);
            assert!(writers.iter().all(|writer| !writer.is_finished()), "the kill must meet work under way");
            server.restart()
        });
        check_ledger(&server, &ledger);
    }
    let before = server.identify(vector(3_000_001, 5));
    assert_eq!(server.restart().identify(vector(3_000_001, 5)), before);
}

#[test]
fn a_model_change_that_is_killed_midway_changes_nothing() {
    let server = Server::start();
    let id = server.call("POST /v1/models", textbook_model(&server.site, "8")).expect(201)["id"].take();
    // Bytes after its end make each file another sample, so that the change takes several steps.
    for person in 0..20 {
        let picture = photo(person, 1);
        let copy = |number: u8| base64_simd::STANDARD.encode_to_string([&picture[..], &[number]].concat());
        server.enroll(&format!("p{person}&force=true"), json!({"images": Vec::from_iter((0..32).map(copy))}));
    }
    let before = server.get("/v1/collections/default");
    let client = Client::clone(&server);
    let body = json!({"model": id});
    let change = std::thread::spawn(move || client.try_call("PUT /v1/collections/default", &[], body).is_ok());
    until("some samples are derived", || server.log().contains("deriving samples"));
    let server = server.restart();
    assert!(!change.join().unwrap(), "the kill must meet work under way");
    assert_eq!(server.get("/v1/collections/default"), before);
    assert_eq!(server.identify(photo(7, 2))["subject"], "p7");
    assert_eq!(server.set(json!({"model": id}))["samples"], 640);
    assert_eq!(server.restart().identify(photo(7, 1))["candidates"][0]["subject"], "p7");
}

/// Runs a command again and again, and kills it ever later once `has_begun` sees its work. `check` gets whether
/// it finished first.
#[cfg(target_os = "linux")]
fn kill_ever_later(site: &Site, arguments: &[&str], has_begun: impl Fn(u32) -> bool, check: impl Fn(bool)) {
    for round in 0.. {
        let mut process = site.eigengate(arguments).stdout(Stdio::null()).spawn().unwrap();
        while !has_begun(process.id()) && process.try_wait().unwrap().is_none() {}
        std::thread::sleep(Duration::from_millis(1 << round));
        process.kill().unwrap();
        let has_finished = process.wait().unwrap().success();
        check(has_finished);
        if has_finished {
            return assert!(round > 0, "no kill met work under way");
        }
    }
}

#[cfg(target_os = "linux")]
fn has_scratch_open(process: u32) -> bool {
    let files = std::fs::read_dir(format!("/proc/{process}/fd")).into_iter().flatten().flatten();
    files.flat_map(|file| file.path().read_link()).any(|path| path.to_string_lossy().contains("scratch"))
}

#[cfg(target_os = "linux")]
#[test]
fn a_killed_backup_leaves_no_name_once_the_service_has_tidied() {
    let server = Site::on_sqlite().serve();
    server.enroll("Quintessa", vector(1, 0));
    kill_ever_later(&server.site, &["backup", "data/site.backup"], has_scratch_open, |_| {});
    std::fs::remove_file(server.site.path("data/site.backup")).unwrap();
    server.call("DELETE /v1/subjects/Quintessa", ()).expect(204);
    server.pass(Duration::from_secs(31));
    until("no name is left", || !server.site.holds(b"Quintessa"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_restore_happens_whole_or_not_at_all() {
    let server = Server::start();
    let site = server.site.clone();
    server.enroll("saved", vector(1, 0));
    server.enroll("erased", vector(2, 0));
    site.succeed(&["backup", "b"]);
    server.call("DELETE /v1/subjects/erased", ()).expect(204);
    server.enroll("later", vector(3, 0));
    drop(server);
    kill_ever_later(&site, &["restore", "b"], has_scratch_open, |has_finished| {
        let names = site.serve().names();
        assert!(names == ["saved"] || (names == ["later", "saved"] && !has_finished), "{names:?}");
    });
}
