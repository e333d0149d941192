//! What opens a door with default settings, and what must not.

use std::time::Duration;

use engine::imaging::Grey;
use serde_json::{Value, json};

use crate::harness::visitor::{film, frame, head, turn_for, turning};
use crate::harness::{Client, Server, eventually, photo};

fn door(settings: Value) -> (Server, Client) {
    let server = Server::start();
    server.enroll("ada", photo(1, 1));
    server.call("PUT /v1/doors/front", settings).expect(201);
    let device = server.as_role("device", json!({"door": "front"}));
    (server, device)
}

fn assert_stays_shut(frames: Vec<Vec<u8>>) {
    let answer = door(json!({})).1.visit(frames);
    assert_eq!(answer["opened"], false, "{answer}");
}

/// A print of ada whose halves are seen at these shares of their width, rocked to and fro.
fn rocked(shares: impl Fn(f32) -> [f32; 2]) -> Vec<Vec<u8>> {
    let print = head(1, [0.0, 0.0]);
    let seen = |[left, right]: [f32; 2]| {
        Grey::from_fn(320, 320, |x, y| {
            let offset = x as f32 - 160.0;
            print.row(y)[(160.0 + offset / if offset < 0.0 { left } else { right }).clamp(0.0, 319.0) as usize]
        })
    };
    film(&Vec::from_iter((0..60).map(|step| seen(shares((step as f32 * 0.21).sin())))))
}

#[test]
fn a_turning_head_opens_once_and_the_entry_says_how() {
    let (server, device) = door(json!({}));
    assert_eq!(device.visit(film(&turning(1)))["subject"], "ada");
    device.visit(film(&turning(1)));
    let entries = eventually("it is audited", || {
        server.get("/v1/audit?action=door")["entries"].as_array().filter(|entries| !entries.is_empty()).cloned()
    });
    let told = ["door", "result", "method", "liveness"].map(|field| entries[0][field].as_str().unwrap());
    assert_eq!((entries.len(), told), (1, ["front", "match", "face", "turn"]));
}

#[test]
fn a_still_photo_is_asked_to_turn_and_is_audited_as_not_live() {
    let (server, device) = door(json!({}));
    let answer = device.visit(film(&vec![head(1, [0.0, 0.0]); 30]));
    assert_eq!([&answer["reason"], &answer["prompt"]], ["not_live", "turn_head"]);
    server.pass(Duration::from_secs(3));
    let entry = eventually("it is audited", || server.get("/v1/audit?action=door")["entries"].get(0).cloned());
    assert_eq!(entry["result"], "not_live");
}

#[test]
fn a_flat_print_that_is_turned_opens_nothing() {
    assert_stays_shut(rocked(|phase| [(0.7 * phase).cos(); 2]));
}

#[test]
fn a_print_folded_along_the_nose_and_rocked_opens_nothing() {
    assert_stays_shut(rocked(|phase| [(0.35 + 0.45 * phase).cos(), (0.35 - 0.45 * phase).cos()]));
}

#[test]
fn two_photos_shown_in_turn_open_nothing() {
    let photos = [head(1, [-18.0, 0.0]), head(1, [18.0, 0.0])];
    assert_stays_shut(film(&Vec::from_iter((0..40).map(|step| photos[step / 5 % 2].clone()))));
}

#[test]
fn a_live_stranger_who_then_holds_up_a_photo_opens_nothing() {
    assert_stays_shut(film(&[turning(4), vec![head(1, [0.0, 0.0]); 30]].concat()));
}

#[test]
fn a_photo_with_live_eyes_behind_it_opens_nothing() {
    let print = head(1, [0.0, 0.0]);
    let is_hole = |x: usize, y: usize| (130..152).contains(&y) && (14..46).contains(&x.abs_diff(160));
    let masked = |behind: &Grey| Grey::from_fn(320, 320, |x, y| if is_hole(x, y) { behind } else { &print }.row(y)[x]);
    assert_stays_shut(film(&Vec::from_iter(turning(4).iter().map(masked))));
}

#[test]
fn a_looped_stream_opens_only_the_first_time() {
    let (server, device) = door(json!({}));
    let frames = film(&turning(1));
    for frame in &frames {
        device.call("POST /v1/identify", frame.clone()).expect(200);
    }
    server.pass(Duration::from_secs(10));
    assert_eq!(device.visit(frames)["opened"], false);
}

#[test]
fn a_door_with_prompts_opens_for_whoever_follows_them() {
    let (_server, device) = door(json!({"prompts": true}));
    let mut answer = Value::Null;
    for number in 0..60 {
        answer = device.visit([frame(&head(1, turn_for(&answer["prompt"])), number)]);
    }
    assert_eq!(answer["opened"], true, "{answer}");
}
