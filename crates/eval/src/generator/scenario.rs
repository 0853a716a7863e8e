//! Words a case's brief from what some real users asked.

use minijinja::context;
use rehearsal_core::{Finish, Message, ModelError, ModelErrorKind, Request, on_one_line};
use serde_json::json;

use crate::Actor;
use crate::lenient_json::{self, Piece};
use crate::prompt::{object_schema, render};

const SCENARIO: &str = include_str!("prompts/scenario.txt");

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ScenarioWording {
    pub name: String,
    pub brief: String,
}

pub async fn word_scenario(
    generator: &Actor,
    requests: &[String],
) -> Result<ScenarioWording, ModelError> {
    let prompt = vec![Message::user(render(SCENARIO, context! { requests => requests.to_vec() }))];
    // Providers refuse the keywords that bound a text, and a small model needs them.
    let text = |pattern: &str| match generator.model.is_local() {
        true => json!({ "type": "string", "pattern": pattern }),
        false => json!({ "type": "string" }),
    };
    let fields = json!({
        // Asked for a "name", a small model gives that of a user.
        "topic": text(r"^[A-Za-z-]{1,20}( [A-Za-z-]{1,20}){0,4}$"),
        "brief": text(r#"^Wants to [^."\[\n]{5,240}\.$"#),
    });
    let request =
        Request { schema: Some(object_schema(fields)), ..generator.steady_request(prompt) };
    let reply = generator.ask(&request).await?;
    let wording = lenient_json::pieces(&reply.content).into_iter().find_map(|piece| {
        let Piece::Object(object, _) = piece else { return None };
        let field =
            |key: &str| Some(on_one_line(object.get(key)?.as_str()?)).filter(|it| !it.is_empty());
        Some(ScenarioWording { name: field("topic")?.to_lowercase(), brief: field("brief")? })
    });
    wording.filter(|_| reply.finish == Finish::Complete).ok_or_else(|| {
        let message = "the generator gave no topic and brief; try another model";
        ModelError::new(ModelErrorKind::Malformed, message).with_raw(reply.content)
    })
}
