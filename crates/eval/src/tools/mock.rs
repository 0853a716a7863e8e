//! A tool that answers from a list of rules.

use rehearsal_core::{Message, MockRule, ModelError};
use serde_json::{Map, Value};

use super::template::Scope;
use super::{error_object, has_all, result_message};

/// Answers by the first rule that fits. Its templates all see the state from before the call.
pub(super) fn answer(
    rules: &[MockRule],
    arguments: &Map<String, Value>,
    scope: &Scope,
    state: &mut Map<String, Value>,
) -> Result<Message, ModelError> {
    let fits =
        |rule: &&MockRule| has_all(&rule.when, arguments) && has_all(&rule.when_state, state);
    let Some(rule) = rules.iter().find(fits) else {
        return Ok(result_message(&error_object("not found")));
    };
    let result = scope.fill(&rule.result)?;
    state.extend(scope.fill_each(&rule.set)?);
    Ok(result_message(&result))
}
