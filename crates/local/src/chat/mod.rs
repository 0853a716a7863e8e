//! Messages to a prompt's tokens, and a reply's tokens to text.

mod reply;
mod template;
mod vocabulary;

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use rehearsal_core::Message;
use serde_json::json;

pub use self::reply::ReplyText;
use self::template::Template;
use self::vocabulary::Piece;
pub use self::vocabulary::Vocabulary;

/// What a model's files say about talking to it.
#[derive(Debug, Clone)]
pub struct ChatSetup {
    /// The text of tokenizer.json.
    pub tokenizer: String,
    pub template: String,
    pub bos_token: Option<String>,
    pub eos_token: Option<String>,
    pub end_tokens: BTreeSet<u32>,
    pub temperature: Option<f32>,
    pub top_p: Option<f32>,
}

pub struct Chat {
    pub vocabulary: Vocabulary,
    template: Template,
    end_tokens: BTreeSet<u32>,
}

pub struct Prompt {
    pub tokens: Vec<u32>,
    /// The template has opened a think tag, so the reply begins as reasoning.
    pub reasoning: bool,
}

impl Chat {
    pub fn new(setup: &ChatSetup) -> Result<Self> {
        const PROBE: &str = "Probe.";
        let vocabulary = Vocabulary::new(&setup.tokenizer)?;
        let template = Template::new(setup)?;

        // A template may end a turn with a token that the model does not declare.
        let exchange = [("user", "Hello."), ("assistant", PROBE)];
        let exchange = exchange.map(|(role, content)| json!({ "role": role, "content": content }));
        let rendered = template.render(exchange.into(), false)?;
        let after_reply = rendered.rsplit_once(PROBE).map_or("", |(_, after)| after);
        let end_of_turn = vocabulary.split(after_reply).into_iter().find_map(|piece| match piece {
            Piece::Marker(token) => Some(token),
            Piece::Text(_) => None,
        });
        let mut end_tokens = setup.end_tokens.clone();
        end_tokens.extend(end_of_turn);
        end_tokens.extend(setup.eos_token.as_ref().and_then(|eos| vocabulary.marker_named(eos)));
        Ok(Self { vocabulary, template, end_tokens })
    }

    /// The prompt for the next assistant message, which must leave it room in `window` tokens.
    pub fn prompt(&self, messages: &[Message], opening: &str, window: usize) -> Result<Prompt> {
        ensure!(!messages.is_empty(), "there are no messages to answer");
        self.refuse_huge(
            messages.iter().map(|message| &*message.content).chain([opening]),
            window,
        )?;

        let mut hidden = Hidden::default();
        let messages = messages.iter().map(|message| {
            let content = hidden.hide(&message.content, &self.vocabulary);
            json!({ "role": message.role.as_str(), "content": content })
        });
        let mut text = self.template.render(messages.collect(), true)?;
        let reasoning = text.trim_end().ends_with(reply::THINK);
        text += &hidden.hide(opening, &self.vocabulary);

        let mut tokens = Vec::new();
        for piece in self.vocabulary.split(&text) {
            match piece {
                Piece::Marker(token) => tokens.push(token),
                Piece::Text(text) => tokens.extend(self.vocabulary.encode(&hidden.restore(text))?),
            }
        }
        ensure!(!tokens.is_empty(), "the model's chat template made an empty prompt");
        if tokens.len() >= window {
            bail!(too_long(&(tokens.len() + 1).to_string(), window));
        }
        Ok(Prompt { tokens, reasoning })
    }

    /// Whether a reply ends at this token. Any special token but a think tag ends it too: what
    /// follows one is another turn or another document.
    pub fn ends_reply(&self, token: u32) -> bool {
        let leaves_reply = self.vocabulary.marker(token).is_some_and(|marker| {
            marker.special && ![reply::THINK, reply::END_THINK].contains(&marker.content.as_str())
        });
        leaves_reply || self.end_tokens.contains(&token)
    }

