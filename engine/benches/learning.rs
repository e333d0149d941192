//! What learning and review gain at a site, and whether a stranger can drift in.
//!
//! `cargo bench -p eigengate-engine --bench learning -- SITE [SFACE.onnx]`
//!
//! SITE has a folder for each person, whose first three pictures are enrolled. Each later picture is a visit,
//! on the day that its name gives before a dash: `day02-07.jpg`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use engine::gallery::{Gallery, MOST_LEARNED, Outcome, Policy};
use engine::model::{Embedding, Framing, Model, sface};

const ENROLLED: usize = 3;
const BLEND_STEPS: usize = 50;

struct Visit {
    day: String,
    face: Embedding,
}

struct Person {
    enrolled: Vec<Embedding>,
    visits: Vec<Visit>,
}

/// How a person gains samples, at most one a day.
#[derive(Clone, Copy, Debug)]
enum Upkeep {
    None,
    Learning,
    /// An admin assigns the day's first refused visit.
    Review,
}

fn sorted_entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::from_iter(fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()));
    paths.sort();
    paths
}

fn read_person(folder: &Path, model: &Model) -> Person {
    let read = |path: PathBuf| {
        let seen = model.observe(&fs::read(&path).unwrap(), Framing::default()).ok()?;
        let day = path.file_stem()?.to_str()?.split('-').next()?.to_owned();
        Some(Visit { day, face: seen.dominant().face()?.embed(model) })
    };
    let mut pictures = sorted_entries(folder).into_iter().filter_map(read);
    let enrolled = pictures.by_ref().take(ENROLLED).map(|visit| visit.face).collect();
    Person { enrolled, visits: pictures.collect() }
}

fn gallery_of(people: &[Person], model: &Model) -> Gallery<usize> {
    let mut gallery = Gallery::new(model);
    for (subject, person) in people.iter().enumerate() {
        person.enrolled.iter().for_each(|face| assert!(gallery.add(subject, face)));
    }
    gallery
}

fn is_let_in(gallery: &Gallery<usize>, face: &Embedding, subject: usize) -> bool {
    let found = gallery.identify(face, 1, &Policy::default());
    found.outcome == Outcome::Match && found.candidates[0].subject == subject
}

fn is_learned(gallery: &Gallery<usize>, face: &Embedding, subject: usize, person: &Person) -> bool {
    is_let_in(gallery, face, subject)
        && gallery.vouches_for(&subject, &person.enrolled, face, &Policy::default()).is_some()
}

/// How many visits are refused, and how many samples are added.
fn refusals(people: &[Person], model: &Model, upkeep: Upkeep) -> (usize, usize) {
    let mut gallery = gallery_of(people, model);
    let (mut refused, mut added) = (0, 0);
    for (subject, person) in people.iter().enumerate() {
        let mut days_added: Vec<&str> = Vec::new();
        for Visit { day, face } in &person.visits {
            let is_refused = !is_let_in(&gallery, face, subject);
            refused += usize::from(is_refused);
            let is_wanted = match upkeep {
                Upkeep::None => false,
                Upkeep::Learning => days_added.len() < MOST_LEARNED && is_learned(&gallery, face, subject, person),
                Upkeep::Review => is_refused,
            };
            if is_wanted && !days_added.contains(&day.as_str()) {
                days_added.push(day);
                added += usize::from(if is_refused {
                    gallery.add(subject, face)
                } else {
                    gallery.add_learned(subject, face)
                });
            }
        }
    }
    (refused, added)
}

fn blend(from: &Embedding, to: &Embedding, share: f32) -> Embedding {
    let pairs = from.coefficients.iter().zip(&to.coefficients);
    let mut coefficients = Vec::from_iter(pairs.map(|(from, to)| from + share * (to - from)));
    engine::subspace::to_unit_length(&mut coefficients);
    Embedding { coefficients, ..from.clone() }
}

/// Each person in turn is a stranger, and tries every member: as themselves, and after the member's face has
/// been blended into theirs in small steps, with every step offered for learning.
fn drift(people: &[Person], model: &Model) {
    let (mut tries, mut learned, mut pairs, mut drifted) = (0, 0, 0, 0);
    for (outsider, stranger) in people.iter().enumerate() {
        let faces = Vec::from_iter(stranger.enrolled.iter().chain(stranger.visits.iter().map(|visit| &visit.face)));
        for (subject, member) in people.iter().enumerate().filter(|(subject, _)| *subject != outsider) {
            let mut gallery = gallery_of(people, model);
            gallery.remove(&outsider);
            tries += faces.len();
            learned += faces.iter().filter(|face| is_learned(&gallery, face, subject, member)).count();

            for step in 1..=BLEND_STEPS {
                let face = blend(&member.enrolled[0], faces[0], step as f32 / BLEND_STEPS as f32);
                if is_learned(&gallery, &face, subject, member) {
                    assert!(gallery.add_learned(subject, &face));
                }
            }
            pairs += 1;
            drifted += usize::from(is_let_in(&gallery, faces[0], subject));
        }
    }
    println!("A stranger's own picture is learned in {learned} of {tries} tries");
    println!("After blending, the stranger is let in for {drifted} of {pairs} pairs");
}

fn main() {
    let arguments = Vec::from_iter(std::env::args().skip(1).filter(|argument| !argument.starts_with("--")));
    let Some(site) = arguments.first() else { return println!("Name a site's folder to measure learning on") };
    let network = |path| Arc::new(sface::model(fs::read(path).unwrap()).unwrap());
    let model = arguments.get(1).map_or_else(Model::built_in, network);
    let people = Vec::from_iter(sorted_entries(Path::new(site)).iter().map(|folder| read_person(folder, &model)));
    let visits: usize = people.iter().map(|person| person.visits.len()).sum();
    for upkeep in [Upkeep::None, Upkeep::Learning, Upkeep::Review] {
        let (refused, added) = refusals(&people, &model, upkeep);
        println!("{upkeep:?}: {refused} of {visits} visits refused, {added} samples added");
    }
    drift(&people, &model);
}
