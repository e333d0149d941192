//! Error rates, from distances and the truth alone. A smaller distance is a better match, and a
//! distance equal to the threshold is accepted. A picture that gave no distance counts as infinite.

mod ranks;
mod rate;
mod scores;

pub use ranks::{Ranks, ladder};
pub use rate::Rate;
pub use scores::{Operating, Scores, rank_of};
