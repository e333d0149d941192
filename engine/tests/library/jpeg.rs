use engine::imaging::{Detail, Grey, Picture};
use mozjpeg::{ColorSpace, Compress};
use rand::{RngExt, rngs::SmallRng};

use crate::seeded;

/// Of any size, quality and chroma sampling, with the standard codes or its own.
fn jpeg(rng: &mut SmallRng) -> Vec<u8> {
    let width = rng.random_range(1..150);
    let height = rng.random_range(1..150);
    let is_grey = rng.random_bool(0.2);
    let (space, channels) = if is_grey { (ColorSpace::JCS_GRAYSCALE, 1) } else { (ColorSpace::JCS_RGB, 3) };
    let mut encoder = Compress::new(space);
    encoder.set_fastest_defaults();
    encoder.set_size(width, height);
    encoder.set_quality(rng.random_range(30.0..=100.0));
    encoder.set_optimize_coding(rng.random());
    let sampling = [(1, 1), (2, 1), (1, 2), (2, 2)][rng.random_range(0..4)];
    if !is_grey {
        encoder.set_chroma_sampling_pixel_sizes(sampling, sampling);
    }
    let noise = rng.random_range(1.0..30.0);
    let level = |index: usize| {
        let x = (index / channels % width) as f32;
        let y = (index / channels / width) as f32;
        (128.0 + 50.0 * (x / 9.0).sin() + 30.0 * (y / 7.0).cos() + rng.random_range(-noise..noise)) as u8
    };
    let mut rows = encoder.start_compress(Vec::new()).unwrap();
    rows.write_scanlines(&Vec::from_iter((0..width * height * channels).map(level))).unwrap();
    rows.finish().unwrap()
}

fn by_libjpeg(file: &[u8]) -> Grey {
    let mut rows = mozjpeg::Decompress::new_mem(file).unwrap().grayscale().unwrap();
    Grey::new(rows.width(), rows.height(), rows.read_scanlines().unwrap())
}

#[test]
fn luma_is_libjpegs_and_a_reduction_is_near_its_mean() {
    for file in seeded(150).map(|mut rng| jpeg(&mut rng)) {
        let mut expected = by_libjpeg(&file);
        for (shrink, tolerance) in [(1, 0.3), (2, 6.0), (4, 4.0), (8, 1.0)] {
            let found = Picture::decode(&file, Detail::Shrink(shrink as f32)).unwrap();
            assert_eq!((found.shrink, found.grey().width()), (shrink, found.size.0.div_ceil(shrink)));
            let rows = (0..expected.height()).flat_map(|y| expected.row(y).iter().zip(found.grey().row(y)));
            let error = rows.map(|(a, b)| f32::from(a.abs_diff(*b))).sum::<f32>() / expected.pixels().len() as f32;
            assert!(error <= tolerance, "{error} at 1/{shrink}");
            if expected.shorter_side() < 4 {
                break;
            }
            expected = expected.halved();
        }
    }
}

#[test]
fn a_cut_file_is_refused_and_a_mutated_one_gives_a_picture_or_an_error() {
    let cases = std::env::var("FUZZ_CASES").map_or(1000, |cases| cases.parse().unwrap());
    for mut rng in seeded(cases) {
        let mut file = jpeg(&mut rng);
        let detail = Detail::Shrink([1.0, 2.0, 4.0, 8.0][rng.random_range(0..4)]);
        assert!(Picture::decode(&file[..rng.random_range(0..file.len() - 4)], detail).is_err());
        for _ in 0..rng.random_range(1..5) {
            let reach = if rng.random() { file.len() } else { file.len().min(640) };
            file[rng.random_range(0..reach)] = rng.random();
        }
        if let Ok(picture) = Picture::decode(&file, detail) {
            assert_eq!(picture.grey().height(), picture.size.1.div_ceil(picture.shrink));
        }
    }
}
