//! A person plays the user, and may keep the conversation as a case.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rehearsal_core::{Case, ConversationId, Fault, Message, Plan, Role, Session, Target};
use serde::Serialize;
use serde_json::{Map, Value, json};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use crate::suites::{apply, keys, read_suite, with_only_a_blank_case};
use crate::{
    App, Choices, Edit, Error, ErrorCode, Event, Forecast, Result, SuiteFile, SuiteForecast, files,
    lock,
};

pub(crate) type Chats = HashMap<ConversationId, Arc<OpenChat>>;

pub(crate) struct OpenChat {
    setting: PreparedChat,
    target: Box<dyn Target>,
    closed: CancellationToken,
    /// Held for the whole of a turn.
    state: Mutex<ChatState>,
}

struct ChatState {
    session: Box<dyn Session>,
    messages: Vec<Message>,
    error: Option<Fault>,
}

/// A saved suite whose chatbot can be reached, ready for [`App::open_chat`].
#[derive(Debug, Clone)]
pub struct PreparedChat {
    pub forecast: Forecast,
    path: PathBuf,
    plan: Plan,
    case: Case,
    /// The case lends its variables and history. Otherwise it stands for the suite's own.
    is_written: bool,
    cases: Vec<String>,
}

/// What a chat would begin with.
#[derive(Debug, Clone, Serialize, TS)]
pub struct ChatSetup {
    pub forecast: Forecast,
    /// The case that lends its variables and history, and all that could.
    pub case: Option<String>,
    pub cases: Vec<String>,
    pub variables: Value,
    pub history: Vec<Message>,
}

/// A chat as it stands. It is not stored.
#[derive(Debug, Clone, Serialize, TS)]
pub struct Chat {
    pub id: ConversationId,
    /// The case whose variables and history it began with.
    pub case: Option<String>,
    /// All that it could have begun with.
    pub cases: Vec<String>,
    pub system: Option<String>,
    pub messages: Vec<Message>,
    pub tool_state: Option<Value>,
    /// Why the last message has no reply. Sending another takes that one back.
    pub error: Option<Fault>,
}

impl App {
    /// Checks the suite on disk without calling any model.
    pub async fn prepare_chat(
        &self,
        path: &Path,
        case: Option<&str>,
        choices: &Choices,
    ) -> Result<PreparedChat> {
        let text = read_suite(path)?.text;
        let document = rehearsal_suite::document(&text);
        // Trying the chatbot is how a new suite gets its first case.
        let is_new = document.is_some_and(|it| {
            it["cases"].as_array().is_none_or(Vec::is_empty) && it["cases_from"].is_null()
        });
        let resolvable = if is_new { with_only_a_blank_case(&text)? } else { text.clone() };
        let (mut plan, _) = self.plan_of(path, &resolvable, choices).await?;
        let mut cases = std::mem::take(&mut plan.cases);
        cases.retain(|_| !is_new);
        cases.dedup_by(|next, first| next.name == first.name);

        let own = rehearsal_suite::conversation_free_case(&text, choices, &self.defaults(path)?);
        let (case, is_written) = match (case, own) {
            (Some(name), _) => (find_case(&cases, name)?, true),
            (None, Some(own)) => (own, false),
            // The system prompt needs a variable that only cases give.
            (None, None) => (find_case(&cases, cases.first().map_or("", |it| &it.name))?, true),
        };

        let (mut forecast, folder) = (Forecast::default(), files::folder_of(path));
        plan.cases.push(case.clone());
        let roles = self.forecast_target(&plan, 0, folder, &mut forecast).await?;
        forecast.add_suite(SuiteForecast::without_conversations(plan.name.clone(), path, roles));
        let cases = cases.into_iter().map(|case| case.name).collect();
        Ok(PreparedChat { forecast, path: path.to_owned(), plan, case, is_written, cases })
    }

    pub async fn open_chat(&self, setting: PreparedChat) -> Result<Chat> {
        let mut troupe = self.troupe(&setting.path.to_string_lossy(), None)?;
        let target = troupe.target(&setting.plan, None).await?;
        let state = Mutex::new(ChatState::fresh(&*target, &setting.case).await?);
        let chat = Arc::new(OpenChat { setting, target, closed: CancellationToken::new(), state });
        let id = ConversationId::random();
        lock(&self.shared.chats).insert(id.clone(), chat.clone());
        Ok(chat.view(&id, &*chat.state.lock().await))
    }

    /// Waits for the reply, sending [`Event::ChatText`] as it is written. A chatbot that fails
    /// leaves its error in the chat.
    pub async fn send_chat(&self, id: &ConversationId, message: &str) -> Result<Chat> {
        if message.trim().is_empty() {
            return Err(Error::input("the message is empty; type one"));
        }
        self.take_turn(id, Some(Message::user(message))).await
    }

    /// Sends the message that failed once more.
    pub async fn retry_chat(&self, id: &ConversationId) -> Result<Chat> {
        self.take_turn(id, None).await
    }

    /// Starts again with empty memory and fresh tools.
    pub async fn reset_chat(&self, id: &ConversationId) -> Result<Chat> {
        let chat = self.find_chat(id)?;
        let mut state = chat.state.lock().await;
        *state = ChatState::fresh(&*chat.target, &chat.setting.case).await?;
        Ok(chat.view(id, &state))
    }

    /// Ends a chat, with any reply that is being written and any program that it started.
    pub fn close_chat(&self, id: &ConversationId) {
        lock(&self.shared.chats).remove(id).into_iter().for_each(|chat| chat.closed.cancel());
        self.release_idle_worker();
    }

