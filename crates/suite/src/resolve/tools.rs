//! The target's tools, and what the rest of a suite may say of them.

use std::collections::{BTreeSet, HashMap, HashSet};

use minijinja::Environment;
use rehearsal_core::{Case, MockRule, Tool, ToolBacking, ToolDescription, Tools};
use serde_json::{Map, Value};

use super::models::Models;
use super::reader::{Field, Fields, Reader};
use super::target::{Target, ToolCalls};
use super::{prompt, schemas, variables};
use crate::diagnostic::suggest;
use crate::keys::Shape;
use crate::limits::MAX_TOOL_STEPS;
use crate::yaml::Content;

const EXAMPLE: &str = "{ name: hours, description: Opening hours, mock: { result: 9 to 5 } }";
const DEFAULT_MAX_STEPS: u32 = 8;
const LONGEST_NAME: usize = 64;

/// Tools with mistakes are kept, so that the checks that name them are not reported as well.
pub struct Toolbox<'a> {
    pub tools: Tools,
    calls: ToolCalls,
    by_name: HashMap<String, usize>,
    /// What the state starts with, or some rule sets.
    state_names: BTreeSet<String>,
    /// Each rule's `when_state`, to be checked once every `set` is known.
    conditions: Vec<Field<'a>>,
    /// Names in templates that are no argument, and so should be variables.
    free_names: Vec<(Field<'a>, String)>,
    environment: &'a Environment<'a>,
}

impl<'a> Toolbox<'a> {
    pub fn read(
        reader: &mut Reader,
        models: &mut Models,
        environment: &'a Environment<'a>,
        target: &Target<'a>,
    ) -> Self {
        let (calls, target) = (target.tool_calls, &target.fields);
        let state = variables::map(reader, target, "state");
        let max_steps = reader.whole(target, "max_tool_steps", 1..=MAX_TOOL_STEPS);
        let max_steps = max_steps.unwrap_or(DEFAULT_MAX_STEPS);
        let mut toolbox = Self {
            state_names: state.keys().cloned().collect(),
            tools: Tools { state, max_steps, ..Tools::default() },
            calls,
            by_name: HashMap::new(),
            conditions: Vec::new(),
            free_names: Vec::new(),
            environment,
        };
        for item in target.items("tools") {
            let Some(fields) = reader.fields(&item, Shape::Tool, EXAMPLE) else { continue };
            match fields.get("mcp") {
                Some(command) => toolbox.add_server(reader, command, &fields),
                None => toolbox.add_tool(reader, models, &item, &fields),
            }
        }
        for condition in &toolbox.conditions {
            toolbox.check_state(reader, condition);
        }
        toolbox
    }

    /// Reads the name of a tool that the target should have.
    pub fn name(&self, reader: &mut Reader, field: &Field) -> Option<String> {
        let name = reader.text(field)?.trim();
        if self.calls == ToolCalls::Unseen {
            let cure = "say where its responses hold them, as in \"tool_calls: $.actions\"";
            reader.error(field, format!("the target's tool calls cannot be seen; {cure}"));
        }
        // The tools of a server, or of the user's own chatbot, are known only once it runs.
        if self.calls == ToolCalls::Declared
            && !self.by_name.contains_key(name)
            && self.tools.servers.is_empty()
        {
            let cure = match &self.tools.own[..] {
                [] => "add it to the \"tools\" of \"target\"".to_owned(),
                own => suggest(name, own.iter().map(|tool| &*tool.description.name)),
            };
            reader.error(field, format!("the target has no tool \"{name}\"; {cure}"));
        }
        Some(name.to_owned())
    }

    /// Reports each key of a map that the named tool does not take.
    pub fn check_arguments(&self, reader: &mut Reader, name: &str, arguments: &Field) {
        if let Some(&index) = self.by_name.get(name) {
            check_arguments(reader, &self.tools.own[index].description, arguments);
        }
    }

    /// Warns of each key of a map that the state can never hold.
    pub fn check_state(&self, reader: &mut Reader, values: &Field) {
        for (name, key) in values.keys().filter(|(name, _)| !self.state_names.contains(*name)) {
            let cure = match self.state_names.is_empty() {
                true => "add it to the target's \"state\" or to a rule's \"set\"".to_owned(),
                false => suggest(name, self.state_names.iter().map(String::as_str)),
            };
            reader.warn(&key, format!("the tools' state never holds \"{name}\"; {cure}"));
        }
    }

    /// Warns of each name in a template that nothing gives a value.
    pub fn check_templates(&self, reader: &mut Reader, cases: &[Case]) {
        if self.free_names.is_empty() || cases.is_empty() {
            return;
        }
        let variables: HashSet<_> = cases.iter().flat_map(|case| case.variables.keys()).collect();
        for (field, name) in self.free_names.iter().filter(|(_, name)| !variables.contains(name)) {
            let cure = "mend the name, or add it to \"parameters\" or \"variables\"";
            reader.warn(field, format!("\"{name}\" is neither an argument nor a variable; {cure}"));
        }
    }

    fn add_server(&mut self, reader: &mut Reader, command: &Field, fields: &Fields) {
        for (key, field) in fields.iter().filter(|(key, _)| *key != "mcp") {
            let cure = "remove it, or start a new item with \"- \"";
            let problem = "does not go with \"mcp\", as a server describes its own tools";
            reader.error(field, format!("\"{key}\" {problem}; {cure}"));
        }
        self.tools.servers.push(reader.command(command).unwrap_or_default());
    }

