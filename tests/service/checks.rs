//! Face sign-in, as a back end and its user's browser see it.

use aws_lc_rs::signature::{ED25519, UnparsedPublicKey};
use serde_json::{Value, json};

use crate::harness::visitor::{frame, head, turn_for};
use crate::harness::{Client, Server, photo};

/// Returns the last step, and the check as the back end then reads it.
fn take(back_end: &Client, subject: &str, purpose: &str, person: u64, is_obedient: bool) -> (Value, Value) {
    let check =
        back_end.call("POST /v1/checks", json!({"subject": subject, "purpose": purpose, "nonce": "n"})).expect(201);
    let browser = back_end.with_key(check["token"].as_str().unwrap());
    let mut step = json!({"state": "running"});
    while step["state"] == "running" {
        let turn = turn_for(&step["prompt"]).map(|angle| if is_obedient { angle } else { -angle });
        step = browser
            .call("POST /v1/check/frame", frame(&head(person, turn), rand::random::<u32>() as usize))
            .expect(200);
    }
    assert_eq!(browser.call("POST /v1/check/frame", photo(person, 1)).status, 401, "a check is used once");
    (step, back_end.get(&format!("/v1/checks/{}", check["id"].as_str().unwrap())))
}

fn back_end(server: &Server) -> Client {
    server.as_role("sign_in", json!({"collection": "default"}))
}

#[test]
fn a_person_enrolls_in_several_poses_and_gets_a_proof_that_the_published_key_signed() {
    let server = Server::start();
    let back_end = back_end(&server);
    assert_eq!(take(&back_end, "ada", "enroll", 1, true).1["state"], "passed");
    assert!(server.get("/v1/subjects/ada")["samples"].as_u64().unwrap() > 1);
    let (step, check) = take(&back_end, "ada", "verify", 1, true);
    assert_eq!(check["state"], "passed");

    let decode = |text: &str| base64_simd::URL_SAFE_NO_PAD.decode_to_vec(text).unwrap();
    let (signed, signature) = step["proof"].as_str().unwrap().rsplit_once('.').unwrap();
    let key = decode(server.get("/.well-known/jwks.json")["keys"][0]["x"].as_str().unwrap());
    UnparsedPublicKey::new(&ED25519, key).verify(signed.as_bytes(), &decode(signature)).unwrap();
    let claims: Value = serde_json::from_slice(&decode(signed.split_once('.').unwrap().1)).unwrap();
    assert_eq!([&claims["sub"], &claims["nonce"], &claims["purpose"]], ["ada", "n", "verify"]);
}

#[test]
fn a_wrong_move_or_a_live_stranger_gets_no_proof() {
    let server = Server::start();
    server.enroll("ada", photo(1, 1));
    for (person, is_obedient) in [(1, false), (4, true)] {
        let (step, check) = take(&back_end(&server), "ada", "verify", person, is_obedient);
        assert_eq!([&step["state"], &check["state"]], ["failed", "failed"]);
        assert!(step["proof"].is_null() && check["proof"].is_null());
    }
}

#[test]
fn only_the_back_end_learns_that_a_face_is_registered_already() {
    let server = Server::start();
    server.enroll("ada", photo(1, 1));
    let (step, check) = take(&back_end(&server), "twin", "enroll", 1, true);
    assert_eq!(check["reason"], "duplicate_face");
    assert!(!step.to_string().contains("duplicate"), "{step}");
}
