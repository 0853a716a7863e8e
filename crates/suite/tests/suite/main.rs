//! Suite files, through the crate's public functions.
