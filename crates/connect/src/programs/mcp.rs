//! The part of the Model Context Protocol that lists and calls tools, over standard input and
//! output: JSON-RPC, one message to a line.

use async_trait::async_trait;
use rehearsal_core::{ModelError, ToolDescription, ToolOutput, ToolServer, preview};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::process::{Process, TIME_LIMIT};
use crate::sse::without_bom;

/// A server may answer with an earlier version, in which tools work the same way.
const PROTOCOL_VERSION: &str = "2025-11-25";
const METHOD_NOT_FOUND: i32 = -32601;
const MAX_TOOLS: usize = 1000;

pub(super) struct Client {
    process: Process,
    last_id: u64,
    tools: Vec<ToolDescription>,
}

/// A request's result, or the message of the server's error.
type Answer = Result<Value, String>;

impl Client {
    pub async fn connect(process: Process) -> Result<Self, ModelError> {
        let mut client = Self { process, last_id: 0, tools: Vec::new() };
        match timeout(TIME_LIMIT, client.introduce()).await {
            Ok(introduced) => introduced.map(|()| client),
            Err(_) => Err(client.process.timed_out("answer as an MCP server")),
        }
    }

    async fn introduce(&mut self) -> Result<(), ModelError> {
        let greeting = json!({
            "protocolVersion": PROTOCOL_VERSION,
            "capabilities": {},
            "clientInfo": { "name": "rehearsal", "version": env!("CARGO_PKG_VERSION") },
        });
        self.require("initialize", greeting).await?;
        self.send(json!({ "method": "notifications/initialized" }));

        let mut page = self.require("tools/list", json!({})).await?;
        for _ in 0..MAX_TOOLS {
            self.take_tools(&page)?;
            match page["nextCursor"].as_str().filter(|cursor| !cursor.is_empty()) {
                _ if self.tools.len() > MAX_TOOLS => break,
                Some(cursor) => {
                    page = self.require("tools/list", json!({ "cursor": cursor })).await?
                }
                None if self.tools.is_empty() => {
                    return Err(self.process.fault("offers no tools; check its settings"));
                }
                None => return Ok(()),
            }
        }
        Err(self.process.fault(&format!("lists more than {MAX_TOOLS} tools or pages; offer fewer")))
    }

    fn take_tools(&mut self, page: &Value) -> Result<(), ModelError> {
        let tools = page["tools"].as_array();
        let tools: Option<Vec<_>> = tools.and_then(|tools| tools.iter().map(read_tool).collect());
        let unreadable = || {
            let fault = self.process.fault("sent an unreadable list of tools; mend the server");
            fault.with_raw(page.to_string())
        };
        let tools = tools.ok_or_else(unreadable)?;
        self.tools.extend(tools);
        Ok(())
    }

    async fn require(&mut self, method: &str, params: Value) -> Result<Value, ModelError> {
        self.request(method, params).await?.map_err(|refusal| {
            let refusal = preview(&refusal);
            self.process.fault(&format!(
                "refused {method} ({refusal}); it must serve tools by MCP {PROTOCOL_VERSION} or earlier"
            ))
        })
    }

    async fn request(&mut self, method: &str, params: Value) -> Result<Answer, ModelError> {
        self.last_id += 1;
        self.send(json!({ "id": self.last_id, "method": method, "params": params }));
        loop {
            let line = self.process.read_line().await?;
            // Servers print stray lines, although they should not.
            let Ok(mut message @ Value::Object(_)) = serde_json::from_slice(without_bom(&line))
            else {
                continue;
            };
            if message["method"].is_string() {
                self.serve(&message);
            } else if message["id"] == self.last_id {
                return Ok(match &message["error"] {
                    Value::Null => Ok(message["result"].take()),
                    error => {
                        Err(error["message"].as_str().map_or(error.to_string(), str::to_owned))
                    }
                });
            }
        }
    }

    /// Answers the server's own requests, for which it may be waiting. A notification has no id.
    fn serve(&self, request: &Value) {
        let Some(id) = request.get("id") else { return };
        self.send(if request["method"] == "ping" {
            json!({ "id": id, "result": {} })
        } else {
            json!({ "id": id, "error": { "code": METHOD_NOT_FOUND, "message": "Method not found" } })
        });
    }

    fn send(&self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.process.write(format!("{message}\n"));
    }
}

#[async_trait]
impl ToolServer for Client {
    fn tools(&self) -> &[ToolDescription] {
        &self.tools
    }

    async fn call(&mut self, name: &str, arguments: &Value) -> Result<ToolOutput, ModelError> {
        let params = json!({ "name": name, "arguments": arguments });
        let answer = timeout(TIME_LIMIT, self.request("tools/call", params)).await;
        match answer.unwrap_or_else(|_| Err(self.process.timed_out("answer")))? {
            Ok(result) => read_output(&result).ok_or_else(|| {
                let fault = self.process.fault("sent a result with no content; mend the server");
                fault.with_raw(result.to_string())
            }),
            Err(refusal) => Ok(ToolOutput { content: refusal, is_error: true }),
        }
    }
}

fn read_tool(tool: &Value) -> Option<ToolDescription> {
    let mut schema = tool["inputSchema"].as_object().cloned().unwrap_or_default();
    // Some providers refuse a tool whose schema lacks these.
    schema.entry("type").or_insert("object".into());
    schema.entry("properties").or_insert(json!({}));
    Some(ToolDescription {
        name: tool["name"].as_str()?.to_owned(),
        description: tool["description"].as_str().unwrap_or_default().to_owned(),
        parameters: schema.into(),
    })
}

/// The text that was written for a model, or else the structured content.
fn read_output(result: &Value) -> Option<ToolOutput> {
    let blocks = result["content"].as_array();
    let has_text = blocks.is_some_and(|blocks| blocks.iter().any(|it| text_of(it).is_some()));
    let content = match &result["structuredContent"] {
        structured if !has_text && !structured.is_null() => structured.to_string(),
        _ => blocks?.iter().map(describe).collect::<Vec<_>>().join("\n"),
    };
    Some(ToolOutput { content, is_error: result["isError"] == true })
}

fn text_of(block: &Value) -> Option<&str> {
    block["text"].as_str().or(block["resource"]["text"].as_str())
}

/// A transcript holds text, so an image or a sound is only named.
fn describe(block: &Value) -> String {
    let kind = block["type"].as_str().unwrap_or("content");
    match (text_of(block), block["uri"].as_str()) {
        (Some(text), _) => text.to_owned(),
        (None, Some(uri)) => format!("[{kind}: {uri}]"),
        (None, None) => format!("[{kind}]"),
    }
}
