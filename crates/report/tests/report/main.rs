mod changes;
mod coverage;
mod judges;
mod records;
mod summary;
mod trust;
mod vectors;
