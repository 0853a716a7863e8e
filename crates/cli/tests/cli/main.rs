//! The real binary, on a scratch data folder, against scripted servers on loopback.

mod agents;
mod breakdowns;
mod cases;
mod chat;
mod commands;
mod exports;
mod generation;
mod grading;
mod guides;
mod history;
mod judges;
mod judging;
mod local;
mod rules;
mod sandbox;
mod simulators;
