use rehearsal_core::{Api, ModelSpec, Provider};
use url::Url;

use super::ModelUse;
use super::reader::{Field, Fields, Reader};
use crate::diagnostic::{Locator, Step, suggest};
use crate::keys::Shape;

pub const EXAMPLE: &str = "\"model: local:smollm3-3b\"";

/// Reads the model of each role, and remembers where those that will be used are named.
#[derive(Default)]
pub struct Models {
    named: Vec<(usize, Vec<Step>, ModelSpec)>,
}

impl Models {
    /// The model of a target that is one.
    pub fn target(
        &mut self,
        reader: &mut Reader,
        target: &Fields,
        choice: Option<&ModelSpec>,
    ) -> Option<ModelSpec> {
        let written = read(reader, target);
        self.choose(reader, written, choice)
    }

    /// The model of a role that has a default, and is not the judge's.
    pub fn role(
        &mut self,
        reader: &mut Reader,
        field: Option<&Field>,
        choice: Option<&ModelSpec>,
    ) -> Option<ModelSpec> {
        let written = field.and_then(|field| read_complete(reader, field));
        self.choose(reader, written, choice)
    }

    pub fn remember(&mut self, Written { name, spec }: Written) {
        self.named.push((name.node.start, name.path, spec));
    }

    pub fn finish(mut self, text: &str) -> Vec<ModelUse> {
        self.named.sort_by_key(|(offset, ..)| *offset);
        // Each variant that keeps the target's model names it again.
        self.named.dedup_by(|a, b| (a.0, &a.1) == (b.0, &b.1));
        let mut locator = Locator::new(text);
        let located = self.named.into_iter().map(|(offset, path, spec)| {
            let (line, column) = locator.locate(offset);
            ModelUse { spec, line, column, path }
        });
        located.collect()
    }

    fn choose(
        &mut self,
        reader: &mut Reader,
        written: Option<Written>,
        choice: Option<&ModelSpec>,
    ) -> Option<ModelSpec> {
        if let Some(Written { name, spec }) = &written
            && let Some(problem) = spec.only_judges()
        {
            reader.error(name, problem);
        }
        let Some(mut chosen) = choice.cloned() else {
            let spec = written.as_ref()?.spec.clone();
            self.remember(written?);
            return Some(spec);
        };
        written.iter().for_each(|written| chosen.share_server(&written.spec));
        Some(chosen)
    }
}

pub struct Written<'a> {
    name: Field<'a>,
    pub spec: ModelSpec,
}

pub fn read_complete<'a>(reader: &mut Reader, field: &Field<'a>) -> Option<Written<'a>> {
    let fields = reader.fields(field, Shape::Model, EXAMPLE)?;
    read_required(reader, field, &fields)
}

/// The model among the `fields` of `field`, which must name one.
pub fn read_required<'a>(
    reader: &mut Reader,
    field: &Field<'a>,
    fields: &Fields<'a>,
) -> Option<Written<'a>> {
    if fields.filled("model").or(fields.filled("command")).is_none() {
        let message = format!("{} names no model; add one such as {EXAMPLE}", field.label());
        reader.error(&field.missing("model"), message);
    }
    read(reader, fields)
}

