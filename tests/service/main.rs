//! The real binary, over HTTP. With `EIGENGATE_TEST_POSTGRES` set to a server's URL, each test runs
//! on a new database there, and the tests of replicas can run too (they are `--ignored` otherwise).
//! With `EIGENGATE_TEST_MODELS` set to a folder that holds SFace, each site starts on that model.

mod access;
mod approval;
mod backup;
mod checks;
mod collections;
mod commands;
mod compreface;
mod crashes;
mod damage;
mod door_rules;
mod doors;
mod entries;
mod erasure;
mod events;
mod harness;
mod input;
mod keys;
mod library;
mod limits;
mod liveness;
mod lockout;
mod lost_connections;
mod networks;
mod recognition;
mod replicas;
mod review;
mod staff_list;
mod subjects;
mod training;
mod upgrade;
mod visitors;
