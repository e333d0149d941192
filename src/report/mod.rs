//! Pictures and plots, drawn once for the console and the command line.

mod axis;
pub mod gallery;
pub mod model;
mod plot;
mod tile;
