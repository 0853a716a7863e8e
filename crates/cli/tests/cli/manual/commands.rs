//! `docs/commands.md`, from the binary's own help.

use super::{anchor, assert_current, table};
use crate::sandbox::{Sandbox, obliging};

const OPENING: &str = "\
# Commands and options

This is what `rehearsal help` says of each command. [The command line](command-line.md) has the exit codes and the JSON
report, and leads to the page that explains each command.
";

#[test]
fn the_page_of_commands_is_current() {
    let sandbox = Sandbox::new(obliging);
    let top = Help::of(&sandbox, &[]);
    let everywhere = top.entries("Options:");
    let mut page = OPENING.to_owned();
    page += &table(["Option of `rehearsal`", "Meaning"], &rows(&everywhere));
    page += &commands(&sandbox, &top, &everywhere);
    assert_current("commands.md", &page);
}

/// What is typed, and what the help says of it.
type Entry<'a> = (&'a str, &'a str);

/// A list of the commands under this one, and then a section for each.
fn commands(sandbox: &Sandbox, parent: &Help, everywhere: &[Entry]) -> String {
    let (mut list, mut sections) = (Vec::new(), String::new());
    for (name, about) in parent.entries("Commands:").into_iter().filter(|it| it.0 != "help") {
        let help = Help::of(sandbox, &[&parent.words[..], &[name]].concat());
        let title = help.words.join(" ");
        list.push([format!("[`{title}`](#{})", anchor(&title)), about.to_owned()]);

        let level = "#".repeat(1 + help.words.len());
        sections += &format!("\n{level} {title}\n\n{about}.\n\n```text\n{}\n```\n", help.usage());
        let mut own = [help.entries("Arguments:"), help.entries("Options:")].concat();
        own.retain(|entry| !everywhere.contains(entry) && entry.0 != "-h, --help");
        for (name, about) in &own {
            // clap puts defaults and possible values in brackets, after our own words.
            assert!(!about.is_empty() && !about.starts_with('['), "{title}: {name} has no help");
        }
        sections += &table(["Argument or option", "Meaning"], &rows(&own));
        sections += &commands(sandbox, &help, everywhere);
    }
    table(["Command", "Does"], &list) + &sections
}

fn rows(entries: &[Entry]) -> Vec<[String; 2]> {
    entries.iter().map(|(name, about)| [format!("`{name}`"), (*about).to_owned()]).collect()
}

struct Help<'a> {
    words: Vec<&'a str>,
    text: String,
}

impl<'a> Help<'a> {
    /// The short help, in which each entry takes one line.
    fn of(sandbox: &Sandbox, words: &[&'a str]) -> Self {
        let ran = sandbox.rehearsal(&[words, &["-h"]].concat());
        assert_eq!(ran.code, 0, "{}", ran.stderr);
        Self { words: words.to_vec(), text: ran.stdout }
    }

    fn usage(&self) -> &str {
        self.text.lines().find_map(|line| line.strip_prefix("Usage: ")).unwrap()
    }

    fn entries(&self, heading: &str) -> Vec<Entry<'_>> {
        let lines = self.text.lines().skip_while(|line| *line != heading).skip(1).map(str::trim);
        lines
            .take_while(|line| !line.is_empty())
            .map(|line| line.split_once("  ").unwrap_or((line, "")))
            .map(|(name, about)| (name, about.trim()))
            .collect()
    }
}
