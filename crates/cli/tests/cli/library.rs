//! Models that are already on the computer, with offline mode on.

use std::fs;

use serde_json::{Value, json};

use crate::sandbox::Ran;
use crate::shelf::{Shelf, sha256};

/// The tiny model as a GGUF file.
fn gguf() -> Vec<u8> {
    let shelf = Shelf::offline();
    shelf.write_tiny("tiny");
    shelf.models(&["add", "tiny"]);
    fs::read(shelf.sandbox.path("models/tiny.q8_0.gguf")).unwrap()
}

fn run(shelf: &Shelf, model: &str) -> Ran {
    // Its weights are random, so a sampled reply is now and then empty, which is an error.
    let target = format!("target: {{ model: \"local:{model}\", max_tokens: 4, temperature: 0 }}");
    let cases = "cases:\n  - name: hello\n    input: hi\n    checks: [{ not_contains: zebra }]";
    shelf.write("suites/suite.yaml", format!("{target}\n{cases}\n"));
    Ran::from(shelf.command(&["run", "suites/suite.yaml"]).output().unwrap())
}

#[test]
fn quantisations_of_a_model_live_side_by_side() {
    let shelf = Shelf::offline();
    shelf.write_tiny("tiny");
    let (usual, small) = (shelf.models(&["add", "tiny"]), shelf.models(&["pull", "tiny@Q4_0"]));
    assert_eq!(small["name"], "tiny@q4_0");
    assert!(small["fingerprint"].as_str().unwrap().starts_with("q4_0-"));
    assert!(small["disk_bytes"].as_u64() < usual["disk_bytes"].as_u64());
    assert_eq!(shelf.models(&["pull", "tiny@q8_0"]), usual);
    assert_eq!(shelf.models(&["add", "tiny", "--name", "@f16"])["name"], "tiny@f16");
    shelf.refuses(&["pull", "tiny@q3"], "use one of q8_0");

    shelf.models(&["remove", "tiny@q4_0"]);
    assert_eq!((shelf.listed("tiny@q4_0"), shelf.listed("tiny")), (None, Some(usual)));
}

#[test]
fn a_suite_names_a_gguf_file_or_a_quantised_folder_beside_it() {
    let (shelf, bytes) = (Shelf::offline(), gguf());
    shelf.write("suites/my@model.gguf", &bytes);
    let ran = run(&shelf, "my@model.gguf");
    assert_eq!(ran.code, 0, "{}{}", ran.stdout, ran.stderr);
    assert!(ran.stderr.contains("Local models run on the CPU"), "{}", ran.stderr);
    assert!(shelf.bytes() < 1000);
    shelf.models(&["remove", "suites/my@model.gguf"]);
    assert_eq!(fs::read(shelf.sandbox.path("suites/my@model.gguf")).unwrap(), bytes);
    shelf.refuses(&["pull", "suites/my@model.gguf@q4_0"], "keeps its own quantisation");

    shelf.write_tiny("suites/tiny");
    assert_eq!(run(&shelf, "./tiny@q4_0").code, 0);
}

#[test]
fn an_added_file_outlives_its_original_and_is_never_run_half_overwritten() {
    let (shelf, bytes) = (Shelf::offline(), gguf());
    shelf.write("My Model.gguf", &bytes);
    let added = shelf.models(&["add", "My Model.gguf"]);
    assert_eq!((&added["name"], &added["origin"]), (&json!("my-model"), &json!("file")));
    shelf.write("My Model.gguf", vec![0; bytes.len()]);
    assert_eq!(shelf.listed("my-model").unwrap()["ready"], false);

    shelf.write("My Model.gguf", &bytes);
    assert_eq!(shelf.models(&["pull", "my-model"]), added);
    fs::remove_file(shelf.sandbox.path("My Model.gguf")).unwrap();
    let speeds = shelf.models(&["bench", "my-model", "--threads", "1", "--prompt-tokens", "16"]);
    assert_eq!((&speeds["threads"], &speeds["prompt_tokens"]), (&json!(1), &json!(16)));
    assert!(["prefill", "decode", "batch_decode"].iter().all(|it| speeds[it].as_f64() > Some(0.0)));
}

