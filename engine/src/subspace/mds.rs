//! Multidimensional scaling: points whose distances are as near as possible to given ones.
//!
//! `distances` is square and symmetric, with zeros on its diagonal. Points are columns.

use nalgebra::DMatrix;

use super::algebra::{eigen, fix_signs};
use super::{FitError, Matrix};

/// SMACOF stops when a step takes less than this share off the stress.
const SETTLED: f64 = 1e-5;

/// Classical scaling: exact when the distances are Euclidean. The points are centred, with their
/// widest spread along the first axis.
pub fn classical(distances: &Matrix, dimensions: usize) -> Result<Matrix, FitError> {
    assert!(distances.is_square());
    if distances.ncols() < 2 {
        return Err(FitError::TooFewSamples);
    }
    if !distances.iter().all(|distance| distance.is_finite()) {
        return Err(FitError::NotFinite);
    }
    let squares = distances.map(|distance| f64::from(distance).powi(2));
    let means = squares.column_mean();
    let mean = squares.mean();
    let (spreads, axes) =
        eigen(&squares.map_with_location(|i, j, square| (means[i] + means[j] - mean - square) / 2.0))?;
    let coordinate = |n, k| spreads.get(k).map_or(0.0, |spread: &f64| (axes[(n, k)] * spread.max(0.0).sqrt()) as f32);
    let mut coordinates = Matrix::from_fn(distances.ncols(), dimensions, coordinate);
    fix_signs(&mut coordinates);
    Ok(coordinates.transpose())
}

/// Minimises the stress by majorisation, in at most `steps` steps from `start`. Gives the points,
/// and the stress at the start and after each step, which never rises.
///
/// Stress is Kruskal's: the root of the squared errors in distance over the squared distances.
pub fn smacof(distances: &Matrix, start: &Matrix, steps: usize) -> (Matrix, Vec<f32>) {
    assert_eq!(distances.shape(), (start.ncols(), start.ncols()));
    let distances = distances.map(f64::from);
    let mut points = start.map(f64::from);
    let (mut stress, mut next) = guttman(&distances, &points);
    let mut curve = vec![stress as f32];
    for _ in 0..steps {
        let (lower, after) = guttman(&distances, &next);
        if lower >= (1.0 - SETTLED) * stress {
            break;
        }
        (stress, points, next) = (lower, next, after);
        curve.push(stress as f32);
    }
    (points.cast(), curve)
}

/// The stress of `points`, and their Guttman transform.
fn guttman(distances: &DMatrix<f64>, points: &DMatrix<f64>) -> (f64, DMatrix<f64>) {
    let mut errors = 0.0;
    let mut next = DMatrix::zeros(points.nrows(), points.ncols());
    for (i, mut moved) in next.column_iter_mut().enumerate() {
        for (other, wanted) in points.column_iter().zip(distances.column(i).iter()) {
            let actual = points.column(i).metric_distance(&other);
            errors += (actual - wanted).powi(2);
            if actual > 0.0 {
                moved.axpy(wanted / actual, &points.column(i), 1.0);
                moved.axpy(-wanted / actual, &other, 1.0);
            }
        }
    }
    ((errors / distances.norm_squared().max(f64::MIN_POSITIVE)).sqrt(), next / points.ncols() as f64)
}
