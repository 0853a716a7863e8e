//! The real binary, on a scratch data folder, against scripted servers on loopback.

mod agents;
mod breakdowns;
mod cache;
mod cases;
mod chat;
mod commands;
mod connecting;
mod exports;
mod faults;
mod generation;
mod grading;
mod guides;
mod history;
mod judges;
mod judging;
mod local;
mod mishaps;
mod privacy;
mod rules;
mod sandbox;
mod selection;
mod simulators;
mod spending;
mod targets;
