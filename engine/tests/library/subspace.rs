use engine::subspace::{
    Fisher, FisherOptions, FitError, Keep, Matrix, Pca, PcaOptions, column, columns, mean_squared_error,
};
use rand::{RngExt, rngs::SmallRng};

use crate::{normal, seeded};

/// Wide or tall, so that both the covariance and the Gram matrix are used.
fn data(rng: &mut SmallRng) -> Matrix {
    let features = rng.random_range(3..40);
    let samples = rng.random_range(5..40);
    Matrix::from_fn(features, samples, |row, _| 50.0 + (1.0 + row as f32) * normal(rng))
}

fn all(data: &Matrix) -> Pca {
    Pca::fit(data, &Keep::AtMost(usize::MAX).into()).unwrap()
}

fn covariance(data: &Matrix) -> Matrix {
    let mean = data.column_mean();
    let centred = data.map_with_location(|row, _, value| value - mean[row]);
    &centred * centred.transpose() / (data.ncols() - 1) as f32
}

#[track_caller]
fn check_near(found: &[f32], expected: &[f32]) {
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4),
        "{found:?}"
    );
}

/// The values are NumPy's.
#[test]
fn a_small_table_gives_the_known_axes() {
    let table = columns(&[[2.0, 0.0, 1.0], [0.0, 1.0, 3.0], [4.0, 2.0, 2.0], [1.0, 5.0, 0.0], [3.0, 3.0, 4.0]]);
    check_near(all(&table).variances(), &[4.091_997, 2.780_298, 1.827_706]);
    check_near(
        all(&table).components().as_slice(),
        &[-0.143_965, 0.877_017, -0.458_384, 0.810_239, 0.370_405, 0.454_216, -0.568_143, 0.306_009, 0.763_919],
    );
    let standardised = Pca::fit(&table, &PcaOptions { standardise: true, ..Keep::Count(3).into() }).unwrap();
    check_near(standardised.variances(), &[1.646_884, 1.25, 0.853_116]);
    assert_eq!(
        [0.47, 0.48, 0.8].map(|share| Pca::fit(&table, &Keep::Variance(share).into()).unwrap().variances().len()),
        [1, 2, 3]
    );
}

#[test]
fn components_are_orthonormal_sorted_and_rebuild_the_data() {
    for data in seeded(60).map(|mut rng| data(&mut rng)) {
        let pca = all(&data);
        let count = data.nrows().min(data.ncols() - 1);
        assert!((pca.components().transpose() * pca.components() - Matrix::identity(count, count)).amax() < 1e-4);
        assert!(pca.variances().is_sorted_by(|a, b| a >= b));
        assert!((pca.variances().iter().sum::<f32>() / pca.total_variance() - 1.0).abs() < 1e-4);
        assert!(mean_squared_error(&pca.reconstruct(&pca.project(column(&data, 0))), column(&data, 0)) < 1e-5);
        assert!((all(&-&data).components() - pca.components()).amax() < 1e-3, "the sign is fixed");
        assert!(
            matches!(Pca::fit(&data, &Keep::Count(count + 1).into()), Err(FitError::TooManyComponents { most, .. }) if most == count)
        );
    }
}

#[test]
fn the_residual_is_what_the_kept_components_leave() {
    for data in seeded(30).map(|mut rng| data(&mut rng)) {
        let pca = Pca::fit(&data, &Keep::Count(2).into()).unwrap();
        let sample = column(&data, 1);
        let by_hand = mean_squared_error(&pca.reconstruct(&pca.project(sample)), sample);
        assert!((pca.residual(sample) - by_hand).abs() < 1e-3 * (1.0 + by_hand));
    }
}

#[test]
fn whitening_gives_unit_covariance_and_dropping_removes_the_named_component() {
    for data in seeded(30).map(|mut rng| data(&mut rng)) {
        let whitened = Pca::fit(&data, &PcaOptions { whiten: 1.0, ..Keep::Count(3).into() }).unwrap();
        assert!((covariance(&whitened.project_all(&data)) - Matrix::identity(3, 3)).amax() < 1e-3);
        check_near(
            Pca::fit(&data, &PcaOptions { drop: vec![1], ..Keep::Count(3).into() }).unwrap().variances(),
            &whitened.variances()[1..],
        );
    }
}

#[test]
fn a_constant_feature_is_no_nan_and_a_nan_is_refused() {
    for mut data in seeded(10).map(|mut rng| data(&mut rng)) {
        data.row_mut(1).fill(7.3);
        let pca = Pca::fit(&data, &PcaOptions { standardise: true, whiten: 1.0, ..Keep::AtMost(99).into() }).unwrap();
        assert!(pca.project_all(&data).iter().all(|value| value.abs() < 100.0));
        data[(0, 0)] = f32::NAN;
        assert_eq!(Pca::fit(&data, &Keep::Count(1).into()).err(), Some(FitError::NotFinite));
    }
}

#[test]
fn fisher_finds_the_separating_direction_that_variance_hides() {
    for mut rng in seeded(10) {
        let labels = Vec::from_iter((0..400).map(|n| n % 2));
        let data = Matrix::from_fn(5, 400, |row, n| {
            if row == 3 { 8.0 * labels[n] as f32 + normal(&mut rng) } else { 10.0 * normal(&mut rng) }
        });
        let fisher =
            Fisher::fit(&data, &labels, &Matrix::zeros(5, 0), &FisherOptions { directions: 4, shrinkage: 0.001 })
                .unwrap();
        assert_eq!(fisher.directions.ncols(), 1);
        assert!(fisher.directions.normalize()[3].abs() > 0.99 && all(&data).components()[3].abs() < 0.5);
    }
}

#[test]
fn a_few_components_of_much_data_are_those_of_the_whole_fit() {
    for (mut rng, decay) in seeded(2).zip([0.7, 0.0]) {
        let data = Matrix::from_fn(1000, 1100, |row, _| normal(&mut rng) / (1.0 + row as f32).powf(decay));
        let [few, many] = [20, 500].map(|count| Pca::fit(&data, &Keep::Count(count).into()).unwrap());
        assert!(few.variances().iter().zip(many.variances()).all(|(a, b)| (a / b - 1.0).abs() < 1e-4));
        assert!((few.components() - many.components().columns(0, 20)).amax() < 1e-2);
    }
}

#[test]
fn a_constant_background_adds_no_component() {
    let mut rng = seeded(1).next().unwrap();
    let is_inside = |pixel: usize| ((pixel % 40) as f32 - 19.5).hypot((pixel / 40) as f32 - 22.5) < 20.0;
    let data = Matrix::from_fn(40 * 46, 2000, |pixel, _| if is_inside(pixel) { normal(&mut rng) } else { 0.0 });
    let pca = Pca::fit(&data, &Keep::Variance(0.9999).into()).unwrap();
    assert!((1200..=(0..40 * 46).filter(|&pixel| is_inside(pixel)).count()).contains(&pca.variances().len()));
}
