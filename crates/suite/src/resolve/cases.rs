use std::collections::HashSet;
use std::ops::ControlFlow;

use rehearsal_core::{Augmenter, Case, Message, Persona, Role};

use super::brand::Origins;
use super::budget::{Budget, Copies};
use super::checks::Checks;
use super::data::Source;
use super::matrix::Matrix;
use super::personas::Personas;
use super::prompt::Prompt;
use super::reader::{Field, Fields, Reader};
use super::target::USE_MESSAGES;
use super::variables::{self, Variables};
use super::{augmenters, users};
use crate::keys::Shape;

const EXAMPLE: &str = "{ name: hours, input: When do you open? }";

/// What the suite gives to each of its cases.
pub struct Shared<'a> {
    pub prompt: Option<Prompt<'a>>,
    pub takes_history: bool,
    pub variables: Variables,
    pub matrix: Matrix,
    pub augmenters: Vec<Augmenter>,
    pub personas: Personas,
    pub origins: Origins<'a>,
    pub checks: Checks<'a>,
    pub budget: Budget,
}

/// Reads the cases, each once for every cell of its matrix, persona and augmenter.
pub fn read<'a>(
    reader: &mut Reader,
    suite: &Field,
    fields: &Fields<'a>,
    sources: &'a [Source<'a>],
    shared: &mut Shared<'a>,
) -> Vec<Case> {
    let items = fields.items("cases");
    if items.is_empty() && fields.filled("cases_from").is_none_or(|it| it.items().is_empty()) {
        let place = fields.get("cases").cloned().unwrap_or_else(|| suite.missing("cases"));
        if fields.filled("brand").is_some() {
            let cure = "generate them from its brand (command line: `rehearsal generate`)";
            reader.warn(&place, format!("the suite has no cases yet; {cure}"));
        } else {
            let cure = format!("list some under \"cases\", as in {EXAMPLE}");
            reader.error(&place, format!("the suite has no cases; {cure}"));
        }
    }
    let mut cases = Cases::default();
    for field in &items {
        if cases.read(reader, field, shared).is_break() {
            return cases.all;
        }
    }
    for Source { field: source, cases: rows } in sources {
        let mut counts = [0; 2];
        for (place, row) in rows {
            let flow = reader.in_row(source, place, &mut counts, |reader| match row {
                Ok(node) => cases.read(reader, &Field { node, path: source.path.clone() }, shared),
                Err(problem) => {
                    reader.error(source, problem);
                    ControlFlow::Continue(())
                }
            });
            if flow.is_break() {
                return cases.all;
            }
        }
    }
    cases.all
}

#[derive(Default)]
struct Cases {
    all: Vec<Case>,
    names: HashSet<String>,
    /// How many have been read, however many copies they gave.
    written: usize,
}

