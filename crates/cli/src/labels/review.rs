//! Labelling at a terminal with single keys, or through a pipe with a line for each answer.

use std::io::{self, BufRead, IsTerminal};

use clap::{Args, ValueEnum};
use console::{Key, Term, style};
use rehearsal_app::{App, Error, LabelItem, NewLabel, Question, Queue, Result};
use rehearsal_core::{ConversationId, preview};
use serde_json::json;

use crate::output::{Exit, Output, counted, inert, note};
use crate::report::{self, conversation};

const KEYS: &str = "p pass, f fail, s skip, n note, u undo, q quit";

#[derive(Args)]
pub struct Options {
    /// A run's id, or `latest`
    run: String,
    /// A statement to label each conversation by, with no judge. Repeat it for several. They are
    /// remembered, in place of any named before
    #[arg(long = "criterion", value_name = "TEXT")]
    criteria: Vec<String>,
    /// What to label
    #[arg(long, value_enum, ignore_case = true, default_value_t = QueueName::Random)]
    queue: QueueName,
    /// Label this one conversation instead
    #[arg(long, value_name = "ID", conflicts_with = "queue")]
    conversation: Option<String>,
    /// Your name, which is remembered
    #[arg(long, value_name = "NAME")]
    reviewer: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum QueueName {
    /// A random sample with the verdicts hidden. Only these labels can measure the judge
    Random,
    /// The judge's least certain first
    Uncertain,
    /// Where judges disagree
    #[value(alias = "disagreements")]
    Disputed,
    /// What the judge failed
    #[value(alias = "failures")]
    Failed,
}

pub fn review(app: &App, output: Output, options: Options) -> Result<Exit> {
    let run = app.run(&options.run)?.run.id;
    let queue = match (options.conversation, options.queue) {
        (Some(id), _) => Queue::Picked(ConversationId(id.trim().to_lowercase())),
        (_, QueueName::Random) => Queue::Random,
        (_, QueueName::Uncertain) => Queue::Uncertain,
        (_, QueueName::Disputed) => Queue::Disputed,
        (_, QueueName::Failed) => Queue::Failed,
    };
    let keyboard = Some(Term::stderr()).filter(|it| it.is_term() && io::stdin().is_terminal());
    let reviewer = reviewer(app, options.reviewer, keyboard.as_ref())?;
    if !options.criteria.is_empty() {
        app.name_criteria(&run.0, &options.criteria)?;
    }
    let page = app.queue(&run.0, &queue, &reviewer, 0, u64::MAX)?;
    let (items, before) = (page.items, page.labelled);
    match items.len() as u64 {
        0 if before > 0 => note("You have labelled all of this queue."),
        0 => note(why_empty(&queue)),
        left => note(&inert(&format!("{} to label, as {reviewer}.", counted(left, "check")))),
    }

    let mut sitting = Sitting { app, queue, reviewer, keyboard, items, steps: Vec::new() };
    sitting.hold()?;
    let labelled = sitting.steps.iter().filter(|&&step| step == Step::Labelled).count() as u64;
    let (skipped, left) =
        (sitting.steps.len() as u64 - labelled, sitting.items.len() as u64 - labelled);
    let summary = app.run(&run.0)?.summary;
    let result = json!({
        "run": run, "reviewer": sitting.reviewer, "labelled": labelled, "skipped": skipped,
        "left": left, "summary": summary,
    });
    Ok(output.print(&result, || {
        format!(
            "Labelled {labelled} and skipped {skipped}; {left} left in this queue.\n\
             The pass rate is {}. {}Read the report with: rehearsal show {run}",
            report::rate(&summary),
            summary.interval_note.iter().map(|note| format!("{note}\n")).collect::<String>()
        )
    }))
}

fn reviewer(app: &App, given: Option<String>, keyboard: Option<&Term>) -> Result<String> {
    match (given, app.reviewer()?, keyboard) {
        (Some(name), ..) => app.set_reviewer(&name),
        (None, Some(remembered), _) => Ok(remembered),
        (None, None, Some(keyboard)) => {
            app.set_reviewer(&typed_line(keyboard, "Your name, for your labels: "))
        }
        (None, None, None) => Err(Error::input(
            "labels carry their reviewer's name; give it once with --reviewer NAME",
        )),
    }
}

fn why_empty(queue: &Queue) -> &'static str {
    match queue {
        Queue::Random | Queue::Picked(_) => {
            "No judge graded anything here. Say what to label by with --criterion TEXT."
        }
        Queue::Uncertain => "No verdict has a probability; only local judges give one.",
        Queue::Disputed => "No judges disagree. `rehearsal judge RUN --judge MODEL` asks another.",
        Queue::Failed => "The judge failed nothing.",
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Labelled,
    Skipped,
}

enum Answer {
    /// With a note, if one followed on the line.
    Label(bool, String),
    Note(String),
    Skip,
    Undo,
    Quit,
}

struct Sitting<'a> {
    app: &'a App,
    queue: Queue,
    reviewer: String,
    /// Nothing when the answers come through a pipe.
    keyboard: Option<Term>,
    items: Vec<LabelItem>,
    /// What became of the items so far.
    steps: Vec<Step>,
}