#[test]
fn a_bad_file_or_too_little_memory_leaves_nothing_behind() {
    let (shelf, bytes) = (Shelf::offline(), gguf());
    for bad in [&bytes[..bytes.len() - 100], &bytes[..100], &bytes[1..], b""] {
        shelf.write("bad.gguf", bad);
        shelf.refuses(&["add", "bad.gguf"], "cannot prepare bad: cannot use");
    }
    shelf.write("good.gguf", bytes);
    shelf.write_tiny("tiny");
    for source in ["good.gguf", "tiny"] {
        let ran = shelf.models_with(&[("REHEARSAL_MEMORY_GB", "0.01")], &["add", source]);
        assert!(ran.stderr.contains("choose a smaller model"), "{}", ran.stderr);
    }
    assert_eq!(shelf.bytes(), 0);
}

#[test]
fn a_file_of_the_users_in_the_models_folder_is_neither_replaced_nor_removed() {
    let shelf = Shelf::offline();
    shelf.write_tiny("tiny");
    for name in ["tiny", "smollm2-135m"] {
        shelf.write(&format!("models/{name}.q8_0.gguf"), "mine");
    }
    shelf.refuses(&["add", "tiny"], "tiny.q8_0.gguf is in the way");
    shelf.refuses(&["remove", "smollm2-135m"], "nothing to remove");
    assert_eq!(shelf.bytes(), 8);
}

#[test]
fn an_added_file_still_works_in_a_copy_of_the_models_folder() {
    let (first, second) = (Shelf::offline(), Shelf::offline());
    first.write("mine.gguf", gguf());
    let added = first.models(&["add", "mine.gguf"]);
    for name in ["models/mine.given.gguf", "models/mine.given.json"] {
        second.write(name, fs::read(first.sandbox.path(name)).unwrap());
    }
    fs::remove_file(first.sandbox.path("mine.gguf")).unwrap();
    assert_eq!(second.models(&["pull", "mine"]), added);
}

#[test]
fn any_file_name_makes_a_name_that_can_be_used() {
    let (shelf, bytes) = (Shelf::offline(), gguf());
    let long = "a".repeat(120);
    for (file, name) in [
        ("_My Model (v1..2).Q8_0", "my-model-v1.2-q8_0"),
        ("SmolLM2 135M", "my-smollm2-135m"),
        (&long, &long[..96]),
    ] {
        shelf.write(&format!("{file}.gguf"), &bytes);
        assert_eq!(shelf.models(&["add", &format!("{file}.gguf")])["name"], name);
    }
}

#[test]
fn a_prompt_that_memory_cannot_hold_is_refused() {
    let shelf = Shelf::offline();
    shelf.write_tiny("tiny");
    shelf.models(&["add", "tiny"]);
    let case = |name, input| json!({ "name": name, "input": input, "checks": [{ "not_contains": "zebra" }] });
    let cases = [case("short", "hi".to_owned()), case("long", "~".repeat(1900))];
    let suite = json!({ "target": { "model": "local:tiny", "max_tokens": 1 }, "cases": cases });
    shelf.write("suite.yaml", suite.to_string());
    let mut command = shelf.command(&["run", "suite.yaml"]);
    let ran = Ran::from(command.env("REHEARSAL_MEMORY_GB", "0.158").output().unwrap());
    assert_eq!(ran.code, 3, "{}{}", ran.stdout, ran.stderr);
    assert!(ran.stdout.contains("with a prompt of 19"), "{}", ran.stdout);
}

