//! The rules of ARCHITECTURE.md on which crate may know of which.

use std::process::Command;

use serde_json::{Value, json};

use crate::sandbox::text;

/// Each crate, and those of ours that it may depend on. Tests may also use `testkit`.
const CRATES: &[(&str, &[&str])] = &[
    ("core", &[]),
    ("kernels", &[]),
    ("testkit", &[]),
    ("connect", &["core"]),
    ("eval", &["core"]),
    ("hunt", &["core"]),
    ("report", &["core"]),
    ("store", &["core"]),
    ("suite", &["core"]),
    ("teach", &["core"]),
    ("formats", &["core", "report"]),
    ("local", &["core", "kernels"]),
    ("app", &["core", "connect", "eval", "formats", "hunt", "report", "store", "suite", "teach"]),
    ("cli", &["core", "app", "local"]),
    ("desktop", &["core", "app", "local"]),
];

/// Libraries, by the start of their names, that only these crates may use outside tests.
const LIBRARIES: &[(&str, &[&str])] = &[
    ("candle", &["local"]),
    ("clap", &["cli"]),
    ("hf-hub", &["local"]),
    ("keyring", &["connect"]),
    ("reqwest", &["connect", "local"]),
    ("rusqlite", &["store"]),
    ("tauri", &["desktop"]),
    ("tokio", &["app", "cli", "connect", "desktop", "local", "testkit"]),
    ("tokio-tungstenite", &["connect", "testkit"]),
];

#[test]
fn the_crates_keep_to_their_rules() {
    let output = Command::new(env!("CARGO"))
        .args(["metadata", "--no-deps", "--offline", "--format-version", "1"])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let workspace: Value = serde_json::from_slice(&output.stdout).unwrap();
    let packages = workspace["packages"].as_array().unwrap();
    let found: Vec<_> = packages.iter().flat_map(breaches).collect();
    assert!(found.is_empty(), "see ARCHITECTURE.md:\n{}", found.join("\n"));
    assert_eq!(packages.len(), CRATES.len(), "a rule names a crate that is gone");
}

#[test]
fn the_map_shows_every_crate() {
    let map = include_str!("../../../../ARCHITECTURE.md");
    for (name, _) in CRATES {
        let folder = if *name == "desktop" { "src-tauri".into() } else { format!("crates/{name}") };
        assert!(map.contains(&format!("| `{folder}`")), "ARCHITECTURE.md has no row for {folder}");
    }
}

#[test]
fn each_kind_of_breach_is_caught() {
    let check = |name: &str, dependency: &str, kind: Option<&str>| {
        breaches(&json!({ "name": name, "dependencies": [{ "name": dependency, "kind": kind }] }))
    };
    assert_eq!(check("rehearsal-new", "serde", None), ["new has no rule"]);
    assert_eq!(check("rehearsal-app", "rehearsal-local", None), ["app must not use local"]);
    assert_eq!(check("rehearsal-app", "rehearsal-local", Some("dev")), ["app must not use local"]);
    assert_eq!(check("rehearsal-app", "rehearsal-testkit", None), ["app must not use testkit"]);
    assert_eq!(check("rehearsal-eval", "candle-nn", None), ["eval must not use candle-nn"]);
    assert!(check("rehearsal-app", "rehearsal-testkit", Some("dev")).is_empty());
}

fn breaches(package: &Value) -> Vec<String> {
    let name = short(&package["name"]);
    let Some((_, allowed)) = CRATES.iter().find(|(known, _)| *known == name) else {
        return vec![format!("{name} has no rule")];
    };
    let is_allowed = |dependency: &Value| {
        let (used, for_tests) = (text(&dependency["name"]), dependency["kind"] == "dev");
        let mut limits = LIBRARIES.iter().filter(|(start, _)| used.starts_with(start));
        match used.strip_prefix("rehearsal-") {
            Some(ours) => allowed.contains(&ours) || (for_tests && ours == "testkit"),
            None => for_tests || limits.all(|(_, users)| users.contains(&name)),
        }
    };
    let dependencies = package["dependencies"].as_array().unwrap().iter();
    let forbidden = dependencies.filter(|dependency| !is_allowed(dependency));
    forbidden.map(|used| format!("{name} must not use {}", short(&used["name"]))).collect()
}

fn short(name: &Value) -> &str {
    text(name).trim_start_matches("rehearsal-")
}
