mod calls;
mod duplicates;
mod local_judge;
mod probes;
mod scoring;
