use std::fs;
use std::path::Path;

use rehearsal_core::worker::{Command, Event, ModelOrigin, PreparationStage};
use tempfile::TempDir;

use crate::fixtures::{SMALL, TINY, fixture, tiny_copy};
use crate::worker::{Worker, greedy};

const SHARD: &str = "model-00001-of-00002.safetensors";

fn start() -> (Worker, TempDir) {
    let folder = TempDir::new().unwrap();
    (Worker::start(folder.path()), folder)
}

fn add(folder: &Path, name: &str) -> Command {
    Command::Add { folder: folder.into(), name: Some(name.into()) }
}

/// Those outside the catalog.
fn names(worker: &mut Worker) -> Vec<String> {
    let Event::Models(models) = worker.call(Command::List) else { panic!("expected models") };
    models.into_iter().filter(|model| model.untested).map(|model| model.name).collect()
}

/// The bytes of all the files under a folder.
pub fn bytes_in(folder: &Path) -> u64 {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .map(|path| if path.is_dir() { bytes_in(&path) } else { path.metadata().unwrap().len() })
        .sum()
}

fn edit(path: &Path, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(path).unwrap();
    change(&mut bytes);
    fs::write(path, bytes).unwrap();
}

fn replace(path: &Path, from: &str, to: &str) {
    fs::write(path, fs::read_to_string(path).unwrap().replace(from, to)).unwrap();
}

#[test]
fn the_catalog_has_one_default_and_it_is_the_only_fit_judge() {
    let Event::Models(models) = start().0.call(Command::List) else { panic!("expected models") };
    let facts = models.iter().map(|model| (model.name.as_str(), model.default, model.weak_judge));
    assert_eq!(
        Vec::from_iter(facts.filter(|(name, ..)| !name.contains('@'))),
        [
            ("smollm2-135m", false, true),
            ("smollm2-360m", false, true),
            ("smollm2-1.7b", false, true),
            ("smollm3-3b", true, false)
        ]
    );
    assert!(models.iter().all(|model| !model.ready && model.download_bytes.is_some()));
}

#[test]
fn names_resolve_or_suggest() {
    let (mut worker, _folder) = start();
    let describe = |name: &str| Command::Describe { model: name.into() };
    assert_eq!(worker.model(describe("HuggingFaceTB/SmolLM2-135M-Instruct")).name, SMALL);
    let repository = worker.model(describe("someone/some-model"));
    assert_eq!((repository.origin, repository.download_bytes), (ModelOrigin::Repository, None));
    for (name, message) in [
        ("smolm3-3b", "did you mean \"smollm3-3b\"?"),
        ("gpt", "use one of smollm2-135m"),
        ("", "no local model"),
        ("./nowhere", "there is no folder"),
    ] {
        let error = worker.failure(describe(name));
        assert!(error.message.contains(message), "{error}");
    }
}

#[test]
fn an_added_model_outlives_its_folder_and_removal_spares_the_source() {
    let ((mut worker, models), source) = (start(), tiny_copy());
    let id = worker.send(add(source.path(), "Mine"));
    let (progress, _) = worker.finish(id);
    let Some(Event::Progress(last)) = progress.last() else { panic!("expected progress") };
    assert_eq!((last.stage, last.done), (PreparationStage::Quantising, last.total));
    assert!(worker.failure(add(&fixture(TINY), "mine")).message.contains("already a model"));

    let before = bytes_in(source.path());
    assert!(worker.model(Command::Remove { model: "mine".into() }).ready);
    assert_eq!((bytes_in(models.path()), bytes_in(source.path())), (0, before));

    worker.model(add(source.path(), "Mine"));
    drop(source);
    assert_eq!(names(&mut worker), ["Mine"]);
    assert_eq!(worker.generate("mine", greedy("hi", 1)).usage.unwrap().output_tokens, 1);
}

#[test]
fn a_folder_named_by_its_path_is_prepared_again_when_it_changes() {
    let ((mut worker, _models), source) = (start(), tiny_copy());
    let model = source.path().display().to_string();
    let first = worker.model(Command::Pull { model: model.clone() });
    replace(&source.path().join("chat_template.jinja"), "assistant", "the assistant");
    assert!(first.ready && !worker.model(Command::Describe { model: model.clone() }).ready);
    assert_ne!(worker.model(Command::Pull { model }).fingerprint, first.fingerprint);
}

#[test]
fn a_name_cannot_leave_the_models_folder_or_hide_the_catalog() {
    let outer = TempDir::new().unwrap();
    let mut worker = Worker::start(&outer.path().join("models"));
    let absolute = outer.path().join("out").display().to_string();
    for name in ["../out", &absolute, "a\\b", "..", "", ".hidden", "hub--1", "SmolLM3-3B"] {
        assert!(worker.failure(add(&fixture(TINY), name)).message.contains("name"), "{name}");
    }
    assert_eq!(bytes_in(outer.path()), 0);
}

