use std::fs;

use rehearsal_connect::destination;
use tempfile::TempDir;

use crate::*;

/// A name that the process running the tests will not have set.
const VARIABLE: &str = "REHEARSAL_TEST_BOT_KEY";

fn folder_with(dotenv: impl AsRef<[u8]>) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join(".env"), dotenv).unwrap();
    folder
}

async fn key_sent(variable: &str, folders: &[&TempDir]) -> String {
    let paths: Vec<_> = folders.iter().map(|folder| folder.path()).collect();
    let env = Environment::load(&paths).unwrap();
    let server = ChatServer::start(|_| Answer::text("ok"));
    let spec = ModelSpec { api_key_env: Some(variable.into()), ..spec(&server.base_url()) };
    let model = hosted_model(&spec, &env, &Network::new(true)).unwrap();
    model.generate(hello(), &|_| {}).await.unwrap();
    server.calls()[0].header("authorization").unwrap().replace("Bearer ", "")
}

#[tokio::test]
async fn a_dotenv_file_reads_alike_however_it_was_saved() {
    let text = format!("# Clés\r\n\r\nSHOP=Spoke and Co\r\nexport {VARIABLE} = \"abc\" # mine\r\n");
    let marked = format!("\u{feff}{text}");
    let files: [Vec<u8>; 6] = [
        marked.clone().into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        text.chars().map(|c| c as u8).collect(),
        format!("LONG={}\n{VARIABLE}=abc ", "x".repeat(20_000)).into(),
    ];
    for file in files {
        assert_eq!(key_sent(VARIABLE, &[&folder_with(file)]).await, "abc");
    }
}

#[tokio::test]
async fn the_process_wins_and_then_the_earlier_folder() {
    let virtualenv = TempDir::new().unwrap();
    fs::create_dir(virtualenv.path().join(".env")).unwrap();
    let first = folder_with(format!("{VARIABLE}=first\nCARGO_PKG_NAME=file"));
    let second = folder_with(format!("{VARIABLE}=second"));
    assert_eq!(key_sent(VARIABLE, &[&virtualenv, &first, &second]).await, "first");
    assert_eq!(key_sent("CARGO_PKG_NAME", &[&first]).await, env!("CARGO_PKG_NAME"));
    assert!(std::env::var(VARIABLE).is_err());
}

#[test]
fn a_broken_line_is_named_by_number_and_never_repeated() {
    for line in [KEY.to_owned(), format!("B=\"{KEY}")] {
        let folder = folder_with(format!("A=\"1\n2\"\n\n# note\n{line}\nC=3\n"));
        let error = Environment::load(&[folder.path()]).unwrap_err();
        assert_says(&error, ".env:5:");
        assert!(!format!("{error:?}").contains(KEY));
    }
}

#[test]
fn the_address_comes_from_the_spec_then_the_variable_then_the_vendor() {
    let bare = ModelSpec::new(Provider::OpenAi, "tiny");
    let env = Environment::from_pairs([("OPENAI_BASE_URL", "http://localhost:8000/v1/")]);
    let pasted = spec(" http://localhost:1234/v1/chat/completions ");
    assert_eq!(destination(&pasted, &env).unwrap().url, "http://localhost:1234/v1");

    let local = destination(&bare, &env).unwrap();
    assert_eq!(
        (local.host.as_str(), local.loopback, local.key_source),
        ("localhost:8000", true, None)
    );

    let vendor = destination(&bare, &with_key()).unwrap();
    assert_eq!((vendor.url.as_str(), vendor.loopback), ("https://api.openai.com/v1", false));
    assert_eq!(vendor.key_source.as_deref(), Some("OPENAI_API_KEY"));
}

#[test]
fn a_missing_key_or_a_bad_address_names_its_cure() {
    let bare = ModelSpec::new(Provider::OpenAi, "tiny");
    let named = ModelSpec { api_key_env: Some(VARIABLE.into()), ..bare.clone() };
    let key = |value| Environment::from_pairs([("OPENAI_API_KEY", value)]);
    let cases = [
        (&bare, key(" "), "set OPENAI_API_KEY"),
        (&bare, key("sk-\u{201c}quoted"), "copy it again"),
        (&named, with_key(), VARIABLE),
        (&spec("localhost:8000"), with_key(), "write it like http://"),
    ];
    for (spec, env, words) in cases {
        assert_says(&destination(spec, &env).unwrap_err(), words);
    }
}
