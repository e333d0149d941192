use engine::face::drawn;
use engine::imaging::Grey;
use engine::model::features::FaceInput;
use engine::model::training::{self, Portrait};
use engine::model::{Model, Recipe};
use engine::subspace::{FitError, Keep, Matrix, Partial, Pca, Robust, column, difference_metric, mds};
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use rand_distr::StandardNormal;

fn normal(rows: usize, columns: usize, rng: &mut SmallRng) -> Matrix {
    Matrix::from_fn(rows, columns, |_, _| rng.sample(StandardNormal))
}

/// The share of `basis` that lies outside the data's leading components.
fn missed(basis: &Matrix, data: &Matrix) -> f32 {
    let pca = Pca::fit(data, &Keep::Count(basis.ncols()).into()).unwrap();
    (basis - pca.components() * (pca.components().transpose() * basis)).norm() / basis.norm()
}

#[test]
fn robust_pca_finds_the_subspace_that_gross_errors_hide() {
    for (seed, (len, samples, noise)) in (0..).zip([(60, 150, 0.0), (150, 60, 0.0), (80, 120, 0.05)]) {
        let rng = &mut SmallRng::seed_from_u64(seed);
        let basis = normal(len, 4, rng);
        let clean = &basis * normal(4, samples, rng) + normal(len, samples, rng) * noise;
        let data = clean.map(|value| if rng.random_bool(0.1) { rng.random_range(-100.0..100.0) } else { value });
        let [plain, robust] = [&data, &Robust::repaired(&data).unwrap()].map(|data| missed(&basis, data));
        assert!(plain > 0.7 && robust < 0.03, "plain {plain}, robust {robust}");
        let Robust { low_rank, sparse } = Robust::split(&data).unwrap();
        assert!((low_rank + sparse - &data).norm() < 1e-3 * data.norm());
    }
    assert_eq!(Robust::split(&Matrix::zeros(2001, 2001)).err(), Some(FitError::TooLargeForRobust));
}

#[test]
fn a_robust_recipe_ignores_specks_on_photos() {
    let rng = &mut SmallRng::seed_from_u64(0);
    let mut recipe = Recipe { size: (24, 24), resize_only: true, ..Recipe::named("textbook").unwrap() };
    recipe.set_components(8);
    let clean: Vec<_> = (0..60).map(|n| drawn::portrait(n % 6, n % 12).resized(24, 24)).collect();
    let mut specked = |grey: &Grey| {
        let specked = Grey::from_fn(24, 24, |x, y| if rng.random_bool(0.1) { rng.random() } else { grey.row(y)[x] });
        Portrait::whole("", "", &specked, &recipe)
    };
    let portraits: Vec<_> = clean.iter().map(&mut specked).collect();
    let [plain, robust] = [false, true].map(|robust| {
        let trained =
            training::train(&Recipe { robust, ..recipe.clone() }, Model::built_in().finder(), &portraits, &());
        let model = trained.unwrap().model;
        clean.iter().map(|grey| model.residual(FaceInput::Whole(grey))).sum::<f32>()
    });
    assert!(robust < 0.7 * plain, "plain {plain}, robust {robust}");
}

#[test]
fn a_partial_fit_restores_what_it_did_not_see() {
    let rng = &mut SmallRng::seed_from_u64(0);
    let data = (normal(80, 5, rng) * normal(5, 101, rng)).add_scalar(3.0);
    let partial = Partial::fit(&data.columns(0, 100).into_owned(), 5, 0.01).unwrap();
    let weights: Vec<f32> = (0..80).map(|n| f32::from(n >= 20)).collect();
    let shown: Vec<_> = column(&data, 100).iter().zip(&weights).map(|(value, weight)| value * weight).collect();
    let restored = Matrix::from_vec(80, 1, partial.nearest(&shown, &weights));
    assert!((restored - data.column(100)).amax() < 0.01);
    assert_eq!(partial.nearest(&shown, &[0.0; 80]), partial.mean());
}

#[test]
fn difference_pca_whitens_differences_within_a_class() {
    let rng = &mut SmallRng::seed_from_u64(0);
    let people = normal(12, 400, rng);
    let ways = normal(12, 2, rng);
    let mut shots = || &people + &ways * normal(2, 400, rng) + normal(12, 400, rng) * 0.1;
    let [first, second, third] = [shots(), shots(), shots()];
    let data = Matrix::from_iterator(12, 800, first.iter().chain(&second).copied());
    let metric = difference_metric(&data, &Vec::from_iter((0..800).map(|n| n % 400)), 2).unwrap();
    let unseen = metric * (third - first);
    assert!((&unseen * unseen.transpose() / 400.0 - Matrix::identity(12, 12)).amax() < 0.3);
    assert_eq!(difference_metric(&people, &Vec::from_iter(0..400), 2).err(), Some(FitError::TooFewClasses));
}

#[test]
fn classical_scaling_is_exact_for_straight_distances() {
    let spans = |points: &Matrix| Matrix::from_fn(30, 30, |a, b| points.column(a).metric_distance(&points.column(b)));
    let distances = spans(&normal(3, 30, &mut SmallRng::seed_from_u64(0)));
    assert!((spans(&mds::classical(&distances, 3).unwrap()) - distances).amax() < 1e-4);
}