    /// Adds what the person has said so far to the suite's file, as a case of this name.
    pub async fn save_chat(&self, id: &ConversationId, name: &str) -> Result<SuiteFile> {
        let chat = self.find_chat(id)?;
        let (setting, state) = (&chat.setting, chat.state.lock().await);
        let said = state.messages.iter().filter(|it| it.role == Role::User && !it.history);
        let inputs: Vec<_> = said.map(|message| message.content.as_str()).collect();
        if name.trim().is_empty() {
            return Err(Error::input("the case has no name; give it one"));
        } else if inputs.is_empty() {
            return Err(Error::input("nothing has been said yet; send a message first"));
        }
        let file = read_suite(&setting.path)?;
        let mut case = json!({ "name": name.trim() });
        if let variables @ Value::Object(own) = &self.own_variables(setting, &file.text)?.into()
            && !own.is_empty()
        {
            case["variables"] = variables.clone();
        }
        if !setting.case.history.is_empty() {
            let entry = |it: &Message| json!({ "role": it.role, "content": it.content });
            case["history"] = setting.case.history.iter().map(entry).collect();
        }
        case["inputs"] = inputs.into();

        let text =
            apply(&file.text, &[Edit::Extend { path: keys(&["cases"]), values: vec![case] }])?;
        let resolved = self.resolve_text(&file.path, &text, &setting.choices())?;
        let mut errors =
            resolved.diagnostics.iter().filter(|it| it.severity == crate::Severity::Error);
        if let Some(problem) = errors.next() {
            return Err(Error::input(format!("the case was not saved: {}", problem.message)));
        }
        self.save_suite(&file.path, &text, &file.revision)
    }

    async fn take_turn(&self, id: &ConversationId, message: Option<Message>) -> Result<Chat> {
        let chat = self.find_chat(id)?;
        let mut guard = chat.state.lock().await;
        let state = &mut *guard;
        let failed = state.take_back_failed_turn();
        let nothing_failed =
            || Error::input("the last message was answered, so there is nothing to retry");
        state.messages.push(message.or(failed).ok_or_else(nothing_failed)?);

        let on_text =
            |text: &str| self.emit(Event::ChatText { chat: id.clone(), text: text.into() });
        let reply =
            chat.closed.run_until_cancelled(state.session.reply(&mut state.messages, &on_text));
        let closed = || Error::new(ErrorCode::Cancelled, "the chat was closed");
        state.error = reply.await.ok_or_else(closed)?.err().map(|error| Fault {
            message: format!("The chatbot failed: {}", error.message),
            raw: error.raw,
        });
        Ok(chat.view(id, state))
    }

    /// The variables in which the chat's case differs from the suite, but for the suite's matrix.
    fn own_variables(&self, setting: &PreparedChat, text: &str) -> Result<Map<String, Value>> {
        let defaults = self.defaults(&setting.path)?;
        let shared = rehearsal_suite::conversation_free_case(text, &setting.choices(), &defaults);
        let shared = shared.unwrap_or_default().variables;
        let document = rehearsal_suite::document(text).unwrap_or_default();
        let mut own = setting.case.variables.clone();
        own.retain(|name, value| {
            setting.is_written
                && shared.get(name) != Some(value)
                && document["matrix"].get(name).is_none()
        });
        Ok(own.into_iter().collect())
    }

    fn find_chat(&self, id: &ConversationId) -> Result<Arc<OpenChat>> {
        let closed = || Error::new(ErrorCode::NotFound, "this chat was closed; start another");
        lock(&self.shared.chats).get(id).cloned().ok_or_else(closed)
    }
}

impl PreparedChat {
    pub fn setup(self) -> ChatSetup {
        let Self { forecast, case, is_written, cases, .. } = self;
        let Case { name, variables, history, .. } = case;
        let case = is_written.then_some(name);
        ChatSetup { forecast, case, cases, variables: json!(variables), history }
    }

    /// A suite that names no model is still valid for whoever chose one.
    fn choices(&self) -> Choices {
        let target = match &self.plan.target {
            rehearsal_core::TargetSpec::Model { model, .. } => Some(model.clone()),
            _ => None,
        };
        Choices { target, ..Choices::default() }
    }
}

impl OpenChat {
    fn view(&self, id: &ConversationId, state: &ChatState) -> Chat {
        let PreparedChat { case, is_written, cases, .. } = &self.setting;
        Chat {
            id: id.clone(),
            case: is_written.then(|| case.name.clone()),
            cases: cases.clone(),
            system: case.system.clone(),
            messages: state.messages.clone(),
            tool_state: state.session.tool_state(),
            error: state.error.clone(),
        }
    }
}

impl ChatState {
    async fn fresh(target: &dyn Target, case: &Case) -> Result<Self> {
        let session = target.open(case, u64::from(fastrand::u32(..))).await?;
        Ok(Self { session, messages: case.history.clone(), error: None })
    }

    /// Returns the user's message of that turn, if there was one.
    fn take_back_failed_turn(&mut self) -> Option<Message> {
        self.error.take()?;
        let start = self.messages.iter().rposition(|message| message.role == Role::User)?;
        self.messages.drain(start..).next()
    }
}

/// The name of a case with a matrix stands for its first cell.
fn find_case(cases: &[Case], name: &str) -> Result<Case> {
    let is_named = |known: &String| known.to_lowercase() == name.trim().to_lowercase();
    let found = cases.iter().find(|case| is_named(&case.name) || case.parent.iter().any(is_named));
    found.cloned().ok_or_else(|| {
        let names: Vec<_> = cases.iter().take(10).map(|case| case.name.as_str()).collect();
        let cure = match names.is_empty() {
            true => "it has none yet".to_owned(),
            false => format!("use one such as {}", names.join(", ")),
        };
        Error::new(ErrorCode::NotFound, format!("the suite has no case \"{name}\"; {cure}"))
    })
}
