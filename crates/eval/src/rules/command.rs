//! The user's own program as a check.

use rehearsal_core::{Check, Judgment, ProgramExit, Programs, Transcript};
use serde_json::json;

const LONGEST_REASON: usize = 2000;

pub(super) async fn run(
    check: &Check,
    transcript: &Transcript,
    command: &[String],
    programs: &dyn Programs,
) -> Judgment {
    let Transcript { messages, ending, tool_state, .. } = transcript;
    let input = json!({ "messages": messages, "ending": ending, "tool_state": tool_state });
    let exit = match programs.run(command, &format!("{input}\n")).await {
        Ok(exit) => exit,
        Err(error) => {
            let reason = format!("The command failed: {}", error.message);
            return Judgment { raw: error.raw, ..Judgment::error(check, reason) };
        }
    };
    let problem = match exit.code {
        Some(1) if crashed(&exit) => {
            "crashed; to fail a conversation, print the reason on standard output and exit with 1"
                .to_owned()
        }
        Some(code @ (0 | 1)) => return Judgment::verdict(check, code == 0, reason(&exit, code)),
        Some(code) => format!("exited with {code}; it should exit with 0 to pass or 1 to fail"),
        None => "was ended by a signal".to_owned(),
    };
    let mut reason = format!("The command {problem}.");
    if let Some(line) = exit.stderr.lines().rfind(|line| !line.trim().is_empty()) {
        reason += &format!(" Its last message was: {}", line.trim());
    }
    let output = format!("{}\n{}", shortened(&exit.stdout), exit.stderr).trim().to_owned();
    Judgment { raw: (!output.is_empty()).then_some(output), ..Judgment::error(check, reason) }
}

/// Python, Node and Ruby also exit with 1 on an uncaught exception, which is no verdict.
fn crashed(exit: &ProgramExit) -> bool {
    let only_complained = exit.stdout.trim().is_empty() && !exit.stderr.trim().is_empty();
    only_complained || exit.stderr.contains("Traceback (most recent call last)")
}

fn reason(exit: &ProgramExit, code: i32) -> String {
    match exit.stdout.trim() {
        "" => format!("The command exited with {code}."),
        output => shortened(output),
    }
}

fn shortened(text: &str) -> String {
    match text.char_indices().nth(LONGEST_REASON) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
