use faer::{Side, linalg::solvers::Solve};

use super::algebra::{add_gram, owned, product, view};
use super::{FitError, Linear, Matrix};

/// Ridge regression with an intercept. It is fed in batches, so memory does not grow with the data.
pub struct Ridge {
    /// Subtracted from every input, to keep single-precision sums exact enough.
    origin: Option<nalgebra::DVector<f32>>,
    gram: Matrix,
    cross: Matrix,
}

impl Ridge {
    pub fn new(inputs: usize, outputs: usize) -> Self {
        let gram = Matrix::zeros(inputs + 1, inputs + 1);
        let cross = Matrix::zeros(inputs + 1, outputs);
        Self { origin: None, gram, cross }
    }

    /// Both hold one sample in each column.
    pub fn add(&mut self, mut inputs: Matrix, targets: &Matrix) {
        let origin = self.origin.get_or_insert_with(|| inputs.column_mean());
        inputs.column_iter_mut().for_each(|mut input| input -= &*origin);
        let inputs = inputs.insert_row(origin.len(), 1.0);
        add_gram(&mut self.gram, view(&inputs));
        self.cross += product(view(&inputs), view(targets).transpose());
    }

    /// `penalty` is relative to the mean variance of the inputs, and must be above zero.
    pub fn solve(mut self, penalty: f32) -> Result<Linear, FitError> {
        let origin = self.origin.ok_or(FitError::TooFewSamples)?;
        let inputs = origin.len();
        let ridge = penalty * self.gram.diagonal().rows(0, inputs).mean();
        (0..inputs).for_each(|i| self.gram[(i, i)] += ridge);
        let factors = view(&self.gram).llt(Side::Lower).map_err(|_| FitError::TooFewSamples)?;
        let solution = owned(factors.solve(view(&self.cross)).as_ref());
        let intercept: Vec<f32> = solution.row(inputs).iter().copied().collect();
        Ok(Linear::centred(&solution.remove_row(inputs), origin.as_slice()).shifted(&intercept))
    }
}
