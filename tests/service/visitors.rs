use std::time::Duration;

use serde_json::json;

use crate::harness::{Server, column, photo, until};

#[test]
fn reception_gives_a_day_within_its_groups_and_the_visitor_is_then_erased() {
    let server = Server::start();
    let desk = server.as_role("reception", json!({"groups": ["guests", "Lab"]}));
    let [lobby, vault] = ["guests", "vault"].map(|group| server.as_role("device", json!({"groups": [group]})));
    desk.call("POST /v1/visitors?name=Grace&groups=vault", photo(1, 1)).refused(403, "forbidden");
    desk.call("POST /v1/visitors?name=Grace&date=2020-01-01", photo(1, 1)).refused(400, "invalid_request");
    desk.call("POST /v1/visitors?name=Grace", b"words".to_vec()).refused(400, "not_a_picture");
    assert!(server.names().is_empty());
    let visitor = desk.call("POST /v1/visitors?name=Grace&groups=Guests", photo(1, 1)).expect(201);
    assert_eq!(lobby.identify(photo(1, 2))["subject"], visitor["subject"]);
    assert_eq!(vault.identify(photo(1, 2))["reason"], "not_allowed");
    assert_eq!(column(&desk.get("/v1/visitors")["visitors"], "display_name"), ["Grace"]);
    server.pass(Duration::from_hours(25));
    until("the visitor is erased", || server.names().is_empty());
}

#[test]
fn reception_has_no_say_over_members_or_other_desks_visitors() {
    let server = Server::start();
    server.enroll("ada", photo(1, 1));
    server.call("PATCH /v1/subjects/ada", json!({"disabled": true})).expect(200);
    server.call("POST /v1/keys", json!({"name": "desk", "role": "reception"})).refused(400, "invalid_request");
    let [desk, other] = ["guests", "lab"].map(|group| server.as_role("reception", json!({"groups": [group]})));
    let refusal = desk.call("POST /v1/visitors?name=Eve", photo(1, 2)).refused(409, "duplicate_face");
    assert!(!refusal.to_string().contains("ada"));
    desk.call("DELETE /v1/visitors/ada", ()).refused(404, "not_found");
    let name = desk.call("POST /v1/visitors?name=ada", photo(2, 1)).expect(201)["subject"].take();
    let path = format!("DELETE /v1/visitors/{}", name.as_str().unwrap().replace(' ', "%20"));
    assert_eq!(other.get("/v1/visitors")["visitors"], json!([]));
    other.call(&path, ()).refused(404, "not_found");
    desk.call(&path, ()).expect(204);
    assert_eq!((server.names(), server.get("/v1/subjects/ada")["samples"].take()), (vec!["ada".into()], json!(1)));
}