    fn add_tool(
        &mut self,
        reader: &mut Reader,
        models: &mut Models,
        item: &Field,
        fields: &Fields<'a>,
    ) {
        let description = ToolDescription {
            name: self.claim_name(reader, item, fields).unwrap_or_default(),
            description: reader.trimmed(fields, "description").unwrap_or_default(),
            parameters: schemas::of_parameters(reader, fields.filled("parameters"))
                .unwrap_or_default(),
        };
        let rules = fields.items("mock");
        let rules = rules.iter().filter_map(|rule| self.read_rule(reader, rule, &description));
        let rules = rules.collect();
        let model = models.role(reader, fields.filled("model"), None);
        let prompt = fields.filled("prompt").and_then(|field| {
            let text = reader.text(field)?;
            self.check_template(reader, field, &description);
            Some(text.to_owned())
        });
        match (fields.filled("mock"), fields.filled("prompt"), fields.filled("model")) {
            (Some(_), Some(prompt), _) => {
                reader.error(prompt, "a tool takes \"mock\" or \"prompt\", not both; remove one");
            }
            (Some(_), None, Some(model)) => {
                reader.error(model, "a mock needs no \"model\"; remove it, or use \"prompt\"");
            }
            (None, None, _) => {
                let message = "nothing answers this tool; give it canned results under \"mock\", \
                               or a \"prompt\" for a model";
                reader.error(&item.missing("mock"), message);
            }
            _ => {}
        }
        let backing = match prompt {
            Some(prompt) => ToolBacking::Model { prompt, model },
            None => ToolBacking::Mock { rules },
        };
        self.tools.own.push(Tool { description, backing });
    }

    fn claim_name(&mut self, reader: &mut Reader, tool: &Field, fields: &Fields) -> Option<String> {
        let field = reader.required(tool, fields, "name")?;
        let name = reader.text(field)?.trim();
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        if name.len() > LONGEST_NAME || !name.chars().all(is_allowed) {
            let cure = format!("use up to {LONGEST_NAME} of a-z, A-Z, 0-9, _ and -");
            reader.error(field, format!("models cannot call a tool named \"{name}\"; {cure}"));
        }
        if self.by_name.insert(name.to_owned(), self.tools.own.len()).is_some() {
            reader.error(field, format!("another tool is named \"{name}\"; rename one"));
        }
        Some(name.to_owned())
    }

    fn read_rule(
        &mut self,
        reader: &mut Reader,
        field: &Field<'a>,
        tool: &ToolDescription,
    ) -> Option<MockRule> {
        let errors = reader.errors();
        let example = "{ when: { city: Oslo }, result: { seats: 3 } }";
        let fields = reader.fields(field, Shape::MockRule, example)?;
        if fields.filled("set").is_none() && reader.errors() == errors {
            reader.required(field, &fields, "result");
        }
        if let Some(when) = fields.get("when") {
            check_arguments(reader, tool, when);
        }
        for templates in ["result", "set"].into_iter().filter_map(|key| fields.get(key)) {
            self.check_template(reader, templates, tool);
        }
        self.conditions.extend(fields.get("when_state").cloned());
        let set = variables::map(reader, &fields, "set");
        self.state_names.extend(set.keys().cloned());
        Some(MockRule {
            when: variables::map(reader, &fields, "when"),
            when_state: variables::map(reader, &fields, "when_state"),
            result: fields.get("result").map_or(Value::Null, |it| variables::value(reader, it)),
            set,
        })
    }

    /// Checks every text within a value.
    fn check_template(&mut self, reader: &mut Reader, field: &Field<'a>, tool: &ToolDescription) {
        let inner = match field.node.content() {
            Content::Scalar { text, .. } if text.contains('{') => {
                return self.check_text(reader, field, text, tool);
            }
            Content::List(_) => field.items(),
            _ => {
                let entries = field.node.merged_entries().into_iter();
                entries.map(|(entry, _)| field.child(&*entry.name, &entry.value)).collect()
            }
        };
        for field in &inner {
            self.check_template(reader, field, tool);
        }
    }

    fn check_text(
        &mut self,
        reader: &mut Reader,
        field: &Field<'a>,
        text: &'a str,
        tool: &ToolDescription,
    ) {
        let environment = self.environment;
        let Some(template) = prompt::compile(reader, environment, field, text) else { return };
        let Some(arguments) = arguments_of(tool) else { return };
        let is_global = |name: &str| environment.globals().any(|(global, _)| global == name);
        let used = BTreeSet::from_iter(template.undeclared_variables(false)).into_iter();
        let free = used.filter(|it| it != "state" && !arguments.contains_key(it) && !is_global(it));
        self.free_names.extend(free.map(|name| (field.clone(), name)));
    }
}

/// None if the schema does not list them all.
fn arguments_of(tool: &ToolDescription) -> Option<&Map<String, Value>> {
    let widens = ["additionalProperties", "patternProperties", "allOf", "anyOf", "oneOf", "$ref"];
    let is_open = widens.iter().any(|key| tool.parameters.get(key).is_some_and(|it| it != false));
    tool.parameters.get("properties")?.as_object().filter(|_| !is_open)
}

fn check_arguments(reader: &mut Reader, tool: &ToolDescription, arguments: &Field) {
    let Some(known) = arguments_of(tool) else { return };
    for (name, key) in arguments.keys().filter(|(name, _)| !known.contains_key(*name)) {
        let cure = match known.is_empty() {
            true => "add it to the tool's \"parameters\"".to_owned(),
            false => suggest(name, known.keys().map(String::as_str)),
        };
        reader.error(&key, format!("tool \"{}\" has no argument \"{name}\"; {cure}", tool.name));
    }
}