/// Reads `model` and the settings beside it. `model` may itself be a map with settings.
fn read<'a>(reader: &mut Reader, fields: &Fields<'a>) -> Option<Written<'a>> {
    let base_url = fields.filled("base_url").and_then(|field| base_url(reader, field));
    let api_key_env = fields.filled("api_key_env").and_then(|field| variable_name(reader, field));
    let temperature = reader.number(fields, "temperature", 0.0..=2.0);
    let top_p = reader.number(fields, "top_p", 0.0..=1.0);
    let max_tokens = reader.whole(fields, "max_tokens", 1..=1_000_000);
    let effort = reader.optional_text(fields, "reasoning_effort");
    let timeout = reader.number(fields, "timeout", 0.001..=86_400.0);
    let apis = [("chat_completions", Api::ChatCompletions), ("responses", Api::Responses)];
    let api = fields.filled("api").and_then(|field| reader.choice(field, &apis));
    let api_version = reader.trimmed(fields, "api_version");
    let context_length = reader.whole(fields, "context_length", 1..=100_000_000);
    let command = fields.filled("command").and_then(|field| reader.command(field));

    let model = fields.filled("model").or(fields.filled("command"))?;
    let Written { name, spec } = if fields.filled("model").is_none() {
        let name = command.as_ref()?.join(" ");
        Written { name: model.clone(), spec: ModelSpec::new(Provider::Command, name) }
    } else if model.node.is_map() {
        read_complete(reader, model)?
    } else {
        Written { name: model.clone(), spec: model_name(reader, model)? }
    };
    let inner = model.node.merged_entries();
    for (key, field) in fields.iter().filter(|(_, field)| !field.node.is_blank()) {
        // A target reports this pair itself, as two kinds of chatbot.
        let is_second_kind =
            key == "command" && field.path.len() == 2 && field.path[0] == "target".into();
        if let Some(fitting) = fitting_model(key, spec.provider).filter(|_| !is_second_kind) {
            let provider = spec.provider.as_str();
            let article = if provider.starts_with(['a', 'o']) { "an" } else { "a" };
            let problem = format!("\"{key}\" does not apply to {article} {provider} model");
            reader.error(field, format!("{problem}; remove it, or name {fitting}"));
        } else if key != "model" && inner.iter().any(|(e, _)| e.name.eq_ignore_ascii_case(key)) {
            reader.error(field, format!("\"{key}\" is also set inside \"model\"; keep one"));
        }
    }
    let spec = ModelSpec {
        base_url: base_url.or(spec.base_url),
        api_key_env: api_key_env.or(spec.api_key_env),
        temperature: temperature.or(spec.temperature),
        top_p: top_p.or(spec.top_p),
        max_tokens: max_tokens.or(spec.max_tokens),
        reasoning_effort: effort.map(|text| text.trim().to_owned()).or(spec.reasoning_effort),
        timeout: timeout.or(spec.timeout),
        api: api.or(spec.api),
        api_version: api_version.or(spec.api_version),
        context_length: context_length.or(spec.context_length),
        command: command.or(spec.command),
        ..spec
    };
    let is_split = spec.provider == Provider::Command && fields.filled("command").is_none();
    if is_split && spec.command.is_none() && shlex::split(&spec.name).is_none() {
        let cure = "close it, or list the program and its arguments under \"command\"";
        reader.error(&name, format!("a quote in this command is not closed; {cure}"));
    }
    Some(Written { name, spec })
}

/// The models that a setting is for, if it is not for this provider's.
fn fitting_model(key: &str, provider: Provider) -> Option<&'static str> {
    use Provider::{Azure, Command, Ollama, OpenAi};
    const HOSTED: &str = "a hosted model such as openai:NAME";
    let (fits, fitting) = match key {
        "base_url" | "api_key_env" | "reasoning_effort" => {
            (!provider.is_local() && provider != Command, HOSTED)
        }
        "timeout" => (!provider.is_local(), HOSTED),
        "api" => (matches!(provider, OpenAi | Azure), "an openai or azure model"),
        "api_version" => (provider == Azure, "an azure model"),
        "context_length" => (provider == Ollama, "an ollama model"),
        "command" => (provider == Command, "no model"),
        _ => return None,
    };
    (!fits).then_some(fitting)
}

fn model_name(reader: &mut Reader, field: &Field) -> Option<ModelSpec> {
    let text = reader.text(field)?;
    let providers = || Provider::ALL.iter().map(|provider| provider.as_str());
    let problem = match (text.parse(), text.split_once(':').map(|(start, _)| start.trim())) {
        (Ok(spec), _) => return Some(spec),
        (_, Some(typed)) if !providers().any(|known| known.eq_ignore_ascii_case(typed)) => {
            format!("no provider \"{typed}\"; {}", suggest(typed, providers()))
        }
        (Err(problem), _) => problem,
    };
    reader.error(field, problem);
    None
}

// Neither of the two below repeats the value, which may be a secret in the wrong place.

fn base_url(reader: &mut Reader, field: &Field) -> Option<String> {
    let text = reader.text(field)?.trim();
    let problem = match Url::parse(text) {
        Ok(url) if holds_credentials(&url) => {
            "must not hold credentials; put the key in an environment variable, and give that \
             variable's name as \"api_key_env\""
        }
        Ok(url) if matches!(url.scheme(), "http" | "https") => return Some(text.to_owned()),
        _ => "must be an http or https address, such as http://localhost:8000/v1",
    };
    reader.error(field, format!("\"base_url\" {problem}"));
    None
}

fn holds_credentials(url: &Url) -> bool {
    let is_secret =
        |name: &str| ["key", "token", "secret", "password"].iter().any(|word| name.contains(word));
    !url.username().is_empty()
        || url.password().is_some()
        || url.query_pairs().any(|(name, _)| is_secret(&name.to_lowercase()))
}

fn variable_name(reader: &mut Reader, field: &Field) -> Option<String> {
    let name = reader.text(field)?.trim();
    let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !name.starts_with(|c: char| c.is_ascii_digit());
    // Some vendors' keys would pass for names, but for a long run of random characters.
    let is_random = |word: &str| word.len() >= 24 && word.contains(|c: char| c.is_ascii_digit());
    if is_name && !name.split('_').any(is_random) {
        return Some(name.to_owned());
    }
    let message = "\"api_key_env\" must be the name of an environment variable, such as \
                   OPENAI_API_KEY; put the key itself in that variable";
    reader.error(field, message);
    None
}
