//! Made-up sites: a face is its camera's direction, its person's, and noise.

use engine::face::drawn;
use engine::face::training::Example;
use engine::gallery::{Gallery, Outcome, Policy};
use engine::model::features::FaceInput;
use engine::model::{Embedding, Framing, Model};
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;

use crate::{direction, mixed, seeded};

const POLICY: Policy = Policy { false_match_rate: 0.001, threshold: None };

/// Strangers at this camera have a cosine of 0.5, which the prior alone would often let in.
fn shot(camera: &[f32], person: &[f32], rng: &mut SmallRng) -> Embedding {
    mixed(&[(1.0, camera), (0.95, person), (0.3, &direction(rng))]).into()
}

#[test]
fn people_who_share_a_camera_are_told_apart_even_in_a_crowd_from_elsewhere() {
    for (crowd, mut rng) in [0, 200].into_iter().zip(seeded(2)) {
        let camera = direction(&mut rng);
        let mut gallery = Gallery::new(&Model::built_in());
        let people = [(); 6].map(|()| direction(&mut rng));
        (0..6).for_each(|n| assert!(gallery.add(n, &shot(&camera, &people[n], &mut rng))));
        (6..6 + crowd).for_each(|n| assert!(gallery.add(n, &direction(&mut rng).into())));
        for turn in 0..600 {
            let stranger = shot(&camera, &direction(&mut rng), &mut rng);
            let member = shot(&camera, &people[turn % 6], &mut rng);
            assert!(!gallery.verify(&(turn % 6), &stranger, &POLICY).unwrap().is_match());
            assert_eq!(
                [stranger, member].map(|probe| gallery.identify(&probe, 1, &POLICY).outcome),
                [Outcome::NoMatch, Outcome::Match]
            );
        }
    }
}

#[test]
fn order_and_deletions_change_no_threshold_and_doubles_open_no_door() {
    for mut rng in seeded(5) {
        let camera = direction(&mut rng);
        let mut samples = Vec::from_iter((0..30).map(|n| (n, shot(&camera, &direction(&mut rng), &mut rng))));
        let probe = shot(&camera, &direction(&mut rng), &mut rng);
        let [mut plain, mut churned] = [(); 2].map(|()| Gallery::new(&Model::built_in()));
        samples[..20].iter().for_each(|(n, sample)| assert!(plain.add(*n, sample)));
        samples.shuffle(&mut rng);
        for (n, sample) in &samples {
            churned.add(*n, sample);
            churned.identify(&probe, 1, &POLICY);
        }
        (20..30).for_each(|n| churned.remove(&n));
        assert!((0..20).all(|n| plain.verify(&n, &probe, &POLICY) == churned.verify(&n, &probe, &POLICY)));
        (20..60).for_each(|n| assert!(churned.add(n, &samples[n % 2].1)));
        let strangers = (0..300).map(|_| shot(&camera, &direction(&mut rng), &mut rng));
        assert!(
            strangers
                .enumerate()
                .all(|(turn, stranger)| !churned.verify(&(turn % 60), &stranger, &POLICY).unwrap().is_match())
        );
    }
}

#[test]
fn thresholds_tighten_with_the_gallery_the_promise_and_doubt() {
    let mut rng = seeded(1).next().unwrap();
    let sample = Embedding { doubt: 0.5, ..direction(&mut rng).into() };
    let mut gallery = Gallery::new(&Model::built_in());
    let clear = Embedding { doubt: 0.0, ..sample.clone() };
    gallery.add(0, &sample);
    (1..2000).for_each(|n| assert!(gallery.add(n, &direction(&mut rng).into())));
    let usual = gallery.verify(&0, &clear, &POLICY).unwrap().threshold;
    assert!(gallery.identify(&clear, 1, &POLICY).threshold.unwrap() < usual);
    assert!(gallery.verify(&0, &clear, &Policy { false_match_rate: 1e-5, ..POLICY }).unwrap().threshold < usual);
    assert!(gallery.verify(&0, &sample, &POLICY).unwrap().threshold < usual);
}

