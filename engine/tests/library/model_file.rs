use engine::face::drawn;
use engine::model::training::{self, Portrait};
use engine::model::{BUILT_IN, FileError, Framing, Model, Recipe, sources};
use rand::RngExt;

use crate::seeded;

/// The signature, the format, the length and the checksum.
const HEADER: usize = 60;

#[test]
fn a_damaged_truncated_or_newer_file_is_refused_with_the_cause() {
    let with = |place: usize, byte: u8| [&BUILT_IN[..place], &[byte], &BUILT_IN[place + 1..]].concat();
    let cause = |file: &[u8]| Model::from_bytes(file).unwrap_err();
    assert!(BUILT_IN.len() < 8_000_000 && Model::built_in().to_bytes() == BUILT_IN);
    assert_eq!([cause(b"a picture"), cause(&with(16, 9))], [FileError::NotAModel, FileError::Newer(9)]);
    assert!([5, 18, 40, BUILT_IN.len() - 1].iter().all(|&length| cause(&BUILT_IN[..length]) == FileError::Truncated));
    assert!(matches!(cause(&with(99_999, !BUILT_IN[99_999])), FileError::Damaged(_)));
}

/// A checksum does not stop a file that was made wrong. Each changed file gets a fresh one.
#[test]
fn a_mutated_model_is_refused_or_usable() {
    let recipe = Recipe { size: (8, 8), resize_only: true, ..Recipe::named("textbook").unwrap() };
    let portraits =
        [1, 2, 3, 4].map(|person| Portrait::whole(&person.to_string(), "", &drawn::portrait(person, 1), &recipe));
    let sound = training::train(&recipe, Model::built_in().finder(), &portraits, &()).unwrap().model.to_bytes();
    let picture = drawn::portrait(1, 1).resized(96, 96).to_png();
    let mut accepted = 0;
    let cases = std::env::var("FUZZ_CASES").map_or(300, |cases| cases.parse().unwrap());
    for mut rng in seeded(cases) {
        let mut file = sound.clone();
        // Most of a file is weights; its structure is near the ends.
        let reach = 1 << rng.random_range(4..=(file.len() - HEADER).ilog2());
        for _ in 0..rng.random_range(1..4) {
            let place = if rng.random() {
                HEADER + rng.random_range(0..reach)
            } else {
                sound.len() - 1 - rng.random_range(0..reach)
            };
            file[place] = [rng.random(), 0, 0x7f, 0xff][rng.random_range(0..4)];
        }
        let checksum = blake3::hash(&file[HEADER..]);
        file[HEADER - 32..HEADER].copy_from_slice(checksum.as_bytes());
        let Ok(model) = Model::from_bytes(&file) else { continue };
        accepted += 1;
        for face in model
            .observe(&picture, Framing { cropped: true, ..Framing::default() })
            .iter()
            .flat_map(|seen| seen.faces())
        {
            assert_eq!(face.embed(&model).coefficients.len(), model.dimensions());
        }
    }
    assert!((1..cases).contains(&accepted));
}

#[test]
fn any_bytes_as_a_list_give_named_pictures_or_a_message() {
    let folder = tempfile::tempdir().unwrap();
    let pieces: [&[u8]; 12] =
        [b"a", b"..", b"/", b"\\", b"\r", b"\n", b"\"", b" ", b".", b"\xff\xfe", b"\0", "é".as_bytes()];
    for mut rng in seeded(500) {
        let list: Vec<_> =
            (0..rng.random_range(0..12)).flat_map(|_| pieces[rng.random_range(0..12)]).copied().collect();
        std::fs::write(folder.path().join("list"), list).unwrap();
        match sources::find(&folder.path().join("list")) {
            Ok(sources) => assert!(!sources.is_empty()),
            Err(error) => assert!(error.to_string().contains("list")),
        }
    }
}
