//! What CompreFace's own SDKs do not reach. The client tests run those.

use serde_json::{Value, json};

use crate::harness::{Client, Server, column, photo};

fn add(client: &Client, subject: &str, file: Vec<u8>, status: u16) -> String {
    let added = client.call(&format!("POST /api/v1/recognition/faces?subject={subject}"), file).expect(status);
    added["image_id"].as_str().unwrap().into()
}

#[test]
fn a_trainer_key_trains_and_untrains_and_adds_no_face_to_an_admins_subject() {
    let server = Server::start();
    server.enroll("Ben", photo(2, 1));
    let trainer = server.as_role("trainer", json!({"collection": "default"}));
    add(&trainer, "Ada", photo(1, 1), 201);
    server.pass(std::time::Duration::from_hours(1));
    add(&trainer, "ada", photo(1, 2), 201);
    add(&trainer, "ben", photo(4, 1), 202);
    let named =
        || trainer.call("POST /api/v1/recognition/recognize", photo(1, 3)).expect(200)["result"][0]["subjects"].take();
    assert_eq!(named(), json!([{"subject": "Ada", "similarity": 0.99}]));
    assert_eq!(trainer.call("DELETE /api/v1/recognition/faces?subject=ada", ()).expect(200)["deleted"], 2);
    assert_eq!(named(), json!([]));
}

#[test]
fn a_picture_is_linked_with_the_key_in_its_path_which_no_log_holds() {
    let server = Server::start();
    let id = add(&server, "ada", photo(1, 1), 201);
    let key =
        server.call("POST /v1/keys", json!({"name": "app", "role": "trainer", "collection": "default"})).expect(201);
    let key = key["key"].as_str().unwrap();
    let fetch = |key: &str| server.with_key("").call(&format!("GET /api/v1/static/{key}/images/{id}"), ());
    assert!(fetch(key).bytes.starts_with(b"\x89PNG"));
    assert_eq!(fetch("wrong").expect(404)["code"], 10);
    assert!(server.log().contains("/static/") && !server.log().contains(key));
}

#[test]
fn embeddings_from_the_calculator_are_recognised_verified_and_compared() {
    let server = Server::start();
    let id = add(&server, "ada", photo(1, 1), 201);
    let post =
        |path: &str, body: Value| server.call(&format!("POST /api/v1/{path}"), body).expect(200)["result"].take();
    let [same, other] = [photo(1, 2), photo(4, 1)].map(|file| {
        let file = base64_simd::STANDARD.encode_to_string(file);
        post("detection/detect?face_plugins=age,calculator", json!({"file": file}))[0]["embedding"].take()
    });
    let found = post("recognition/embeddings/recognize", json!({"embeddings": [same]}));
    assert_eq!(column(&found[0]["similarities"], "subject"), ["ada"]);
    for result in [
        post(&format!("recognition/embeddings/faces/{id}/verify"), json!({"embeddings": [same, other]})),
        post("verification/embeddings/verify", json!({"source": same, "targets": [same, other]})),
    ] {
        let [first, second] = [0, 1].map(|place| result[place]["similarity"].as_f64().unwrap());
        assert!(first >= 0.9 && second < 0.5, "{first} and {second}");
    }
    server.call("POST /api/v1/recognition/embeddings/recognize", json!({"embeddings": [[0.1, 0.2]]})).expect(400);
}
