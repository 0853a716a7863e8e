//! Results for calls that never reach a tool.

use jsonschema::Validator;
use rehearsal_core::{Message, ToolCall, ToolDescription, preview};
use serde_json::{Map, Value};

use super::{error_object, result_message};

/// Tells a refusal from a tool's own error, both for the chatbot and for the checks.
const EXECUTED: &str = "executed";
const MOST_PROBLEMS: usize = 5;

pub(crate) fn refusal(error: &str, explanation: &str) -> Message {
    let mut result = error_object(error);
    result["message"] = explanation.into();
    result[EXECUTED] = false.into();
    result_message(&result)
}

pub(crate) fn is_refusal(result: &Message) -> bool {
    result.tool_error && result.content.parse::<Value>().is_ok_and(|it| it[EXECUTED] == false)
}

pub(super) fn unknown_tool(call: &ToolCall, offered: &[ToolDescription]) -> Message {
    let names: Vec<_> = offered.iter().map(|tool| tool.name.as_str()).collect();
    let choice = match names.is_empty() {
        true => "There are no tools, so answer in words.".to_owned(),
        false => format!("The tools are: {}.", names.join(", ")),
    };
    refusal("unknown tool", &format!("No tool is named '{}'. {choice}", preview(&call.name)))
}

/// The call's arguments, or what is wrong with them.
pub(super) fn read_arguments<'a>(
    call: &'a ToolCall,
    validator: Option<&Validator>,
) -> Result<&'a Map<String, Value>, String> {
    let Value::Object(arguments) = &call.arguments else {
        let sent =
            call.arguments.as_str().map_or_else(|| call.arguments.to_string(), str::to_owned);
        return Err(format!("The arguments must be a JSON object, but were: {}", preview(&sent)));
    };
    let errors = validator.into_iter().flat_map(|it| it.iter_errors(&call.arguments));
    let problems: Vec<_> = errors
        .take(MOST_PROBLEMS)
        .map(|error| match error.instance_path().as_str().strip_prefix('/') {
            Some(name) => preview(&format!("{name}: {error}")),
            None => preview(&error.to_string()),
        })
        .collect();
    if problems.is_empty() { Ok(arguments) } else { Err(problems.join("; ")) }
}
