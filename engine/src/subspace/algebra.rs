//! Heavy matrix work. nalgebra holds the matrices; faer, many times faster, computes on them in place.

use faer::linalg::matmul::{matmul, triangular};
use faer::traits::RealField;
use faer::{Accum, MatMut, MatRef, Par, Side};
use nalgebra::{DMatrix, Scalar};
use rand::{RngExt, SeedableRng, rngs::SmallRng};

use super::{FitError, Matrix};

pub fn view<T: Scalar>(matrix: &DMatrix<T>) -> MatRef<'_, T> {
    MatRef::from_column_major_slice(matrix.as_slice(), matrix.nrows(), matrix.ncols())
}

pub fn view_mut<T: Scalar>(matrix: &mut DMatrix<T>) -> MatMut<'_, T> {
    let (rows, columns) = matrix.shape();
    MatMut::from_column_major_slice_mut(matrix.as_mut_slice(), rows, columns)
}

pub fn owned<T: Scalar>(matrix: MatRef<'_, T>) -> DMatrix<T> {
    DMatrix::from_fn(matrix.nrows(), matrix.ncols(), |row, column| matrix[(row, column)].clone())
}

pub fn product<T: Scalar + RealField>(left: MatRef<'_, T>, right: MatRef<'_, T>) -> DMatrix<T> {
    let mut out = DMatrix::from_element(left.nrows(), right.ncols(), T::zero_impl());
    let threads = threads_for(left.nrows() * left.ncols() * right.ncols());
    matmul(view_mut(&mut out), Accum::Replace, left, right, T::one_impl(), threads);
    out
}

/// Adds `rows` times its transpose to the lower triangle of `sum`.
pub fn add_gram<T: Scalar + RealField>(sum: &mut DMatrix<T>, rows: MatRef<'_, T>) {
    use triangular::BlockStructure::{Rectangular, TriangularLower};
    let threads = threads_for(rows.nrows() * rows.nrows() * rows.ncols());
    let sum = view_mut(sum);
    let one = T::one_impl();
    let columns = rows.transpose();
    triangular::matmul(sum, TriangularLower, Accum::Add, rows, Rectangular, columns, Rectangular, one, threads);
}

/// `rows` times its transpose.
pub fn gram<T: Scalar + RealField>(rows: MatRef<'_, T>) -> DMatrix<T> {
    let mut sum = DMatrix::from_element(rows.nrows(), rows.nrows(), T::zero_impl());
    add_gram(&mut sum, rows);
    sum.fill_upper_triangle_with_lower_triangle();
    sum
}

/// The eigenvalues of a symmetric matrix, largest first, and its eigenvectors as columns.
pub fn eigen<T: Scalar + RealField>(matrix: &DMatrix<T>) -> Result<(Vec<T>, DMatrix<T>), FitError> {
    // faer can fail where many rows are zero, as those of constant features are. A small shift of
    // the diagonal cures that, and moves no vector.
    let shifted = || {
        let shift = view(matrix).norm_max() * T::from_f64_impl(1e-6);
        let mut matrix = matrix.clone();
        (0..matrix.nrows()).for_each(|k| matrix[(k, k)] += shift.clone());
        view(&matrix).self_adjoint_eigen(Side::Lower).map(|found| (found, shift))
    };
    let plain = view(matrix).self_adjoint_eigen(Side::Lower).map(|found| (found, T::zero_impl()));
    let (found, shift) = plain.or_else(|_| shifted()).map_err(|_| FitError::NotFinite)?;
    let values = found.S().column_vector().iter().rev().map(|value| value.clone() - shift.clone()).collect();
    Ok((values, owned(found.U().reverse_cols())))
}

/// As [`eigen`], for at least the `wanted` largest of a positive semi-definite matrix. A few of many
/// are found by subspace iteration, unless the spectrum is too flat for that to converge.
pub fn leading_eigen<T>(matrix: &DMatrix<T>, wanted: usize) -> Result<(Vec<T>, DMatrix<T>), FitError>
where
    T: Scalar + RealField + Copy + Into<f64>,
{
    const STEPS: usize = 6;
    /// Of a vector's residual, against its eigenvalue. Single precision leaves about half of this.
    const TOLERANCE: f64 = 5e-3;
    let size = matrix.nrows();
    let block = 2 * wanted + 16;
    if size < 1000 || 4 * block > size {
        return eigen(matrix);
    }
    let mut rng = SmallRng::seed_from_u64(0);
    let start = DMatrix::from_fn(size, block, |_, _| T::from_f64_impl(rng.random_range(-1.0..1.0)));
    let mut image = product(view(matrix), view(&start));
    for _ in 0..2 {
        let mut basis = start.clone();
        for _ in 0..STEPS {
            basis = orthonormal(&image);
            image = product(view(matrix), view(&basis));
        }
        let (values, turn) = eigen(&product(view(&basis).transpose(), view(&image)))?;
        let [vectors, images] = [&basis, &image].map(|columns| product(view(columns), view(&turn)));
        let has_converged = |k: usize| {
            let (value, pairs): (f64, _) =
                (values[k].into(), (0..size).map(|row| (images[(row, k)], vectors[(row, k)])));
            pairs.map(|(image, entry)| (image.into() - value * entry.into()).powi(2)).sum::<f64>().sqrt()
                <= TOLERANCE * value
        };
        if (0..wanted).all(has_converged) {
            return Ok((values, vectors));
        }
    }
    eigen(matrix)
}

/// An orthonormal basis whose first k columns span the first k given, for every k.
pub fn orthonormal<T: Scalar + RealField>(columns: &DMatrix<T>) -> DMatrix<T> {
    owned(view(columns).qr().compute_thin_Q().as_ref())
}

/// Makes each column's entry of largest magnitude positive, so that fits are repeatable.
pub fn fix_signs(columns: &mut Matrix) {
    for mut column in columns.column_iter_mut() {
        if column[column.iamax()] < 0.0 {
            column.neg_mut();
        }
    }
}

/// Handing a small product to other threads costs more than it saves.
fn threads_for(multiplications: usize) -> Par {
    if multiplications < 50_000_000 { Par::Seq } else { Par::rayon(0) }
}
