//! What each release stored, made with drawn faces: a data folder, a backup and a trained model.

use serde_json::{Value, json};

use crate::harness::{Server, Site, column};

const RELEASES: [&str; 2] = ["0.1.0", "0.2.0"];

/// Unpacks a release's fixture beside a site, and gives what that release answered.
fn unpack(site: &Site, release: &str) -> Value {
    let archive = format!("{}/tests/fixtures/{release}.tar.xz", env!("CARGO_MANIFEST_DIR"));
    assert!(site.command("tar").args(["-xJf", &archive]).status().unwrap().success());
    serde_json::from_slice(&site.read("expected.json")).unwrap()
}

/// The fixtures' audit entries grow older every day.
fn keeping_audit(site: Site) -> Site {
    site.with("EIGENGATE_AUDIT_DAYS", "36500")
}

/// Later releases may add fields, and entries of the audit trail.
fn holds_all_of(now: &Value, before: &Value) -> bool {
    match (now, before) {
        (Value::Object(now), Value::Object(before)) => {
            before.iter().all(|(name, value)| now.get(name).is_some_and(|found| holds_all_of(found, value)))
        }
        (Value::Array(now), Value::Array(before)) => {
            before.iter().all(|value| now.iter().any(|found| holds_all_of(found, value)))
        }
        _ => now == before,
    }
}

fn check_whole(server: &Server, expected: &Value) {
    for (path, before) in expected["replies"].as_object().unwrap() {
        let now = server.get(path);
        assert!(holds_all_of(&now, before), "{path}: {now}");
    }
    for before in expected["verifications"].as_array().unwrap() {
        let probe = server.site.read(&format!("faces/{}.png", before["probe"].as_str().unwrap()));
        let now =
            server.verify(&format!("ada&collection={}", before["collection"].as_str().unwrap()), probe).expect(200);
        assert_eq!(now["reason"], before["reason"]);
        for field in ["mse", "threshold"] {
            let ratio = now[field].as_f64().unwrap() / before[field].as_f64().unwrap();
            // Another processor rounds differently.
            assert!((ratio - 1.0).abs() < 0.01, "{now} against {before}");
        }
    }
    let device = server.with_key(expected["device_key"].as_str().unwrap());
    assert_eq!(device.verify("ada", server.site.read("faces/ada-2.png")).expect(200)["match"], true);
}

#[test]
fn its_data_folder_opens_whole_and_keeps_its_model() {
    for release in RELEASES {
        let site = keeping_audit(Site::on_sqlite());
        let expected = unpack(&site, release);
        let server = site.serve();
        check_whole(&server, &expected);
        assert_eq!(site.path("data/before-migration-from-1.backup").exists(), release == "0.1.0");
        let health = server.get("/v1/collections/default/health");
        assert!(health["recommendation"].as_str().unwrap().contains("use-model sface"));
        server.set(json!({"model": "built-in"}));
        assert_eq!(server.restart().identify(site.read("faces/ada-2.png"))["subject"], "ada");
    }
}

#[test]
fn its_backup_is_restored_whole() {
    for release in RELEASES {
        let site = keeping_audit(Site::new());
        let expected = unpack(&site, release);
        std::fs::remove_dir_all(site.path("data")).unwrap();
        site.succeed(&["restore", "site.backup"]);
        check_whole(&site.serve(), &expected);
    }
}

#[test]
fn its_model_file_keeps_its_id_and_bytes_and_lets_no_stranger_in() {
    for release in RELEASES {
        let site = Site::new();
        let expected = unpack(&site, release);
        std::fs::remove_dir_all(site.path("data")).unwrap();
        let server = site.serve();
        let file = site.read("trained.model");
        let id = server.call("POST /v1/models", file.clone()).expect(201)["id"].as_str().unwrap().to_owned();
        assert_eq!(id, expected["trained_model"]);
        assert_eq!(server.call(&format!("GET /v1/models/{id}/file"), ()).bytes, file);
        assert!(column(&server.get("/v1/models")["models"], "id").contains(&id));
        assert!(server.set(json!({"model": id}))["warning"].as_str().unwrap().contains("matches nobody"));
        server.enroll("ada", site.read("faces/ada-1.png"));
        assert_eq!(server.identify(site.read("faces/stranger.png"))["reason"], "no_match");
    }
}
