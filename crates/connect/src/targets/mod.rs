//! Chatbots behind the user's own API or program.
//!
//! A [`Channel`] carries one conversation's messages, and a [`Reading`] makes a reply of what comes
//! back. Secrets are removed here, on the way out, whichever channel was used.

mod address;
mod command;
mod cookies;
mod http;
mod probe;
mod reading;
mod request;
mod stream;
mod template;
mod tool_calls;
mod websocket;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use rehearsal_core::{
    Case, Message, ModelError, ModelErrorKind, RequestTemplate, Session, Target, TargetSpec,
    TextSink,
};

pub use self::command::{command_model, command_of};
pub use self::probe::{Probe, ProbeField, try_target};
use self::reading::{Paths, Reading};
use self::template::{Scope, Uses};
use crate::programs::{Launcher, Secrets};
use crate::{Destination, Environment, Network};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);

/// Sets up an `http`, `websocket` or `command` target, without sending or starting anything.
pub fn remote_target(
    spec: &TargetSpec,
    folder: &Path,
    env: &Environment,
    network: &Network,
) -> Result<Box<dyn Target>, ModelError> {
    Ok(Box::new(Remote(Arc::new(Chatbot::new(spec, folder, env, network)?))))
}

/// The servers that a target's cases reach, each with the variables whose values it is sent.
pub fn target_destinations(
    spec: &TargetSpec,
    cases: &[Case],
    env: &Environment,
) -> Result<Vec<Destination>, ModelError> {
    let mut origins = BTreeMap::<String, BTreeSet<String>>::new();
    let no_case = [Case::default()];
    for request in requests(spec) {
        let values = Uses::of([&request])?.values(env)?;
        let varies = address::varies(&request.url);
        for case in if varies { cases } else { &no_case } {
            let base = address::base(&request.url, &Scope::new(case, &values))?;
            let sent = values.iter().filter(|(_, value)| !address::is_part_of(&base, value));
            let names = origins.entry(base.origin().ascii_serialization()).or_default();
            names.extend(sent.map(|(name, _)| name.clone()));
        }
    }
    let destination = |(origin, names): (String, BTreeSet<String>)| {
        let key_source = (!names.is_empty()).then(|| Vec::from_iter(names).join(", "));
        Ok(Destination { key_source, ..crate::address(&origin)? })
    };
    origins.into_iter().map(destination).collect()
}

/// Whether a template of an `http` or `websocket` target refers to this name.
pub fn template_uses(spec: &TargetSpec, name: &str) -> bool {
    Uses::of(&requests(spec)).is_ok_and(|uses| uses.has(name))
}

/// All that a target sends over the network, in one shape.
fn requests(spec: &TargetSpec) -> Vec<RequestTemplate> {
    match spec {
        TargetSpec::Http(http) => http.open.iter().chain([&http.request]).cloned().collect(),
        TargetSpec::WebSocket(socket) => vec![RequestTemplate {
            body: Some(socket.open.iter().chain(&socket.body).cloned().collect()),
            ..websocket::handshake(socket)
        }],
        _ => Vec::new(),
    }
}

/// What all conversations with a chatbot share.
struct Chatbot {
    spec: TargetSpec,
    paths: Paths,
    uses: Uses,
    /// The variables of the environment that the templates name.
    env: BTreeMap<String, String>,
    secrets: Secrets,
    timeout: Duration,
    launcher: Launcher,
    network: Network,
    /// False when a person is waiting to see the first answer, whatever it is.
    retries: bool,
}

/// The way to a chatbot, for one conversation.
#[async_trait]
trait Channel: Send {
    async fn exchange(
        &mut self,
        chatbot: &Chatbot,
        scope: &Scope,
        reading: &mut Reading<'_>,
    ) -> Result<(), ModelError>;
}

