use std::collections::HashSet;

use rehearsal_core::{Case, Message, Persona, Role, SimulatedUser};

use super::checks::Checks;
use super::personas::Personas;
use super::prompt::Prompt;
use super::reader::{Field, Fields, Reader};
use super::variables::{self, Variables};
use crate::keys::Shape;
use crate::limits::{BYTES_PER_VALUE, MAX_CONVERSATIONS, MAX_PLAN_BYTES, MAX_TURNS, MIB};

const EXAMPLE: &str = "{ name: hours, input: When do you open? }";
const DEFAULT_MAX_TURNS: u32 = 6;

/// What the suite gives to each of its cases.
pub struct Shared<'a> {
    pub prompt: Option<Prompt<'a>>,
    pub variables: Variables,
    pub personas: Personas,
    pub checks: Checks,
    pub trials: u32,
}

/// Reads the cases, each once for every persona that plays it.
pub fn read(reader: &mut Reader, suite: &Field, fields: &Fields, mut shared: Shared) -> Vec<Case> {
    let items = fields.items("cases");
    if items.is_empty() {
        let place = fields.get("cases").cloned().unwrap_or_else(|| suite.missing("cases"));
        reader.error(
            &place,
            format!("the suite has no cases; list some under \"cases\", as in {EXAMPLE}"),
        );
    }
    let mut cases = Vec::new();
    let mut names = HashSet::new();
    let mut budget = Budget { trials: shared.trials, conversations: 0, bytes: 0 };
    for (index, field) in items.iter().enumerate() {
        let Some(fields) = reader.fields(field, Shape::Case, EXAMPLE) else { continue };
        let name = match reader.optional_text(&fields, "name") {
            Some(name) => name.trim().to_owned(),
            None => format!("case {}", index + 1),
        };
        if !names.insert(name.clone()) {
            let message = format!("another case is named \"{name}\"; rename one");
            reader.error(fields.get("name").unwrap_or(field), message);
        }
        let case = read_case(reader, field, &fields, name, &mut shared);
        let personas = read_personas(reader, &fields, &shared.personas);
        if let Err(problem) = budget.spend(&case, &personas) {
            reader.error(field, problem);
            break;
        }
        match &case.user {
            None => cases.push(case),
            Some(user) => cases.extend(personas.into_iter().map(|persona| Case {
                user: Some(SimulatedUser { persona: persona.clone(), ..user.clone() }),
                ..case.clone()
            })),
        }
    }
    cases
}

/// All of a case but its user's persona.
fn read_case(
    reader: &mut Reader,
    field: &Field,
    fields: &Fields,
    name: String,
    shared: &mut Shared,
) -> Case {
    let mut variables = shared.variables.clone();
    variables.extend(variables::read(reader, fields));
    let prompt = shared.prompt.as_mut();
    let system = prompt.and_then(|prompt| prompt.render(reader, field, &name, &variables));
    let history = fields.items("history");
    let history = history.iter().filter_map(|item| read_message(reader, item)).collect();
    let inputs = input_fields(reader, fields);
    let user = read_user(reader, field, fields, inputs.len());
    if inputs.is_empty() && user.is_none() {
        let cure = "add \"input\" or \"inputs\", or describe a simulated \"user\"";
        reader
            .error(&field.missing("input"), format!("case \"{name}\" has nothing to send; {cure}"));
    }
    let inputs = inputs.iter().filter_map(|item| reader.text(item)).map(str::to_owned).collect();
    let checks = shared.checks.of_case(reader, field, fields);
    Case { name, variables, system, history, inputs, user, checks }
}

fn read_message(reader: &mut Reader, field: &Field) -> Option<Message> {
    let fields = reader.fields(field, Shape::Message, "{ role: user, content: Hello }")?;
    let roles = [Role::User, Role::Assistant, Role::System].map(|role| (role.as_str(), role));
    let role = reader.required(field, &fields, "role").and_then(|role| reader.choice(role, &roles));
    let content = reader.required(field, &fields, "content").and_then(|text| reader.text(text));
    Some(Message { history: true, ..Message::new(role?, content?) })
}

