use serde::Serialize;

/// A share of trials, with its 95% Wilson interval. Trials that share a person are not independent,
/// so the true interval is somewhat wider.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Rate {
    pub count: usize,
    pub trials: usize,
    /// `None` when there were no trials.
    pub rate: Option<f64>,
    pub low: f64,
    pub high: f64,
}

impl Rate {
    pub fn new(count: usize, trials: usize) -> Self {
        const Z: f64 = 1.959_964;
        if trials == 0 {
            return Self { count, trials, rate: None, low: 0.0, high: 1.0 };
        }
        let n = trials as f64;
        let rate = count as f64 / trials as f64;
        let centre = rate + Z * Z / (2.0 * n);
        let half = Z * (rate * (1.0 - rate) / n + Z * Z / (4.0 * n * n)).sqrt();
        let [low, high] = [-half, half].map(|side| ((centre + side) / (1.0 + Z * Z / n)).clamp(0.0, 1.0));
        Self { count, trials, rate: Some(rate), low, high }
    }
}

impl FromIterator<bool> for Rate {
    fn from_iter<I: IntoIterator<Item = bool>>(flags: I) -> Self {
        let (count, trials) =
            flags.into_iter().fold((0, 0), |(count, trials), flag| (count + usize::from(flag), trials + 1));
        Self::new(count, trials)
    }
}

impl std::fmt::Display for Rate {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Some(rate) = self.rate else { return out.pad("no trials") };
        let digits = if self.high < 1e-4 { 4 } else { 2 };
        let [rate, low, high] = [rate, self.low, self.high].map(|share| 100.0 * share);
        out.pad(&format!("{rate:.digits$}% ({low:.digits$} to {high:.digits$}, of {})", self.trials))
    }
}
