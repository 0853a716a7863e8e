use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use rehearsal_connect::programs;
use rehearsal_core::{ProgramExit, ToolOutput, ToolServer};
use rehearsal_testkit::MCP_SERVER;
use tempfile::TempDir;

use crate::*;

async fn run(folder: &Path, command: &[&str], input: &str) -> Result<ProgramExit, ModelError> {
    let command: Vec<_> = command.iter().map(|word| word.to_string()).collect();
    programs(folder, &Environment::default()).run(&command, input).await
}

async fn serve(folder: &TempDir, manner: &str) -> Result<Box<dyn ToolServer>, ModelError> {
    fs::write(folder.path().join("server.sh"), MCP_SERVER).unwrap();
    let programs = programs(folder.path(), &Environment::default());
    programs.serve_tools(&["sh", "server.sh", manner].map(String::from)).await
}

async fn until(mut holds: impl FnMut() -> bool) {
    for _ in 0..3000 {
        if holds() {
            return;
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    panic!("it never came about");
}

fn has_ended(pid_file: &Path) -> bool {
    let probe = ["-c", "kill -0 $(cat \"$0\")"];
    !Command::new("sh").args(probe).arg(pid_file).output().unwrap().status.success()
}

#[tokio::test]
async fn a_program_runs_in_its_folder_and_no_shell_reads_its_arguments() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("$HOME; *.txt"), "found").unwrap();
    std::os::unix::fs::symlink("/bin/sh", folder.path().join("sh")).unwrap();
    let script = "cat \"$0\" -; echo aside >&2; exit 4";
    let exit = run(folder.path(), &["./sh", "-c", script, "$HOME; *.txt"], " it").await.unwrap();
    let (stdout, stderr) = ("found it".to_owned(), "aside".to_owned());
    assert_eq!(exit, ProgramExit { code: Some(4), stdout, stderr });
    assert_eq!(run(Path::new(""), &["true"], "").await.unwrap().code, Some(0));
}

#[tokio::test]
async fn a_large_input_blocks_nothing_whether_it_is_echoed_or_ignored() {
    let (here, input) = (Path::new("."), "word ".repeat(400_000));
    assert_eq!(run(here, &["cat"], &input).await.unwrap().stdout, input);
    assert_eq!(run(here, &["true"], &input).await.unwrap().code, Some(0));
    let logged = run(here, &["sh", "-c", "cat >&2"], &input).await.unwrap().stderr;
    assert!(logged.ends_with("word") && logged.len() <= 2000);
}

#[tokio::test]
async fn endless_output_is_cut_off() {
    assert_says(&run(Path::new("."), &["yes"], "").await.unwrap_err(), "more than 4 MiB");
}

#[tokio::test]
async fn a_program_that_cannot_start_is_named_with_the_cure() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("check.py"), "").unwrap();
    let cures = [
        ("./absent", "install it"),
        ("python3 check.py", "list its words"),
        ("./check.py", "make it executable"),
    ];
    for (program, cure) in cures {
        let error = run(folder.path(), &[program], "").await.unwrap_err();
        assert_says(&error, program);
        assert_says(&error, cure);
    }
}

#[tokio::test]
async fn cancelling_a_command_or_dropping_a_server_ends_its_process() {
    let folder = TempDir::new().unwrap();
    let pid_file = folder.path().join("command.pid");
    let command = ["sh", "-c", "echo $$ >new; mv new command.pid; exec sleep 600"];
    let mut running = Box::pin(run(folder.path(), &command, ""));
    tokio::select! {
        exit = &mut running => panic!("{exit:?}"),
        () = until(|| pid_file.exists()) => assert!(!has_ended(&pid_file)),
    }
    drop(running);
    until(|| has_ended(&pid_file)).await;

    let pid_file = folder.path().join("server.pid");
    let server = serve(&folder, "sound").await.unwrap();
    assert!(!has_ended(&pid_file));
    drop(server);
    until(|| has_ended(&pid_file)).await;
}

#[tokio::test]
async fn every_page_of_tools_is_listed_and_every_kind_of_result_is_read() {
    let folder = TempDir::new().unwrap();
    let mut server = serve(&folder, "sound").await.unwrap();
    let names: Vec<_> = server.tools().iter().map(|tool| tool.name.as_str()).collect();
    assert_eq!(names, ["count", "weather", "photo", "sulk", "crash"]);
    assert_eq!(server.tools()[0].description, "Counts up");
    assert_eq!(server.tools()[1].parameters, json!({ "type": "object", "properties": {} }));

    let results = [
        ("count", "1", false),
        ("count", "2", false),
        ("weather", r#"{"degrees":21}"#, false),
        ("photo", "A cat:\n[image]", false),
        ("sulk", "not today", true),
        ("other", "no such tool", true),
    ];
    for (name, content, is_error) in results {
        let output = server.call(name, &json!({})).await.unwrap();
        assert_eq!(output, ToolOutput { content: content.to_owned(), is_error });
    }
}

#[tokio::test]
async fn a_server_that_breaks_is_an_error_with_its_last_words() {
    let folder = TempDir::new().unwrap();
    let mut server = serve(&folder, "sound").await.unwrap();
    let error = server.call("crash", &json!({})).await.unwrap_err();
    for words in ["sh server.sh", "exit status: 3", "out of cheese"] {
        assert_says(&error, words);
    }
    for (manner, words) in [("rude", "go away"), ("empty", "no tools"), ("endless", "1000")] {
        assert_says(&serve(&folder, manner).await.err().unwrap(), words);
    }
}
