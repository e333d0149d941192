use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;

use crate::harness::{ADMIN_KEY, Server, Site, eventually, photo, until, vector};

/// A request whose body is still to come.
fn begin(server: &Server, path: &str, key: &str, length: usize) -> BufReader<TcpStream> {
    let mut stream = TcpStream::connect(&server.address).unwrap();
    write!(stream, "POST {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {key}\r\nExpect: 100-continue\r\nContent-Length: {length}\r\n\r\n").unwrap();
    BufReader::new(stream)
}

fn status(stream: &mut BufReader<TcpStream>) -> String {
    stream.lines().map(Result::unwrap).find_map(|line| Some(line.strip_prefix("HTTP/1.1 ")?[..3].to_owned())).unwrap()
}

#[test]
fn the_key_and_the_length_are_checked_before_the_body_and_a_slow_sender_is_dropped() {
    let server = Server::start();
    assert_eq!(status(&mut begin(&server, "/v1/identify", "wrong", 1000)), "401");
    assert_eq!(status(&mut begin(&server, "/v1/enroll", ADMIN_KEY, 10_000_000_000)), "413");
    server.with_key("wrong").call("POST /v1/identify", vec![0; 20_000_000]).refused(401, "unauthorized");
    let mut slow = begin(&server, "/v1/identify", ADMIN_KEY, 1000);
    assert_eq!([status(&mut slow), status(&mut slow)], ["100", "408"]);
}

#[test]
fn excess_uploads_are_refused_while_doors_go_on() {
    let server = Server::start();
    let mut hog = begin(&server, "/v1/enroll", ADMIN_KEY, 150_000_000);
    assert_eq!(status(&mut hog), "100");
    let large = || server.call("POST /v1/identify", vec![0; 5_000_000]);
    large().refused(400, "not_a_picture");
    hog.get_mut().write_all(&vec![0; 140_000_000]).unwrap();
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
    let (mut server, file) = (Server::start(), photo(1, 1));
    let mut request = begin(&server, "/v1/identify", ADMIN_KEY, file.len());
    assert_eq!(status(&mut request), "100");
    assert!(
        std::process::Command::new("sh")
            .args(["-c", &format!("kill {}", server.process.id())])
            .status()
            .unwrap()
            .success()
    );
    until("it drains", || server.log().contains("draining"));
    request.get_mut().write_all(&file).unwrap();
    assert_eq!(status(&mut request), "200");
    assert!(server.process.wait().unwrap().success());
    assert_eq!(server.restart().get("/v1/audit?action=identify")["entries"][0]["result"], "no_match");
}

/// A limit on the size of files stands in for the disk, since it needs no privilege.
#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_refuses_writes_keeps_doors_working_and_recovers() {
    let server = Site::on_sqlite().serve();
    let limit = |bytes: &str| {
        assert!(
            std::process::Command::new("prlimit")
                .args([format!("--pid={}", server.process.id()), format!("--fsize={bytes}:")])
                .status()
                .unwrap()
                .success()
        )
    };
    server.enroll("ada", vector(1, 0));
    limit("4096");
    eventually("the disk is full", || {
        Some(server.call("POST /v1/enroll?subject=ben", vector(2, 0))).filter(|answer| answer.status != 201)
    })
    .refused(507, "disk_full");
    assert_eq!(server.identify(vector(1, 1))["subject"], "ada");
    assert_eq!(server.verify("ada", vector(3, 1)).expect(200)["match"], false);
    limit("unlimited");
    server.enroll("ben", vector(2, 0));
    assert_eq!(server.get("/v1/audit?action=identify")["entries"][0]["result"], "match");
    assert_eq!(server.restart().names(), ["ada", "ben"]);
}
