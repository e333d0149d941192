use engine::face::drawn;
use engine::imaging::Grey;
use serde_json::{Value, json};

use crate::harness::{Server, Site, column, photo, vector};

fn base64(file: Vec<u8>) -> String {
    base64_simd::STANDARD.encode_to_string(file)
}

fn blank() -> Vec<u8> {
    Grey::from_fn(200, 200, |_, _| 128).to_png()
}

fn pair() -> Vec<u8> {
    drawn::scene(640, 320, &[(1, 170.0, 160.0, 130.0), (2, 470.0, 160.0, 125.0)], 5).to_png()
}

#[test]
fn a_member_is_named_and_a_stranger_is_not() {
    let server = Server::start();
    assert_eq!(server.identify(photo(1, 2))["reason"], "no_match");
    server.enroll("ada", photo(1, 1));
    server.enroll("ben", photo(2, 1));
    let face = server.identify(photo(1, 2));
    assert_eq!((&face["subject"], &face["reason"]), (&json!("ada"), &json!("match")));
    assert_eq!(column(&face["candidates"], "subject"), ["ada", "ben"]);
    let verified = server.verify("ada", photo(1, 2)).expect(200);
    assert_eq!((&verified["match"], &verified["mse"]), (&json!(true), &face["candidates"][0]["mse"]));
    let stranger = server.identify(photo(4, 1));
    assert_eq!((&stranger["subject"], stranger["candidates"].as_array().unwrap().len()), (&Value::Null, 2));
    assert_eq!(server.verify("ada", photo(4, 1)).expect(200)["reason"], "no_match");
    server.verify("nobody", photo(1, 2)).refused(404, "not_found");
}

#[test]
fn an_empty_frame_is_an_ordinary_answer() {
    let server = Server::start();
    server.enroll("ada", photo(1, 1));
    assert_eq!(server.call("POST /v1/identify", blank()).expect(200), json!({"faces": []}));
    assert_eq!(
        server.verify("ada", blank()).expect(200),
        json!({"match": false, "reason": "no_face", "mse": null, "threshold": null})
    );
    server.call("POST /v1/enroll?subject=x&cropped=true&force=true", blank()).refused(422, "no_face");
}

#[test]
fn enrolment_takes_all_pictures_or_none_and_a_retry_adds_nothing() {
    let server = Server::start();
    let refusal = server
        .call("POST /v1/enroll?subject=ada", json!({"images": [base64(photo(1, 1)), base64(blank())]}))
        .refused(422, "no_face");
    assert_eq!(refusal["picture"], 1);
    server
        .call("POST /v1/enroll?subject=ada", json!({"images": [base64(photo(1, 1)), base64(photo(2, 1))]}))
        .refused(409, "face_mismatch");
    assert!(server.names().is_empty());
    let first =
        server.enroll("ada", json!({"images": [base64(photo(1, 1)), base64(photo(1, 2)), base64(photo(1, 1))]}));
    assert_eq!(first["samples"][0], first["samples"][2]);
    assert_eq!(server.enroll("ada", photo(1, 2))["samples"][0], first["samples"][1]);
    assert_eq!(server.get("/v1/subjects/ada")["samples"], 2);
}

#[test]
fn guards_stop_a_wrong_or_doubled_person_unless_forced() {
    let server = Server::start();
    server.enroll("ada", photo(1, 1));
    server.call("POST /v1/enroll?subject=ada", photo(2, 1)).refused(409, "face_mismatch");
    assert_eq!(
        server.call("POST /v1/enroll?subject=twin", photo(1, 2)).refused(409, "duplicate_face")["subject"],
        "ada"
    );
    server.enroll("twin&force=true", photo(1, 1));
    let face = server.identify(photo(1, 3));
    assert_eq!((&face["reason"], &face["subject"]), (&json!("ambiguous"), &Value::Null));
}

#[test]
fn parallel_enrolments_get_the_answers_that_they_would_in_turn() {
    let server = Server::start();
    let mut statuses = std::thread::scope(|scope| {
        let server = &server;
        let calls = [0, 1, 2, 3, 4, 5].map(|shot| {
            scope.spawn(move || server.call(&format!("POST /v1/enroll?subject=s{shot}"), vector(1, shot)).status)
        });
        calls.map(|call| call.join().unwrap())
    });
    statuses.sort();
    assert_eq!(statuses, [201, 409, 409, 409, 409, 409]);
}

