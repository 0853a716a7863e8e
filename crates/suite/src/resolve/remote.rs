//! Chatbots that are reached over HTTP or a WebSocket.
//!
//! No message here repeats an address, a header or a body, any of which may hold a secret.

use std::collections::HashSet;

use rehearsal_core::{HttpTarget, ReplyPaths, RequestTemplate, StreamFormat, WebSocketTarget};
use serde_json::Value;
use serde_json_path::JsonPath;
use url::Url;

use super::reader::{Field, Fields, Reader};
use super::templates::{self, Templates};
use super::variables;
use crate::credentials::Place;
use crate::keys::{METHODS, Shape};
use crate::yaml::Content;

const EXAMPLE: &str = "{ url: ..., body: { text: \"{{ message }}\" }, reply: $.answer }";

type Headers = Vec<(String, String)>;

pub fn http<'a>(
    reader: &mut Reader,
    templates: &mut Templates<'a>,
    field: &Field<'a>,
) -> Option<HttpTarget> {
    let fields = reader.fields(field, Shape::Http, EXAMPLE)?;
    let request = read_request(reader, templates, field, &fields);
    require_message(reader, templates, field, &fields);
    let open = fields.filled("open").and_then(|field| {
        let fields = reader.fields(field, Shape::Request, "{ url: ..., method: POST }")?;
        let mut open = read_request(reader, templates, field, &fields);
        if fields.filled("headers").is_none() {
            open.headers.clone_from(&request.headers);
        }
        refuse_early_message(reader, templates, field);
        Some(open)
    });
    let formats = [("sse", StreamFormat::Sse), ("ndjson", StreamFormat::Ndjson)];
    Some(HttpTarget {
        request,
        open,
        paths: read_paths(reader, templates, &fields),
        stream: fields.filled("stream").and_then(|field| reader.choice(field, &formats)),
        timeout: reader.number(&fields, "timeout", 0.001..=86_400.0),
    })
}

pub fn websocket<'a>(
    reader: &mut Reader,
    templates: &mut Templates<'a>,
    field: &Field<'a>,
) -> Option<WebSocketTarget> {
    let fields = reader.fields(field, Shape::WebSocket, EXAMPLE)?;
    let body = read_body(reader, templates, &fields, "body");
    if body.is_some() {
        require_message(reader, templates, field, &fields);
    }
    let target = WebSocketTarget {
        url: read_url(reader, templates, field, &fields, ["ws", "wss"]).unwrap_or_default(),
        headers: read_headers(reader, templates, &fields),
        open: read_body(reader, templates, &fields, "open"),
        body,
        paths: read_paths(reader, templates, &fields),
        timeout: reader.number(&fields, "timeout", 0.001..=86_400.0),
    };
    for part in ["url", "headers", "open"].iter().filter_map(|key| fields.filled(key)) {
        refuse_early_message(reader, templates, part);
    }
    Some(target)
}

fn read_request<'a>(
    reader: &mut Reader,
    templates: &mut Templates<'a>,
    field: &Field<'a>,
    fields: &Fields<'a>,
) -> RequestTemplate {
    let body = read_body(reader, templates, fields, "body");
    let methods = Vec::from_iter(METHODS.iter().map(|method| (*method, *method)));
    let method = fields.filled("method").and_then(|field| reader.choice(field, &methods));
    RequestTemplate {
        method: method.unwrap_or(if body.is_some() { "post" } else { "get" }).to_uppercase(),
        url: read_url(reader, templates, field, fields, ["http", "https"]).unwrap_or_default(),
        headers: read_headers(reader, templates, fields),
        body,
    }
}

/// Looks at the templates read so far, which are those that go with every message.
fn require_message(reader: &mut Reader, templates: &Templates, owner: &Field, fields: &Fields) {
    if !templates.is_broken()
        && templates.using("message").or(templates.using("messages")).is_none()
    {
        let place = fields.filled("body").cloned().unwrap_or_else(|| owner.missing("body"));
        let cure = "put \"{{ message }}\" where it belongs, or \"{{ messages }}\" for the whole \
                    conversation";
        reader.error(&place, format!("the request never sends the user's message; {cure}"));
    }
}

fn refuse_early_message(reader: &mut Reader, templates: &Templates, part: &Field) {
    if let Some(user) = templates.using_within("message", &part.path) {
        let problem = "uses \"message\", but is sent before the first message";
        reader.error(user, format!("{} {problem}; move it to the target's \"body\"", user.label()));
    }
}

