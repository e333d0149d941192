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
    assert_eq!(page("limit=3"), ("a_1 ab1 b".into(), Some("b".into())));
    assert_eq!(page("limit=2&after=ab1"), ("b C".into(), Some("C".into())));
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

fn listed(server: &Server, query: &str) -> Vec<String> {
    column(&server.get(&format!("/v1/subjects?{query}"))["subjects"], "subject")
}

#[test]
fn search_ignores_case_and_accents_and_names_sort_as_people_expect() {
    let server = Server::start();
    for name in ["Zoë", "emp 10", "Émile", "ОЛЬГА", "emp 9", "Eva", "Łukasz Groß"] {
        server.call("POST /v1/subjects", json!({"subject": name})).expect(201);
    }
    for (name, id) in [("js1", "007"), ("js2", "7")] {
        server
            .call("POST /v1/subjects", json!({"subject": name, "display_name": "John Smith", "external_id": id}))
            .expect(201);
    }
    server.call("PATCH /v1/subjects/Eva", json!({"external_id": "007"})).refused(409, "in_use");
    let all = ["Émile", "emp 9", "emp 10", "Eva", "js1", "js2", "Łukasz Groß", "Zoë", "ОЛЬГА"];
    assert_eq!(listed(&server, ""), all);
    for (search, found) in
        [("émile", "Émile"), ("EMILE", "Émile"), ("ольга", "ОЛЬГА"), ("gross luk", "Łukasz Groß"), ("smith 00", "js1")]
    {
        assert_eq!(listed(&server, &format!("search={}", encoded(search))), [found]);
    }
    let mut after = String::new();
    for name in all {
        let page = server.get(&format!("/v1/subjects?limit=1&after={}", encoded(&after)));
        assert_eq!(page["subjects"][0]["subject"], name);
        after = page["next"].as_str().unwrap_or_default().into();
        server.call(&format!("DELETE /v1/subjects/{}", encoded(name)), ()).expect(204);
    }
}

#[test]
fn many_are_changed_at_once_or_not_at_all_and_filters_find_them() {
    let server = Server::start();
    server.call("PATCH /v1/site", json!({"time_zone": "Asia/Tokyo"})).expect(200);
    server.enroll("ada", vector(1, 0));
    server.enroll("ben", vector(2, 0));
    server.call("POST /v1/subjects", json!({"subject": "cho", "groups": ["Day"]})).expect(201);
    let change = |fields| server.call("PATCH /v1/subjects", fields);
    change(json!({"subjects": ["ada", "nobody"], "disabled": true})).refused(400, "invalid_request");
    change(json!({"subjects": ["ada", "cho"], "add_groups": ["Sales, EMEA"], "remove_groups": ["day"]})).expect(204);
    change(json!({"subjects": ["ben"], "valid_from": "2001-01-01", "valid_until": "2001-01-31"})).expect(204);
    let ben = server.get("/v1/subjects/ben");
    assert_eq!([&ben["valid_from"], &ben["valid_until"]], ["2000-12-31T15:00:00Z", "2001-01-31T15:00:00Z"]);
    let filters =
        ["group=sales,%20emea", "group=day", "state=active", "state=outside_dates", "state=no_photo", "state=disabled"];
    assert_eq!(filters.map(|filter| listed(&server, filter).join(" ")), ["ada cho", "", "ada cho", "ben", "cho", ""]);
}

#[test]
fn numbers_are_taken_as_they_are_written() {
    let server = Server::start();
    let metadata = r#"{"card":123456789012345678901234567890,"rate":1.10}"#;
    let made =
        server.call("POST /v1/subjects", format!(r#"{{"subject": "ada", "metadata": {metadata}}}"#).into_bytes());
    assert!(String::from_utf8(made.bytes).unwrap().contains(metadata));
    server.call("PATCH /v1/subjects/ada", json!({"metadata": [1]})).refused(400, "invalid_request");
    assert_eq!(server.set(json!({"door_frames": 30.0}))["door_frames"], 30);
    server.call("PUT /v1/collections/default", json!({"door_frames": 30.5})).refused(400, "invalid_request");
    assert_eq!(listed(&server, "limit=30.0"), ["ada"]);
}

#[test]
fn of_a_persons_pictures_the_odd_one_is_refused_wherever_it_comes() {
    let server = Server::start();
    let codes = |subject: &str, files: &[Vec<u8>]| {
        let images = Vec::from_iter(files.iter().map(|file| base64_simd::STANDARD.encode_to_string(file)));
        let reply = server.call("POST /v1/enroll/each", json!({"subject": subject, "images": images})).expect(200);
        let code = |picture: &serde_json::Value| picture["problem"]["code"].as_str().unwrap_or("ok").to_owned();
        Vec::from_iter(reply["pictures"].as_array().unwrap().iter().map(code))
    };
    let files = [photo(4, 1), b"%PDF-1.4".to_vec(), photo(1, 1), photo(1, 2)];
    for _ in 0..2 {
        assert_eq!(codes("ada", &files), ["face_mismatch", "unsupported_format", "ok", "ok"]);
    }
    assert_eq!(server.get("/v1/subjects/ada")["samples"], 2);
    assert_eq!(codes("ben", &[photo(2, 1), photo(4, 1)]), ["pictures_disagree"; 2]);
    assert_eq!(server.names(), ["ada"]);
}
