//! A worker on a pair of pipes, as its client sees it.

use std::collections::{HashMap, VecDeque};
use std::io::{BufRead, BufReader, Lines, PipeReader, PipeWriter, Write, pipe};
use std::path::Path;

use rehearsal_core::worker::{Command, Envelope, Event, LocalModel};
use rehearsal_core::{Message, ModelError, Reply, Request};

pub struct Worker {
    pub commands: PipeWriter,
    events: Lines<BufReader<PipeReader>>,
    /// Events that arrived while another command was awaited.
    pub unread: HashMap<u64, VecDeque<Event>>,
    sent: u64,
}

impl Worker {
    pub fn start(folder: &Path) -> Self {
        let ((input, commands), (events, output)) = (pipe().unwrap(), pipe().unwrap());
        let folder = folder.to_owned();
        std::thread::spawn(move || {
            rehearsal_local::serve_streams(&folder, BufReader::new(input), output).unwrap();
        });
        Self { commands, events: BufReader::new(events).lines(), unread: HashMap::new(), sent: 0 }
    }

    /// A worker on the shared models folder, with this catalog model ready.
    pub fn with(model: &str) -> Self {
        let mut worker = Self::start(&crate::fixtures::models_folder());
        worker.model(Command::Pull { model: model.into() });
        worker
    }

    pub fn send(&mut self, command: Command) -> u64 {
        self.sent += 1;
        self.write(self.sent, command);
        self.sent
    }

    pub fn write(&mut self, id: u64, body: Command) {
        writeln!(self.commands, "{}", serde_json::to_string(&Envelope { id, body }).unwrap())
            .unwrap();
    }

    pub fn next(&mut self, id: u64) -> Event {
        loop {
            if let Some(event) = self.unread.entry(id).or_default().pop_front() {
                return event;
            }
            let line = self.events.next().expect("the worker has ended").unwrap();
            let Envelope { id, body } = serde_json::from_str(&line).unwrap();
            self.unread.entry(id).or_default().push_back(body);
        }
    }

    /// The events on the way, and the final one.
    pub fn finish(&mut self, id: u64) -> (Vec<Event>, Event) {
        let mut earlier = Vec::new();
        loop {
            match self.next(id) {
                event if event.is_final() => return (earlier, event),
                event => earlier.push(event),
            }
        }
    }

    pub fn call(&mut self, command: Command) -> Event {
        let id = self.send(command);
        self.finish(id).1
    }

    pub fn model(&mut self, command: Command) -> LocalModel {
        match self.call(command) {
            Event::Model(model) => model,
            other => panic!("expected a model, got {other:?}"),
        }
    }

    pub fn failure(&mut self, command: Command) -> ModelError {
        match self.call(command) {
            Event::Failed(error) => error,
            other => panic!("expected a failure, got {other:?}"),
        }
    }

    /// Also checks that the streamed pieces add up to the reply.
    pub fn reply(&mut self, id: u64) -> Reply {
        let (pieces, last) = self.finish(id);
        let Event::Reply(reply) = last else { panic!("expected a reply, got {last:?}") };
        let pieces = pieces.into_iter().map(|event| match event {
            Event::Text(text) => text,
            other => panic!("expected text, got {other:?}"),
        });
        assert_eq!(pieces.collect::<String>(), reply.content);
        reply
    }

    pub fn generate(&mut self, model: &str, request: Request) -> Reply {
        let id = self.send(Command::Generate { model: model.into(), request });
        self.reply(id)
    }
}

pub fn greedy(text: &str, max_tokens: u32) -> Request {
    Request {
        messages: vec![Message::user(text)],
        temperature: Some(0.0),
        max_tokens: Some(max_tokens),
        ..Request::default()
    }
}
