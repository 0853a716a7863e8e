//! Messages to a prompt's tokens, and a reply's tokens to text.

mod calls;
mod hidden;
mod python;
mod reply;
mod roles;
mod template;
mod tools;
mod vocabulary;

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use rehearsal_core::{Message, Role, ToolDescription};
use serde_json::Value;

pub use self::calls::CallReader;
use self::hidden::Hidden;
pub use self::reply::ReplyText;
use self::template::Template;
pub use self::tools::RESULT as TOOL_RESULT;
use self::tools::Turn;
use self::vocabulary::Piece;
pub use self::vocabulary::{Place, Scheme, TokenKind, TokenList, TokenizerSource, Vocabulary};

/// What Mistral, Llama 3 and Phi-4-mini put around a call of their own, which is plain JSON.
const CALL_MARKERS: [&str; 4] =
    ["[TOOL_CALLS]", "<|python_tag|>", "<|tool_call|>", "<|/tool_call|>"];

/// What a model's files say about talking to it.
#[derive(Debug, Clone)]
pub struct ChatSetup {
    pub tokenizer: TokenizerSource,
    pub template: String,
    pub bos_token: Option<String>,
    pub eos_token: Option<String>,
    /// A prompt begins with `bos_token` even if the template does not write it.
    pub adds_bos: bool,
    pub end_tokens: BTreeSet<u32>,
    pub temperature: Option<f32>,
    pub top_p: Option<f32>,
}

pub struct Chat {
    pub vocabulary: Vocabulary,
    template: Template,
    pub end_tokens: BTreeSet<u32>,
    /// What the model expects every text to begin with, if anything.
    pub opening_token: Option<u32>,
    /// The token that the template writes after a reply.
    pub end_of_turn: Option<u32>,
    adds_bos: bool,
    /// The template puts a space before a reply, which its prompt leaves for the model to write.
    spaced_reply: bool,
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
        let exchange = [(Role::User, "Hello.".into()), (Role::Assistant, PROBE.into())];
        let rendered = template.render(&exchange, &[], false)?;
        let (before_reply, after_reply) = rendered.rsplit_once(PROBE).unwrap_or_default();
        let end_of_turn = vocabulary.split(after_reply).into_iter().find_map(|piece| match piece {
            Piece::Marker(token) if !vocabulary.marker(token)?.is_blank() => Some(token),
            _ => None,
        });
        let asked = template.render(&exchange[..1], &[], true)?;
        let spaced_reply = before_reply.strip_prefix(&asked) == Some(" ");
        let mut end_tokens = setup.end_tokens.clone();
        end_tokens.extend(end_of_turn);
        end_tokens.extend(setup.eos_token.as_ref().and_then(|eos| vocabulary.marker_named(eos)));
        let adds_bos = setup.adds_bos;
        let opening = setup.bos_token.as_ref().filter(|&bos| {
            adds_bos || (setup.template.contains("bos_token") && asked.starts_with(bos))
        });
        let opening_token = opening.and_then(|bos| vocabulary.marker_named(bos));
        Ok(Self {
            vocabulary,
            template,
            end_tokens,
            opening_token,
            end_of_turn,
            adds_bos,
            spaced_reply,
        })
    }

    /// The prompt for the next assistant message, which must leave it room in `window` tokens.
    pub fn prompt(
        &self,
        messages: &[Message],
        tools: &[ToolDescription],
        opening: &str,
        window: usize,
    ) -> Result<Prompt> {
        ensure!(!messages.is_empty(), "there are no messages to answer");
        let signatures = Vec::from_iter(tools.iter().map(tools::signature));
        let calls = messages.iter().flat_map(|message| &message.tool_calls);
        let json = signatures.iter().chain(calls.map(|call| &call.arguments));
        let json: String = json.map(Value::to_string).collect();
        let contents = messages.iter().map(|message| &*message.content);
        self.refuse_huge(contents.chain([&json, opening]), window)?;

        let mut hidden = Hidden::new(&self.vocabulary);
        let signatures = Vec::from_iter(signatures.iter().map(|tool| hidden.hide_within(tool)));
        let mut text = self.render(tools::turns(messages, &mut hidden), &signatures)?;
        let reasoning = text.trim_end().ends_with(reply::THINK);
        if self.spaced_reply && opening.starts_with(|first| first != ' ') {
            text.push(' ');
        }
        text += &hidden.hide(opening);

        let (mut tokens, mut place) = (Vec::new(), Place::Start);
        for piece in self.vocabulary.split(&text) {
            match piece {
                Piece::Marker(token) => tokens.push(token),
                Piece::Text(text) => {
                    tokens.extend(self.vocabulary.encode_at(&hidden.restore(text), place)?);
                }
            }
            place = Place::AfterMarker;
        }
        ensure!(!tokens.is_empty(), "the model's chat template made an empty prompt");
        if let Some(bos) = self.opening_token.filter(|&bos| self.adds_bos && tokens[0] != bos) {
            tokens.insert(0, bos);
        }
        if tokens.len() >= window {
            bail!(too_long(&(tokens.len() + 1).to_string(), window));
        }
        Ok(Prompt { tokens, reasoning })
    }

    /// The template lists the tools if it also teaches the form of call that we can read.
    fn render(&self, mut turns: Vec<Turn>, signatures: &[Value]) -> Result<String> {
        let fitted = roles::fitted(&turns, &self.template);
        let plain = self.template.render(&fitted, &[], true)?;
        if signatures.is_empty() {
            return Ok(plain);
        }
        let teaches = |listed: &String| {
            let adds = |tag: &str| listed.matches(tag).count() > plain.matches(tag).count();
            // Some templates teach XML between the same tags.
            adds(tools::CALL) && !adds("<function=")
        };
        if let Some(listed) = self.template.render(&fitted, signatures, true).ok().filter(teaches) {
            return Ok(listed);
        }
        tools::describe(signatures, &mut turns);
        self.template.render(&roles::fitted(&turns, &self.template), &[], true)
    }

    /// What a token adds to a reply.
    pub fn reply_bytes(&self, token: u32) -> Vec<u8> {
        if self.frames_call(token) { Vec::new() } else { self.vocabulary.bytes(token) }
    }

    fn frames_call(&self, token: u32) -> bool {
        self.vocabulary.marker(token).is_some_and(|it| CALL_MARKERS.contains(&it.content.as_str()))
    }

    /// Whether a reply ends at this token. Any special token but a reply's own tags ends it too:
    /// what follows one is another turn or another document.
    pub fn ends_reply(&self, token: u32) -> bool {
        const TAGS: [&str; 4] = [reply::THINK, reply::END_THINK, tools::CALL, tools::END_CALL];
        let leaves_reply = self
            .vocabulary
            .marker(token)
            .is_some_and(|marker| marker.special && !TAGS.contains(&marker.content.as_str()));
        (leaves_reply && !self.frames_call(token)) || self.end_tokens.contains(&token)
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
