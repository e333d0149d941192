use serde_json::{Value, json};

use crate::harness::{Client, Server, Site, column, eventually, photo, vector};

/// A `textbook` model of drawn faces.
pub fn textbook_model(site: &Site) -> Vec<u8> {
    (0..12).for_each(|person| site.write(&format!("faces/{person}.png"), &photo(100 + person, person)));
    site.succeed(&["train", "faces", "--recipe", "textbook", "--components", "8", "--out", "m"]);
    std::fs::read(site.path("m")).unwrap()
}

fn ended_job(client: &Client) -> Value {
    eventually("the job ends", || {
        Some(client.get("/v1/collections/default/train")).filter(|job| job["state"] != "running")
    })
}

fn enroll_crowd(client: &Client) {
    (0..27).for_each(|n| drop(client.enroll(&format!("p{}&force=true", n / 3), photo(1 + n / 3, n))));
}

#[test]
fn collections_are_apart_and_keep_the_settings_that_are_left_out() {
    let server = Server::start();
    server.call("PUT /v1/collections/annex", json!({"false_match_rate": 0.01})).expect(201);
    server.enroll("ada&collection=annex", vector(1, 0));
    assert_eq!(server.identify(vector(1, 1))["candidates"], json!([]));
    let threshold = || server.verify("ada&collection=annex", vector(1, 1)).expect(200)["threshold"].as_f64().unwrap();
    let loose = threshold();
    assert_eq!(
        server.call("PUT /v1/collections/annex", json!({"threshold": 0.25})).expect(200)["false_match_rate"],
        0.01
    );
    assert_eq!(threshold(), 0.25);
    server.call("PUT /v1/collections/annex", json!({"threshold": null, "false_match_rate": 1e-5})).expect(200);
    assert!(threshold() < loose);
    server.call("PUT /v1/collections/annex", json!({"false_match_rate": 1})).refused(400, "invalid_request");
    server.call("DELETE /v1/collections/default", ()).refused(409, "in_use");
    server.call("DELETE /v1/collections/annex", ()).expect(204);
    assert_eq!(server.call("PUT /v1/collections/annex", ()).expect(201)["subjects"], 0);
}

#[test]
fn a_new_model_derives_every_sample_again() {
    let server = Server::start();
    let (file, built_in) = (textbook_model(&server.site), server.get("/v1/collections/default")["model"].take());
    server.enroll("ada", photo(1, 1));
    let before = server.identify(photo(1, 2));
    server.call("POST /v1/models", file[..file.len() - 1].to_vec()).refused(422, "bad_model");
    let id = server.call("POST /v1/models", file).expect(201)["id"].as_str().unwrap().to_owned();
    server.call("PUT /v1/collections/default", json!({"threshold": 0.5})).expect(200);
    server.call("PUT /v1/collections/default", json!({"model": id})).refused(409, "stale_threshold");
    server.enroll("ben&force=true", vector(2, 0));
    let refusal = server
        .call("PUT /v1/collections/default", json!({"model": id, "threshold": null}))
        .refused(409, "samples_without_crops");
    assert!(refusal["detail"].as_str().unwrap().starts_with("1 "));
    server.call("DELETE /v1/subjects/ben", ()).expect(204);
    server.call("PUT /v1/collections/default", json!({"model": id, "threshold": null})).expect(200);
    let server = server.restart();
    assert_eq!(server.get("/v1/subjects/ada/export")["samples"][0]["coefficients"].as_array().unwrap().len(), 8);
    server.call(&format!("DELETE /v1/models/{id}"), ()).refused(409, "in_use");
    server.call("PUT /v1/collections/default", json!({"model": built_in})).expect(200);
    assert_eq!(server.identify(photo(1, 2)), before);
    server.call(&format!("DELETE /v1/models/{id}"), ()).expect(204);
}

