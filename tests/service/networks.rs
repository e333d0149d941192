//! How a site comes by `sface`. The tests that are ignored need its file, in `EIGENGATE_TEST_MODELS`.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use engine::model::sface;
use serde_json::{Value, json};

use crate::harness::{Server, Site, photo, sface_file};

/// A model hub on loopback. Like the real one, it redirects to where the file is.
struct Hub {
    url: String,
    requests: Arc<AtomicUsize>,
}

impl Hub {
    fn start(answer: impl Fn(&mut TcpStream) + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let hub = Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = hub.requests.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                if head[0].contains(&format!(" /{}/resolve/main/{} ", sface::REPOSITORY, sface::FILE)) {
                    requests.fetch_add(1, Ordering::SeqCst);
                    write!(
                        stream,
                        "HTTP/1.1 302 Found\r\nLocation: /blob\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
                    )
                    .ok();
                } else {
                    answer(&mut stream);
                }
            }
        });
        hub
    }

    /// It declares the true length, whatever it sends.
    fn sending(file: Vec<u8>) -> Self {
        Self::start(move |stream| {
            write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", sface::BYTES).ok();
            stream.write_all(&file).ok();
        })
    }

    /// A site with an empty models folder, which may download from this hub.
    fn site(&self) -> Site {
        Site::new().with("EIGENGATE_MODELS", "models").without("EIGENGATE_DOWNLOAD").with("HF_ENDPOINT", &self.url)
    }

    fn requests(&self) -> usize {
        self.requests.load(Ordering::SeqCst)
    }
}

fn source_of_model(server: &Server) -> Value {
    let id = server.get("/v1/collections/default")["model"].take();
    server.get(&format!("/v1/models/{}", id.as_str().unwrap()))["source"].take()
}

fn check_falls_back(hub: &Hub, cause: &str) {
    let server = hub.site().serve();
    let log = server.log();
    assert!(log.contains(cause) && log.contains("use-model sface"), "{log}");
    assert_eq!(source_of_model(&server), "built_in");
    assert!(server.get("/v1/collections/default/health")["recommendation"].as_str().unwrap().contains("another day"));
    assert!(!server.site.path("models").join(sface::FILE).exists());
    server.enroll("ada", photo(1, 1));
    assert_eq!(server.restart().identify(photo(1, 2))["subject"], "ada");
    assert_eq!(hub.requests(), 1, "an existing site must not download by itself");
}

#[test]
fn a_hub_that_refuses_leaves_the_built_in_model() {
    let hub = Hub::start(|stream| drop(write!(stream, "HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")));
    check_falls_back(&hub, "403");
    let refusal = hub.site().serve().call("PUT /v1/collections/default", json!({"model": "sface"}));
    assert!(refusal.refused(424, "model_unavailable")["detail"].as_str().unwrap().contains(sface::FILE));
}

#[test]
fn so_does_a_download_that_is_cut_short() {
    check_falls_back(&Hub::sending(vec![0; 1_000_000]), "download failed");
}

#[test]
fn so_does_a_file_with_the_wrong_hash() {
    check_falls_back(&Hub::sending(vec![0; sface::BYTES as usize]), sface::SHA256);
}

#[test]
fn so_does_a_hub_that_hangs() {
    check_falls_back(&Hub::start(|stream| drop(std::io::copy(stream, &mut std::io::sink()))), "silent");
}

#[test]
fn downloads_can_be_turned_off() {
    let hub = Hub::sending(Vec::new());
    for (name, value) in [("EIGENGATE_DOWNLOAD", "false"), ("HF_HUB_OFFLINE", "1"), ("EIGENGATE_MODEL", "built-in")] {
        assert_eq!(source_of_model(&hub.site().with(name, value).serve()), "built_in");
    }
    hub.site().succeed(&["demo"]);
    assert_eq!(hub.requests(), 0);
}

#[test]
#[ignore = "needs SFace"]
fn a_new_site_downloads_sface_once_and_its_backup_needs_no_download() {
    let hub = Hub::sending(sface_file());
    let server = hub.site().serve();
    assert!(server.log().contains("\"percent\":50"));
    assert_eq!(source_of_model(&server), "sface");
    assert_eq!(server.site.read(&format!("models/{}", sface::FILE)), sface_file());
    server.enroll("ada", photo(1, 1));
    let before = server.identify(photo(1, 2));
    assert_eq!(before["subject"], "ada");
    let backup = server.site.path("site.backup").display().to_string();
    server.site.succeed(&["backup", &backup]);
    let elsewhere = hub.site();
    elsewhere.succeed(&["restore", &backup]);
    let restored = elsewhere.serve();
    assert_eq!(restored.identify(photo(1, 2)), before);
    assert_eq!(
        restored.call("PUT /v1/collections/annex", ()).expect(201)["model"],
        server.get("/v1/collections/default")["model"]
    );
    assert_eq!(hub.requests(), 1);
}

#[test]
#[ignore = "needs SFace"]
fn an_existing_site_moves_when_asked_and_nobody_enrolls_again() {
    let hub = Hub::sending(sface_file());
    let first = hub.site().with("EIGENGATE_MODEL", "built-in").serve();
    first.enroll("ada", photo(1, 1));
    let site = first.site.clone().without("EIGENGATE_MODEL");
    drop(first);
    let server = site.serve();
    assert_eq!(hub.requests(), 0);
    let site = site.with("EIGENGATE_LISTEN", &server.address);
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| site.succeed(&["use-model", "sface"]));
        }
    });
    assert_eq!(hub.requests(), 1);
    assert_eq!(source_of_model(&server), "sface");
    assert_eq!(server.identify(photo(1, 2))["subject"], "ada");
    assert_eq!(server.identify(photo(4, 1))["reason"], "no_match");
    assert!(server.get("/v1/collections/default/health")["recommendation"].is_null());
    assert_eq!(site.run(&["use-model", "sface", "--collection", "typo"]).0, 2);
}

#[test]
#[ignore = "needs SFace"]
fn commands_take_sface_by_name_and_train_on_top_of_its_network() {
    let site = Site::on_sqlite();
    for shot in 0..48 {
        site.write(&format!("people/{}/{shot}.png", shot / 2), &photo(100 + shot / 2, shot));
    }
    site.write("face.onnx", &sface_file());
    let json = |arguments: &[&str]| serde_json::from_str::<Value>(&site.succeed(arguments)).unwrap();
    let projected = json(&["project", "--model", "sface", "--json", "people/0/0.png"]);
    assert_eq!(projected[0]["coefficients"].as_array().unwrap().len(), 128);
    let figures = json(&["evaluate", "people", "--model", "sface", "--json"])["models"][0].take();
    assert_eq!([&figures["rank_1"]["rate"], &figures["open_set"]["fmr"]["rate"]], [1.0, 0.0]);
    let trained = json(&["train", "people", "--recipe", "fisher", "--network", "face.onnx", "--out", "m", "--json"]);
    assert_eq!(trained["components"], 23);
    let (_, said) = site.run(&["evaluate", "people", "--model", "m"]);
    assert!(said.contains("was trained on 24 of the probes"), "{said}");
}
