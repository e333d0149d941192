use serde_json::json;

use crate::harness::{Server, Site, column, photo, vector};

/// A `textbook` model of drawn faces.
pub fn textbook_model(site: &Site, components: &str) -> Vec<u8> {
    (0..12).for_each(|person| site.write(&format!("faces/{person}.png"), &photo(100 + person, person)));
    site.succeed(&["train", "faces", "--recipe", "textbook", "--components", components, "--out", "m"]);
    std::fs::read(site.path("m")).unwrap()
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
    let file = textbook_model(&server.site, "8");
    let built_in = server.get("/v1/collections/default")["model"].take();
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
fn a_stale_page_undoes_nothing_and_brings_back_no_collection() {
    let server = Server::start();
    let put = |tag: &str, frames: u32| {
        server.try_call("PUT /v1/collections/annex", &[("if-match", tag)], json!({"door_frames": frames})).unwrap()
    };
    put("*", 1).refused(412, "precondition_failed");
    let stale = server.call("PUT /v1/collections/annex", ()).headers["etag"].to_str().unwrap().to_owned();
    let fresh = put(&stale, 5).expect(200)["version"].to_string();
    put(&stale, 1).refused(412, "precondition_failed");
    assert_eq!(server.get("/v1/collections/annex")["door_frames"], 5);
    let delete = |tag: &str| server.try_call("DELETE /v1/collections/annex", &[("if-match", tag)], ()).unwrap().status;
    assert_eq!([delete(&stale), delete(&fresh)], [412, 204]);
    put(&fresh, 1).refused(412, "precondition_failed");
    server.call("PUT /v1/collections/annex", ()).expect(201);
    put(&stale, 1).refused(412, "precondition_failed");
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
