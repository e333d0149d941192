//! Meshes, range scans and the fits behind them. Every surface is drawn by code.

mod fits;
mod formats;
mod geodesics;
mod recognition;
mod scans;
mod shapes;
