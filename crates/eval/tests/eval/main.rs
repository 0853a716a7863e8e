mod calls;
mod duplicates;
mod local_judge;
mod local_simulator;
mod probes;
mod scoring;
