mod summary;
mod vectors;
