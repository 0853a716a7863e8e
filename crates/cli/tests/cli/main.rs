//! The real binary, on a scratch data folder, against scripted servers on loopback.

mod cases;
mod commands;
mod history;
mod judges;
mod local;
mod sandbox;
mod simulators;