#[test]
fn models_of_other_programs_are_found_and_added() {
    let (shelf, bytes) = (Shelf::offline(), gguf());
    assert_eq!(shelf.models(&["found"]), json!([]));
    let in_ollama = |name: &str, hash: &str, blob: &[u8]| {
        let layer = |kind, hash| json!({ "mediaType": format!("application/vnd.ollama.image.{kind}"), "digest": format!("sha256:{hash}") });
        let manifest = json!({ "layers": [layer("template", "00"), layer("model", hash)] });
        shelf.write(&format!("ollama/manifests/registry.ollama.ai/{name}"), manifest.to_string());
        shelf.write(&format!("ollama/blobs/sha256-{hash}"), blob);
    };
    let mut untemplated = bytes.clone();
    let key = b"tokenizer.chat_template";
    untemplated[bytes.windows(key.len()).position(|it| it == key).unwrap()] = b'x';
    in_ollama("library/bare/latest", &sha256(&untemplated), &untemplated);
    in_ollama("library/tiny/1b", &sha256(&bytes), &bytes);
    let mut unreadable = bytes.clone();
    unreadable[bytes.windows(6).position(|it| it == b"endfor").unwrap()] = b'x';
    in_ollama("library/smollm2/135m", &sha256(&unreadable), &unreadable);
    in_ollama("someone/rotten/latest", &sha256(b"other"), &bytes);
    shelf.write("ollama/manifests/registry.ollama.ai/library/broken/latest", "{");
    shelf.write_tiny("hf/hub/models--someone--Tiny/snapshots/abc");
    shelf.write("hf/hub/models--someone--Tiny-GGUF/snapshots/abc/Tiny-Q8_0.gguf", &bytes);

    let found = shelf.models(&["found"]);
    let names = Vec::from_iter(found.as_array().unwrap().iter().map(|model| &model["name"]));
    let expected = ["someone-tiny", "tiny-q8_0", "tiny-1b", "someone-rotten-latest", "bare-latest"];
    assert_eq!(names[..5], expected);
    assert_eq!(names[5..], ["my-smollm2-135m"]);
    assert!(found[5]["problem"].as_str().unwrap().contains("template cannot be read"));
    assert!(found[4]["problem"].as_str().unwrap().contains("no chat template"));

    assert_eq!(shelf.models(&["add", "tiny:1b"])["name"], "tiny-1b");
    assert_eq!(shelf.models(&["add", "someone/Tiny"])["ready"], true);
    assert_eq!(shelf.models(&["add", found[1]["path"].as_str().unwrap()])["name"], "tiny-q8_0");
    shelf.refuses(&["add", "someone-rotten-latest"], "does not match the hash");
    shelf.models(&["remove", "tiny-1b"]);
    assert_eq!(shelf.models(&["found"]), found);
}

#[test]
fn the_recommendation_and_the_warnings_follow_the_memory() {
    let shelf = Shelf::offline();
    let with = |gigabytes, command| {
        shelf.models_with(&[("REHEARSAL_MEMORY_GB", gigabytes)], &[command, "--json"]).json()
    };
    assert_eq!(with("0.1", "machine")["recommended"], Value::Null);
    shelf.write_tiny("tiny");
    let ran = shelf.models_with(&[("REHEARSAL_MEMORY_GB", "lots")], &["add", "tiny"]);
    assert!(ran.stderr.contains("a number of gigabytes"), "{}", ran.stderr);
    assert_eq!(with("3,5 GB", "machine")["recommended"], "smollm3-3b@q4_k");
    let machine = with("2", "machine");
    assert_eq!(machine["recommended"], "smollm2-360m");
    let suggested = machine["suggested"].as_array().unwrap();
    assert_eq!(suggested.len(), 5);
    assert!(suggested.iter().all(|it| it["untested"] == true && it["exceeds_memory"] == true));
    let listed = with("2", "list");
    let too_large = listed.as_array().unwrap().iter().map(|model| &model["exceeds_memory"]);
    assert_eq!(Vec::from_iter(too_large), [false, false, true, true]);
}

#[test]
fn perplexity_is_the_same_however_the_text_was_saved() {
    let shelf = Shelf::offline();
    shelf.write_tiny("tiny");
    let score = |bytes: Vec<u8>| {
        shelf.write("text.txt", bytes);
        shelf.models(&["bench", "./tiny", "--perplexity", "text.txt"])["perplexity"]
            .as_f64()
            .unwrap()
    };
    let text = "A caf\u{e9} by the sea.\n".repeat(80);
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let windows = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(score(windows), score(text.into_bytes()));
}

