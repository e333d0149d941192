//! Reading scans, and finding the faces in them.

use engine::face::{self, Flaw, Strictness};
use engine::imaging::{DecodeError, Point};
use engine::model::{Framing, Model};
use engine::subspace::dot;
use engine::surface::{Scan, drawn};
use rand::{RngExt, SeedableRng, rngs::SmallRng};

use crate::shapes::{MODEL, edited, embed, observe, png, readings};

fn refusal(file: &[u8], focal_length: Option<f32>) -> DecodeError {
    MODEL.observe(file, Framing { focal_length, ..Framing::default() }).err().unwrap()
}

#[test]
fn a_pgm_keeps_its_millimetres_whatever_its_greatest_value() {
    let file = drawn::scan(50, 0, 0.0);
    let bytes: Vec<_> = readings(&file).iter().flat_map(|reading| reading.to_be_bytes()).collect();
    for greatest in [1200, 4095, 65535] {
        assert_eq!(embed(&[format!("P5 120 150 {greatest}\n").as_bytes(), &bytes].concat()), embed(&file));
    }
}

#[test]
fn spikes_go_and_small_holes_close() {
    let file = png(9, 9, |x, y| if y == 4 { [900, 900, 300, 900, 900, 0, 900, 900, 900][x as usize] } else { 900 });
    let scan = Scan::decode(&file, 365.0, None).unwrap();
    assert!((0..9).all(|x| scan.depth(x, 4) == Some(900.0)));
}

#[test]
fn what_is_no_scan_is_refused() {
    let scan = drawn::scan(50, 0, 0.0);
    assert!(matches!(refusal(&face::drawn::portrait(0, 0).to_png(), None), DecodeError::WrongKind(_)));
    assert!(matches!(refusal(b"P5 3000 2000 65535\n", None), DecodeError::WrongKind(_)));
    assert!(matches!(refusal(&scan[..scan.len() / 2], None), DecodeError::Damaged(_)));
    assert_eq!(refusal(b"", None), DecodeError::Empty);
    for focal_length in [0.0, -365.0, f32::NAN, 1e9] {
        assert!(refusal(&scan, Some(focal_length)).to_string().contains("focal length"));
    }
}

#[test]
fn a_photo_model_reads_16_bits_as_a_photo() {
    let grey = face::drawn::portrait(0, 0);
    let file = png(320, 320, |x, y| 257 * u16::from(grey.row(y as usize)[x as usize]));
    assert_eq!(Model::built_in().observe(&file, Framing::default()).unwrap().faces().len(), 1);
}

#[test]
fn plain_shapes_are_no_faces() {
    let rng = std::cell::RefCell::new(SmallRng::seed_from_u64(0));
    let dome = |across: f32, down: f32| {
        move |x: f32, y: f32| {
            let height = (1.0 - (x / across).powi(2) - (y / down).powi(2)).sqrt();
            if height > 0.0 { 900.0 - 2.4 * across * height } else { 0.0 }
        }
    };
    let shapes: [&dyn Fn(f32, f32) -> f32; 8] = [
        &|_, _| 0.0,
        &|_, _| 800.0,
        &|x, y| 800.0 + 1.5 * x + 0.5 * y,
        &|x, y| if x.abs() < 35.0 && y.abs() < 45.0 { 800.0 } else { 1500.0 },
        &|_, _| rng.borrow_mut().random_range(700.0..900.0),
        &dome(40.0, 40.0),
        &dome(32.0, 48.0),
        &dome(32.0, 1000.0),
    ];
    for (n, shape) in shapes.iter().enumerate() {
        let file = png(120, 150, |x, y| shape(x as f32 - 60.0, y as f32 - 75.0) as u16);
        let seen = MODEL.observe(&file, Framing { cropped: true, ..Framing::default() }).unwrap();
        assert_eq!(seen.faces().len(), 0, "shape {n}");
    }
    for (width, height) in [(1, 1), (1, 500), (500, 2)] {
        assert_eq!(observe(&png(width, height, |x, y| (x * 7 + y * 13) as u16 % 30 + 800)).faces().len(), 0);
    }
}

#[test]
fn a_turned_head_is_found_with_its_turn() {
    for (shot, yaw) in (0..).zip([-50.0, -30.0, 0.0, 15.0, 50.0]) {
        let seen = observe(&drawn::scan(50 + shot, shot, yaw));
        let (face, quality) = seen.dominant().face().map(|face| (face, face.quality())).unwrap();
        assert!(seen.faces().len() == 1 && (quality.yaw - yaw).abs() < 7.0, "{yaw}: {quality:?}");
        assert_eq!(face.flaw(&MODEL, Strictness::Enrolment), (yaw.abs() > 45.0).then_some(Flaw::Turned));
        assert!(face.bounds().contains(face.landmarks().0[35]));
    }
}

#[test]
fn two_people_before_a_wall_are_two_faces() {
    let files = [50, 51].map(|person| drawn::scan(person, 0, 0.0));
    let heads = files.each_ref().map(|file| readings(file));
    let depth = |x: u32, y| Some(heads[x as usize / 120][(x % 120, y)][0]).filter(|&depth| depth > 0).unwrap_or(2000);
    let seen = observe(&png(240, 150, depth));
    assert_eq!(seen.faces().len(), 2);
    for (file, x) in files.iter().zip([60.0, 180.0]) {
        let kept = seen.at(Point::new(x, 75.0)).unwrap().crop(&MODEL).embed(&MODEL).unwrap();
        assert!(dot(&kept.coefficients, &embed(file).coefficients) > 0.6);
    }
}

#[test]
fn a_request_can_give_the_focal_length_of_a_finer_camera() {
    let file = drawn::scan(50, 0, 0.0);
    let coarse = readings(&file);
    let framing = Framing { focal_length: Some(3.0 * drawn::FOCAL_LENGTH), ..Framing::default() };
    let seen = MODEL.observe(&png(360, 450, |x, y| coarse[(x / 3, y / 3)][0]), framing).unwrap();
    let face = seen.dominant().face().unwrap();
    assert!(dot(&face.embed(&MODEL).coefficients, &embed(&file).coefficients) > 0.99);
    assert!(face.bounds().contains(Point::new(180.0, 225.0)) && face.bounds().width > 150.0);
}

#[test]
fn too_little_of_a_face_is_refused() {
    let file = drawn::scan(50, 0, 0.0);
    let nose = observe(&file).dominant().face().unwrap().landmarks().0[35];
    for reach in [4.0, 8.0, 12.0] {
        let seen =
            observe(&edited(
                &file,
                |x, y, depth| {
                    if (Point::new(x as f32, y as f32) - nose).norm() < reach { depth } else { 0 }
                },
            ));
        assert!(seen.faces().all(|face| face.flaw(&MODEL, Strictness::Probe).is_some()), "{reach}");
    }
}
