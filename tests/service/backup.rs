use serde_json::json;

use crate::harness::{Server, Site, column, photo, vector};

#[test]
fn a_site_moves_to_another_database_and_back_with_the_same_answers() {
    let first = Site::on_sqlite().serve();
    first.enroll("ada", photo(1, 1));
    first.enroll("ben", vector(2, 0));
    first
        .call(
            "PATCH /v1/subjects/ben",
            json!({"metadata": {"a": [1]}, "groups": ["x"], "expires": "2999-01-01T00:00:00Z"}),
        )
        .expect(200);
    let device = first.call("POST /v1/keys", json!({"name": "door", "role": "device"})).expect(201)["key"].take();
    let answers = |server: &Server| {
        let by_device = server.with_key(device.as_str().unwrap()).identify(photo(1, 2));
        [
            by_device,
            server.identify(photo(1, 2)),
            server.get("/v1/subjects"),
            server.get("/v1/subjects/ada/export")["samples"].take(),
            server.get("/v1/audit?action=enroll"),
        ]
    };
    let expected = answers(&first);
    let file = first.site.path("site.backup").display().to_string();
    let mut server = first.site.clone();
    for next in [Site::new(), Site::on_sqlite()] {
        server.succeed(&["backup", &file]);
        next.succeed(&["restore", &file]);
        assert_eq!(answers(&next.serve()), expected);
        server = next;
    }
}

#[test]
fn a_restore_brings_back_nobody_who_was_removed() {
    let server = Server::start();
    let site = server.site.clone();
    (0..).zip(["erased", "disabled", "kept"]).for_each(|(person, name)| drop(server.enroll(name, vector(person, 0))));
    let sample = server.enroll("kept", vector(2, 1))["samples"][0]["id"].take();
    let [revoked, rotated] =
        [0, 1].map(|_| server.call("POST /v1/keys", json!({"name": "door", "role": "device"})).expect(201));
    site.succeed(&["backup", "site.backup"]);
    server.call("DELETE /v1/subjects/erased", ()).expect(204);
    server.call(&format!("DELETE /v1/subjects/kept/samples/{}", sample.as_str().unwrap()), ()).expect(204);
    server.call("PATCH /v1/subjects/disabled", json!({"disabled": true})).expect(200);
    server.call(&format!("DELETE /v1/keys/{}", revoked["id"].as_str().unwrap()), ()).expect(204);
    server.call(&format!("POST /v1/keys/{}/rotate", rotated["id"].as_str().unwrap()), ()).expect(200);
    server.enroll("later", vector(9, 0));
    drop(server);
    (0..2).for_each(|_| drop(site.succeed(&["restore", "site.backup"])));
    let server = site.serve();
    assert_eq!(server.names(), ["disabled", "kept"]);
    assert_eq!(
        (&server.get("/v1/subjects/kept")["samples"], &server.identify(vector(1, 1))["reason"]),
        (&json!(1), &json!("not_allowed"))
    );
    for key in [revoked, rotated] {
        server.with_key(key["key"].as_str().unwrap()).call("GET /v1/whoami", ()).refused(401, "unauthorized");
    }
}

#[test]
fn a_damaged_or_foreign_backup_touches_nothing() {
    let server = Server::start();
    let other = Server::start();
    let site = server.site.clone();
    server.enroll("ada", vector(1, 0));
    drop(server);
    other.site.succeed(&["backup", "b"]);
    let sound = std::fs::read(other.site.path("b")).unwrap();
    let with = |place: usize, byte: u8| [&sound[..place], &[byte], &sound[place + 1..]].concat();
    let files = [
        (with(9000, !sound[9000]), "checksum"),
        (sound[..30].to_vec(), "cut short"),
        (with(16, 9), "newer"),
        (Vec::new(), "not an eigengate"),
        (sound.clone(), "--replace"),
    ];
    for (file, cause) in files {
        site.write("b", &file);
        let (code, said) = site.run(&["restore", "b"]);
        assert!(code == 2 && said.contains(cause), "{said}");
    }
    assert_eq!(site.serve().names(), ["ada"]);
    site.succeed(&["restore", "b", "--replace"]);
    assert!(site.serve().names().is_empty());
}