impl Cases {
    /// Breaks once the suite is too large.
    fn read<'a>(
        &mut self,
        reader: &mut Reader,
        field: &Field<'a>,
        shared: &mut Shared<'a>,
    ) -> ControlFlow<()> {
        self.written += 1;
        if let Some(fields) = reader.fields(field, Shape::Case, EXAMPLE) {
            let name = reader.trimmed(&fields, "name");
            let name = name.unwrap_or_else(|| format!("case {}", self.written));
            if let Err(too_large) = self.add(reader, field, &fields, name, shared) {
                reader.error(field, too_large);
                return ControlFlow::Break(());
            }
        }
        ControlFlow::Continue(())
    }

    fn add<'a>(
        &mut self,
        reader: &mut Reader,
        field: &Field<'a>,
        fields: &Fields<'a>,
        name: String,
        shared: &mut Shared<'a>,
    ) -> Result<(), String> {
        let name_field = fields.get("name").unwrap_or(field);
        let is_unique = self.claim(reader, name_field, &name);
        let mut case = read_case(reader, field, fields, name, shared);
        let matrix = shared.matrix.under(Matrix::read(reader, fields), &case.variables);
        let own_variables = std::mem::replace(&mut case.variables, shared.variables.clone());
        case.variables.extend(own_variables);
        let personas = read_personas(reader, fields, &case, &shared.personas);
        let own_augmenters = augmenters::read(reader, fields);
        let augmenters = own_augmenters.as_ref().unwrap_or(&shared.augmenters);

        let copies = Copies::of(&personas, augmenters);
        shared.budget.admit(&case, matrix.cells(), &copies)?;
        for index in 0..matrix.cells() {
            let errors = reader.errors();
            let mut cell = case.clone();
            if let Some(values) = matrix.fill(index, &mut cell.variables) {
                cell.name = format!("{} [{values}]", case.name);
                cell.parent = Some(case.name.clone());
                if is_unique {
                    self.claim(reader, name_field, &cell.name);
                }
            }
            let prompt = shared.prompt.as_mut();
            cell.system =
                prompt.and_then(|it| it.render(reader, field, &cell.name, &cell.variables));
            shared.budget.spend(&cell, &copies)?;
            self.push_copies(cell, &personas, augmenters);
            // The other cells would only repeat the mistake.
            if reader.errors() > errors {
                break;
            }
        }
        Ok(())
    }

    /// False if the name is taken.
    fn claim(&mut self, reader: &mut Reader, field: &Field, name: &str) -> bool {
        let is_new = self.names.insert(name.to_owned());
        if !is_new {
            reader.error(field, format!("another case is named \"{name}\"; rename one"));
        }
        is_new
    }

    fn push_copies(&mut self, mut cell: Case, personas: &[&Persona], augmenters: &[Augmenter]) {
        for index in 0..personas.len().max(1) {
            if let (Some(user), Some(&persona)) = (&mut cell.user, personas.get(index)) {
                user.persona = persona.clone();
            }
            let variants = [None].into_iter().chain(augmenters.iter().cloned().map(Some));
            self.all.extend(variants.map(|augmenter| Case { augmenter, ..cell.clone() }));
        }
    }
}

/// A case as it is written, with only its own variables and no prompt yet.
fn read_case<'a>(
    reader: &mut Reader,
    field: &Field<'a>,
    fields: &Fields<'a>,
    name: String,
    shared: &mut Shared<'a>,
) -> Case {
    let variables = variables::read(reader, fields);
    let history = read_messages(reader, fields, "history");
    if let Some(field) =
        fields.get("history").filter(|_| !history.is_empty() && !shared.takes_history)
    {
        let problem = format!("the history of case \"{name}\" would never reach the chatbot");
        reader.error(field, format!("{problem}; {USE_MESSAGES}, or send it as \"inputs\""));
    }
    let history = history.into_iter().map(|said| Message { history: true, ..said }).collect();
    let inputs = input_fields(reader, fields);
    let user = users::read(reader, field, fields, inputs.len());
    if inputs.is_empty() && user.is_none() {
        let cure = "add \"input\" or \"inputs\", or describe a simulated \"user\"";
        reader
            .error(&field.missing("input"), format!("case \"{name}\" has nothing to send; {cure}"));
    }
    let inputs = inputs.iter().filter_map(|item| reader.text(item)).map(str::to_owned).collect();
    let checks = shared.checks.of_case(reader, field, fields, &name);
    let lineage = shared.origins.lineage(reader, fields);
    // Only generating heeds it, so a plan has no use for it.
    reader.flag(fields, "pinned");
    Case { name, lineage, variables, history, inputs, user, checks, ..Case::default() }
}

pub fn read_messages(reader: &mut Reader, owner: &Fields, key: &str) -> Vec<Message> {
    owner.items(key).iter().filter_map(|item| read_message(reader, item)).collect()
}

fn read_message(reader: &mut Reader, field: &Field) -> Option<Message> {
    let fields = reader.fields(field, Shape::Message, "{ role: user, content: Hello }")?;
    let roles = [Role::User, Role::Assistant, Role::System].map(|role| (role.as_str(), role));
    let role = reader.required(field, &fields, "role").and_then(|role| reader.choice(role, &roles));
    let content = reader.required(field, &fields, "content").and_then(|text| reader.text(text));
    Some(Message::new(role?, content?))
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

fn read_personas<'p>(
    reader: &mut Reader,
    fields: &Fields,
    case: &Case,
    all: &'p Personas,
) -> Vec<&'p Persona> {
    let names = fields.filled("persona").map(Field::items).unwrap_or_default();
    if names.is_empty() && case.user.is_some() {
        return vec![all.default_persona()];
    }
    all.named(reader, &names)
}
