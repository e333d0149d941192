use serde_json::json;

use crate::harness::{Server, eventually, photo};

#[test]
fn access_is_applied_after_the_search() {
    let server = Server::start();
    server.enroll("ada", photo(1, 1));
    server.enroll("ben", photo(2, 1));
    // So loose that ben would pass for ada, were she left out of the search.
    server.call("PUT /v1/collections/default", json!({"threshold": 1})).expect(200);
    let vault = server.as_role("device", json!({"groups": ["vault", "all"]}));
    server.call("PATCH /v1/subjects/ben", json!({"groups": ["vault"]})).expect(200);
    let steps = [
        (json!({"groups": ["lobby"]}), "not_allowed"),
        (json!({"groups": ["lobby", "vault"]}), "match"),
        (json!({"disabled": true}), "not_allowed"),
        (json!({"disabled": false, "valid_from": "2999-01-01T00:00:00Z"}), "not_allowed"),
        (json!({"valid_from": null, "valid_until": "2001-01-01T00:00:00+02:00"}), "not_allowed"),
        (json!({"valid_until": "2999-01-01T00:00:00Z"}), "match"),
    ];
    for (change, reason) in steps {
        server.call("PATCH /v1/subjects/ada", change.clone()).expect(200);
        let face = vault.identify(photo(1, 2));
        assert_eq!(
            (face["reason"].as_str(), face["subject"].as_str()),
            (Some(reason), (reason == "match").then_some("ada")),
            "{change}"
        );
        assert_eq!(vault.verify("ada", photo(1, 2)).expect(200), json!({"match": reason == "match", "reason": reason}));
    }
}

#[test]
fn a_key_over_its_rate_is_told_to_wait() {
    let server = Server::start();
    assert_eq!(server.call("POST /v1/keys", json!({"name": "door", "role": "device"})).expect(201)["rate_limit"], 60);
    let device = server.as_role("device", json!({"rate_limit": 1}));
    device.get("/v1/whoami");
    let answer = eventually("the limit is met", || {
        Some(device.call("GET /v1/whoami", ())).filter(|answer| answer.status != 200)
    });
    assert_eq!(answer.headers["retry-after"], "1");
    answer.refused(429, "rate_limited");
    server.get("/v1/whoami");
}