#[test]
fn training_is_validated_and_takes_over_only_when_asked() {
    let server = Server::start();
    enroll_crowd(&server);
    let built_in = server.get("/v1/collections/default")["model"].take();
    server.call("POST /v1/collections/default/train", json!({"recipe": "textbook", "components": 2})).expect(202);
    let job = ended_job(&server);
    assert_eq!(
        (&job["state"], &job["adopted"], &job["validation"]["genuine"]),
        (&json!("done"), &json!(false), &json!(27)),
        "{job}"
    );
    assert_eq!(server.get("/v1/collections/default")["model"], built_in);
    server.call("POST /v1/collections/default/train", json!({"adopt": "always"})).expect(202);
    server.call("POST /v1/collections/default/train", ()).refused(409, "in_use");
    server.enroll("late&force=true", photo(50, 1));
    let server = server.restart();
    assert_eq!(ended_job(&server)["model"], server.get("/v1/collections/default")["model"]);
    assert_eq!(server.identify(photo(50, 2))["candidates"][0]["subject"], "late");
    server.call("POST /v1/collections/default/train", ()).expect(202);
    assert_eq!(server.call("DELETE /v1/collections/default/train", ()).expect(200)["state"], "cancelled");
}

#[test]
fn a_purge_replaces_the_models_that_remember_an_erased_person() {
    let server = Server::start();
    enroll_crowd(&server);
    server.call("POST /v1/collections/default/train", json!({"recipe": "fisher", "adopt": "always"})).expect(202);
    let id = ended_job(&server)["model"].as_str().unwrap().to_owned();
    assert_eq!(server.get("/v1/subjects/p0/export")["trained_models"], json!([id]));
    server.call("DELETE /v1/subjects/p0", ()).expect(204);
    assert_eq!(server.get(&format!("/v1/models/{id}"))["erased_subjects"], 1);
    assert!(server.get("/v1/collections/default/health")["warnings"].to_string().contains(&id));
    server.call("POST /v1/collections/default/purge", ()).expect(202);
    assert_eq!(ended_job(&server)["state"], "done");
    assert!(!column(&server.get("/v1/models")["models"], "id").contains(&id));
    assert_eq!(server.identify(photo(2, 40))["candidates"][0]["subject"], "p1");
    server.call("PUT /v1/collections/annex", ()).expect(201);
    (0..3).for_each(|person| drop(server.enroll(&format!("p{person}&collection=annex&force=true"), photo(person, 1))));
    server.call("POST /v1/collections/annex/train", json!({"recipe": "textbook"})).expect(202);
    let id =
        eventually("it is trained", || server.get("/v1/collections/annex/train")["model"].as_str().map(String::from));
    server.call("DELETE /v1/collections/annex", ()).expect(204);
    server.call(&format!("GET /v1/models/{id}"), ()).refused(404, "not_found");
}

#[test]
fn health_names_look_alikes_stray_pictures_and_drift() {
    let server = Server::start();
    (0..24).for_each(|n| drop(server.enroll(&format!("p{}", n / 2), vector(n / 2, n))));
    let sound = server.get("/v1/collections/default/health");
    assert_eq!([&sound["look_alikes"], &sound["needs_better_photo"], &sound["warnings"]], [&json!([]); 3]);
    assert_eq!((&sound["current"]["fmr"]["trials"], &sound["current"]["fnmr"]["rate"]), (&json!(66), &json!(0.0)));
    server.enroll("twin&force=true", vector(3, 99));
    server.enroll("p5&force=true", vector(77, 0));
    let mut murky = vector(1, 50);
    murky["doubt"] = json!(0.8);
    (0..60).for_each(|_| drop(server.identify(murky.clone())));
    let health = server.get("/v1/collections/default/health");
    let mut pair: Vec<String> = serde_json::from_value(health["look_alikes"][0]["subjects"].clone()).unwrap();
    pair.sort();
    assert_eq!(pair, ["p3", "twin"]);
    assert_eq!(column(&health["needs_better_photo"], "subject"), ["p5"]);
    assert!(health["warnings"].to_string().contains("recent probes"));
}
