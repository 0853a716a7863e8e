//! The real binary, on a scratch data folder, against scripted servers on loopback.

mod agents;
mod cases;
mod breakdowns;
mod chat;
mod commands;
mod exports;
mod generation;
mod judging;
mod grading;
mod guides;
mod history;
mod judges;
mod local;
mod rules;
mod sandbox;
mod simulators;
