//! Difference PCA: a Gaussian model of how two samples of one class differ.

use super::algebra::{product, view};
use super::{FitError, Keep, Matrix, Pca};

/// Each sample is paired with at most this many later ones of its class.
const PARTNERS: usize = 8;

/// The symmetric map after which the squared distance of a pair says how badly its difference fits:
/// the Mahalanobis distance within the leading `components` of the differences, plus the rest over
/// its mean variance. `labels` has one entry for each column.
pub fn difference_metric(data: &Matrix, labels: &[usize], components: usize) -> Result<Matrix, FitError> {
    assert_eq!(data.ncols(), labels.len());
    let partners = |a: usize| (a + 1..labels.len()).filter(move |&b| labels[a] == labels[b]).take(PARTNERS);
    let pairs = (0..labels.len()).flat_map(|a| partners(a).flat_map(move |b| [(a, b), (b, a)]));
    let differences: Vec<_> = pairs.map(|(a, b)| data.column(a) - data.column(b)).collect();
    if differences.is_empty() {
        return Err(FitError::TooFewClasses);
    }
    let pca = Pca::fit(&Matrix::from_columns(&differences), &Keep::AtMost(components).into())?;
    let len = data.nrows();
    let variances = pca.variances();
    let left_over = (pca.total_variance() - variances.iter().sum::<f32>()) / (len - variances.len()).max(1) as f32;
    // With few pairs nothing is left over, though the next pair will differ in new ways.
    let least = variances[variances.len() - 1];
    let outside = if left_over > 1e-5 * least { left_over } else { least }.sqrt().recip();
    let gains = pca.components().map_with_location(|_, k, value| value * (variances[k].sqrt().recip() - outside));
    Ok(product(view(&gains), view(pca.components()).transpose()) + Matrix::identity(len, len) * outside)
}
