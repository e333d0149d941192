use super::Rate;

/// Where the right subject stood for each probe, from 1; see [`super::rank_of`].
#[derive(Clone, Debug)]
pub struct Ranks(Vec<usize>);

impl Ranks {
    /// The probes whose right subject was among the `rank` nearest.
    pub fn within(&self, rank: usize) -> Rate {
        self.0.iter().map(|&place| place <= rank).collect()
    }
}

impl FromIterator<usize> for Ranks {
    fn from_iter<I: IntoIterator<Item = usize>>(places: I) -> Self {
        Self(places.into_iter().collect())
    }
}

/// 1, 2, 3, 5, 10, 20, 30, 50 and so on, ending with `last`.
pub fn ladder(last: usize) -> Vec<usize> {
    let rungs = (0..).flat_map(|power| [1, 2, 3, 5].map(|rung| rung * 10usize.pow(power)));
    rungs.take_while(|&rung| rung < last).chain([last]).collect()
}
