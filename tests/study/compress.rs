use image::{GrayImage, RgbImage, RgbaImage};
use serde_json::json;

use crate::bench::{Bench, assert_self_contained};

/// A diagonal's singular values are its entries: here 200, 100, 50 and 25 in red, and 2 and 1 of them in the others.
fn diagonal(width: u32, height: u32) -> RgbImage {
    RgbImage::from_fn(width, height, |x, y| [4, 2, 1].map(|rank| if x == y && x < rank { 200 >> x } else { 0 }).into())
}

#[test]
fn quality_picks_the_smallest_rank_of_each_channel() {
    let bench = Bench::new();
    for (width, height) in [(12, 7), (7, 12)] {
        diagonal(width, height).save(bench.path("in.png")).unwrap();
        // Red keeps 0.868, 0.970 and 0.994 of its norm at ranks 1 to 3, and green 0.894 at rank 1.
        for (quality, ranks) in [(0.86, [1, 1, 1]), (0.88, [2, 1, 1]), (0.98, [3, 2, 1]), (1.0, [4, 2, 1])] {
            let ratio = 3.0 * 84.0 / (20.0 * f64::from(ranks.iter().sum::<u8>()));
            let result = bench.json(&format!("compress in.png --quality {quality} --out out.png"));
            assert_eq!(result, json!({ "ranks": ranks, "ratio": ratio }));
        }
        assert_eq!(bench.image("out.png").into_rgb8(), diagonal(width, height));
    }
}

#[test]
fn values_are_clipped() {
    let bench = Bench::new();
    GrayImage::from_raw(2, 2, vec![255, 255, 255, 0]).unwrap().save(bench.path("in.png")).unwrap();
    bench.run("compress in.png --rank 1 --out out.pgm");
    // NumPy gives 298.6, 184.5, 184.5 and 114.0.
    assert_eq!(bench.image("out.pgm").as_bytes(), [255, 185, 185, 114]);
}

#[test]
fn transparency_is_kept_and_black_is_no_trouble() {
    let bench = Bench::new();
    let picture = RgbaImage::from_fn(16, 16, |x, y| [0, 0, 0, (x * y % 7 * 30) as u8].into());
    picture.save(bench.path("in.png")).unwrap();
    assert_eq!(bench.json("compress in.png --quality 0.9 --out out.png --report r.html")["ranks"], json!([1, 1, 1]));
    assert_eq!(bench.image("out.png").into_rgba8(), picture);
    assert_self_contained(&bench.text("r.html"));
    bench.run("compress in.png --rank 2 --out out.jpg");
}

#[test]
fn bad_requests_name_their_cause() {
    let bench = Bench::new();
    bench.flat("in.png", 8, 100);
    bench.write("text.png", "no picture");
    bench.refuses("compress in.png --rank 9", "at most 8");
    bench.refuses("compress in.png --quality 95", "at most 1");
    bench.refuses("compress in.png --quality NaN", "at most 1");
    bench.refuses("compress in.png --rank 1 --out out.doc", "must end in");
    bench.refuses("compress text.png --rank 1", "not a picture");
    bench.refuses("compress missing.png --rank 1", "cannot read missing.png");
}
