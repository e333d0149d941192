//! The real binary, over HTTP. With `EIGENGATE_TEST_POSTGRES` set to a server's URL, each test runs
//! on a new database there, and the tests of replicas can run too (they are `--ignored` otherwise).

mod access;
mod backup;
mod collections;
mod commands;
mod crashes;
mod erasure;
mod events;
mod harness;
mod input;
mod keys;
mod limits;
mod recognition;
mod replicas;
mod subjects;
