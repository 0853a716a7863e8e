mod types;
#[allow(dead_code, reason = "only its declarations are read")]
#[path = "../../src/wire.rs"]
mod wire;
mod worker;
