//! Pictures and plots, drawn once for the console and the command line.

mod axis;
pub mod blocks;
pub mod compression;
pub mod evaluation;
pub mod gallery;
pub mod inspection;
pub mod marks;
mod mesh;
pub mod model;
pub mod modes;
mod page;
mod plot;
pub mod survey;
mod table;
mod tile;

pub use axis::rounded;
pub use page::Page;
pub use table::Table;
pub use tile::Canvas;
