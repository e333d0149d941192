//! A depth model at work on people whom it has not seen.

use engine::face;
use engine::gallery::{Gallery, Outcome, Policy};
use engine::imaging::DecodeError;
use engine::model::training::{self, Aligned, Portrait};
use engine::model::{Block, Feature, Framing, Input, Model, Recipe};
use engine::subspace::{dot, mean_squared_error};
use engine::surface::{Measure, Scan, drawn};

use crate::shapes::{MODEL, PORTRAITS, STRANGERS, edited, embed, observe};

const ENROLLED: std::ops::Range<u64> = STRANGERS..STRANGERS + 8;

fn gallery() -> Gallery<u64> {
    let mut gallery = Gallery::new(&MODEL);
    ENROLLED.for_each(|person| assert!(gallery.add(person, &embed(&drawn::scan(person, 0, 0.0)))));
    gallery
}

/// Whole or not, everyone who is found is nearest to themselves and no stranger is named. Counts the named.
fn named(edit: impl Fn(Vec<u8>, u64) -> Vec<u8>) -> usize {
    let gallery = gallery();
    let is_named = |&person: &u64| {
        let seen = observe(&edit(drawn::scan(person, 1, [-15.0, 15.0][person as usize % 2]), person));
        let Some(face) = seen.dominant().face() else { return false };
        let answer = gallery.identify(&face.embed(&MODEL), 1, &Policy::default());
        assert_eq!(answer.candidates[0].subject == person, ENROLLED.contains(&person), "{person}");
        assert!(ENROLLED.contains(&person) || answer.outcome == Outcome::NoMatch, "{person}");
        answer.outcome == Outcome::Match
    };
    (ENROLLED.start..ENROLLED.end + 12).filter(is_named).count()
}

#[test]
fn people_are_named_and_strangers_are_not() {
    assert!(named(|file, _| file) >= 7);
}

#[test]
fn a_missing_quarter_lets_no_stranger_in() {
    let quarter = |x: u32, y: u32| u64::from(x > 60) + 2 * u64::from(y > 75);
    assert!(
        named(|file, person| edited(&file, |x, y, depth| if quarter(x, y) == person % 4 { 0 } else { depth })) >= 3
    );
}

#[test]
fn spikes_change_little() {
    assert!(named(|file, _| edited(&file, |x, y, depth| if (x * 31 + y * 17) % 29 == 0 { 400 } else { depth })) >= 7);
}

#[test]
fn every_block_and_method_tells_people_apart() {
    let aligned = Aligned::learn(&Vec::from_iter(&*PORTRAITS), &()).unwrap();
    let relief = |person, shot, yaw| {
        let scan = Scan::decode(&drawn::scan(person, shot, yaw), drawn::FOCAL_LENGTH, None).unwrap();
        aligned.atlas.relief(&aligned.atlas.template().find(&scan.into())[0])
    };
    let pairs: Vec<_> = ENROLLED.map(|person| [relief(person, 0, 0.0), relief(person, 1, 10.0)]).collect();
    let depth = MODEL.recipe().clone();
    let alone = |measure| {
        let block = Block { feature: Feature::Surface(measure, 4), weight: 1.0, reduce: None };
        Recipe { blocks: vec![block], ..depth.clone() }
    };
    use Measure::*;
    let blocks = [Depth, SlopeX, SlopeY, Curvature, Distances, Geodesics, Canonical].map(alone);
    let methods = [Recipe { robust: true, ..depth.clone() }, Recipe { fisher: None, differences: Some(20), ..depth }];
    for recipe in blocks.into_iter().chain(methods) {
        let project = aligned.projection(recipe.clone(), MODEL.finder()).unwrap();
        let vectors: Vec<_> = pairs.iter().map(|pair| pair.each_ref().map(&project)).collect();
        let gap = |a: usize, b: usize| mean_squared_error(&vectors[a][0], &vectors[b][1]);
        let right = (0..8).filter(|&b| (0..8).all(|a| gap(a, b) >= gap(b, b))).count();
        assert!(right >= 6, "{right} of 8 by {recipe:?}");
    }
}

#[test]
fn surface_stress_is_least_for_the_same_person() {
    let seen = [(50, 0), (50, 1), (51, 0), (52, 0)].map(|(person, shot)| observe(&drawn::scan(person, shot, 0.0)));
    let [first, again, others @ ..] = seen.each_ref().map(|seen| seen.dominant().face().unwrap());
    let own = first.surface_stress(&again).unwrap();
    assert!(others.iter().all(|other| first.surface_stress(other).unwrap() > own));
    let photo = Model::built_in().observe(&face::drawn::portrait(0, 0).to_png(), Framing::default()).unwrap();
    assert_eq!(first.surface_stress(&photo.dominant().face().unwrap()), None);
}

#[test]
fn a_crop_gives_the_vector_again_but_only_to_its_own_kind() {
    let photos = Model::built_in();
    let file = drawn::scan(50, 0, 20.0);
    let scan = observe(&file).dominant().face().unwrap().crop(&MODEL);
    let reloaded = Model::from_bytes(&MODEL.to_bytes()).unwrap();
    assert!(dot(&scan.embed(&reloaded).unwrap().coefficients, &embed(&file).coefficients) > 0.999);
    let photo = photos.observe(&face::drawn::portrait(0, 0).to_png(), Framing::default()).unwrap();
    let photo = photo.dominant().face().unwrap().crop(&photos);
    for (crop, own, other) in [(&scan, &*MODEL, &*photos), (&photo, &*photos, &*MODEL)] {
        assert!(matches!(crop.embed(other), Err(DecodeError::WrongKind(_))));
        assert!(matches!(Portrait::of_crop("", "", crop, own, other.recipe()), Err(DecodeError::WrongKind(_))));
        let portraits = [(); 2].map(|()| Portrait::of_crop("", "", crop, own, own.recipe()).unwrap());
        assert!(training::train(other.recipe(), own.finder(), &portraits, &()).is_err());
    }
}

#[test]
fn a_recipe_is_for_photos_or_for_scans() {
    let [depth, door] = ["depth", "door"].map(|name| Recipe::named(name).unwrap());
    assert!(Recipe { blocks: [depth.blocks.clone(), door.blocks.clone()].concat(), ..depth.clone() }.check().is_err());
    assert!(Recipe { input: Input::Photo, ..depth }.check().is_err());
    assert!(Recipe { input: Input::Scan { focal_length: 365.0 }, ..door }.check().is_err());
}