#[test]
fn a_folder_with_one_gguf_file_is_added_under_the_folders_name() {
    let shelf = Shelf::offline();
    shelf.write("Our Model/weights.gguf", gguf());
    let added = shelf.models(&["add", "Our Model"]);
    assert_eq!((&added["name"], &added["origin"]), (&json!("our-model"), &json!("file")));
    shelf.write("Our Model/other.gguf", "");
    shelf.refuses(&["add", "Our Model"], "or a GGUF file");
}

#[test]
fn an_added_model_is_the_default_until_it_is_removed() {
    let shelf = Shelf::offline();
    shelf.write_tiny("tiny");
    shelf.models(&["add", "tiny"]);
    shelf.refuses(&["default", "tinny"], "did you mean");
    shelf.models(&["default", "local:tiny"]);
    let is_default = |name| shelf.listed(name).unwrap()["default"] == true;
    assert!(is_default("tiny") && !is_default("smollm3-3b"));

    shelf.write("suite.yaml", "target: openai:bot\ncases: [{ user: Lost., criteria: [Kind.] }]");
    let ran = Ran::from(shelf.command(&["check", "suite.yaml", "--json"]).output().unwrap());
    let roles = &ran.json()["suites"][0]["roles"];
    assert_eq!([&roles[1]["model"], &roles[2]["model"]], ["local:tiny"; 2]);
    assert!(ran.json()["warnings"].to_string().contains("local:tiny is untested as a judge"));

    shelf.models(&["remove", "tiny"]);
    assert!(is_default("smollm3-3b"));
}

#[test]
fn a_copy_of_an_example_differs_only_in_having_the_default_model_as_its_chatbot() {
    let shelf = Shelf::offline();
    let copy = |example: &str, folder: &str| {
        shelf.write(&format!("{folder}/notes.txt"), "");
        let ran =
            Ran::from(shelf.command(&["init", folder, "--example", example]).output().unwrap());
        assert_eq!(ran.code, 0, "{}", ran.stderr);
        fs::read_to_string(shelf.sandbox.path(folder).join("rehearsal.yaml")).unwrap()
    };
    let shipped = |example: &str| {
        let path = format!("{}/../../examples/{example}.yaml", env!("CARGO_MANIFEST_DIR"));
        fs::read_to_string(path).unwrap()
    };
    assert_eq!(copy("starter", "before"), shipped("starter"));

    shelf.write_tiny("tiny");
    shelf.models(&["add", "tiny"]);
    shelf.models(&["default", "tiny"]);
    for example in ["starter", "brand", "tutor", "flights", "pirate", "coach"] {
        let expected = shipped(example).replace("local:smollm3-3b", "local:tiny");
        assert_eq!(copy(example, example), expected);
    }
    let ran = Ran::from(shelf.command(&["check", "starter/rehearsal.yaml"]).output().unwrap());
    assert_eq!(ran.code, 0, "{}", ran.stderr);
}

#[test]
fn a_local_simulator_is_forecast_every_draft_and_question_that_it_may_take() {
    let shelf = Shelf::offline();
    shelf.write_tiny("tiny");
    let calls = |case: &str| {
        let roles = "target: openai:bot\nsimulator: local:./tiny\nchecks: [{ contains: a }]";
        shelf.write("suite.yaml", format!("{roles}\ncases: [{{ user: Lost., {case} }}]"));
        let ran = Ran::from(shelf.command(&["check", "suite.yaml", "--json"]).output().unwrap());
        ran.json()["suites"][0]["roles"][1]["calls"].clone()
    };
    // Four drafts a turn. After a reply it is asked if it is done, and later if it gives up.
    assert_eq!(calls("max_turns: 1"), 4);
    assert_eq!(calls("max_turns: 3, input: hi"), 5 + 5);
    assert_eq!(calls("max_turns: 4, persona: impatient"), 4 + 5 + 5 + 6);
}