fn input_fields<'a>(reader: &mut Reader, fields: &Fields<'a>) -> Vec<Field<'a>> {
    let inputs = fields.items("inputs");
    match fields.get("input") {
        Some(input) if inputs.is_empty() => return vec![input.clone()],
        Some(input) => reader.error(
            input,
            "a case takes \"input\" or \"inputs\", not both; move this message into \"inputs\"",
        ),
        None => {}
    }
    inputs
}

fn persona_fields<'a>(fields: &Fields<'a>) -> Vec<Field<'a>> {
    fields.filled("persona").map(Field::items).unwrap_or_default()
}

fn read_personas<'p>(reader: &mut Reader, fields: &Fields, all: &'p Personas) -> Vec<&'p Persona> {
    let names = persona_fields(fields);
    if names.is_empty() && fields.get("user").is_some() {
        return vec![all.default_persona()];
    }
    all.named(reader, &names)
}

fn read_user(
    reader: &mut Reader,
    case: &Field,
    fields: &Fields,
    inputs: usize,
) -> Option<SimulatedUser> {
    let simulated = fields.get("user").is_some() || !persona_fields(fields).is_empty();
    let brief = fields.get("user").and_then(|field| reader.text(field));
    let written = fields.filled("max_turns");
    let limit = match written {
        Some(_) => reader.whole(fields, "max_turns", 1..=MAX_TURNS),
        None => simulated.then_some(DEFAULT_MAX_TURNS),
    };
    if let Some(limit) = limit {
        let place = written.cloned().unwrap_or_else(|| case.missing("max_turns"));
        let stated = format!("\"max_turns\" is {limit}");
        if (limit as usize) < inputs {
            let message = format!("{stated}, but there are {inputs} inputs to send; raise it");
            reader.error(&place, message);
        } else if !simulated {
            let cure = "add \"user\" or \"persona\", or remove it";
            reader.warn(&place, format!("\"max_turns\" only limits a simulated user; {cure}"));
        } else if limit as usize == inputs {
            let message = format!("{stated}, which leaves the simulated user no turn; raise it");
            reader.warn(&place, message);
        }
    }
    simulated.then(|| SimulatedUser {
        brief: brief.map(|text| text.trim().to_owned()),
        persona: Persona::default(),
        max_turns: limit.unwrap_or(DEFAULT_MAX_TURNS),
    })
}

/// A small file can ask for a huge plan, since cases multiply by personas and trials.
struct Budget {
    trials: u32,
    conversations: u64,
    bytes: usize,
}

impl Budget {
    fn spend(&mut self, case: &Case, personas: &[&Persona]) -> Result<(), String> {
        let copies = personas.len().max(1);
        self.conversations += copies as u64 * u64::from(self.trials);
        if self.conversations > MAX_CONVERSATIONS {
            return Err(format!(
                "with this case the suite has over {MAX_CONVERSATIONS} conversations; use fewer \
                 trials or personas, or split the suite"
            ));
        }
        let described =
            personas.iter().map(|one| one.name.len() + one.goal.len() + one.style.len());
        let bytes = size(case).saturating_mul(copies).saturating_add(described.sum());
        self.bytes = self.bytes.saturating_add(bytes);
        if self.bytes > MAX_PLAN_BYTES {
            return Err(format!(
                "with this case the suite takes over {} MiB, as each case has a copy of the \
                 prompt, variables and checks; split the suite",
                MAX_PLAN_BYTES / MIB
            ));
        }
        Ok(())
    }
}

/// Roughly the memory that a case takes.
fn size(case: &Case) -> usize {
    let brief = case.user.iter().flat_map(|user| &user.brief);
    let history = case.history.iter().map(|message| &message.content);
    let texts = [&case.name].into_iter().chain(&case.system).chain(&case.inputs);
    let texts = texts.chain(brief).chain(history).map(String::len);
    let lengths = texts.chain(case.checks.iter().map(|check| check.label().len()));
    lengths.map(|length| BYTES_PER_VALUE + length).sum::<usize>() + variables::size(&case.variables)
}
