//! Kills the binary in the middle of its work, then checks every acknowledged write.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::collections::textbook_model;
use crate::harness::{Client, Server, photo, until, vector};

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
    let (mut server, ledger) = (Server::start(), Ledger::default());
    for round in 1..=3 {
        let client = Client::clone(&server);
        server = std::thread::scope(|scope| {
            let starts = [0, 1, 2].map(|writer| 1_000_000 * (3 * round + writer));
            let (client, ledger) = (&client, &ledger);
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

/// Runs `attempt` with ever later kills, until its work finishes first. Some kill must have come before that.
fn kill_ever_later(mut attempt: impl FnMut(Duration) -> bool) {
    let interrupted = std::iter::successors(Some(1.0), |delay| Some(delay * 1.7))
        .take_while(|&delay| !attempt(Duration::from_secs_f64(delay / 1000.0)));
    assert!(interrupted.count() > 0, "no kill met work under way");
}

#[test]
fn a_model_change_happens_whole_or_not_at_all() {
    let server = Server::start();
    let site = server.site.clone();
    (0..20).for_each(|person| drop(server.enroll(&format!("p{person}&force=true"), photo(person, 1))));
    let id = server.call("POST /v1/models", textbook_model(&site)).expect(201)["id"].take();
    let mut running = Some(server);
    kill_ever_later(|delay| {
        let server = running.take().unwrap();
        let (client, body) = (Client::clone(&server), json!({"model": id}));
        let change = std::thread::spawn(move || {
            client.try_call("PUT /v1/collections/default", &[], body).is_ok_and(|answer| answer.status == 200)
        });
        std::thread::sleep(delay);
        let (server, is_acknowledged) = (running.insert(server.restart()), change.join().unwrap());
        let collection = server.get("/v1/collections/default");
        assert!(collection["samples"] == 20 && (collection["model"] == id || !is_acknowledged));
        assert_eq!(server.identify(photo(7, 1))["candidates"][0]["subject"], "p7");
        is_acknowledged
    });
}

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
    kill_ever_later(|delay| {
        let (mut restore, began) =
            (site.eigengate(&["restore", "b"]).stdout(std::process::Stdio::null()).spawn().unwrap(), Instant::now());
        until("it is time", || began.elapsed() >= delay);
        restore.kill().unwrap();
        let (has_finished, names) = (restore.wait().unwrap().success(), site.serve().names());
        assert!(names == ["saved"] || (names == ["later", "saved"] && !has_finished), "{names:?}");
        has_finished
    });
}