fn read_url<'a>(
    reader: &mut Reader,
    templates: &mut Templates<'a>,
    owner: &Field,
    fields: &Fields<'a>,
    [plain, secure]: [&str; 2],
) -> Option<String> {
    let field = reader.required(owner, fields, "url")?;
    let text = templates.read(reader, field)?.trim();
    let is_valid = |filling: &str| {
        let url = Url::parse(&templates::filled_with(text, filling));
        url.is_ok_and(|url| [plain, secure].contains(&url.scheme()) && url.has_host())
    };
    // A value may stand for a port or a name. One at the start brings its own scheme.
    if !(text.starts_with('{') || is_valid("1") || is_valid("a")) {
        let example = format!("{plain}://localhost:8000/chat");
        reader
            .error(field, format!("\"url\" must start with {plain} or {secure}, as in {example}"));
    } else if templates::lets_conversation_choose_server(text) {
        let cure = "put the message or the id after a / or a ?";
        reader.error(field, format!("\"url\" would let a conversation choose the server; {cure}"));
    } else if templates::has_password(text) {
        templates::refuse_credential(reader, field);
    } else {
        templates::refuse_credentials_within(reader, field, text, Place::Envelope);
    }
    Some(text.to_owned())
}

fn read_headers<'a>(
    reader: &mut Reader,
    templates: &mut Templates<'a>,
    owner: &Fields<'a>,
) -> Headers {
    let example = "{ Authorization: \"Bearer {{ env.BOT_KEY }}\" }";
    let fields = owner.filled("headers").and_then(|it| reader.fields(it, Shape::Data, example));
    let mut names = HashSet::new();
    let mut headers = Headers::new();
    for (name, field) in fields.iter().flat_map(Fields::iter) {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
        if name.is_empty() || !name.chars().all(is_allowed) {
            // A path would repeat the name, which may be a whole header with its secret.
            let place = Field { node: field.node, path: field.path[..field.path.len() - 1].into() };
            let cure = "use letters, digits and -, and a colon and a space before the value";
            reader.error(&place, format!("this is not the name of a header; {cure}"));
            continue;
        }
        if !names.insert(name.to_ascii_lowercase()) {
            reader.error(field, format!("the header \"{name}\" is given twice; keep one"));
        }
        let Some(value) = templates.read(reader, field).map(str::trim) else { continue };
        if templates::filled_with(value, "").contains(|c: char| c.is_control() && c != '\t') {
            reader.error(field, format!("the header \"{name}\" must be one line; join its lines"));
        } else if templates::is_literal_credential(name, value, Place::Envelope) {
            templates::refuse_credential(reader, field);
        }
        headers.push((name.to_owned(), value.to_owned()));
    }
    headers
}

fn read_body<'a>(
    reader: &mut Reader,
    templates: &mut Templates<'a>,
    owner: &Fields<'a>,
    key: &str,
) -> Option<Value> {
    let field = owner.filled(key)?;
    check_data(reader, templates, field, "");
    if let Some(text) = field.node.text() {
        templates::refuse_credentials_within(reader, field, text, Place::Body);
    }
    Some(variables::value(reader, field)).filter(|body| !body.is_null())
}

/// Checks each text in a body. `name` is that of the nearest key above it.
fn check_data<'a>(
    reader: &mut Reader,
    templates: &mut Templates<'a>,
    field: &Field<'a>,
    name: &str,
) {
    match field.node.content() {
        Content::Scalar { text, plain } if !field.node.is_blank() => {
            let is_text = !(*plain && ["true", "false", "null"].contains(&&**text));
            if is_text
                && templates.read(reader, field).is_some()
                && templates::is_literal_credential(name, text, Place::Body)
            {
                templates::refuse_credential(reader, field);
            }
        }
        Content::Empty | Content::Scalar { .. } => {}
        Content::List(_) => {
            field.items().iter().for_each(|item| check_data(reader, templates, item, name));
        }
        // An unquoted `{{ message }}` is a map whose key is a map, and is reported as no text.
        Content::Map(entries) if entries.iter().any(|entry| entry.key.is_map()) => {
            templates.read(reader, field);
        }
        Content::Map(_) => {
            for (entry, _) in field.node.merged_entries() {
                check_data(
                    reader,
                    templates,
                    &field.child(&*entry.name, &entry.value),
                    &entry.name,
                );
            }
        }
    }
}

fn read_paths(reader: &mut Reader, templates: &Templates, fields: &Fields) -> ReplyPaths {
    if let Some(user) = templates.using("session_id")
        && fields.filled("session_id").is_none()
    {
        let cure = "say where a response holds it, as in \"session_id: $.session\", or use \
                    conversation_id, which Rehearsal makes up";
        reader.error(user, format!("{} uses session_id, which nothing sets; {cure}", user.label()));
    }
    let mut path = |key| fields.filled(key).and_then(|field| json_path(reader, field));
    ReplyPaths {
        reply: path("reply"),
        tool_calls: path("tool_calls"),
        session_id: path("session_id"),
        done: path("done"),
    }
}

/// The `$.` at the start may be left out.
fn json_path(reader: &mut Reader, field: &Field) -> Option<String> {
    let typed = reader.text(field)?.trim();
    let path = match typed.chars().next() {
        Some('$') => typed.to_owned(),
        Some('[' | '.') => format!("${typed}"),
        _ => format!("$.{typed}"),
    };
    if let Err(error) = JsonPath::parse(&path) {
        let (label, problem) = (field.label(), error.message());
        let cure = "write it like $.answer, $.choices[0].text or $['bot-reply']";
        reader.error(field, format!("{label} is not a valid JSONPath ({problem}); {cure}"));
        return None;
    }
    Some(path)
}
