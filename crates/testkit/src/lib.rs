//! Scripted servers on loopback, which stand in for hosted models in tests.
//!
//! Only tests depend on this crate. It depends on no other crate of the workspace, so that what
//! it sends is never shaped by the code under test.

mod answer;
mod call;
mod server;
mod socket;

pub use answer::Answer;
pub use call::Call;
pub use server::ChatServer;
pub use socket::{Peer, socket_server};

/// An MCP server for `sh`, with the tools `count`, `weather`, `photo`, `sulk` and `crash`. It
/// writes its process id to `server.pid`.
pub const MCP_SERVER: &str = include_str!("mcp-server.sh");
