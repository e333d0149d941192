use engine::face::drawn;
use engine::imaging::Grey;
use serde_json::Value;

use crate::bench::Bench;

const SITTERS: [(u64, f32, f32, f32); 2] = [(20, 110.0, 130.0, 80.0), (21, 330.0, 150.0, 100.0)];

/// Two faces, then a flat wall with a hard edge.
fn with_scene() -> Bench {
    let bench = Bench::new();
    let scene = drawn::scene(460, 320, &SITTERS, 0);
    let level = |x: usize, y: usize| scene.row(y).get(x).copied().unwrap_or(if x < 600 { 140 } else { 30 });
    bench.write("scene.png", Grey::from_fn(700, 320, level).to_png());
    bench
}

/// For each find, the sitter that it is centred on.
fn sitters(result: &Value) -> Vec<Option<usize>> {
    let sitter = |face: &Value| {
        let [x, y, width, height] =
            ["x", "y", "width", "height"].map(|field| face["box"][field].as_f64().unwrap() as f32);
        SITTERS.iter().position(|at| (x + width / 2.0 - at.1).hypot(y + height / 2.0 - at.2) < 0.25 * at.3)
    };
    let mut sitters: Vec<_> = result["faces"].as_array().unwrap().iter().map(sitter).collect();
    sitters.sort();
    sitters
}

#[test]
fn faces_are_listed_marked_and_cut_out() {
    let bench = with_scene();
    assert_eq!(sitters(&bench.json("find scene.png")), [Some(0), Some(1)]);
    let best = &bench.json("find scene.png --count 1 --mark marked.png --crop faces")["faces"][0]["box"];
    assert_eq!(best["width"], bench.image("faces/scene-1.png").width());
    assert!(!bench.path("faces/scene-2.png").exists());
    let [x, y] = ["x", "y"].map(|field| best[field].as_u64().unwrap() as u32);
    let [red, green, _] = bench.image("marked.png").into_rgb8()[(x, y)].0;
    assert!(green > red);
}

#[test]
fn the_classic_search_is_not_drawn_to_walls_or_edges() {
    let bench = with_scene();
    bench.people("people", 0..12, 0..1);
    bench.flat("wall.png", 200, 140);
    bench.run("train people --recipe textbook --size 25x25 --components 10 --out classic.model");
    for options in ["", " --scales 3:6:0.25 --blur 1"] {
        let found = bench.json(&format!("find scene.png --model classic.model --count 2{options}"));
        assert_eq!(sitters(&found), [Some(0), Some(1)]);
    }
    assert_eq!(bench.run("find wall.png --model classic.model"), "no face found\n");
    assert_eq!(sitters(&bench.json("find wall.png --model classic.model --plain")).len(), 1);
    bench.refuses("find scene.png --model classic.model --scales 20:30:1", "only at scales up to 12.80");
    bench.refuses("find scene.png --model classic.model --scales 0.01:1:0.01", "50 million windows");
}

#[test]
fn bad_requests_name_their_cause() {
    let bench = with_scene();
    bench.write("door.model", engine::model::BUILT_IN);
    bench.refuses("find scene.png --model door.model", "needs a model of pixels");
    bench.refuses("find scene.png --model door.model --scales 3:1:1", "TO at least FROM");
    bench.refuses("find scene.png --model door.model --scales 1:9:0.001", "more than 200 scales");
    bench.refuses("find scene.png --min-face 3", "at least 20");
    bench.refuses("find scene.png --blur 1", "--model");
}
