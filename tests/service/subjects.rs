use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;

use crate::harness::{Server, column, photo, vector};

fn encoded(name: &str) -> String {
    utf8_percent_encode(name, NON_ALPHANUMERIC).to_string()
}

#[test]
fn any_name_that_a_url_can_carry_is_kept_as_it_is() {
    let server = Server::start();
    for (person, name) in
        (0..).zip(["a/b", "007", "山田 太郎", "a+b c%20?#", "'; DROP TABLE subjects; --", "<b>", &"é".repeat(256)])
    {
        server.enroll(&encoded(name), vector(person, 0));
        assert_eq!(server.get(&format!("/v1/subjects/{}", encoded(name)))["subject"], name);
        assert_eq!(server.identify(vector(person, 1))["subject"], name);
    }
    for name in ["", "%20", ".", "..", "a%0Ab", "a%00", "%FF", &"x".repeat(257)] {
        server.call(&format!("POST /v1/enroll?subject={name}"), vector(99, 0)).refused(400, "invalid_request");
    }
    server.enroll(&encoded("Zoe\u{308}"), vector(20, 0));
    assert_eq!(server.verify(&encoded("Zo\u{eb}"), vector(20, 1)).expect(200)["match"], true);
}

#[test]
fn subjects_are_made_changed_renamed_and_deleted() {
    let server = Server::start();
    let metadata = json!({"badge": 7, "note": "\u{0}"});
    assert_eq!(
        server.call("POST /v1/subjects", json!({"subject": "ada", "metadata": metadata})).expect(201)["samples"],
        0
    );
    server.call("POST /v1/subjects", json!({"subject": "ada"})).refused(409, "subject_exists");
    assert_eq!(server.verify("ada", vector(1, 0)).expect(200)["reason"], "no_match");
    server.enroll("ada", vector(1, 0));
    server.enroll("ben", vector(2, 0));
    server.call("PATCH /v1/subjects/ada", json!({"subject": "ben"})).refused(409, "subject_exists");
    assert_eq!(server.call("PATCH /v1/subjects/ada", json!({"subject": "eve"})).expect(200)["metadata"], metadata);
    assert_eq!(server.identify(vector(1, 1))["subject"], "eve");
    for path in ["subjects?subject=eve", "subjects/", "faces?subject=", "faces?name=eve"] {
        server.call(&format!("DELETE /api/v1/recognition/{path}"), ()).expect(400);
    }
    server.call("DELETE /v1/subjects/eve", ()).expect(204);
    server.call("DELETE /v1/subjects/eve", ()).refused(404, "not_found");
    assert_eq!(column(&server.identify(vector(1, 1))["candidates"], "subject"), ["ben"]);
}

#[test]
fn the_list_is_paged_and_searched() {
    let server = Server::start();
    for name in ["b", "a_1", "C", "ab1", "d"] {
        server.call("POST /v1/subjects", json!({"subject": name})).expect(201);
    }
    let page = |query: &str| {
        let page = server.get(&format!("/v1/subjects?{query}"));
        (column(&page["subjects"], "subject").join(" "), page["next"].as_str().map(String::from))
    };
    assert_eq!(page("limit=3"), ("C a_1 ab1".into(), Some("ab1".into())));
    assert_eq!(page("limit=2&after=ab1"), ("b d".into(), None));
    assert_eq!([page("search=A_").0, page("search=c").0], ["a_1", "C"]);
    server.call("GET /v1/subjects?limit=1001", ()).refused(400, "invalid_request");
}

#[test]
fn samples_are_listed_shown_deleted_and_limited() {
    let server = Server::start();
    let id = server.enroll("ada", photo(1, 1))["samples"][0]["id"].as_str().unwrap().to_owned();
    server.enroll("ben", vector(2, 0));
    assert_eq!(column(&server.get("/v1/subjects/ada/samples")["samples"], "id"), [id.as_str()]);
    assert_eq!(
        server.identify(server.call(&format!("GET /v1/subjects/ada/samples/{id}/crop"), ()).bytes)["subject"],
        "ada"
    );
    server.call(&format!("DELETE /v1/subjects/ben/samples/{id}"), ()).refused(404, "not_found");
    server.call(&format!("DELETE /v1/subjects/ada/samples/{id}"), ()).expect(204);
    assert_eq!(server.identify(photo(1, 1))["reason"], "no_match");
    (1..64).for_each(|shot| drop(server.enroll("ben", vector(2, shot))));
    server.call("POST /v1/enroll?subject=ben", vector(2, 64)).refused(409, "too_many_samples");
}