#[tokio::test]
async fn a_folder_in_use_or_from_a_newer_release_is_refused() {
    let server = Site::on_sqlite().serve();
    let site = server.site.clone();
    site.succeed(&["backup", "b"]);
    for arguments in [&["serve"][..], &["restore", "b"]] {
        assert!(site.run(arguments).1.contains("another eigengate process"));
    }
    assert!(site.run(&["backup", "data/eigengate.db"]).1.contains("not a backup"));
    drop(server);
    let db = sqlx::SqlitePool::connect(site.path("data/eigengate.db").to_str().unwrap()).await.unwrap();
    sqlx::query("INSERT INTO _sqlx_migrations VALUES (9999, '', CURRENT_TIMESTAMP, true, x'00', 0)")
        .execute(&db)
        .await
        .unwrap();
    db.close().await;
    assert!(site.run(&[]).1.contains("newer release"));
}

#[test]
fn later_choices_outlast_one_restore_after_another_and_a_move() {
    let server = Site::on_sqlite().serve();
    let site = server.site.clone();
    site.succeed(&["backup", "early"]);
    (0..)
        .zip(["disabled", "erased", "merged", "whole"])
        .for_each(|(person, name)| drop(server.enroll(name, vector(person, 0))));
    site.succeed(&["backup", "late"]);
    server.call("PATCH /v1/subjects/disabled", json!({"disabled": true})).expect(200);
    server.call("DELETE /v1/subjects/erased", ()).expect(204);
    server.call("PUT /api/v1/recognition/subjects/merged", json!({"subject": "whole"})).expect(200);
    server.call("PUT /v1/collections/default", json!({"keep_crops": false})).expect(200);
    drop(server);
    let restored = |site: &Site, files: &[&str]| {
        files.iter().for_each(|file| drop(site.succeed(&["restore", file])));
        let server = site.serve();
        assert_eq!(server.names(), ["disabled", "whole"]);
        assert_eq!(server.get("/v1/subjects/disabled")["disabled"], true);
        assert_eq!(server.get("/v1/collections/default")["keep_crops"], false);
        server
    };
    assert_eq!(restored(&site, &["late"]).get("/v1/subjects/whole")["samples"], 2);
    restored(&site, &["early", "late"]);
    let mut moved = site.clone();
    moved.variables = Site::new().variables;
    restored(&moved, &["late"]);
}

#[test]
fn a_restore_loosens_no_setting_and_brings_back_no_collection() {
    let server = Server::start();
    let site = server.site.clone();
    server.call("PUT /v1/collections/annex", ()).expect(201);
    server.set(json!({"threshold": 0.5}));
    site.succeed(&["backup", "b"]);
    server.set(json!({"false_match_rate": 1e-5, "door_frames": 7, "threshold": null}));
    server.call("DELETE /v1/collections/annex", ()).expect(204);
    drop(server);
    for _ in 0..2 {
        site.succeed(&["restore", "b"]);
    }
    let collections = site.serve().get("/v1/collections")["collections"].take();
    assert_eq!(column(&collections, "name"), ["default"]);
    let settings = ["false_match_rate", "door_frames", "threshold"].map(|name| collections[0][name].clone());
    assert_eq!(settings, [json!(1e-5), json!(7), json!(null)]);
}

#[test]
fn a_backup_is_encrypted_with_a_passphrase_or_for_a_recipient() {
    use age::secrecy::ExposeSecret;
    let site = Site::new();
    site.serve().enroll("Quintessa", vector(1, 0));
    let [own, other] = [(); 2].map(|()| age::pq::Identity::generate());
    site.write("own.key", format!("# a comment\r\n{}\r\n", own.to_string().expose_secret()).as_bytes());
    site.write("other.key", other.to_string().expose_secret().as_bytes());
    site.write("typed", b"correct horse\n");
    site.write("saved on windows", "\u{feff}correct horse\r\n".as_bytes());
    site.succeed(&["backup", "a", "--passphrase-file", "typed"]);
    site.succeed(&["backup", "b", "--recipient", &own.to_public().to_string()]);
    assert!(["a", "b"].iter().all(|name| memchr::memmem::find(&site.read(name), b"Quintessa").is_none()));
    site.write("cut", &site.read("b")[..100_000]);
    let refusals = [
        (&["restore", "a"][..], "encrypted"),
        (&["restore", "b", "--identity", "other.key"], "cannot decrypt"),
        (&["restore", "cut", "--identity", "own.key"], "cut short"),
    ];
    for (arguments, cause) in refusals {
        let (code, said) = site.run(arguments);
        assert!(code == 2 && said.contains(cause), "{said}");
    }
    site.succeed(&["restore", "a", "--passphrase-file", "saved on windows"]);
    site.succeed(&["restore", "b", "--identity", "own.key"]);
    assert_eq!(site.serve().names(), ["Quintessa"]);
}
