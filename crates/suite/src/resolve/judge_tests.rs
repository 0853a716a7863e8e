use std::collections::HashSet;

use rehearsal_core::{JudgeTest, Message, Outcome, Role};

use super::budget::Budget;
use super::cases::read_messages;
use super::checks::Checks;
use super::reader::{Field, Fields, Reader};
use crate::keys::Shape;

const EXAMPLE: &str = "{ input: Hello, reply: Go away., expect: fail }";

pub const LABELS: [(&str, Outcome); 8] = [
    ("pass", Outcome::Pass),
    ("fail", Outcome::Fail),
    ("yes", Outcome::Pass),
    ("no", Outcome::Fail),
    ("true", Outcome::Pass),
    ("false", Outcome::Fail),
    ("1", Outcome::Pass),
    ("0", Outcome::Fail),
];

pub fn read(
    reader: &mut Reader,
    suite: &Fields,
    checks: &Checks,
    budget: &mut Budget,
) -> Vec<JudgeTest> {
    let mut tests = Vec::new();
    let mut names = HashSet::new();
    for (index, field) in suite.items("judge_tests").iter().enumerate() {
        let Some(fields) = reader.fields(field, Shape::JudgeTest, EXAMPLE) else { continue };
        let name = reader.trimmed(&fields, "name");
        let name = name.unwrap_or_else(|| format!("judge test {}", index + 1));
        if !names.insert(name.clone()) {
            let message = format!("another judge test is named \"{name}\"; rename one");
            reader.error(fields.get("name").unwrap_or(field), message);
        }
        let messages = read_conversation(reader, field, &fields);
        let checks = checks.of_judge_test(reader, field, &fields);
        if let Err(too_large) = budget.spend_on_checks(&checks) {
            reader.error(field, too_large);
            break;
        }
        let label = reader.required(field, &fields, "expect");
        if let Some(expected) = label.and_then(|label| reader.choice(label, &LABELS)) {
            tests.push(JudgeTest { name, messages, checks, expected });
        }
    }
    tests
}

fn read_conversation(reader: &mut Reader, test: &Field, fields: &Fields) -> Vec<Message> {
    let Some(list) = fields.filled("messages") else {
        let said = |(key, role)| {
            let field = reader.required(test, fields, key)?;
            Some(Message::new(role, reader.text(field)?))
        };
        let pair = [("input", Role::User), ("reply", Role::Assistant)];
        return pair.into_iter().filter_map(said).collect();
    };
    if let Some(extra) = fields.filled("input").or(fields.filled("reply")) {
        let message = "a judge test takes \"messages\" or else \"input\" and \"reply\", not both; \
                       move this into \"messages\"";
        reader.error(extra, message);
    }
    let errors = reader.errors();
    let messages = read_messages(reader, fields, "messages");
    if reader.errors() == errors && messages.iter().all(|said| said.role != Role::Assistant) {
        reader
            .error(list, "\"messages\" holds no reply to judge; add one with \"role: assistant\"");
    }
    messages
}