    /// For each answer, the first tokens of its spellings. A token that would count towards two
    /// answers counts towards neither.
    pub fn answer_tokens(&self, answers: &[String]) -> Result<Vec<Vec<u32>>> {
        ensure!(!answers.is_empty(), "there are no answers to choose from");
        let firsts = answers.iter().map(|answer| self.first_tokens(answer.trim()));
        let firsts = firsts.collect::<Result<Vec<_>>>()?;
        let unshared = |token: &u32| firsts.iter().filter(|set| set.contains(token)).count() == 1;
        let own = firsts.iter().zip(answers).map(|(tokens, answer)| {
            let tokens: Vec<u32> = tokens.iter().copied().filter(unshared).collect();
            ensure!(
                !tokens.is_empty(),
                "the model cannot tell the answer \"{answer}\" from the others by its first \
                 token; use answers that begin differently"
            );
            Ok(tokens)
        });
        own.collect()
    }

    fn first_tokens(&self, word: &str) -> Result<BTreeSet<u32>> {
        let lower = word.to_lowercase();
        let mut letters = lower.chars();
        let capital = letters.next().into_iter().flat_map(char::to_uppercase);
        let capitalised: String = capital.chain(letters).collect();
        let mut firsts = BTreeSet::new();
        for spelling in [word, &lower, &word.to_uppercase(), &capitalised] {
            for text in [spelling.to_owned(), format!(" {spelling}")] {
                firsts.extend(self.vocabulary.encode(&text)?.first());
            }
        }
        // A space that is a token by itself, as before a digit, could begin anything.
        firsts.retain(|&token| !self.vocabulary.bytes(token).trim_ascii().is_empty());
        Ok(firsts)
    }

    /// Stops counting once the text is far past the window, so that megabytes fail quickly.
    fn refuse_huge<'a>(
        &self,
        texts: impl Iterator<Item = &'a str> + Clone,
        window: usize,
    ) -> Result<()> {
        const SAMPLE_BYTES: usize = 16 << 10;
        let bytes: usize = texts.clone().map(str::len).sum();
        if bytes <= 8 * window {
            return Ok(());
        }
        let (mut read, mut tokens) = (0, 0);
        for mut rest in texts {
            while !rest.is_empty() {
                let sample;
                (sample, rest) = rest.split_at(rest.floor_char_boundary(SAMPLE_BYTES));
                read += sample.len();
                tokens += self.vocabulary.encode(sample)?.len();
                if tokens > window + window / 8 {
                    let estimate = tokens as f64 / read as f64 * bytes as f64;
                    bail!(too_long(&format!("about {estimate:.0}"), window));
                }
            }
        }
        Ok(())
    }
}

fn too_long(needed: &str, window: usize) -> String {
    format!(
        "the prompt needs {needed} tokens and the model's window has {window}; \
         shorten the conversation or choose a model with a longer window"
    )
}

/// The parts of messages that a template must not see, because they could be taken for markers.
/// Each passes through it as a number between two Unicode noncharacters.
#[derive(Default)]
struct Hidden<'a>(Vec<&'a str>);

impl<'a> Hidden<'a> {
    const OPEN: char = '\u{fdd0}';
    const CLOSE: char = '\u{fdd1}';

    fn hide(&mut self, mut text: &'a str, vocabulary: &Vocabulary) -> String {
        let mut shown = String::with_capacity(text.len());
        while let Some(first) = text.chars().next() {
            let own = (first == Self::OPEN).then_some(first.len_utf8());
            let risky = own.or_else(|| vocabulary.risky_start(text));
            let part;
            (part, text) = text.split_at(risky.unwrap_or(first.len_utf8()));
            if risky.is_some() {
                shown += &format!("{}{}{}", Self::OPEN, self.0.len(), Self::CLOSE);
                self.0.push(part);
            } else {
                shown += part;
            }
        }
        shown
    }

    fn restore(&self, text: &str) -> String {
        let mut parts = text.split(Self::OPEN);
        let mut restored = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let known = part.split_once(Self::CLOSE).and_then(|(number, rest)| {
                Some([*self.0.get(number.parse::<usize>().ok()?)?, rest])
            });
            restored.extend(known.unwrap_or([part, ""]));
        }
        restored
    }
}