#[test]
fn a_bad_folder_is_explained_and_leaves_nothing_behind() {
    let (mut worker, models) = start();
    let mut check = |file: &str, damage: &dyn Fn(&Path), message: &str| {
        let source = tiny_copy();
        damage(&source.path().join(file));
        let error = worker.failure(add(source.path(), "bad"));
        assert!(error.message.contains(message), "{error}");
        assert_eq!(names(&mut worker).len(), 0);
        assert_eq!(bytes_in(models.path()), 0);
    };
    let delete = |path: &Path| fs::remove_file(path).unwrap();
    let cut = |path: &Path| edit(path, |bytes| bytes.truncate(bytes.len() / 2));
    check("config.json", &delete, "is not a model's folder");
    check("config.json", &cut, "config.json is not valid JSON");
    check(
        "config.json",
        &|path| replace(path, "\"smollm3\"", "\"mamba\""),
        "\"mamba\" is not supp",
    );
    check("config.json", &|path| replace(path, ": 96", ": 128"), "config.json calls for");
    check("config.json", &|path| replace(path, "heads\": 1", "heads\": 0"), "cannot be 0");
    check("config.json", &|path| replace(path, "\"default\"", "\"dynamic\""), "rope_type");
    check("chat_template.jinja", &delete, "no chat template");
    check("chat_template.jinja", &|path| replace(path, "endfor", "end"), "template cannot be read");
    check("tokenizer.json", &cut, "tokenizer.json cannot be used");
    check(SHARD, &delete, "is missing");
    check(SHARD, &cut, "cut short or corrupt");
    check(SHARD, &|path| edit(path, |bytes| bytes[..8].fill(0xff)), "cut short or corrupt");
    check(SHARD, &|path| edit(path, |bytes| bytes[50_000..50_100].fill(0xff)), "not numbers");
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 247456\n";
    check(SHARD, &|path| fs::write(path, pointer).unwrap(), "git lfs pull");
    let index = "model.safetensors.index.json";
    check(index, &|path| replace(path, "model-00001", "../model-00001"), "beside it");
}

#[test]
fn a_damaged_prepared_file_is_reported_and_can_be_made_again() {
    let (mut worker, models) = start();
    let good = worker.model(add(&fixture(TINY), "mine"));
    let weights = models.path().join("mine.q8_0.gguf");
    let generate = || Command::Generate { model: "mine".into(), request: greedy("hi", 1) };

    edit(&weights, |bytes| bytes[..4].fill(0));
    assert!(worker.failure(generate()).message.contains("cannot load mine"));
    edit(&weights, |bytes| bytes.truncate(1000));
    assert!(worker.failure(generate()).message.contains("not ready"));
    assert_eq!(worker.model(Command::Pull { model: "mine".into() }), good);
}

#[test]
fn workers_that_prepare_one_model_together_agree_and_clear_what_a_dead_one_left() {
    let models = TempDir::new().unwrap();
    let leftover = models.path().join(".preparing/dead.files");
    fs::create_dir_all(&leftover).unwrap();
    let model = fixture(TINY).display().to_string();
    let mut workers = [(); 3].map(|()| Worker::start(models.path()));
    let ids = workers.each_mut().map(|worker| worker.send(Command::Pull { model: model.clone() }));
    let ends = workers.iter_mut().zip(ids).map(|(worker, id)| worker.finish(id));
    let (progress, ends): (Vec<_>, Vec<_>) = ends.unzip();
    assert_eq!(progress.iter().filter(|events| !events.is_empty()).count(), 1);
    assert!(ends.iter().all(|end| matches!(end, Event::Model(_)) && *end == ends[0]));
    assert!(!leftover.exists());
}

#[test]
fn listing_clears_what_a_killed_preparation_left() {
    let (mut worker, models) = start();
    let leftover = models.path().join(".preparing/dead.files");
    fs::create_dir_all(&leftover).unwrap();
    names(&mut worker);
    assert!(!leftover.exists());
}

#[test]
fn settings_saved_as_utf_16_give_the_same_model() {
    let ((mut worker, _models), source) = (start(), tiny_copy());
    for name in ["config.json", "tokenizer_config.json", "chat_template.jinja"] {
        let path = source.path().join(name);
        let text = format!("\u{feff}{}", fs::read_to_string(&path).unwrap());
        fs::write(path, Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes))).unwrap();
    }
    let usual = worker.model(add(&fixture(TINY), "usual"));
    assert_eq!(worker.model(add(source.path(), "wide")).fingerprint, usual.fingerprint);
}

#[test]
#[ignore = "downloads 270 MB; run it with HF_HOME set to an empty folder"]
fn a_cold_download_is_checked_and_leaves_only_the_prepared_model() {
    let (mut worker, models) = start();
    let expected = worker.model(Command::Describe { model: SMALL.into() }).download_bytes.unwrap();
    let id = worker.send(Command::Pull { model: SMALL.into() });
    let (events, last) = worker.finish(id);
    let Event::Model(model) = last else { panic!("{last:?}") };
    let completed = events.iter().filter_map(|event| match event {
        Event::Progress(step) if step.done == step.total => Some((step.stage, step.total)),
        _ => None,
    });
    assert_eq!(
        Vec::from_iter(completed.take(2)),
        [(PreparationStage::Downloading, expected), (PreparationStage::Verifying, expected)]
    );
    assert!(bytes_in(models.path()) < model.disk_bytes.unwrap() + 1000);
}
