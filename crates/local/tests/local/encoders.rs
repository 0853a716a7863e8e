//! The catalog's encoders, against what numpy computed with them (see fixtures/make_encoders.py).
//! The first of these to run downloads them.

use std::fs;

use rehearsal_core::worker::{Command, EMBEDDING_MODEL, Event, NAMES_MODEL, NameWord};
use serde::Deserialize;

use crate::fixtures::{fixture, models_folder};
use crate::worker::Worker;

#[derive(Deserialize)]
struct Reference {
    /// Texts with the start of their vectors.
    vectors: Vec<(String, Vec<f32>)>,
    names: Vec<(String, Vec<String>)>,
}

fn reference() -> Reference {
    serde_json::from_slice(&fs::read(fixture("encoders.json")).unwrap()).unwrap()
}

fn find_names(worker: &mut Worker, texts: &[String]) -> Vec<Vec<NameWord>> {
    match worker.call(Command::FindNames { model: NAMES_MODEL.into(), texts: texts.to_vec() }) {
        Event::Names(names) => names,
        other => panic!("expected names, got {other:?}"),
    }
}

fn written<'a>(text: &'a str, words: &[NameWord]) -> Vec<&'a str> {
    words.iter().map(|word| &text[word.bytes.clone()]).collect()
}

#[test]
fn vectors_made_in_a_batch_are_those_of_the_reference() {
    let (mut texts, starts): (Vec<_>, Vec<_>) = reference().vectors.into_iter().unzip();
    texts.extend(["refund ".repeat(254), "refund ".repeat(2000)]);
    let embed = Command::Embed { model: EMBEDDING_MODEL.into(), texts };
    let Event::Embeddings(vectors) = Worker::with(EMBEDDING_MODEL).call(embed) else { panic!() };
    let is_close = |a: &[f32], b: &[f32]| a.iter().zip(b).all(|(a, b)| (a - b).abs() < 1e-4);
    for (vector, start) in vectors.iter().zip(&starts) {
        assert_eq!(vector.len(), 384);
        assert!((vector.iter().map(|it| it * it).sum::<f32>() - 1.0).abs() < 1e-4);
        assert!(is_close(vector, start), "{:?} is not {start:?}", &vector[..6]);
    }
    assert!(is_close(&vectors[starts.len()], &vectors[starts.len() + 1]));
}

#[test]
fn names_are_those_of_the_reference_and_are_found_all_through_a_long_text() {
    let mut worker = Worker::with(NAMES_MODEL);
    let (texts, expected): (Vec<_>, Vec<_>) = reference().names.into_iter().unzip();
    let found = find_names(&mut worker, &texts);
    for ((text, words), expected) in texts.iter().zip(&found).zip(expected) {
        assert_eq!(written(text, words), expected);
    }
    assert_eq!(
        Vec::from_iter(found[1].iter().map(|word| word.everyday)),
        [false, false, false, true]
    );

    let long =
        "The parcel was signed for at the front desk by Ingrid Halvorsen yesterday. ".repeat(32);
    let found = find_names(&mut worker, &[long.clone(), String::new()]);
    assert_eq!(written(&long, &found[0]), ["Ingrid", "Halvorsen"].repeat(32));
    assert!(found[1].is_empty());
}

#[test]
fn an_encoder_that_is_missing_damaged_or_of_another_kind_is_an_error() {
    Worker::with(EMBEDDING_MODEL);
    let folder = tempfile::tempdir().unwrap();
    let copy = folder.path().join("encoders").join(EMBEDDING_MODEL);
    fs::create_dir_all(&copy).unwrap();
    for file in fs::read_dir(models_folder().join("encoders").join(EMBEDDING_MODEL)).unwrap() {
        let file = file.unwrap();
        fs::copy(file.path(), copy.join(file.file_name())).unwrap();
    }
    let refuses = |model: &str, words: &str| {
        let find = Command::FindNames { model: model.into(), texts: vec!["I am Ann.".into()] };
        let message = Worker::start(folder.path()).failure(find).message;
        assert!(message.contains(words), "{message}");
    };
    refuses(NAMES_MODEL, "rehearsal models pull bert-base-ner");
    refuses("nowhere", "no encoder \"nowhere\"");
    refuses(copy.to_str().unwrap(), "no label for people's names");

    let weights = copy.join("model.safetensors");
    let mut bytes = fs::read(&weights).unwrap();
    bytes[50_000_000] ^= 1;
    fs::write(&weights, &bytes).unwrap();
    refuses(EMBEDDING_MODEL, "is damaged");
    fs::write(&weights, &bytes[..1000]).unwrap();
    refuses(copy.to_str().unwrap(), "is damaged");

    let mut worker = Worker::start(folder.path());
    let message = worker.failure(Command::Describe { model: EMBEDDING_MODEL.into() }).message;
    assert!(message.contains("cannot chat, simulate or judge"), "{message}");
    worker.model(Command::Remove { model: EMBEDDING_MODEL.into() });
    assert!(!copy.exists());
}
