use serde_json::{Value, json};

use crate::collections::textbook_model;
use crate::harness::{Client, Server, column, eventually, photo, until};

fn ended_job(client: &Client, collection: &str) -> Value {
    let job = || client.get(&format!("/v1/collections/{collection}/train"));
    eventually("the job ends", || Some(job()).filter(|job| job["state"] != "running"))
}

fn train(client: &Client, terms: Value) -> Value {
    client.call("POST /v1/collections/default/train", terms).expect(202);
    let job = ended_job(client, "default");
    assert_eq!(job["state"], "done", "{job}");
    job
}

fn purge(client: &Client, collection: &str) -> Value {
    client.call(&format!("POST /v1/collections/{collection}/purge"), ()).expect(202);
    let job = ended_job(client, collection);
    assert_eq!(job["state"], "done", "{job}");
    job
}

/// Three pictures of each. Subject `pN` is drawn person N.
fn enroll_people(client: &Client, people: u64) {
    for shot in 0..3 * people {
        client.enroll(&format!("p{}&force=true", shot / 3), photo(shot / 3, shot));
    }
}

fn model_of(client: &Client) -> Value {
    client.get("/v1/collections/default")["model"].take()
}

fn models(client: &Client) -> Vec<String> {
    column(&client.get("/v1/models")["models"], "id")
}

fn strangers_named(client: &Client) -> usize {
    (200..240).filter(|&person| !client.identify(photo(person, 1))["subject"].is_null()).count()
}

#[test]
fn a_model_of_a_small_site_is_never_adopted_unasked_and_matches_only_by_a_fixed_threshold() {
    let server = Server::start();
    enroll_people(&server, 5);
    let before = model_of(&server);
    let job = train(&server, json!({"recipe": "fisher"}));
    assert_eq!(model_of(&server), before);
    assert!(job["note"].as_str().unwrap().contains("learned from 5 people"), "{job}");
    assert_eq!(train(&server, json!({"recipe": "fisher", "adopt": "always"}))["model"], model_of(&server));
    assert_eq!(strangers_named(&server), 0);
    assert_eq!(server.verify("p1", photo(1, 3)).expect(200)["match"], false);
    assert!(server.get("/v1/collections/default/health")["warnings"].to_string().contains("matches nobody"));
    assert!(server.set(json!({"threshold": 0.01}))["warning"].is_null());
    assert_eq!(server.verify("p1", photo(1, 3)).expect(200)["match"], true);
}

#[test]
fn a_clearly_better_model_takes_over_and_keeps_strangers_out() {
    let server = Server::start();
    let poor = server.call("POST /v1/models", textbook_model(&server.site, "2")).expect(201);
    assert!(poor["warning"].is_string());
    server.set(json!({"model": poor["id"]}));
    enroll_people(&server, 24);
    let job = train(&server, json!({"recipe": "fisher"}));
    assert_eq!(
        [&job["adopted"], &job["validation"]["genuine"], &job["model"]],
        [&json!(true), &json!(72), &model_of(&server)],
        "{job}"
    );
    assert_eq!(server.identify(photo(7, 99))["subject"], "p7");
    assert_eq!(strangers_named(&server), 0);

    // The present model has now learned from everybody, so nobody is left to compare it on.
    let again = train(&server, json!({"components": 20}));
    assert_eq!([&again["adopted"], &again["validation"]], [&json!(false), &Value::Null]);
    assert!(
        train(&server, json!({"components": 2, "adopt": "always"}))["note"].as_str().unwrap().contains("2 components")
    );
    assert_eq!(strangers_named(&server), 0);
}

#[test]
fn a_job_outlasts_a_kill_and_covers_whoever_enrolls_meanwhile() {
    let server = Server::start();
    enroll_people(&server, 9);
    server.call("POST /v1/collections/default/train", json!({"recipe": "door", "adopt": "always"})).expect(202);
    server.call("POST /v1/collections/default/train", ()).refused(409, "in_use");
    server.enroll("late&force=true", photo(50, 1));
    let server = server.restart();
    assert_eq!(ended_job(&server, "default")["model"], model_of(&server));
    assert_eq!(server.identify(photo(50, 2))["candidates"][0]["subject"], "late");
}

