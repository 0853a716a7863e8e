mod types;
mod worker;
