//! Other programs' real files, from the folder that `REHEARSAL_TEST_DATA` names.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use rehearsal_core::{Message, Outcome, Role};
use rehearsal_formats::Recording;
use rehearsal_formats::import::Entry;
use serde_json::{Value, json};

use super::entries;

fn folder(name: &str) -> Option<PathBuf> {
    let data = std::env::var_os("REHEARSAL_TEST_DATA");
    if data.is_none() {
        eprintln!("skipped: REHEARSAL_TEST_DATA is not set");
    }
    Some(PathBuf::from(data?).join(name))
}

fn recordings(path: PathBuf) -> (String, Vec<Recording>) {
    let name = path.file_name().unwrap().to_str().unwrap();
    let (format, entries) = entries(&fs::read(&path).unwrap(), name).unwrap();
    let recording = |entry: Entry| match entry {
        Entry::Conversation(recording) => *recording,
        other => panic!("{name}: {other:?}"),
    };
    (format.to_string(), entries.into_iter().map(recording).collect())
}

#[test]
fn every_file_gives_its_counts() {
    let Some(folder) = folder("formats") else { return };
    let manifest: Value =
        serde_json::from_slice(&fs::read(folder.join("manifest.json")).unwrap()).unwrap();
    for file in manifest["files"].as_array().unwrap() {
        let name = file["file"].as_str().unwrap();
        let (format, recordings) = recordings(folder.join(name));
        let listed = file["format"].as_str().unwrap();
        assert!(listed.starts_with(&format) || listed.ends_with("csv"), "{name} is not {format}");
        let messages: Vec<&Message> = recordings.iter().flat_map(|it| &it.messages).collect();
        let said = |role| {
            messages.iter().filter(|it| it.role == role && !it.content.trim().is_empty()).count()
        };
        let counts = json!({
            "conversations": recordings.iter().filter(|it| !it.messages.is_empty()).count(),
            "messages": said(Role::User) + said(Role::Assistant),
            "user_messages": said(Role::User),
            "tool_calls": messages.iter().map(|it| it.tool_calls.len()).sum::<usize>(),
        });
        for (what, count) in counts.as_object().unwrap() {
            assert_eq!(count, &file["expected"][what], "{what} of {name}");
        }
    }
}

#[test]
fn tau_bench_s_rewards_give_its_published_pass_hat_k() {
    let Some(folder) = folder("formats") else { return };
    let mut tasks: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
    for run in recordings(folder.join("tau-airline-rewards.json")).1 {
        let passed = run.verdicts[0].outcome == Some(Outcome::Pass);
        tasks.entry(run.case).or_default().insert(run.trial.unwrap(), passed);
    }
    assert!(tasks.len() == 50 && tasks.values().all(|trials| trials.keys().eq(&[1, 2, 3, 4])));
    for (k, published) in (1..).zip([0.420, 0.273, 0.220, 0.200]) {
        let all_pass = |trials: &BTreeMap<u32, bool>| {
            let passes = trials.values().filter(|&&passed| passed).count() as f64;
            (0..k).map(|drawn| (passes - f64::from(drawn)) / f64::from(4 - drawn)).product::<f64>()
        };
        assert!((tasks.values().map(all_pass).sum::<f64>() / 50.0 - published).abs() < 5e-4);
    }
}

#[test]
fn labelled_sets_keep_what_a_judge_needs() {
    let Some(folder) = folder("judge") else { return };
    for path in fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()) {
        let (text, found) = (fs::read_to_string(&path).unwrap(), recordings(path).1);
        assert_eq!(found.len(), text.lines().count());
        for (line, it) in text.lines().zip(found) {
            let label = it.label.map(Outcome::from_pass);
            let again = json!({
                "id": it.id, "set": it.metadata["set"], "messages": it.messages,
                "criterion": it.criterion, "label": label,
            });
            assert_eq!(again, serde_json::from_str::<Value>(line).unwrap());
        }
    }
}