#[test]
fn a_cancelled_job_leaves_nothing_and_an_admins_choice_outlasts_a_running_one() {
    let server = Server::start();
    enroll_people(&server, 12);
    let before = (model_of(&server), models(&server));
    let begin = || {
        server.call("POST /v1/collections/default/train", json!({"recipe": "door", "adopt": "always"})).expect(202);
    };
    begin();
    until("it is at work", || server.get("/v1/collections/default/train")["stage"] != "Waiting");
    assert_eq!(server.call("DELETE /v1/collections/default/train", ()).expect(200)["state"], "cancelled");
    // Jobs run one at a time, so the first is over when this one ends.
    let other = train(&server, json!({"recipe": "textbook", "adopt": "never"}))["model"].take();
    let mut left = models(&server);
    left.retain(|id| *id != other);
    assert_eq!((model_of(&server), left), before);

    begin();
    server.set(json!({"model": other}));
    let job = ended_job(&server, "default");
    assert!(job["note"].as_str().unwrap().contains("an admin chose another model"), "{job}");
    assert_eq!(model_of(&server), other);
}

#[test]
fn a_purge_replaces_the_model_that_remembers_an_erased_person_and_shuts_no_door() {
    let server = Server::start();
    enroll_people(&server, 9);
    let id = train(&server, json!({"recipe": "fisher", "adopt": "always"}))["model"].as_str().unwrap().to_owned();
    assert_eq!(server.get("/v1/subjects/p0/export")["trained_models"], json!([id]));
    server.call("DELETE /v1/subjects/p0", ()).expect(204);
    assert_eq!(server.get(&format!("/v1/models/{id}"))["erased_subjects"], 1);
    assert!(server.get("/v1/collections/default/health")["warnings"].to_string().contains("purge"));
    purge(&server, "default");
    assert!(!models(&server).contains(&id));
    assert_eq!(server.identify(photo(2, 40))["subject"], "p2");
}

#[test]
fn a_purge_of_unused_models_needs_no_crops_and_keeps_a_fixed_threshold() {
    let server = Server::start();
    enroll_people(&server, 3);
    let id = train(&server, json!({"recipe": "textbook", "adopt": "never"}))["model"].as_str().unwrap().to_owned();
    server.call("DELETE /v1/subjects/p0", ()).expect(204);
    let settings = server.set(json!({"threshold": 0.001, "keep_crops": false}));
    purge(&server, "default");
    assert!(!models(&server).contains(&id));
    assert_eq!(server.get("/v1/collections/default"), settings);
}

#[test]
fn a_model_goes_with_its_collection_or_is_purged_from_another_that_uses_it() {
    let server = Server::start();
    server.call("PUT /v1/collections/annex", ()).expect(201);
    for person in 0..4 {
        server.enroll(&format!("p{person}&collection=annex&force=true"), photo(person, 1));
    }
    let [unused, shared] = [2, 3].map(|components| {
        server
            .call("POST /v1/collections/annex/train", json!({"recipe": "textbook", "components": components}))
            .expect(202);
        ended_job(&server, "annex")["model"].as_str().unwrap().to_owned()
    });
    server.set(json!({"model": shared}));
    server.call("DELETE /v1/collections/annex", ()).expect(204);
    assert!(!models(&server).contains(&unused));
    let model = server.get(&format!("/v1/models/{shared}"));
    assert_eq!([&model["source"], &model["erased_subjects"]], [&json!("trained"), &json!(4)]);
    assert!(server.get("/v1/collections/default/health")["warnings"].to_string().contains("purge"));
    purge(&server, "default");
    assert!(!models(&server).contains(&shared));
}
