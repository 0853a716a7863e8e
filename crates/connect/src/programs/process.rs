//! One of the user's programs while it runs. Dropping it ends the program.

use std::io::ErrorKind;
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::time::Duration;

use rehearsal_core::{ModelError, ModelErrorKind, ProgramExit};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::{Launcher, Secrets};
use crate::child::{LogTail, shield_from_ctrl_c};

/// For a whole command, for a server to start, and for each of its answers.
pub(super) const TIME_LIMIT: Duration = Duration::from_secs(60);
/// For a command's whole output, and for each line of a server's.
const MAX_OUTPUT_MIB: usize = 4;
const MAX_OUTPUT_BYTES: usize = MAX_OUTPUT_MIB << 20;
/// How long a program whose output has closed gets to exit and to finish its last words.
const GRACE: Duration = Duration::from_secs(2);

pub(crate) struct Process {
    /// The command as the user wrote it.
    name: String,
    child: Child,
    /// A task writes these, so that a full pipe never keeps us from reading.
    input: Option<UnboundedSender<String>>,
    output: BufReader<ChildStdout>,
    log: Arc<LogTail>,
    pipe_tasks: JoinSet<()>,
    secrets: Arc<Secrets>,
}

impl Process {
    pub(super) fn start(command: &[String], launcher: &Launcher) -> Result<Self, ModelError> {
        let mut child = spawn(command, launcher)?;
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (Some(stdin), Some(stdout), Some(stderr)) = pipes else {
            unreachable!("all three were piped")
        };
        let (input, texts) = unbounded_channel();
        let log = Arc::<LogTail>::default();
        let mut pipe_tasks = JoinSet::new();
        pipe_tasks.spawn(write_all(stdin, texts));
        pipe_tasks.spawn(keep_tail(stderr, log.clone()));
        let (name, output) = (command.join(" "), BufReader::new(stdout));
        let secrets = launcher.secrets.clone();
        Ok(Self { name, child, input: Some(input), output, log, pipe_tasks, secrets })
    }

    pub async fn run_to_end(mut self, input: &str) -> Result<ProgramExit, ModelError> {
        self.write(input.to_owned());
        self.close_input();
        let finished = timeout(TIME_LIMIT, self.read_to_exit()).await;
        let (status, stdout) = finished.unwrap_or_else(|_| Err(self.timed_out("finish")))?;
        self.drain_log().await;
        let stdout = self.secrets.scrub(&String::from_utf8_lossy(&stdout));
        Ok(ProgramExit {
            code: status.code(),
            stdout,
            stderr: self.secrets.scrub_raw(&self.log.text()),
        })
    }

    async fn read_to_exit(&mut self) -> Result<(ExitStatus, Vec<u8>), ModelError> {
        let mut stdout = Vec::new();
        let mut limited = (&mut self.output).take(MAX_OUTPUT_BYTES as u64 + 1);
        let read = limited.read_to_end(&mut stdout).await;
        if stdout.len() > MAX_OUTPUT_BYTES {
            return Err(self.wrote_too_much());
        }
        match read.and(self.child.wait().await) {
            Ok(status) => Ok((status, stdout)),
            Err(error) => Err(self.fault(&format!("could not be read ({error}); run again"))),
        }
    }

    /// A program that has gone, or never reads, shows that in its output.
    pub fn write(&self, text: String) {
        if let Some(input) = &self.input {
            let _ = input.send(text);
        }
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    pub fn has_unread_output(&self) -> bool {
        !self.output.buffer().trim_ascii().is_empty()
    }

    /// The next line, for a program that should not end.
    pub async fn read_line(&mut self) -> Result<Vec<u8>, ModelError> {
        let mut line = Vec::new();
        let mut limited = (&mut self.output).take(MAX_OUTPUT_BYTES as u64 + 1);
        match limited.read_until(b'\n', &mut line).await {
            Ok(length) if length > MAX_OUTPUT_BYTES => Err(self.wrote_too_much()),
            Ok(1..) => Ok(self.secrets.scrub(&String::from_utf8_lossy(&line)).into_bytes()),
            Ok(0) | Err(_) => {
                self.close_input();
                let how = match timeout(GRACE, self.child.wait()).await {
                    Ok(Ok(status)) => status.to_string(),
                    _ => "it closed its output".to_owned(),
                };
                self.drain_log().await;
                Err(self.fault(&format!("stopped ({how}); run it yourself to see why")))
            }
        }
    }

    async fn drain_log(&mut self) {
        let all_done = async { while self.pipe_tasks.join_next().await.is_some() {} };
        let _ = timeout(GRACE, all_done).await;
    }

    pub fn timed_out(&self, awaited: &str) -> ModelError {
        let seconds = TIME_LIMIT.as_secs();
        self.fault(&format!("did not {awaited} within {seconds} s; see what it is waiting for"))
    }

    fn wrote_too_much(&self) -> ModelError {
        self.fault(&format!("wrote more than {MAX_OUTPUT_MIB} MiB at once; make it write less"))
    }

    pub fn fault(&self, problem: &str) -> ModelError {
        let mut message = format!("`{}` {problem}", self.name);
        let last_words = self.secrets.scrub_raw(&self.log.text());
        if !last_words.is_empty() {
            message += &format!(". Its last output was: {last_words}");
        }
        ModelError::new(ModelErrorKind::Transport, message)
    }
}

fn spawn(command: &[String], launcher: &Launcher) -> Result<Child, ModelError> {
    let folder = &launcher.folder;
    let refuse = |message: String| ModelError::new(ModelErrorKind::Unavailable, message);
    let Some((program, arguments)) = command.split_first() else {
        return Err(refuse("a command is empty; name a program".to_owned()));
    };
    // Systems disagree on which folder a relative path to a program starts from.
    let is_path = program.contains(std::path::is_separator);
    let mut command = Command::new(if is_path { folder.join(program) } else { program.into() });
    command.args(arguments).envs(&launcher.variables).current_dir(folder).kill_on_drop(true);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    shield_from_ctrl_c(command.as_std_mut());
    command.spawn().map_err(|error| {
        let cure = match error.kind() {
            _ if !folder.is_dir() => format!("its folder, {}, is gone", folder.display()),
            ErrorKind::NotFound if program.contains(' ') => {
                "no shell reads the command, so list its words, as in [python3, check.py]".into()
            }
            ErrorKind::NotFound => {
                format!("install it, or give its path from {}", folder.display())
            }
            _ => "make it executable, or name its interpreter first".to_owned(),
        };
        refuse(format!("the program \"{program}\" cannot be started ({error}); {cure}"))
    })
}

async fn write_all(mut stdin: ChildStdin, mut texts: UnboundedReceiver<String>) {
    while let Some(text) = texts.recv().await {
        if stdin.write_all(text.as_bytes()).await.is_err() || stdin.flush().await.is_err() {
            break;
        }
    }
}

async fn keep_tail(mut stderr: ChildStderr, log: Arc<LogTail>) {
    let mut buffer = [0; 4096];
    while let Ok(length @ 1..) = stderr.read(&mut buffer).await {
        log.push(&buffer[..length]);
    }
}