#[test]
fn a_covering_that_training_never_saw_is_doubted() {
    let model = Model::built_in();
    // A drawn face is itself far from face space, and the model's mean is not.
    let mean = engine::report::model::mean_face(model.likeness().unwrap()).resized(168, 192);
    let seen = model.observe(&mean.to_png(), Framing { cropped: true, ..Framing::default() }).unwrap();
    let bare =
        Example { picture: seen.picture().pixels.clone(), shape: seen.dominant().face().unwrap().shape().clone() };
    let is_rim = |at: engine::imaging::Point| (0.14..0.17).contains(&(at.x.abs() - 0.22).hypot(at.y + 0.2));
    let rimmed = bare.shaded(|_, at, level| if is_rim(at) { 20.0 } else { level });
    let [bare, rimmed] = [bare, rimmed].map(|face| model.embed(FaceInput::Fitted(&face.picture, &face.shape)).doubt);
    assert!(rimmed > bare + 0.2, "{bare} {rimmed}");
}

/// Drawn people are far more alike than real ones, so this is a hard case. Each member has a clear
/// sample and a bad one, and strangers come with the same flaw.
#[test]
fn a_shared_mask_glasses_blur_or_darkness_opens_no_door() {
    let model = Model::built_in();
    let example = |person: u64| {
        let seen = model.observe(&drawn::portrait(person, person).to_png(), Framing::default()).unwrap();
        Example { picture: seen.picture().pixels.clone(), shape: seen.dominant().face().unwrap().shape().clone() }
    };
    let people = Vec::from_iter((1..=24).map(example));
    let flaws: [fn(&Example) -> Example; 6] = [
        |face| face.masked(200.0),
        // Shapes that training never drew.
        |face| face.shaded(|_, at, level| if (at.x.abs() - 0.22).hypot(at.y + 0.2) < 0.17 { 20.0 } else { level }),
        |face| {
            face.shaded(|_, at, level| if at.x.abs() < 0.47 && (0.05..0.55).contains(&at.y) { 230.0 } else { level })
        },
        |face| face.spectacled(0.1, 0.2),
        |face| Example {
            picture: engine::imaging::Pyramid::new(face.picture.base().blurred(3.0)),
            shape: face.shape.clone(),
        },
        |face| face.shaded(|_, _, level| level / 8.0),
    ];
    let embed = |face: &Example| {
        model.embed(FaceInput::Fitted(&face.picture, &model.finder().fit(&face.picture, &face.shape.pose()).shape))
    };
    for (kind, flaw) in flaws.iter().enumerate() {
        let mut gallery = Gallery::new(&model);
        for (n, face) in people[..12].iter().enumerate() {
            gallery.add(n, &embed(face));
            gallery.add(n, &embed(&flaw(face)));
        }
        for stranger in people[12..].iter().map(|face| embed(&flaw(face))) {
            assert!((0..12).all(|n| !gallery.verify(&n, &stranger, &POLICY).unwrap().is_match()), "flaw {kind}");
        }
    }
}

#[test]
fn a_stranger_cannot_drift_in_by_faces_that_are_partly_a_members() {
    for mut rng in seeded(10) {
        let [member, stranger] = [(); 2].map(|()| direction(&mut rng));
        let enrolled = [Embedding::from(member.clone())];
        let mut gallery = Gallery::new(&Model::built_in());
        gallery.add("ada", &enrolled[0]);
        for share in (1..=20).map(|step| step as f32 / 20.0) {
            let blend = mixed(&[(1.0 - share, &member), (share, &stranger)]).into();
            if gallery.vouches_for(&"ada", &enrolled, &blend, &POLICY).is_some() {
                gallery.add_learned("ada", &blend);
            }
        }
        assert!(gallery.sample_count() > 10);
        let learned = mixed(&[(0.5, &member), (0.5, &stranger)]).into();
        assert!(gallery.verify(&"ada", &learned, &POLICY).unwrap().mse < 1e-6);
        assert!(!gallery.verify(&"ada", &stranger.clone().into(), &POLICY).unwrap().is_match());
        assert_eq!(gallery.identify(&stranger.into(), 1, &POLICY).outcome, Outcome::NoMatch);
    }
}
