//! PostgreSQL behind a proxy that can lose a connection without a word, or keep the database away.
//! `EIGENGATE_TEST_PLAIN_POSTGRES` is a server's URL that needs no TLS, so that the proxy can read.

use std::collections::HashMap;
use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::json;

use crate::doors::{Door, audited_doors};
use crate::harness::{Site, new_database, photo, until, vector};

#[derive(Default)]
struct Proxy {
    /// The next connection to run a statement that holds this text goes silent.
    swallow_at: Mutex<Option<&'static str>>,
    /// Closes every connection.
    is_down: AtomicBool,
}

impl Proxy {
    /// With a site that reaches a new database through it.
    fn start() -> (Arc<Self>, Site) {
        let url = new_database(&std::env::var("EIGENGATE_TEST_PLAIN_POSTGRES").unwrap());
        let database = url.split(['@', '/']).nth(3).unwrap().to_owned();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = url.replace(&database, &listener.local_addr().unwrap().to_string()) + "?sslmode=disable";
        let proxy = Arc::<Self>::default();
        let shared = proxy.clone();
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let proxy = shared.clone();
                let server = TcpStream::connect(&database).unwrap();
                std::thread::spawn(move || {
                    proxy.relay(&client, &server).ok();
                    client.shutdown(std::net::Shutdown::Both).ok();
                    server.shutdown(std::net::Shutdown::Both).ok();
                });
            }
        });
        (proxy, Site::on_sqlite().with("EIGENGATE_DATABASE_URL", &url))
    }

    /// The messages are those of <https://www.postgresql.org/docs/current/protocol-message-formats.html>.
    fn relay(&self, mut client: &TcpStream, mut server: &TcpStream) -> io::Result<()> {
        let mut answers = (server.try_clone()?, client.try_clone()?);
        client.set_nodelay(true)?;
        server.set_nodelay(true)?;
        std::thread::spawn(move || io::copy(&mut answers.0, &mut answers.1));
        server.write_all(&read_message(client, 0)?)?;
        let mut prepared = HashMap::new();
        while !self.is_down.load(Ordering::SeqCst) {
            let message = read_message(client, 1)?;
            let texts: Vec<_> = message[5..].split(|&byte| byte == 0).take(2).map(String::from_utf8_lossy).collect();
            if message[0] == b'P' {
                prepared.insert(texts[0].to_string(), texts[1].to_string());
            }
            let statement = match message[0] {
                b'Q' => &*texts[0],
                b'B' => &prepared[&*texts[1]],
                _ => "",
            };
            if self.swallow_at.lock().unwrap().take_if(|text| statement.contains(*text)).is_some() {
                // The database does not learn that the client has gone, either.
                io::copy(&mut client, &mut io::sink())?;
                std::thread::park();
            }
            if !self.is_down.load(Ordering::SeqCst) {
                server.write_all(&message)?;
            }
        }
        Ok(())
    }
}

/// Every message but the first has a byte for its type, before its length.
fn read_message(mut stream: &TcpStream, type_bytes: usize) -> io::Result<Vec<u8>> {
    let mut message = vec![0; type_bytes + 4];
    stream.read_exact(&mut message)?;
    let length = u32::from_be_bytes(*message.last_chunk().unwrap());
    stream.take(u64::from(length) - 4).read_to_end(&mut message)?;
    Ok(message)
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_replica_recovers_from_a_connection_that_is_lost_at_any_kind_of_statement() {
    let lose_at = |statement: &'static str| {
        let (proxy, site) = Proxy::start();
        let server = site.serve();
        let other = site.serve();
        *proxy.swallow_at.lock().unwrap() = Some(statement);
        let mut person = 0;
        until(&format!("{statement} is lost and both work again"), || {
            let is_lost = proxy.swallow_at.lock().unwrap().is_none();
            person += 1;
            let answers = [&server, &other].map(|replica| {
                let enrolled = replica.call(&format!("POST /v1/enroll?subject={person}&force=true"), vector(person, 0));
                [enrolled.status, replica.call("GET /v1/subjects", ()).status, replica.call("GET /readyz", ()).status]
            });
            is_lost && answers == [[201, 200, 200]; 2]
        });
        server.enroll("last", vector(0, 0));
        until("the other follows", || other.identify(vector(0, 1))["subject"] == "last");
    };
    std::thread::scope(|scope| {
        for statement in
            ["BEGIN", "SET id = id", "INSERT INTO samples", "COMMIT", "FROM changes", "FROM subjects", "advisory"]
        {
            scope.spawn(move || lose_at(statement));
        }
    });
}

#[test]
#[ignore = "needs PostgreSQL"]
fn cut_off_it_opens_doors_for_its_grace_time_and_then_honours_no_key() {
    let (proxy, site) = Proxy::start();
    let server = site.serve();
    let mut door = Door::at(&server);
    proxy.is_down.store(true, Ordering::SeqCst);
    server.call("POST /v1/enroll?subject=ben", vector(2, 0)).refused(503, "database_unavailable");
    let id = door.open();
    site.pass(Duration::from_secs(61));
    for line in [
        "POST /v1/identify",
        "GET /v1/keys",
        "GET /v1/collections",
        "POST /v1/project",
        "POST /v1/compare",
        "GET /metrics",
        "GET /readyz",
    ] {
        server.call(line, photo(1, 2)).refused(503, "database_unavailable");
    }
    server.call("GET /api/v1/recognition/subjects", ()).expect(503);
    server.call("GET /healthz", ()).expect(200);
    proxy.is_down.store(false, Ordering::SeqCst);
    until("it is ready", || server.call("GET /readyz", ()).status == 200);
    until("the door is audited", || audited_doors(&server) == [id]);
    server.set(json!({"door_frames": 2}));
    assert!(!server.log().contains("a-password"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn it_waits_for_a_database_that_is_late() {
    let (proxy, site) = Proxy::start();
    proxy.is_down.store(true, Ordering::SeqCst);
    std::thread::scope(|scope| {
        let starting = scope.spawn(|| site.serve());
        until("it waits", || site.logs().contains("waiting for PostgreSQL"));
        proxy.is_down.store(false, Ordering::SeqCst);
        starting.join().unwrap().enroll("ada", vector(1, 0));
    });
}

/// `EIGENGATE_TEST_PG_AUTHORITIES` is a folder with the authority of the server's certificate, and another.
#[test]
#[ignore = "needs PostgreSQL"]
fn sslrootcert_is_the_only_authority_that_is_trusted() {
    let folder = std::env::var("EIGENGATE_TEST_PG_AUTHORITIES").unwrap();
    let url = new_database(&std::env::var("EIGENGATE_TEST_POSTGRES").unwrap());
    let pinned = |authority: &str| {
        let url = format!("{url}?sslmode=require&sslrootcert={folder}/{authority}");
        Site::on_sqlite().with("EIGENGATE_DATABASE_URL", &url).with("SSL_CERT_FILE", &format!("{folder}/authority.pem"))
    };
    pinned("authority.pem").serve().enroll("ada", vector(1, 0));
    let (code, said) = pinned("other.pem").run(&["backup", "b"]);
    assert!(code == 2 && said.contains("certificate"), "{said}");
}
