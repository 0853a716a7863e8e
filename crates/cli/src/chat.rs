//! A person plays the user, a line at a time.

use std::io::{self, BufRead, IsTerminal, Write};
use std::path::Path;

use console::style;
use rehearsal_app::{App, Chat, Choices, Error, Result};
use rehearsal_core::{Message, Role};
use tokio::task::block_in_place;

use crate::output::{Exit, Output, inert, note};
use crate::report::conversation;
use crate::{forecast, progress};

const COMMANDS: &str = "/save NAME keeps this as a case, /retry sends a failed message again, \
                        /reset starts afresh and /quit ends. Begin with // to send a slash.";

pub async fn chat(
    app: &App,
    output: Output,
    suite: &Path,
    case: Option<&str>,
    choices: &Choices,
) -> Result<Exit> {
    let prepared = app.prepare_chat(suite, case, choices).await?;
    note(&forecast::describe_calls(&prepared.forecast));
    let chat = progress::follow(app.subscribe(), app.open_chat(prepared)).await?;
    let mut talk = Talk { app, output, chat, typed: io::stdin().is_terminal(), exit: Exit::Passed };
    talk.show(&talk.chat.messages);
    if talk.typed {
        note(COMMANDS);
    }
    while let Some(line) = block_in_place(|| talk.next_line()) {
        match talk.obey(line.trim_start_matches('\u{feff}').trim()).await {
            Ok(true) => {}
            Ok(false) => break,
            Err(error) => {
                note(&format!("{} {}", style("error:").red().for_stderr(), inert(&error.message)));
                talk.remember(Exit::BadInput);
            }
        }
    }
    app.close_chat(&talk.chat.id);
    if talk.chat.error.is_some() {
        talk.remember(Exit::NotEvaluated);
    }
    if output.json {
        output.print(&talk.chat, String::new);
    }
    Ok(talk.exit)
}

struct Talk<'a> {
    app: &'a App,
    output: Output,
    chat: Chat,
    /// A person is at the keyboard, who sees their own words and each error as it comes.
    typed: bool,
    exit: Exit,
}

impl Talk<'_> {
    fn next_line(&self) -> Option<String> {
        if self.typed {
            let _ = write!(io::stderr(), "  {} ", style("user:").cyan().for_stderr());
        }
        let mut line = Vec::new();
        io::stdin().lock().read_until(b'\n', &mut line).ok().filter(|&length| length > 0)?;
        Some(String::from_utf8_lossy(&line).into_owned())
    }

    /// Returns whether to go on.
    async fn obey(&mut self, line: &str) -> Result<bool> {
        let (app, id) = (self.app, &self.chat.id.clone());
        let (first, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        match first.to_lowercase().as_str() {
            "" => {}
            "/quit" | "/exit" => return Ok(false),
            "/retry" => self.turn(app.retry_chat(id)).await?,
            "/reset" => {
                self.chat = app.reset_chat(id).await?;
                note("The conversation starts afresh.");
            }
            "/save" => {
                let path = app.save_chat(id, rest).await?.path;
                note(&inert(&format!("Saved the case \"{}\" in {}.", rest.trim(), path.display())));
            }
            "/help" => note(COMMANDS),
            _ if line.starts_with('/') && !line.starts_with("//") => {
                return Err(Error::input(format!("no command {first}. {COMMANDS}")));
            }
            _ => {
                let message = line.strip_prefix('/').unwrap_or(line);
                if self.chat.error.is_some() {
                    self.remember(Exit::NotEvaluated);
                }
                if !self.typed {
                    self.show(&[Message::user(message)]);
                }
                self.turn(app.send_chat(id, message)).await?;
            }
        }
        Ok(true)
    }

    /// Shows the reply's latest words while it is written, and then the whole turn with its trace.
    async fn turn(&mut self, reply: impl Future<Output = Result<Chat>>) -> Result<()> {
        self.chat = progress::follow(self.app.subscribe(), reply).await?;
        let mut turns = self.chat.messages.rsplit(|message| message.role == Role::User);
        self.show(turns.next().unwrap_or_default());
        if let Some(fault) = &self.chat.error {
            note(&format!("{}\nType /retry to send it again.", inert(&fault.message)));
        }
        Ok(())
    }

    fn show(&self, messages: &[Message]) {
        for text in messages.iter().map(conversation::message) {
            match self.output.json {
                true => note(&text),
                false => _ = self.output.print(&(), || text),
            }
        }
    }

    /// Only a script needs the exit code to tell of what went wrong on the way.
    fn remember(&mut self, exit: Exit) {
        if !self.typed {
            self.exit = exit;
        }
    }
}
