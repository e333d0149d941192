//! Each stage of a request, on drawn faces: `cargo bench --bench stages`.

use divan::Bencher;
use engine::face::{Search, drawn};
use engine::gallery::{Gallery, Policy};
use engine::imaging::{Detail, Picture};
use engine::model::{Embedding, Framing, Model};
use rand::{RngExt, SeedableRng, rngs::SmallRng};

const HEIGHTS: [usize; 4] = [240, 480, 1080, 3024];

fn main() {
    divan::main();
}

/// A colour JPEG with one face, as a camera would send it.
fn frame(height: usize) -> Vec<u8> {
    let width = if height == 1080 { 1920 } else { height * 4 / 3 };
    let scene = drawn::scene(width, height, &[(1, width as f32 / 2.0, height as f32 / 2.0, height as f32 / 2.5)], 1);
    let colour = image::DynamicImage::from(scene.into_image()).into_rgb8();
    let mut file = Vec::new();
    colour.write_with_encoder(image::codecs::jpeg::JpegEncoder::new_with_quality(&mut file, 85)).unwrap();
    file
}

#[divan::bench(args = HEIGHTS)]
fn decode(bencher: Bencher, height: usize) {
    let file = frame(height);
    bencher.bench(|| Picture::decode(&file, Detail::ShorterSide(256)));
}

#[divan::bench]
fn find_and_fit_640x480(bencher: Bencher) {
    let model = Model::built_in();
    let picture = Picture::decode(&frame(480), Detail::Full).unwrap();
    bencher.bench(|| model.finder().find(&picture.pixels, Search::From(56.0)));
}

#[divan::bench]
fn project(bencher: Bencher) {
    let model = Model::built_in();
    let seen = model.observe(&frame(480), Framing::default()).unwrap();
    bencher.bench(|| seen.dominant().face().unwrap().embed(&model));
}

#[divan::bench(args = HEIGHTS, threads = [1, 2], sample_count = 400)]
fn file_to_coefficients(bencher: Bencher, height: usize) {
    let model = Model::built_in();
    let file = frame(height);
    bencher.bench(|| model.observe(&file, Framing::default()).unwrap().dominant().face().unwrap().embed(&model));
}

fn gallery(size: u32) -> (Gallery<u32>, Embedding) {
    let mut rng = SmallRng::seed_from_u64(0);
    let mut gallery = Gallery::new(&Model::built_in());
    let mut sample = || {
        let mut vector: Vec<f32> = (0..256).map(|_| rng.sample(rand_distr::StandardNormal)).collect();
        engine::subspace::to_unit_length(&mut vector);
        Embedding::from(vector)
    };
    (0..size).for_each(|subject| assert!(gallery.add(subject, &sample())));
    (gallery, sample())
}

#[divan::bench(args = [10, 10_000, 100_000, 1_000_000])]
fn identify(bencher: Bencher, size: u32) {
    let (gallery, probe) = gallery(size);
    bencher.bench(|| gallery.identify(&probe, 5, &Policy::default()));
}

#[divan::bench(args = [10, 1_000_000])]
fn verify(bencher: Bencher, size: u32) {
    let (gallery, probe) = gallery(size);
    bencher.bench(|| gallery.verify(&3, &probe, &Policy::default()));
}
