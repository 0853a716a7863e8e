//! The user's own program, as a chatbot or as a model. It reads a line of JSON, and writes one.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use async_trait::async_trait;
use rehearsal_core::{
    Case, CommandTarget, Finish, Message, Model, ModelError, ModelSpec, Reply, ReplyPaths, Request,
    TextSink, Usage,
};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::reading::{Paths, Reading};
use super::template::Scope;
use super::{Channel, Chatbot, rejected, time_limit};
use crate::Environment;
use crate::programs::{Launcher, Process};
use crate::reasoning::ReasoningFilter;
use crate::sse::without_bom;

pub(super) fn paths() -> Result<Paths, ModelError> {
    Paths::parse(&ReplyPaths {
        reply: Some("$.content".to_owned()),
        tool_calls: Some("$.tool_calls".to_owned()),
        ..ReplyPaths::default()
    })
}

pub(super) struct Program {
    process: Process,
    variables: Value,
}

pub(super) fn open(
    chatbot: &Chatbot,
    target: &CommandTarget,
    case: &Case,
) -> Result<Program, ModelError> {
    Ok(Program {
        process: chatbot.launcher.start(&target.command)?,
        variables: json!(case.variables),
    })
}

#[async_trait]
impl Channel for Program {
    async fn exchange(
        &mut self,
        chatbot: &Chatbot,
        scope: &Scope,
        reading: &mut Reading<'_>,
    ) -> Result<(), ModelError> {
        if self.process.has_unread_output() {
            return Err(self.process.fault("wrote more than one line for a turn; write only one"));
        }
        let line = json!({ "messages": scope.messages(), "variables": self.variables });
        reading.restart();
        self.process.write(format!("{line}\n"));
        let answer = read_answer(&mut self.process, chatbot.timeout, reading).await?;
        reading.take_whole(answer.to_string().as_bytes())
    }
}

async fn read_answer(
    process: &mut Process,
    limit: Duration,
    reading: &mut Reading<'_>,
) -> Result<Value, ModelError> {
    let filled_line = timeout(limit, async {
        loop {
            let line = process.read_line().await?;
            reading.receive(&line)?;
            if !line.trim_ascii().is_empty() {
                return Ok(line);
            }
        }
    });
    let line = filled_line.await.unwrap_or_else(|_| {
        Err(process.fault(&format!(
            "timed out after {} s; have it write a whole line and flush its output, or raise the \
             timeout",
            limit.as_secs_f64()
        )))
    })?;
    let Ok(answer @ Value::Object(_)) = serde_json::from_slice(without_bom(&line)) else {
        return Err(reading.malformed(
            "the program must answer with one line of JSON, like {\"content\": \"Hello\"}; write \
             anything else to standard error",
        ));
    };
    Ok(answer)
}

/// The program and the arguments of a `command` model.
pub fn command_of(spec: &ModelSpec) -> Vec<String> {
    // Backslashes separate folders on Windows, and escape nothing.
    let name = if cfg!(windows) { spec.name.replace('\\', "\\\\") } else { spec.name.clone() };
    spec.command.clone().or_else(|| shlex::split(&name)).unwrap_or_else(|| vec![spec.name.clone()])
}

/// A model that is the user's own program, which is started in `folder` for each call.
pub fn command_model(
    spec: &ModelSpec,
    folder: &Path,
    env: &Environment,
) -> Result<Arc<dyn Model>, ModelError> {
    let command = command_of(spec);
    if command.is_empty() {
        return Err(rejected(format!("{spec} names no program; write command:python3 model.py")));
    }
    // An edited script may answer differently, so its earlier answers must not be replayed.
    let versions: Vec<_> = command.iter().filter_map(|word| version(&folder.join(word))).collect();
    Ok(Arc::new(ProgramModel {
        fingerprint: format!("command:{} {}", json!(command), versions.join(" ")),
        command,
        launcher: Launcher::new(folder, env),
        paths: paths()?,
        timeout: time_limit(spec.timeout)?,
    }))
}

fn version(path: &Path) -> Option<String> {
    let file = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    let changed = file.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
    Some(format!("{}@{}", file.len(), changed.as_nanos()))
}

struct ProgramModel {
    command: Vec<String>,
    fingerprint: String,
    launcher: Launcher,
    paths: Paths,
    timeout: Duration,
}

#[async_trait]
impl Model for ProgramModel {
    fn fingerprint(&self) -> String {
        self.fingerprint.trim_end().to_owned()
    }

    async fn generate(&self, request: Request, on_text: TextSink<'_>) -> Result<Reply, ModelError> {
        let mut reading = Reading::new(&self.paths, self.launcher.secrets(), &|_| {});
        let reply = self.ask(&request, &mut reading).await.map_err(|it| reading.explain(it))?;
        if !reply.content.is_empty() {
            on_text(&reply.content);
        }
        Ok(reply)
    }
}

impl ProgramModel {
    async fn ask(&self, request: &Request, reading: &mut Reading<'_>) -> Result<Reply, ModelError> {
        let mut process = self.launcher.start(&self.command)?;
        process.write(format!("{}\n", question(request)));
        process.close_input();
        let mut answer = read_answer(&mut process, self.timeout, reading).await?;
        if request.schema.is_some() && answer["content"].is_object() {
            answer["content"] = answer["content"].to_string().into();
        }
        reading.take_whole(answer.to_string().as_bytes())?;
        let is_cut = answer["finish_reason"] == "length";
        let mut reply = Reply {
            usage: usage(&answer),
            finish: if is_cut { Finish::Length } else { Finish::Complete },
            latency_ms: reading.elapsed_ms(),
            ..Reply::default()
        };
        // What to do about an empty reply is for the model's role to decide.
        let is_blank = answer["content"].as_str().is_some_and(|text| text.trim().is_empty());
        if is_blank && answer["tool_calls"][0].is_null() {
            return Ok(reply);
        }
        let said = reading.finish(request.messages.len())?;
        let mut text = ReasoningFilter::default();
        for said in said.into_iter().filter(|said| said.tool_call_id.is_none()) {
            text.push(&said.content);
            reply.tool_calls.extend(said.tool_calls);
        }
        text.finish();
        Ok(Reply { content: text.answer().to_owned(), ..reply })
    }
}

fn question(request: &Request) -> Value {
    let entry = |said: &Message| {
        let mut entry = json!({ "role": said.role, "content": said.content });
        if !said.tool_calls.is_empty() {
            entry["tool_calls"] = json!(said.tool_calls);
        }
        if let Some(id) = &said.tool_call_id {
            entry["tool_call_id"] = json!(id);
        }
        entry
    };
    let messages: Vec<_> = request.messages.iter().map(entry).collect();
    let mut line = json!({ "messages": messages, "variables": {} });
    if !request.tools.is_empty() {
        line["tools"] = json!(request.tools);
    }
    let settings = [
        ("schema", json!(request.schema)),
        ("temperature", json!(request.temperature)),
        ("top_p", json!(request.top_p)),
        ("max_tokens", json!(request.max_tokens)),
    ];
    for (name, value) in settings.into_iter().filter(|(_, value)| !value.is_null()) {
        line[name] = value;
    }
    line
}

fn usage(answer: &Value) -> Option<Usage> {
    let count = |names: [&str; 2]| names.iter().find_map(|name| answer["usage"][name].as_u64());
    Some(Usage {
        input_tokens: count(["input_tokens", "prompt_tokens"])?,
        output_tokens: count(["output_tokens", "completion_tokens"])?,
    })
}