impl Chatbot {
    fn new(
        spec: &TargetSpec,
        folder: &Path,
        env: &Environment,
        network: &Network,
    ) -> Result<Self, ModelError> {
        let (paths, timeout) = match spec {
            TargetSpec::Http(http) => (Paths::parse(&http.paths)?, http.timeout),
            TargetSpec::WebSocket(socket) => (Paths::parse(&socket.paths)?, socket.timeout),
            TargetSpec::Command(command) => (command::paths()?, command.timeout),
            _ => return Err(rejected("this target is not an http, websocket or command target")),
        };
        let requests = requests(spec);
        let uses = Uses::of(&requests)?;
        let values = uses.values(env)?;
        let no_case = Scope::new(&Case::default(), &values);
        let mut derived = Vec::new();
        for request in &requests {
            derived.extend(address::login(&request.url, &no_case)?);
            derived.extend(cookies::secrets(request, env)?);
        }
        let mut bases = Vec::new();
        for request in requests.iter().filter(|request| !address::varies(&request.url)) {
            let base = address::base(&request.url, &no_case)?;
            network.permit(&base)?;
            bases.push(base);
        }
        let launcher = Launcher::new(folder, env);
        let is_address = |value: &str| bases.iter().any(|base| address::is_part_of(base, value));
        let used =
            values.values().chain(&derived).map(String::as_str).filter(|value| !is_address(value));
        Ok(Self {
            spec: spec.clone(),
            paths,
            uses,
            secrets: Secrets::new(used.chain(launcher.keys())),
            env: values,
            timeout: time_limit(timeout)?,
            launcher,
            network: network.clone(),
            retries: true,
        })
    }

    async fn connect(
        &self,
        case: &Case,
        reading: &mut Reading<'_>,
    ) -> Result<(Box<dyn Channel>, Scope), ModelError> {
        let gets_all = matches!(self.spec, TargetSpec::Command(_)) || self.uses.has("messages");
        if !case.history.is_empty() && !gets_all {
            return Err(rejected(format!(
                "the case \"{}\" has a history, which a chatbot that is only sent `message` would \
                 never see; send {{{{ messages }}}} in the target's body, or turn the history into \
                 `inputs`",
                case.name
            )));
        }
        let mut scope = Scope::new(case, &self.env);
        scope.begin(&case.history);
        let channel: Box<dyn Channel> = match &self.spec {
            TargetSpec::Http(http) => Box::new(http::open(self, http, &scope, reading).await?),
            TargetSpec::WebSocket(socket) => {
                Box::new(websocket::open(self, socket, &scope, reading).await?)
            }
            TargetSpec::Command(command) => Box::new(command::open(self, command, case)?),
            _ => unreachable!("a chatbot is made of no other target"),
        };
        scope.keep_session(reading.session_id.take());
        Ok((channel, scope))
    }
}

struct Remote(Arc<Chatbot>);

#[async_trait]
impl Target for Remote {
    async fn open(&self, case: &Case, _seed: u64) -> Result<Box<dyn Session>, ModelError> {
        let mut reading = Reading::new(&self.0.paths, &self.0.secrets, &|_| {});
        let connected = self.0.connect(case, &mut reading).await;
        let (channel, scope) = connected.map_err(|error| reading.explain(error))?;
        Ok(Box::new(Conversation { chatbot: self.0.clone(), channel, scope }))
    }
}

struct Conversation {
    chatbot: Arc<Chatbot>,
    channel: Box<dyn Channel>,
    scope: Scope,
}

#[async_trait]
impl Session for Conversation {
    async fn reply(
        &mut self,
        transcript: &mut Vec<Message>,
        on_text: TextSink<'_>,
    ) -> Result<(), ModelError> {
        self.scope.follow(transcript);
        let mut reading = Reading::new(&self.chatbot.paths, &self.chatbot.secrets, on_text);
        let exchanged = self.channel.exchange(&self.chatbot, &self.scope, &mut reading).await;
        let said = exchanged.and_then(|()| reading.finish(transcript.len()));
        transcript.extend(said.map_err(|error| reading.explain(error))?);
        self.scope.keep_session(reading.session_id);
        Ok(())
    }
}

fn time_limit(seconds: Option<f64>) -> Result<Duration, ModelError> {
    let limit = seconds.map_or(Ok(DEFAULT_TIMEOUT), Duration::try_from_secs_f64).ok();
    let limit = limit.filter(|limit| !limit.is_zero());
    limit.ok_or_else(|| rejected("a timeout must be a number of seconds above zero"))
}

fn rejected(message: impl Into<String>) -> ModelError {
    ModelError::new(ModelErrorKind::Rejected, message)
}
