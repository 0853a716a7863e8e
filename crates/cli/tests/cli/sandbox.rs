use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::time::Duration;

use rehearsal_testkit::{Answer, Call, ChatServer};
use serde_json::Value;
use tempfile::TempDir;

/// Points every role at the scripted server, which tells them apart by the model's name.
pub const ROLES: &str =
    "target: { model: \"openai:bot\" }\nsimulator: openai:user\njudge: openai:judge\n";

pub fn pass() -> Answer {
    Answer::text(r#"{"reason": "It does.", "turn": 1, "pass": true}"#)
}

pub fn fail() -> Answer {
    Answer::text(r#"{"reason": "It does not.", "pass": false}"#)
}

/// A chatbot that echoes, a user who leaves at once, and a judge who is always content.
pub fn obliging(call: &Call) -> Answer {
    match call.model() {
        "bot" => Answer::text(format!("You said: {}.", call.last())),
        "user" => Answer::text("that is all [END]"),
        _ => pass(),
    }
}

/// Has `model` give these answers in turn and then keep to the last, while the rest oblige.
pub fn in_turn(
    model: &'static str,
    answers: impl IntoIterator<Item = Answer>,
) -> impl Fn(&Call) -> Answer + Send + Sync + 'static {
    let answers = Mutex::new(answers.into_iter().collect::<VecDeque<_>>());
    move |call| match answers.lock().unwrap() {
        _ if call.model() != model => obliging(call),
        last if last.len() == 1 => last[0].clone(),
        mut answers => answers.pop_front().unwrap(),
    }
}

pub fn texts(texts: &[&str]) -> Vec<Answer> {
    texts.iter().map(|text| Answer::text(*text)).collect()
}

pub struct Sandbox {
    folder: TempDir,
    pub server: ChatServer,
}

pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new(script: impl Fn(&Call) -> Answer + Send + Sync + 'static) -> Self {
        Self { folder: TempDir::new().unwrap(), server: ChatServer::start(script) }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    /// Runs a suite made of [`ROLES`] and `rest`, with `--json`.
    pub fn run(&self, rest: &str) -> Ran {
        self.write("suite.yaml", format!("{ROLES}{rest}"));
        self.rehearsal(&["run", "suite.yaml", "--json"])
    }

    pub fn rehearsal(&self, arguments: &[&str]) -> Ran {
        Ran::from(self.command(arguments).output().unwrap())
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let shared_models = Path::new(env!("CARGO_TARGET_TMPDIR")).join("models");
        let mut command = Command::new(env!("CARGO_BIN_EXE_rehearsal"));
        command
            .args(arguments)
            .current_dir(self.folder.path())
            .env("REHEARSAL_HOME", self.path("home"))
            .env(
                "REHEARSAL_MODELS",
                std::env::var_os("REHEARSAL_MODELS").unwrap_or(shared_models.into()),
            )
            .env("OPENAI_BASE_URL", self.server.base_url())
            .env_remove("OPENAI_API_KEY")
            .env_remove("CLICOLOR_FORCE")
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn calls(&self, model: &str) -> Vec<Call> {
        self.server.calls().into_iter().filter(|call| call.model() == model).collect()
    }

    /// Whether any file of the data folder holds this text.
    pub fn stores(&self, text: &str) -> bool {
        fn holds(path: &Path, text: &[u8]) -> bool {
            match std::fs::read_dir(path) {
                Ok(mut entries) => entries.any(|entry| holds(&entry.unwrap().path(), text)),
                Err(_) => std::fs::read(path).unwrap().windows(text.len()).any(|it| it == text),
            }
        }
        holds(&self.path("home"), text.as_bytes())
    }

    /// Waits until the latest run has stored this many conversations.
    pub fn await_stored(&self, count: usize) {
        for _ in 0..6000 {
            let shown = self.rehearsal(&["show", "latest", "--json"]);
            if shown.code == 0 && shown.conversations().len() >= count {
                return;
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        panic!("{count} conversations were never stored");
    }
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Self {
        Self {
            code: output.status.code().expect("it exits by itself"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("{}{}", self.stdout, self.stderr))
    }

    #[track_caller]
    pub fn conversations(&self) -> Vec<Value> {
        let conversations = self.json()["conversations"].as_array().cloned();
        conversations.unwrap_or_else(|| panic!("{}", self.stderr))
    }

    #[track_caller]
    pub fn first(&self) -> Value {
        self.conversations().swap_remove(0)
    }

    /// Passed, failed and errors.
    #[track_caller]
    pub fn counts(&self) -> [u64; 3] {
        let summary = &self.json()["summary"];
        let count = |key| summary[key].as_u64().unwrap_or_else(|| panic!("{}", self.stderr));
        ["passed", "failed", "errors"].map(count)
    }
}

/// What one side said in a conversation of a report.
pub fn said(conversation: &Value, role: &str) -> Vec<String> {
    let messages = conversation["messages"].as_array().unwrap().iter();
    messages.filter(|it| it["role"] == role).map(|it| text(&it["content"]).to_owned()).collect()
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}
