//! `evaluate`, `find`, `explore` and `compress`, through the real binary. Every face is drawn by code.
#![cfg(feature = "server")]

mod bench;
mod compress;
mod evaluate;
mod explore;
mod find;
mod tables;