impl Sitting<'_> {
    fn hold(&mut self) -> Result<()> {
        let (mut shown, mut remark) = (None, String::new());
        while !self.items.is_empty() {
            let at = self.steps.len();
            if shown.replace(at) != Some(at) {
                self.show(at)?;
                remark.clear();
            }
            match (self.answer()?, self.items.get(at)) {
                (Answer::Undo, _) => self.undo()?,
                (Answer::Quit, _) | (_, None) => break,
                (Answer::Note(text), _) => remark = text,
                (Answer::Skip, _) => self.steps.push(Step::Skipped),
                (Answer::Label(pass, text), Some(item)) => {
                    let note = if text.is_empty() { remark.clone() } else { text };
                    let (item, reviewer, queue) =
                        (item.clone(), self.reviewer.clone(), self.queue.clone());
                    self.app.add_label(&NewLabel { item, reviewer, queue, pass, note })?;
                    self.steps.push(Step::Labelled);
                }
            }
        }
        Ok(())
    }

    fn show(&self, at: usize) -> Result<()> {
        let Some(item) = self.items.get(at) else {
            note("\nThat was the last. u undoes it, and q ends.");
            return Ok(());
        };
        let Question { messages, tool_state, asks, standards, verdicts, .. } =
            self.app.question(item, &self.queue)?;
        let mut lines =
            vec![format!("\n{}", style(format!("{} of {}", at + 1, self.items.len())).dim())];
        if at > 0 && self.items[at - 1].conversation == item.conversation {
            lines.push("  The same conversation.".to_owned());
        } else {
            lines.extend(messages.iter().map(conversation::message));
            lines.extend(tool_state.map(|state| inert(&format!("  tool state: {state}"))));
        }
        lines.push(style(asks).bold().to_string());
        lines.extend(standards.iter().map(|standard| format!("  {}", inert(standard))));
        lines.extend(verdicts.iter().map(|verdict| conversation::judgment(verdict, true)));
        lines.push(style(KEYS).dim().to_string());
        note(&lines.join("\n"));
        Ok(())
    }

    fn undo(&mut self) -> Result<()> {
        match self.steps.pop() {
            Some(Step::Labelled) => {
                self.app.withdraw_label(&self.items[self.steps.len()], &self.reviewer)?;
            }
            Some(Step::Skipped) => {}
            None => note("There is nothing to undo."),
        }
        Ok(())
    }

    fn answer(&self) -> Result<Answer> {
        self.keyboard.as_ref().map_or_else(piped_answer, |keyboard| Ok(pressed_answer(keyboard)))
    }
}

fn pressed_answer(keyboard: &Term) -> Answer {
    loop {
        let key = match keyboard.read_key_raw() {
            Ok(Key::CtrlC | Key::Escape | Key::Char('\u{4}')) | Err(_) => return Answer::Quit,
            Ok(Key::Char(key)) => key.to_ascii_lowercase(),
            Ok(_) => continue,
        };
        let (answer, echo) = match key {
            'p' => (Answer::Label(true, String::new()), "Pass"),
            'f' => (Answer::Label(false, String::new()), "Fail"),
            's' => (Answer::Skip, "Skipped"),
            'u' => (Answer::Undo, "Undo"),
            'n' => (
                Answer::Note(typed_line(keyboard, "Note: ")),
                "Now p or f, to save it with the label",
            ),
            'q' => return Answer::Quit,
            _ => continue,
        };
        note(echo);
        return answer;
    }
}

/// A line that is not understood ends the sitting, or the answers after it would each go to the
/// wrong item.
fn piped_answer() -> Result<Answer> {
    for line in io::stdin().lock().split(b'\n').map_while(io::Result::ok) {
        let line = String::from_utf8_lossy(&line);
        let line = line.trim_start_matches('\u{feff}').trim();
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let rest = rest.trim().to_owned();
        return Ok(match word.to_lowercase().as_str() {
            "" => continue,
            "p" => Answer::Label(true, rest),
            "f" => Answer::Label(false, rest),
            "n" if rest.is_empty() => {
                return Err(Error::input("\"n\" needs its note on the same line; \"f\" is a fail"));
            }
            "n" | "note" => Answer::Note(rest),
            "s" | "skip" => Answer::Skip,
            "u" | "undo" => Answer::Undo,
            "q" | "quit" => Answer::Quit,
            _ => Answer::Label(
                rehearsal_app::pass_or_fail(word).map_err(|_| not_understood(word))?,
                rest,
            ),
        });
    }
    Ok(Answer::Quit)
}

fn not_understood(word: &str) -> Error {
    Error::input(format!(
        "no answer \"{}\"; use {KEYS}. The labels before it are kept",
        preview(word)
    ))
}

fn typed_line(keyboard: &Term, prompt: &str) -> String {
    keyboard.write_str(prompt).and_then(|()| keyboard.read_line()).unwrap_or_default()
}
