mod duplicates;
mod probes;
mod scoring;
