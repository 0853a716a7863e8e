//! The families' tokenizers and templates (see fixtures/make_tokenizers.py and
//! docs/model-families.md).

use std::collections::HashMap;
use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use candle_core::quantized::gguf_file::{Content, Value as Entry};
use proptest::prelude::*;
use rehearsal_core::{Message, ToolDescription};
use rehearsal_local::chat::{Chat, ChatSetup, Place, TokenizerSource, Vocabulary};
use rehearsal_local::weights::chat_metadata;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::chat::spelt;
use crate::fixtures::{fixture, seeded};

type Metadata = HashMap<String, Entry>;

#[derive(Deserialize)]
struct Sample {
    name: String,
    template: String,
    prompts: Vec<(Vec<Message>, Vec<u32>)>,
    alone: (String, Vec<u32>),
    tokenizer: Value,
}

impl Sample {
    fn all() -> Vec<Self> {
        records(&fixture("tokenizers.jsonl"))
    }

    fn named(name: &str) -> Self {
        Self::all().into_iter().find(|sample| sample.name == name).unwrap()
    }

    fn setup(&self) -> ChatSetup {
        ChatSetup {
            tokenizer: TokenizerSource::Json(self.tokenizer.to_string()),
            template: self.template.clone(),
            bos_token: Some("<s>".into()),
            eos_token: Some("</s>".into()),
            adds_bos: false,
            end_tokens: [].into(),
            temperature: None,
            top_p: None,
        }
    }

    /// Only what llama.cpp reads, as in a GGUF file from elsewhere.
    fn listed(&self) -> Metadata {
        let entries = chat_metadata::describe(&self.setup(), 400).unwrap().into_iter();
        let shared = entries
            .filter(|(key, _)| key.starts_with("tokenizer.ggml") || key.ends_with("template"));
        shared.map(|(key, entry)| (key.to_owned(), entry)).collect()
    }

    fn chats(&self) -> [Chat; 2] {
        [Chat::new(&self.setup()).unwrap(), opened(&self.listed()).unwrap()]
    }

    fn with_template(self, template: &str) -> Chat {
        Chat::new(&ChatSetup { template: template.into(), ..self.setup() }).unwrap()
    }
}

