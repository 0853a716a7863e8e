mod calls;
mod duplicates;
mod probes;
mod scoring;
