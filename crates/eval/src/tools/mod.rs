//! The tools of one conversation: what is offered, and what answers each call.

mod likeness;
mod mock;
mod model_backed;
mod refusal;
mod template;

use std::collections::{BTreeMap, HashMap};
use std::time::Instant;

use jsonschema::Validator;
use rehearsal_core::{
    Message, MockRule, ModelError, ModelErrorKind, Programs, Role, ToolBacking, ToolCall,
    ToolDescription, ToolServer, Tools,
};
use serde_json::{Map, Value, json};

pub(crate) use self::likeness::has_all;
use self::model_backed::ModelBacked;
pub(crate) use self::refusal::{is_refusal, refusal};
use self::template::Scope;
use crate::Actor;

pub(crate) struct Toolbox {
    offered: Vec<ToolDescription>,
    /// One for each of `offered`.
    handlers: Vec<Handler>,
    servers: Vec<Box<dyn ToolServer>>,
    variables: BTreeMap<String, Value>,
    state: Map<String, Value>,
}

struct Handler {
    /// Nothing for a server's schema that we cannot read, which the server then enforces alone.
    validator: Option<Validator>,
    backing: Backing,
}

enum Backing {
    Mock(Vec<MockRule>),
    Model(Box<ModelBacked>),
    /// The position in `Toolbox::servers`.
    Server(usize),
}

impl Toolbox {
    /// Starts afresh. A model-backed tool that `models` does not name uses `target`.
    pub async fn open(
        tools: &Tools,
        target: &Actor,
        models: &HashMap<String, Actor>,
        programs: &dyn Programs,
        variables: &BTreeMap<String, Value>,
    ) -> Result<Self, ModelError> {
        let mut toolbox = Self {
            offered: Vec::new(),
            handlers: Vec::new(),
            servers: Vec::new(),
            variables: variables.clone(),
            state: tools.state.clone(),
        };
        for tool in &tools.own {
            let name = &tool.description.name;
            let backing = match &tool.backing {
                ToolBacking::Mock { rules } => Backing::Mock(rules.clone()),
                ToolBacking::Model { prompt, model } => {
                    let actor = models.get(name).unwrap_or(target);
                    Backing::Model(Box::new(ModelBacked::new(prompt, actor, model.as_ref())))
                }
            };
            toolbox.offer(&tool.description, backing)?;
        }
        for (index, command) in tools.servers.iter().enumerate() {
            let server = programs.serve_tools(command).await?;
            for tool in server.tools() {
                toolbox.offer(tool, Backing::Server(index))?;
            }
            toolbox.servers.push(server);
        }
        Ok(toolbox)
    }

    fn offer(&mut self, tool: &ToolDescription, backing: Backing) -> Result<(), ModelError> {
        let name = &tool.name;
        let refuse = |message| Err(ModelError::new(ModelErrorKind::Rejected, message));
        if self.offered.iter().any(|other| other.name == *name) {
            return refuse(format!("two of its tools are named \"{name}\"; rename one"));
        }
        let validator = match (jsonschema::validator_for(&tool.parameters), &backing) {
            (Ok(validator), _) => Some(validator),
            (Err(_), Backing::Server(_)) => None,
            (Err(problem), _) => {
                return refuse(format!(
                    "the parameters of its tool \"{name}\" are not a JSON schema ({problem}); \
                     mend them in the suite"
                ));
            }
        };
        self.offered.push(tool.clone());
        self.handlers.push(Handler { validator, backing });
        Ok(())
    }

    /// Brings the mock tools' state to where these messages left it. No other tool is called again.
    pub async fn catch_up(&mut self, messages: &[Message]) -> Result<(), ModelError> {
        for call in messages.iter().flat_map(|message| &message.tool_calls) {
            let at = self.offered.iter().position(|tool| tool.name == call.name);
            if at.is_some_and(|at| matches!(self.handlers[at].backing, Backing::Mock(_))) {
                self.run(call, 0).await?;
            }
        }
        Ok(())
    }

    pub fn offered(&self) -> &[ToolDescription] {
        &self.offered
    }

    /// Nothing if no tool could have any.
    pub fn state(&self) -> Option<Value> {
        let has_mock = self.handlers.iter().any(|it| matches!(it.backing, Backing::Mock(_)));
        (has_mock || !self.state.is_empty()).then(|| self.state.clone().into())
    }

    /// The result of a call, right or wrong. The error is for a tool that broke, through no fault
    /// of the chatbot.
    pub async fn run(&mut self, call: &ToolCall, seed: u64) -> Result<Message, ModelError> {
        let Some(index) = self.offered.iter().position(|tool| tool.name == call.name) else {
            return Ok(refusal::unknown_tool(call, &self.offered));
        };
        let Handler { validator, backing } = &self.handlers[index];
        let arguments = match refusal::read_arguments(call, validator.as_ref()) {
            Ok(arguments) => arguments,
            Err(problem) => return Ok(refusal("invalid arguments", &problem)),
        };
        let scope =
            || Scope::new(&self.variables, &self.state, arguments, &self.offered[index].parameters);
        let result = match backing {
            Backing::Mock(rules) => mock::answer(rules, arguments, &scope(), &mut self.state),
            Backing::Model(tool) => tool.answer(&scope(), seed).await,
            Backing::Server(server) => ask_server(self.servers[*server].as_mut(), call).await,
        };
        result.map_err(|error| {
            let message = format!("its tool \"{}\" broke: {}", call.name, error.message);
            ModelError { message, ..error }
        })
    }
}

async fn ask_server(server: &mut dyn ToolServer, call: &ToolCall) -> Result<Message, ModelError> {
    let started = Instant::now();
    let output = server.call(&call.name, &call.arguments).await?;
    Ok(Message {
        tool_error: output.is_error,
        latency_ms: Some(started.elapsed().as_millis() as u64),
        ..Message::new(Role::Tool, output.content)
    })
}

/// Text is sent as it is, and any other value as JSON.
fn result_message(result: &Value) -> Message {
    let content = result.as_str().map_or_else(|| result.to_string(), str::to_owned);
    let tool_error = match &result["error"] {
        Value::Null | Value::Bool(false) => false,
        error => error != "",
    };
    Message { tool_error, ..Message::new(Role::Tool, content) }
}

fn error_object(error: &str) -> Value {
    json!({ "status": 400, "error": error })
}