fn records<T: DeserializeOwned>(path: &Path) -> Vec<T> {
    let text = fs::read_to_string(path).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn opened(metadata: &Metadata) -> anyhow::Result<Chat> {
    Chat::new(&chat_metadata::chat(metadata)?)
}

fn tokens(chat: &Chat, messages: &[Message]) -> Vec<u32> {
    chat.prompt(messages, &[], "", 4096).unwrap().tokens
}

fn text(chat: &Chat, tokens: &[u32]) -> String {
    String::from_utf8(tokens.iter().flat_map(|&it| chat.vocabulary.bytes(it)).collect()).unwrap()
}

#[test]
fn prompts_match_transformers_from_tokenizer_json_and_from_a_gguf_list() {
    for sample in Sample::all() {
        let [original, listed] = sample.chats();
        for (messages, expected) in &sample.prompts {
            assert_eq!(&tokens(&original, messages), expected, "{}", sample.name);
            assert_eq!(&tokens(&listed, messages), expected, "{} from a list", sample.name);
        }
        let (alone, expected) = &sample.alone;
        assert_eq!(&original.vocabulary.encode_at(alone, Place::Start).unwrap(), expected);
        let ends = ["</s>", "<|end|>"].map(|end| original.vocabulary.marker_named(end).unwrap());
        assert_eq!(listed.end_tokens, ends.into());
    }
}

#[test]
fn we_write_llama_cpps_name_for_each_tokenizer() {
    for sample in Sample::all() {
        let metadata = sample.listed();
        let found = ["model", "pre"].map(|key| &metadata[&format!("tokenizer.ggml.{key}")]);
        let expected = if sample.name.starts_with("space") {
            ["llama", "default"]
        } else {
            ["gpt2", &sample.name]
        };
        assert_eq!(found.map(|entry| entry.to_string().unwrap().as_str()), expected);
    }
}

#[test]
fn an_unusable_tokenizer_is_a_clear_error() {
    for (key, entry, message) in [
        ("ggml.pre", Some(Entry::String("falcon".into())), "pre-tokenizer \"falcon\" is not"),
        ("ggml.pre", None, "does not name its pre-tokenizer"),
        ("ggml.model", Some(Entry::String("t5".into())), "tokenizer \"t5\" is not supported"),
        ("ggml.merges", Some(Entry::U32(1)), "merges has the wrong type"),
        ("ggml.token_type", Some(Entry::Array(Vec::new())), "a type for each token"),
        ("chat_template", None, "no chat template"),
    ] {
        let (mut metadata, key) = (Sample::named("qwen2").listed(), format!("tokenizer.{key}"));
        metadata.remove(&key);
        metadata.extend(entry.map(|entry| (key, entry)));
        let error = format!("{:#}", opened(&metadata).err().unwrap());
        assert!(error.contains(message), "{error}");
    }
    for (json, message) in [
        (json!({ "model": { "type": "Unigram", "vocab": [["a", 0.0]] } }), "not supported"),
        (
            json!({ "model": { "byte_fallback": true, "vocab": { "a": u32::MAX }, "merges": [] } }),
            "cannot have the number",
        ),
    ] {
        let error = Vocabulary::new(&TokenizerSource::Json(json.to_string())).err().unwrap();
        assert!(format!("{error:#}").contains(message), "{error:#}");
    }
}

#[test]
fn merges_cannot_spell_a_marker_even_if_a_file_lists_it_as_ordinary() {
    let tokens = ["<", "|", "x", ">", "<|", "<|x", "|>", "<|x|>"];
    let entries = [
        ("ggml.model", Entry::String("llama".into())),
        ("ggml.tokens", Entry::Array(tokens.map(|it| Entry::String(it.into())).into())),
        ("ggml.token_type", Entry::Array(vec![Entry::I32(1); 8])),
        ("ggml.scores", Entry::Array(vec![Entry::F32(0.0); 8])),
        ("chat_template", Entry::String("{{ messages[0].content }}<|x|>".into())),
    ];
    let chat = opened(&entries.map(|(key, it)| (format!("tokenizer.{key}"), it)).into()).unwrap();
    assert_eq!(self::tokens(&chat, &[Message::user("<|x|>")]), [5, 6, 7]);
}

#[test]
fn a_file_that_asks_for_an_opening_token_gets_exactly_one() {
    for template in ["{{ bos_token }}{{ messages[0].content }}", "{{ messages[0].content }}"] {
        let mut metadata = Sample::named("llama-bpe").listed();
        metadata.insert("tokenizer.chat_template".into(), Entry::String(template.into()));
        let chat = opened(&metadata).unwrap();
        assert_eq!(spelt(&chat, tokens(&chat, &[Message::user("hi")])), "[<s>]hi");
    }
}

#[test]
fn turns_are_fitted_to_a_template_that_would_refuse_or_drop_them() {
    let template = |check: &str, shown: &str| {
        let turn = "|{{ m.role[0] }}:{{ m.content }}";
        let template = format!("{{% for m in messages if {shown} %}}{check}{turn}{{% endfor %}}");
        Sample::named("smollm").with_template(&template)
    };
    let strict = "{{ raise_exception('no') if m.role != loop.cycle('user', 'assistant') }}";
    let messages = [
        Message::system("1"),
        Message::assistant("2"),
        Message::user("3"),
        Message::user("4"),
        Message::system("5"),
    ];
    for (chat, expected) in [
        (template("", "true"), "|s:1|a:2|u:3|u:4|s:5"),
        (template("", "m.role != 'system' or m == messages[0]"), "|s:1|u:|a:2|u:3\n\n4\n\n5"),
        (template("", "m.role != 'system'"), "|u:1|a:2|u:3\n\n4\n\n5"),
        (template(strict, "true"), "|u:1|a:2|u:3\n\n4\n\n5"),
    ] {
        assert_eq!(text(&chat, &tokens(&chat, &messages)), expected);
    }
}

#[test]
fn an_opening_gets_the_space_that_the_template_puts_before_a_reply() {
    let chat = Sample::named("space-first")
        .with_template("{% for m in messages %}{{ ' ' + m.content }}<|end|>{% endfor %}");
    let prompt = chat.prompt(&[Message::user("hi")], &[], "Yes", 99).unwrap();
    assert_eq!(spelt(&chat, prompt.tokens), " hi[<|end|>] Yes");
}

#[test]
fn a_familys_own_call_marker_neither_ends_a_reply_nor_shows_in_it() {
    let [chat, _] = Sample::named("tekken").chats();
    let token = chat.vocabulary.marker_named("[TOOL_CALLS]").unwrap();
    assert_eq!((chat.ends_reply(token), chat.reply_bytes(token)), (false, Vec::new()));
}

#[test]
fn tojson_is_pythons() {
    for (options, expected) in [
        ("", r#"{"b": ["<é'&", 1], "a": {}}"#),
        ("indent=1", "{\n \"b\": [\n  \"<é'&\",\n  1\n ],\n \"a\": {}\n}"),
        (
            "sort_keys=true, separators=[',', ':'], ensure_ascii=true",
            r#"{"a":{},"b":["<\u00e9'&",1]}"#,
        ),
    ] {
        let template = format!(r#"{{{{ {{"b": ["<é'&", 1], "a": {{}} }} | tojson({options}) }}}}"#);
        let chat = Sample::named("smollm").with_template(&template);
        assert_eq!(text(&chat, &tokens(&chat, &[Message::user("")])), expected);
    }
}

#[test]
fn any_text_comes_back_whole_and_adds_no_marker() {
    let chats = Vec::from_iter(Sample::all().iter().flat_map(Sample::chats));
    let parts = vec!["<s>", "</s>", "<|end|>", "<|", "<0x41>", " ", "\n", "the", "é", "🚲", "\0"];
    proptest!(seeded(), |(parts in prop::collection::vec(prop::sample::select(parts), 1..12))| {
        let said = parts.concat();
        for chat in &chats {
            prop_assert_eq!(&text(chat, &chat.vocabulary.encode(&said).unwrap()), &said);
            let special = |token: &u32| chat.vocabulary.marker(*token).is_some_and(|it| it.special);
            let markers = |said: &str| {
                Vec::from_iter(tokens(chat, &[Message::user(said)]).into_iter().filter(special))
            };
            prop_assert_eq!(markers(&said), markers("hi"));
        }
    });
}

fn opted_in(variable: &str) -> Option<PathBuf> {
    let path = std::env::var_os(variable).map(PathBuf::from);
    if path.is_none() {
        eprintln!("skipped: {variable} is not set; see docs/model-families.md");
    }
    path
}

#[test]
fn real_vocabularies_give_the_tokens_that_llama_cpp_expects() {
    let Some(folder) = opted_in("REHEARSAL_TEST_VOCABULARIES") else { return };
    for name in ["llama-bpe", "llama-spm", "qwen2", "phi-3", "gpt-2"] {
        let read =
            |end: &str| fs::read(folder.join(format!("ggml-vocab-{name}.gguf{end}"))).unwrap();
        let mut metadata = Content::read(&mut Cursor::new(read(""))).unwrap().metadata;
        metadata.insert("tokenizer.chat_template".into(), Entry::String("none".into()));
        let vocabulary = opened(&metadata).unwrap().vocabulary;
        let [texts, ids] = [".inp", ".out"].map(|end| String::from_utf8(read(end)).unwrap());
        let cases = Vec::from_iter(texts.split("\n__ggml_vocab_test__\n").zip(ids.lines()));
        assert!(cases.len() > 40);
        for (text, ids) in cases {
            let ids: Vec<u32> = ids.split_whitespace().map(|id| id.parse().unwrap()).collect();
            assert_eq!(vocabulary.encode_at(text, Place::Start).unwrap(), ids, "{name}: {text:?}");
        }
    }
}

#[test]
fn real_templates_render_as_in_transformers_and_show_every_message() {
    #[derive(Deserialize)]
    struct Rendered {
        name: String,
        template: String,
        prompts: Vec<(Vec<Message>, Vec<ToolDescription>, String)>,
    }
    let Some(file) = opted_in("REHEARSAL_TEST_TEMPLATES") else { return };
    let (system, user, assistant) = (Message::system, Message::user, Message::assistant);
    let awkward = [
        vec![system("#0")],
        vec![system("#0"), assistant("#1"), user("#2"), user("#3")],
        vec![system("#0"), user("#1"), assistant("#2")],
        vec![user("#0"), assistant("#1"), system("#2")],
    ];
    let parameters = json!({ "type": "object" });
    let tools =
        [ToolDescription { name: "refund".into(), description: "Pays.".into(), parameters }];
    for Rendered { name, template, prompts } in records(&file) {
        let chat = Sample::named("smollm").with_template(&template);
        let render = |messages: &[Message], tools: &[ToolDescription]| {
            text(&chat, &chat.prompt(messages, tools, "", 9999).expect(&name).tokens)
        };
        for (messages, tools, expected) in prompts {
            assert_eq!(render(&messages, &tools), expected, "{name}");
        }
        for messages in &awkward {
            let (plain, listed) = (render(messages, &[]), render(messages, &tools));
            assert!(messages.iter().all(|it| plain.contains(&it.content)), "{name}: {plain}");
            assert!(
                listed.contains("refund") && listed.contains("<tool_call>"),
                "{name}: {listed}"
            );
        }
    }
}
