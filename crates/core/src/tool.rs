//! The tools of a chatbot that is an agent, and the user's own programs.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{ModelError, ModelSpec};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Tools {
    pub own: Vec<Tool>,
    /// The command of each MCP server, which is started afresh for every conversation.
    pub servers: Vec<Vec<String>>,
    /// What the mock tools' state is when a conversation starts.
    pub state: Map<String, Value>,
    /// How often the chatbot may call tools before it replies. Past this, it has failed.
    pub max_steps: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    pub description: ToolDescription,
    pub backing: ToolBacking,
}

/// What a model is told of a tool.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolDescription {
    pub name: String,
    pub description: String,
    /// A JSON schema of type `object`.
    pub parameters: Value,
}

/// Templates see the case's variables, the call's arguments by name, and `state`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[expect(clippy::large_enum_variant, reason = "a plan has few tools")]
pub enum ToolBacking {
    /// The first rule that fits answers. With none, the result is a "not found" error object.
    Mock { rules: Vec<MockRule> },
    /// A model answers the filled-in template with JSON. Without a model, the target's does.
    Model { prompt: String, model: Option<ModelSpec> },
}

/// Each text within `result` and `set` is a template.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct MockRule {
    /// Arguments that the call must have.
    pub when: Map<String, Value>,
    /// Values that the state must have.
    pub when_state: Map<String, Value>,
    pub result: Value,
    /// Values to put into the state.
    pub set: Map<String, Value>,
}

/// Starts the programs that a suite names. A command is a program and its arguments, never a shell line.
#[async_trait]
pub trait Programs: Send + Sync {
    /// Runs a program to its end, with `input` on its standard input.
    async fn run(&self, command: &[String], input: &str) -> Result<ProgramExit, ModelError>;

    /// Starts an MCP server, which ends when it is dropped.
    async fn serve_tools(&self, command: &[String]) -> Result<Box<dyn ToolServer>, ModelError>;
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ProgramExit {
    /// Nothing if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

#[async_trait]
pub trait ToolServer: Send + Sync {
    fn tools(&self) -> &[ToolDescription];

    /// A tool's own refusal is an [`ToolOutput`]. The error is for a server that broke.
    async fn call(&mut self, name: &str, arguments: &Value) -> Result<ToolOutput, ModelError>;
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ToolOutput {
    pub content: String,
    pub is_error: bool,
}
