//! A computer with a models folder, a Hugging Face cache and an Ollama store of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::sandbox::{Ran, Sandbox, obliging};

pub struct Shelf {
    pub sandbox: Sandbox,
    hub: String,
}

impl Shelf {
    /// With offline mode on.
    pub fn offline() -> Self {
        let shelf = Self::with_hub("");
        Self { hub: shelf.sandbox.server.base_url(), ..shelf }
    }

    pub fn with_hub(address: &str) -> Self {
        Self { sandbox: Sandbox::new(obliging), hub: address.to_owned() }
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.sandbox.command(arguments);
        let folders = [
            ("REHEARSAL_MODELS", "models"),
            ("HF_HOME", "hf"),
            ("HF_HUB_CACHE", "hf/hub"),
            ("OLLAMA_MODELS", "ollama"),
        ];
        command.envs(folders.map(|(name, folder)| (name, self.sandbox.path(folder))));
        command.envs([("HF_ENDPOINT", self.hub.as_str()), ("NO_PROXY", "127.0.0.1")]);
        command.env("REHEARSAL_THREADS", "1").env_remove("HF_TOKEN").env_remove("HF_TOKEN_PATH");
        if self.hub == self.sandbox.server.base_url() {
            command.arg("--offline");
        }
        command
    }

    pub fn models_with(&self, variables: &[(&str, &str)], arguments: &[&str]) -> Ran {
        let mut command = self.command(&[&["models"], arguments].concat());
        Ran::from(command.envs(variables.iter().copied()).output().unwrap())
    }

    /// The JSON of a `models` command that must succeed.
    #[track_caller]
    pub fn models(&self, arguments: &[&str]) -> Value {
        let ran = self.models_with(&[], &[arguments, &["--json"]].concat());
        assert_eq!(ran.code, 0, "{}", ran.stderr);
        ran.json()
    }

    #[track_caller]
    pub fn refuses(&self, arguments: &[&str], words: &str) {
        let ran = self.models_with(&[], arguments);
        assert!(ran.code != 0 && ran.stderr.contains(words), "{}", ran.stderr);
    }

    pub fn listed(&self, name: &str) -> Option<Value> {
        let models = self.models(&["list"]);
        models.as_array().unwrap().iter().find(|model| model["name"] == name).cloned()
    }

    /// The size of all that is in the models folder.
    pub fn bytes(&self) -> u64 {
        fn bytes_in(path: &Path) -> u64 {
            match fs::read_dir(path) {
                Ok(entries) => entries.flatten().map(|entry| bytes_in(&entry.path())).sum(),
                Err(_) => path.metadata().map_or(0, |file| file.len()),
            }
        }
        bytes_in(&self.sandbox.path("models"))
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.sandbox.path(name).parent().unwrap()).unwrap();
        self.sandbox.write(name, contents);
    }

    pub fn write_tiny(&self, folder: &str) {
        tiny_files().for_each(|(name, bytes)| self.write(&format!("{folder}/{name}"), bytes));
    }
}

pub fn tiny_files() -> impl Iterator<Item = (String, Vec<u8>)> {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../local/tests/fixtures");
    let files = fs::read_dir(folder.join("tiny-smollm3")).unwrap().flatten();
    files.map(|file| (file.file_name().into_string().unwrap(), fs::read(file.path()).unwrap()))
}

pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
