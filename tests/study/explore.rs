use engine::imaging::Grey;
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use serde_json::json;

use crate::bench::{Bench, assert_close, assert_self_contained, numbers};

/// A washer under changing light, perhaps with a crack.
fn part(seed: u64, is_cracked: bool) -> Vec<u8> {
    let mut rng = SmallRng::seed_from_u64(seed);
    let metal = rng.random_range(160..220);
    let belt = rng.random_range(30..60);
    let level = |x: usize, y: usize| {
        let is_metal =
            (6.0..14.0).contains(&(x as f32 - 16.0).hypot(y as f32 - 16.0)) && !(is_cracked && y == 16 && x < 16);
        rng.random_range(0..8) + if is_metal { metal } else { belt }
    };
    Grey::from_fn(32, 32, level).to_png()
}

fn with_parts() -> Bench {
    let bench = Bench::new();
    (0..30).for_each(|n| bench.write(&format!("parts/good/{n}.png"), part(n, false)));
    for (seed, name) in [(30, "a"), (31, "b"), (32, "cracked")] {
        bench.write(&format!("parts/new/{name}.png"), part(seed, name == "cracked"));
    }
    bench
}

#[test]
fn a_folder_gets_a_report_with_its_pictures() {
    let bench = with_parts();
    let result = bench.json("explore parts --by-folder --rebuild 3,4 --first 1,5 --components 2 --out out");
    assert_eq!(result["raw"]["outliers"]["from"][0]["name"], "new/cracked.png");
    let page = bench.text("out/index.html");
    assert_self_contained(&page);
    assert!(["good (30 pictures)", "new (3 pictures)", "Only 3, 4", "First 5"].iter().all(|part| page.contains(part)));
    for name in ["by-folder", "components", "walks", "reconstructions", "outliers"] {
        bench.image(&format!("out/{name}.png"));
    }
    for name in
        ["singular-values", "singular-values-log-log", "explained-variance", "scatter-raw", "scatter-standardised"]
    {
        assert!(bench.text(&format!("out/{name}.svg")).starts_with("<svg"));
    }
    assert_eq!(bench.json("explore parts --only new")["samples"]["labels"], json!(["new", "new", "new"]));
}

#[test]
fn colour_keeps_three_channels() {
    let bench = Bench::new();
    // The two are of one grey level.
    for (name, colour) in [("red", [255, 0, 0]), ("green", [0, 130, 0])] {
        image::RgbImage::from_pixel(4, 4, colour.into()).save(bench.path(&format!("{name}.png"))).unwrap();
    }
    bench.write("list.txt", "red.png\ngreen.png\n");
    bench.refuses("explore list.txt", "2 different samples");
    assert_close(
        &bench.json("explore list.txt --color")["raw"]["explained_variance"],
        &[8.0 * (255.0 * 255.0 + 130.0 * 130.0)],
    );
}

#[test]
fn good_examples_alone_tell_a_faulty_part() {
    let bench = with_parts();
    bench.write("parts/new/damaged.png", "no picture");
    // With every component, the model rebuilds its own pictures exactly.
    bench.run("train parts/good --recipe textbook --cropped --out good.model");
    (40..60).for_each(|n| bench.write(&format!("more/{n}.png"), part(n, false)));
    for reference in ["parts/good", "good.model", "good.model --good parts/good", "good.model --good more"] {
        let result = bench.json(&format!("explore parts/new --against {reference} --out verdicts.html"));
        let fits: Vec<_> = result["pictures"].as_array().unwrap().iter().map(|verdict| &verdict["fits"]).collect();
        assert_eq!(fits, [true, true, false, false], "{reference}");
    }
    assert_self_contained(&bench.text("verdicts.html"));
    bench.refuses("explore parts/new --against built-in", "add --good");
    bench.refuses("explore parts/good --against parts/new", "at least 8 good examples");
}

#[test]
fn a_face_model_shows_its_blocks_and_modes() {
    let bench = Bench::new();
    bench.people("people", 0..4, 0..2);
    for options in ["", " --pictures people"] {
        bench.run(&format!("explore built-in --out out{options}"));
        let page = bench.text("out/index.html");
        for part in
            ["Z-scored", "x derivative", "Landmark mesh", "Shape-free texture", "Shape mode 2", "Texture mode 2"]
        {
            assert!(page.contains(part), "{part}");
        }
        assert_eq!(page.contains("Reconstructions"), !options.is_empty());
    }
}

#[test]
fn a_folded_strip_comes_out_straight() {
    let bench = Bench::new();
    // Twenty units long, and folded square in the middle.
    let vertices = (0..=20).flat_map(|n| (0..3).map(move |y| format!("v {} {y} {}\n", n.min(10), (n - 10).max(0))));
    let corners = (0..20).flat_map(|n| [3 * n + 1, 3 * n + 2]);
    let faces = corners.map(|at| format!("f {at} {} {} {}\n", at + 1, at + 4, at + 3));
    bench.write("strip.obj", String::from_iter(vertices.chain(faces)));
    let result = bench.json("explore strip.obj --samples 40 --out out");
    assert!(numbers(&result["stress"]).is_sorted_by(|a, b| a >= b));
    let length = |points: &serde_json::Value| {
        let points: Vec<nalgebra::Vector3<f64>> = serde_json::from_value(points.clone()).unwrap();
        points.iter().flat_map(|a| points.iter().map(move |b| (a - b).norm())).fold(0.0, f64::max)
    };
    assert!(length(&result["before"]) < 14.5 && length(&result["after"]) > 19.5);
    assert!(bench.path("out/canonical-form.png").exists() && bench.path("out/stress.svg").exists());
}

#[test]
fn bad_requests_name_their_cause() {
    let bench = with_parts();
    bench.write("cut.off", "OFF\n4 2 0\n0 0 0\n");
    bench.write("cut.model", &engine::model::BUILT_IN[..1000]);
    bench.refuses("explore parts --rebuild 33", "only 32 components");
    bench.refuses("explore parts --components 33", "at most 32");
    bench.refuses("explore parts --scatter 3", "two components");
    bench.refuses("explore parts --only bad", "no sample has the label");
    bench.refuses("explore parts --label kind", "for a table");
    bench.refuses("explore parts --size 5000x5000", "2 to 1024");
    bench.refuses("explore parts/new/a.png", "is one picture");
    bench.refuses("explore cut.off", "cut short");
    bench.refuses("explore cut.model", "truncated");
    bench.refuses("explore missing", "cannot read missing");
}