#[test]
fn rivals_are_refused_until_one_is_pointed_at() {
    let server = Server::start();
    assert_eq!(
        server.call("POST /v1/enroll?subject=ben", pair()).refused(422, "several_faces")["boxes"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    server.enroll("ben&at=470,160", pair());
    assert_eq!(server.identify(photo(2, 1))["subject"], "ben");
    let verified = server.verify("ben", pair()).expect(200);
    assert_eq!(
        (&verified["match"], &verified["reason"], verified["mse"].is_number()),
        (&json!(false), &json!("several_faces"), true)
    );
    let mut named = column(&server.call("POST /v1/identify", pair()).expect(200)["faces"], "subject");
    named.sort();
    assert_eq!(named, ["", "ben"]);
}

#[test]
fn a_poor_picture_is_refused_with_what_to_change() {
    let server = Server::start();
    let face = drawn::portrait(1, 1);
    let dimmed = |divisor: u8| Grey::from_fn(320, 320, |x, y| face.row(y)[x] / divisor).to_png();
    assert!(
        server.call("POST /v1/enroll?subject=ada", dimmed(7)).refused(422, "low_quality")["detail"]
            .as_str()
            .unwrap()
            .contains("too dark")
    );
    assert!(server.call("POST /v1/enroll?subject=ada", face.resized(100, 100).to_png()).refused(422, "low_quality")["detail"].as_str().unwrap().contains("closer"));
    server.enroll("ada", face.to_png());
    let verified = server.verify("ada", dimmed(18)).expect(200);
    assert_eq!(
        (&verified["match"], &verified["reason"], verified["mse"].is_number()),
        (&json!(false), &json!("low_quality"), true)
    );
}

#[test]
fn a_sideways_picture_is_enrolled_upright() {
    let server = Server::start();
    server.enroll("ada", drawn::portrait(1, 1).turned().to_png());
    assert_eq!(server.identify(photo(1, 2))["subject"], "ada");
}

#[test]
fn compare_gives_the_mse_of_the_projections() {
    let server = Server::start();
    let [a, b] = [1, 4].map(|person| {
        serde_json::from_value::<Vec<f64>>(
            server.call("POST /v1/project", photo(person, 1)).expect(200)["faces"][0]["coefficients"].take(),
        )
        .unwrap()
    });
    let by_hand = a.iter().zip(&b).map(|(a, b)| (a - b).powi(2)).sum::<f64>() / a.len() as f64;
    let compare = |other: Vec<u8>| {
        server.call("POST /v1/compare", json!({"images": [base64(photo(1, 1)), base64(other)]})).expect(200)
    };
    let different = compare(photo(4, 1));
    assert!((different["mse"].as_f64().unwrap() / by_hand - 1.0).abs() < 1e-4);
    assert_eq!(
        [different, compare(photo(1, 2)), compare(blank())].map(|reply| reply["reason"].clone()),
        ["no_match", "match", "no_face"]
    );
}

#[test]
fn bad_coefficients_are_refused() {
    let server = Server::start();
    let dimensions = crate::harness::model().dimensions();
    let with = |field: &str, value: Value| {
        let mut body = vector(1, 1);
        body[field] = value;
        body.to_string()
    };
    let not_a_number = with("coefficients", json!(vec![0.5; dimensions])).replacen("0.5", "NaN", 1);
    let bodies = [
        with("model", json!("another")),
        with("coefficients", json!([1, 2])),
        with("coefficients", json!(vec![0; dimensions])),
        with("coefficients", json!(vec![1e300; dimensions])),
        not_a_number,
    ];
    for body in bodies {
        server.call("POST /v1/enroll?subject=x", body.into_bytes()).refused(422, "bad_coefficients");
    }
}

#[test]
fn bulk_enrolment_streams_lines_and_names_a_bad_one() {
    let server = Server::start();
    let line =
        |person: u64| vector(person, 0).to_string().replacen('{', &format!("{{\"subject\":\"p{person}\","), 1) + "\r\n";
    let lines: String = (0..3500).map(line).collect();
    let refusal =
        server.call("POST /v1/enroll/bulk", format!("{lines}\n{{}}").into_bytes()).refused(422, "bad_coefficients");
    assert!(refusal["detail"].as_str().unwrap().starts_with("line 3502:"), "{refusal}");
    let stored = server.get("/v1/collections/default")["samples"].as_u64().unwrap();
    assert_eq!(
        server.call("POST /v1/enroll/bulk", lines.into_bytes()).expect(201),
        json!({"lines": 3500, "added": 3500 - stored})
    );
    assert_eq!(server.identify(vector(3499, 1))["subject"], "p3499");
}

#[test]
fn decisions_agree_with_and_without_vector_instructions() {
    let [best, baseline] = [Site::new(), Site::new().with("EIGENGATE_SIMD", "baseline")].map(|site| {
        let server = site.serve();
        (1..4).for_each(|person| drop(server.enroll(&format!("p{person}"), photo(person, 1))));
        Vec::from_iter((1..7).map(|person| server.identify(photo(person, 2))))
    });
    for (best, baseline) in best.iter().zip(baseline) {
        assert_eq!((&best["subject"], &best["reason"]), (&baseline["subject"], &baseline["reason"]));
        let [a, b] = [best, &baseline].map(|face| face["candidates"][0]["mse"].as_f64().unwrap());
        assert!((a - b).abs() < 2e-5, "{a} {b}");
    }
}
