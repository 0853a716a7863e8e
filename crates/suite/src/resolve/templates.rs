//! The templates of a request: the names that they use, and the credentials that they must not hold.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::LazyLock;

use minijinja::value::Serde;
use minijinja::{Environment, ErrorKind, Template};
use regex::{Captures, Regex};
use rehearsal_core::Case;
use serde_json::{Value, json};

use super::prompt;
use super::reader::{Field, Reader};
use crate::credentials::{Place, is_credential};
use crate::diagnostic::{Step, suggest};

const BUILT_IN: [&str; 5] = ["message", "messages", "conversation_id", "session_id", "env"];
/// Stands for an expression whose value is not known until the run, and so is not in the suite.
const UNSTORED: &str = "\u{fdd0}";

static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}"));
static FROM_ENV: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u:\b)env\."));
static SPOKEN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?-u:\b)(session_id|conversation_id|messages?)(?-u:\b)"));
/// `name=value` as in a form, or `"name": "value"` as in JSON.
static PAIR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?:^|[?&;])([A-Za-z0-9_.-]+)=([^&#]*)|"([A-Za-z0-9_.-]+)" *: *"([^"]*)""#)
});

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

pub struct Templates<'a> {
    environment: &'a Environment<'a>,
    all: Vec<Compiled<'a>>,
    /// Some text could not be read, so what the request uses is not fully known.
    broken: bool,
}

struct Compiled<'a> {
    field: Field<'a>,
    template: Template<'a, 'a>,
    names: BTreeSet<String>,
    /// The `NAME` of each `env.NAME`.
    from_env: Vec<String>,
}

impl<'a> Templates<'a> {
    pub fn new(environment: &'a Environment<'a>) -> Self {
        Self { environment, all: Vec::new(), broken: false }
    }

    /// Reads a text that must be a valid template.
    pub fn read(&mut self, reader: &mut Reader, field: &Field<'a>) -> Option<&'a str> {
        let text = reader.text(field);
        let template = text.and_then(|text| prompt::compile(reader, self.environment, field, text));
        self.broken |= template.is_none();
        let template = template?;
        let paths = template.undeclared_variables(true);
        if paths.contains("env") {
            let cure = "name one variable, as in {{ env.BOT_KEY }}";
            reader.error(field, format!("{} uses \"env\" as a whole; {cure}", field.label()));
        }
        let from_env = paths.iter().filter_map(|path| path.strip_prefix("env.")?.split('.').next());
        let from_env = from_env.map(str::to_owned).collect();
        let mut names = BTreeSet::from_iter(template.undeclared_variables(false));
        names.retain(|name| self.environment.globals().all(|(global, _)| global != name));
        // A misspelt `message` is reported as that, and not also as a message that is never sent.
        self.broken |= names.iter().any(|name| {
            !BUILT_IN.contains(&&**name)
                && strsim::osa_distance(&name.to_lowercase(), "message") < 2
        });
        if !names.is_empty() {
            self.all.push(Compiled { field: field.clone(), template, names, from_env });
        }
        text
    }

    pub fn is_broken(&self) -> bool {
        self.broken
    }

    /// The first template that uses a name.
    pub fn using(&self, name: &str) -> Option<&Field<'a>> {
        self.using_within(name, &[])
    }

    pub fn using_within(&self, name: &str, path: &[Step]) -> Option<&Field<'a>> {
        let users = self.all.iter().filter(|it| it.names.contains(name));
        users.map(|it| &it.field).find(|field| field.path.starts_with(path))
    }

    /// Reports each variable that a template needs and some case lacks, once.
    pub fn check_variables(&self, reader: &mut Reader, cases: &[Case]) {
        for compiled in &self.all {
            for name in compiled.names.iter().filter(|name| !BUILT_IN.contains(&name.as_str())) {
                let mut lacking = cases.iter().filter(|case| !case.variables.contains_key(name));
                let Some(case) = lacking.find(|case| compiled.needs(name, case)) else { continue };
                let known = BUILT_IN.into_iter().chain(case.variables.keys().map(String::as_str));
                let (label, hint) = (compiled.field.label(), suggest(name, known));
                let message = format!(
                    "{label} uses \"{name}\", which case \"{}\" lacks; add it to the \"variables\" \
                     of the case or the suite, or else {hint}",
                    case.name
                );
                reader.error(&compiled.field, message);
            }
        }
    }
}

impl Compiled<'_> {
    /// Fills the template in with only this name missing, since `default` can do without it.
    fn needs(&self, name: &str, case: &Case) -> bool {
        let sample = json!("a");
        let messages = json!([{ "role": "user", "content": "a" }]);
        let env = Value::from_iter(self.from_env.iter().map(|name| (name.clone(), "a")));
        let others = self.names.iter().filter(|other| *other != name);
        let context = BTreeMap::from_iter(others.map(|other| match &**other {
            "messages" => (other, &messages),
            "env" => (other, &env),
            _ => (other, case.variables.get(other).unwrap_or(&sample)),
        }));
        let filled = self.template.render_captured_to(Serde(&context), io::sink());
        filled.is_err_and(|error| error.kind() != ErrorKind::OutOfFuel)
    }
}

/// A template's own text, with `filling` for each expression.
pub fn filled_with(text: &str, filling: &str) -> String {
    let fill = |tag: &Captures| if tag[0].starts_with("{{") { filling } else { "" };
    TAG.replace_all(text, fill).into_owned()
}

/// A case's variables count as literal, because a run stores them too.
pub fn is_literal_credential(name: &str, value: &str, place: Place) -> bool {
    let value = masked(value);
    !value.contains(UNSTORED) && is_credential(name, &value, place)
}

/// Whether a value from the conversation comes before an address's path.
pub fn lets_conversation_choose_server(url: &str) -> bool {
    let marked = TAG
        .replace_all(url, |tag: &Captures| if SPOKEN.is_match(&tag[0]) { UNSTORED } else { "a" });
    let marked = marked.replacen("://", "", 1);
    marked.split(['/', '?', '#']).next().is_some_and(|server| server.contains(UNSTORED))
}

/// Whether an address has a literal `user:password@`, or a token in that place.
pub fn has_password(url: &str) -> bool {
    let url = masked(url);
    let authority = url.split_once("://").and_then(|(_, rest)| rest.split(['/', '?', '#']).next());
    let Some((login, _)) = authority.and_then(|it| it.rsplit_once('@')) else { return false };
    let password = login.split_once(':').map(|(_, it)| it).filter(|it| !it.is_empty());
    !password.unwrap_or(login).contains(UNSTORED)
}

/// Looks through an address, or a body that is written as one text.
pub fn refuse_credentials_within(reader: &mut Reader, field: &Field, text: &str, place: Place) {
    let is_literal = |pair: Captures| {
        let (_, [name, value]) = pair.extract();
        is_literal_credential(name, value, place)
    };
    if PAIR.captures_iter(&masked(text)).any(is_literal) {
        refuse_credential(reader, field);
    }
}

pub fn refuse_credential(reader: &mut Reader, field: &Field) {
    let problem = "holds a credential, which every run would store";
    let cure = "put it in an environment variable, and write {{ env.NAME }} in its place";
    reader.error(field, format!("{} {problem}; {cure}", field.label()));
}

fn masked(text: &str) -> String {
    let mask = |tag: &Captures| match tag[0].starts_with("{{") {
        true if FROM_ENV.is_match(&tag[0]) || SPOKEN.is_match(&tag[0]) => UNSTORED,
        true => "a",
        false => "",
    };
    TAG.replace_all(text, mask).into_owned()
}
