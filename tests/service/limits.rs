use std::time::Duration;

use crate::harness::{Server, Site, eventually, photo, until, vector};

#[test]
fn the_key_and_the_length_are_checked_before_the_body_and_a_slow_sender_is_dropped() {
    let server = Server::start();
    assert_eq!(server.with_key("wrong").begin("/v1/identify", 1000).status(), 401);
    assert_eq!(server.begin("/v1/enroll", 10_000_000_000).status(), 413);
    server.with_key("wrong").call("POST /v1/identify", vec![0; 20_000_000]).refused(401, "unauthorized");
    let mut slow = server.begin("/v1/identify", 1000);
    assert_eq!(slow.status(), 100);
    server.pass(Duration::from_secs(11));
    assert_eq!(slow.status(), 408);
}

#[test]
fn excess_uploads_are_refused_while_doors_go_on() {
    let server = Server::start();
    let mut hog = server.begin("/v1/enroll", 150_000_000);
    assert_eq!(hog.status(), 100);
    let large = || server.call("POST /v1/identify", vec![0; 5_000_000]);
    large().refused(400, "not_a_picture");
    hog.send(&vec![0; 140_000_000]);
    let refusal = large();
    assert_eq!(refusal.headers["retry-after"], "1");
    refusal.refused(503, "overloaded");
    assert_eq!(server.identify(photo(1, 1))["reason"], "no_match");
    drop(hog);
    until("there is room again", || server.call("POST /v1/identify", vec![0; 5_000_000]).status == 400);
}

#[test]
fn plain_http_beyond_loopback_must_be_asked_for() {
    let (code, said) = Site::on_sqlite().run(&["--listen", "0.0.0.0:0"]);
    assert!(code == 2 && said.contains("--allow-plain-http"), "{said}");
}

#[cfg(unix)]
#[test]
fn a_request_under_way_is_finished_after_sigterm() {
    let mut server = Server::start();
    let file = photo(1, 1);
    let mut request = server.begin("/v1/identify", file.len());
    assert_eq!(request.status(), 100);
    assert!(
        std::process::Command::new("sh")
            .args(["-c", &format!("kill {}", server.process.id())])
            .status()
            .unwrap()
            .success()
    );
    until("it drains", || server.log().contains("draining"));
    request.send(&file);
    assert_eq!(request.status(), 200);
    assert!(server.process.wait().unwrap().success());
    assert_eq!(server.restart().get("/v1/audit?action=identify")["entries"][0]["result"], "no_match");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_refuses_writes_keeps_doors_working_and_recovers() {
    let server = Site::on_sqlite().serve();
    server.enroll("ada", vector(1, 0));
    server.limit_file_size("4096");
    eventually("the disk is full", || {
        Some(server.call("POST /v1/enroll?subject=ben", vector(2, 0))).filter(|answer| answer.status != 201)
    })
    .refused(507, "disk_full");
    assert_eq!(server.identify(vector(1, 1))["subject"], "ada");
    assert_eq!(server.verify("ada", vector(3, 1)).expect(200)["match"], false);
    server.limit_file_size("unlimited");
    server.enroll("ben", vector(2, 0));
    assert_eq!(server.get("/v1/audit?action=identify")["entries"][0]["result"], "match");
    assert_eq!(server.restart().names(), ["ada", "ben"]);
}
