use serde_json::{Value, json};

use crate::bench::{Bench, assert_self_contained};

fn counts(rate: &Value) -> [u64; 2] {
    ["count", "trials"].map(|field| rate[field].as_u64().unwrap())
}

/// Flat pictures lie on one line, so every distance is known: the difference of their grey levels.
fn flat_people() -> Bench {
    let bench = Bench::new();
    for (name, enrolled, probe) in [("a", 10, 20), ("b", 100, 95), ("c&d", 200, 130)] {
        bench.flat(&format!("gallery/{name}.png"), 4, enrolled);
        bench.flat(&format!("probes/{name}.png"), 4, probe);
    }
    bench.run("train gallery --recipe textbook --cropped --out line.model");
    bench
}

const FLAT: &str = "evaluate --gallery gallery --probes probes --model line.model --cropped";

#[test]
fn rates_equal_those_worked_out_by_hand() {
    // Own distances are 10, 5 and 70; the others 80, 180, 85, 105, 120 and 30. An mse is 16 times their square.
    let result = &flat_people().json(&format!("{FLAT} --rank 2 --gallery-size 1 --threshold 20000"))["models"][0];
    assert_eq!([counts(&result["rank_1"]), counts(&result["rank_n"])], [[2, 3], [3, 3]]);
    assert!((result["equal_error_rate"].as_f64().unwrap() - 1.0 / 6.0).abs() < 1e-9);
    let last = &result["sweep"][100];
    assert!((last["threshold"].as_f64().unwrap() / (16.0 * 180.0 * 180.0) - 1.0).abs() < 1e-3);
    assert_eq!([&last["fmr"], &last["fnmr"]], [1.0, 0.0]);
    let door = ["fnmr", "fmr", "fnir", "fpir", "wrong"].map(|rate| counts(&result["open_set"][rate]));
    assert_eq!(door, [[1, 3], [1, 12], [1, 3], [1, 12], [0, 3]]);
}

#[test]
fn the_report_shows_the_mistake_with_names_as_text() {
    let bench = flat_people();
    assert!(bench.run(&format!("{FLAT} --report out/r.html")).contains("66.67%"));
    let page = bench.text("out/r.html");
    assert_self_contained(&page);
    for part in
        ["Probe\nprobes/c&amp;d.png", "Wrong match\ngallery/b.png", "Right match\ngallery/c&amp;d.png", "ROC", "DET"]
    {
        assert!(page.contains(part), "{part}");
    }
}

#[test]
fn a_folder_is_split_and_models_are_compared() {
    let bench = Bench::new();
    bench.people("people", 0..6, 0..3);
    bench.people("crowd", 6..8, 0..2);
    bench.run("train people --recipe textbook --components 4 --out pixels.model");
    let result = bench.json("evaluate people --enroll 2 --crowd crowd --model built-in --model pixels.model");
    assert_eq!(["people", "samples", "probes", "crowd"].map(|count| &result[count]), [6, 12, 6, 2]);
    let [door, pixels] = [&result["models"][0], &result["models"][1]];
    assert_eq!(counts(&door["rank_1"]), [6, 6]);
    assert_eq!(counts(&door["open_set"]["fmr"])[0], 0);
    assert_eq!(door["open_set"]["galleries"], 2);
    assert_eq!(pixels["model"], "pixels");
    assert_eq!(pixels["by_components"][3], json!({ "components": 4, "rank_1": pixels["rank_1"] }));
}

#[test]
fn a_probe_without_a_face_counts_against_the_model() {
    let bench = Bench::new();
    bench.people("people", 0..2, 0..2);
    bench.flat("people/p0/2.png", 200, 128);
    let result = &bench.json("evaluate people")["models"][0];
    assert_eq!(counts(&result["rank_1"]), [2, 3]);
    assert_eq!(result["unusable"][0]["reason"], "no face found");
    assert!(counts(&result["open_set"]["fnmr"])[0] >= 1);
}

#[test]
fn range_scans_are_evaluated_and_explored() {
    let bench = Bench::new();
    for (person, shot) in (0..14).flat_map(|person| [0, 1].map(|shot| (person, shot))) {
        let folder = if person < 12 { "known" } else { "new" };
        bench.write(&format!("{folder}/p{person}/{shot}.png"), engine::surface::drawn::scan(person, shot, 0.0));
    }
    bench.run("train known --recipe depth --out depth.model");
    let result = bench.json("evaluate new --model depth.model --gmds --report r.html");
    assert_eq!([0, 1].map(|n| counts(&result["models"][n]["rank_1"])), [[2, 2]; 2]);
    assert_eq!(result["models"][1]["model"], "GMDS");
    bench.run("explore depth.model --pictures new");
    bench.run("explore new --against depth.model --good known");
    let methods = bench.json("evaluate new --model depth.model --methods known --report r.html");
    assert!(methods["models"].as_array().unwrap().iter().any(|one| one["model"] == "Difference PCA"));
    bench.refuses("evaluate new --gmds", "needs a --model of the depth recipe");
}

#[test]
fn bad_requests_name_their_cause() {
    let bench = flat_people();
    bench.flat("others/z.png", 4, 0);
    bench.refuses("evaluate gallery", "no picture is left to probe with");
    bench.refuses("evaluate --gallery gallery --probes others", "no probe is of a person in the gallery");
    bench.refuses("evaluate --gallery gallery --probes probes", "nothing could be compared");
    bench.refuses(&format!("{FLAT} --gallery-size 4"), "only 3 people");
    bench.refuses(&format!("{FLAT} --false-match-rate 5"), "--false-match-rate must be");
    bench.refuses(&format!("{FLAT} --model others/z.png"), "not an eigengate model");
}
