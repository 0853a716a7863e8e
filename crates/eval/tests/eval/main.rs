mod calls;
mod duplicates;
mod hosted_simulator;
mod local_judge;
mod local_simulator;
mod probes;
mod scoring;
