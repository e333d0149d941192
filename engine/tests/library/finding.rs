use engine::face::{Bounds, drawn};
use engine::imaging::{Grey, Patch, Point, Pyramid, Similarity, upright};
use engine::model::{Framing, Model};
use rand::RngExt;

use crate::seeded;

fn find(picture: &Grey, framing: Framing) -> Vec<Bounds> {
    Model::built_in().observe(&picture.to_png(), framing).unwrap().faces().map(|face| face.bounds()).collect()
}

#[test]
fn each_face_of_a_group_is_found_once_largest_first() {
    let faces = [(1, 150.0, 200.0, 150.0), (2, 450.0, 150.0, 100.0), (3, 680.0, 300.0, 60.0)];
    let found = find(&drawn::scene(800, 450, &faces, 1), Framing { min_face: Some(40.0), ..Framing::default() });
    assert_eq!(found.len(), 3);
    assert!(
        found
            .iter()
            .zip(faces)
            .all(|(face, (_, x, y, width))| face.contains(Point::new(x, y))
                && (0.8..1.25).contains(&(face.width / width)))
    );
}

#[test]
fn a_rolled_cut_or_tight_face_is_found() {
    let face = drawn::portrait(1, 1);
    for degrees in [-28.0f32, 28.0] {
        let turn = Similarity::new([160.0, 160.0].into(), degrees.to_radians(), 1.0) * upright(-160.0, -160.0, 1.0);
        assert_eq!(
            find(&Patch::warp(&Pyramid::new(face.clone()), &turn, 320, 320).to_grey(), Framing::default()).len(),
            1,
            "{degrees}"
        );
    }
    assert_eq!(find(&face.region(115, 0, 205, 320), Framing::default()).len(), 1);
    assert!(
        [false, true].iter().all(|&cropped| find(
            &face.region(100, 100, 120, 130),
            Framing { cropped, ..Framing::default() }
        )
        .len()
            == 1)
    );
}

#[test]
fn blanks_noise_and_textures_of_any_size_are_no_face() {
    for mut rng in seeded(24) {
        let width = rng.random_range(1..300);
        let height = rng.random_range(1..300);
        let period = rng.random_range(2..40);
        let noise = Grey::from_fn(width, height, |_, _| rng.random());
        let squares = Grey::from_fn(width, height, |x, y| 200 * ((x / period + y / period) % 2) as u8);
        for picture in [
            noise.blurred(2.0),
            noise,
            squares,
            Grey::from_fn(width, height, |_, _| period as u8),
            Grey::from_fn(1, height, |_, y| y as u8),
        ] {
            assert!(
                [false, true].iter().all(|&cropped| find(
                    &picture,
                    Framing { cropped, thorough: true, ..Framing::default() }
                )
                .is_empty())
            );
        }
    }
}

#[test]
fn by_default_every_face_that_can_be_recognised_is_found_unless_it_is_a_portrait() {
    let wide = drawn::scene(1920, 1080, &[(1, 300.0, 400.0, 100.0), (2, 1500.0, 700.0, 45.0)], 1);
    assert_eq!(find(&wide, Framing::default()).len(), 2);
    let portrait = drawn::scene(800, 600, &[(1, 300.0, 300.0, 200.0), (2, 700.0, 100.0, 45.0)], 1);
    assert_eq!(find(&portrait, Framing::default()).len(), 1);
    assert_eq!(find(&portrait, Framing { every_face: true, ..Framing::default() }).len(), 2);
}
