//! Cuts an HTTP response's body into the pieces of an answer.

use rehearsal_core::{ModelError, ModelErrorKind, StreamFormat};
use reqwest::Response;
use reqwest::header::CONTENT_TYPE;

use super::reading::Reading;
use crate::network::host;
use crate::sse::{Decoder, Event, without_bom};

pub(super) async fn read_answer(
    mut response: Response,
    declared: Option<StreamFormat>,
    reading: &mut Reading<'_>,
) -> Result<(), ModelError> {
    let Some(format) = declared.or_else(|| format_of(&response)) else {
        let body = read_whole(&mut response, reading).await?;
        return reading.take_whole(&body);
    };
    let mut stream = match format {
        StreamFormat::Sse if reading.paths.written.reply.is_some() => {
            Stream::JsonEvents(Decoder::default())
        }
        StreamFormat::Sse => Stream::TextEvents(Lines::default(), TextEvent::default()),
        StreamFormat::Ndjson => Stream::JsonLines(Lines::default()),
    };
    while !reading.is_done {
        let Some(chunk) = next_chunk(&mut response, reading).await? else {
            stream.push(b"\n\n", reading)?;
            break;
        };
        stream.push(&chunk, reading)?;
    }
    match &reading.paths.written.done {
        Some(done) if !reading.is_done => Err(reading.fault(
            ModelErrorKind::Transport,
            &format!(
                "the stream ended before {done} marked its end, so the reply may be cut short"
            ),
        )),
        _ => Ok(()),
    }
}

pub(super) async fn read_whole(
    response: &mut Response,
    reading: &mut Reading<'_>,
) -> Result<Vec<u8>, ModelError> {
    let mut body = Vec::new();
    while let Some(chunk) = next_chunk(response, reading).await? {
        body.extend(chunk);
    }
    Ok(body)
}

async fn next_chunk(
    response: &mut Response,
    reading: &mut Reading<'_>,
) -> Result<Option<Vec<u8>>, ModelError> {
    let Ok(chunk) = response.chunk().await else {
        let host = host(response.url());
        let problem = format!("the connection to {host} broke before the answer was whole");
        return Err(reading.fault(ModelErrorKind::Transport, &problem));
    };
    chunk.map(|chunk| reading.receive(&chunk).map(|()| chunk.into())).transpose()
}

fn format_of(response: &Response) -> Option<StreamFormat> {
    let kind = response.headers().get(CONTENT_TYPE)?.to_str().ok()?.to_ascii_lowercase();
    if kind.contains("event-stream") {
        return Some(StreamFormat::Sse);
    }
    let is_lines = ["ndjson", "jsonl", "json-lines"].iter().any(|name| kind.contains(name));
    is_lines.then_some(StreamFormat::Ndjson)
}

enum Stream {
    JsonEvents(Decoder),
    /// Spaces matter in these, and [`Decoder`] trims them.
    TextEvents(Lines, TextEvent),
    JsonLines(Lines),
}

impl Stream {
    fn push(&mut self, bytes: &[u8], reading: &mut Reading<'_>) -> Result<(), ModelError> {
        match self {
            Self::JsonEvents(decoder) => {
                until_done(decoder.push(bytes), reading, |event, reading| match event {
                    Event::Json(json) => reading.take_json_piece(&json),
                    Event::Error(error) => Err(reading.reported(&error)),
                    Event::Text(text) if text.starts_with('{') => Err(broken_piece(reading)),
                    Event::Text(text) => reading.take_piece(&text),
                })
            }
            Self::TextEvents(lines, event) => {
                until_done(lines.push(bytes), reading, |line, reading| event.take(&line, reading))
            }
            Self::JsonLines(lines) => {
                until_done(lines.push(bytes), reading, |line, reading| {
                    match (line.trim(), serde_json::from_str::<serde::de::IgnoredAny>(&line)) {
                        ("", _) => Ok(()),
                        ("[DONE]", _) | (_, Ok(_)) => reading.take_piece(&line),
                        _ => Err(broken_piece(reading)),
                    }
                })
            }
        }
    }
}

fn until_done<T>(
    pieces: Vec<T>,
    reading: &mut Reading<'_>,
    mut take: impl FnMut(T, &mut Reading<'_>) -> Result<(), ModelError>,
) -> Result<(), ModelError> {
    pieces.into_iter().try_for_each(|it| if reading.is_done { Ok(()) } else { take(it, reading) })
}

fn broken_piece(reading: &Reading<'_>) -> ModelError {
    reading.malformed("a piece of the stream is not whole JSON; check the target's `stream`")
}

/// Only whole lines are decoded, so a character may span two chunks.
#[derive(Default)]
struct Lines(Vec<u8>);

impl Lines {
    fn push(&mut self, bytes: &[u8]) -> Vec<String> {
        let mut lines = Vec::new();
        for part in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.0.extend(part);
            if part.ends_with(b"\n") {
                let line = String::from_utf8_lossy(without_bom(&self.0));
                lines.push(line.trim_end_matches(['\r', '\n']).to_owned());
                self.0.clear();
            }
        }
        lines
    }
}

#[derive(Default)]
struct TextEvent {
    name: String,
    data: Vec<String>,
}

impl TextEvent {
    fn take(&mut self, line: &str, reading: &mut Reading<'_>) -> Result<(), ModelError> {
        if line.is_empty() {
            let Self { name, data } = std::mem::take(self);
            return match name.as_str() {
                "error" => Err(reading.reported(&data.join("\n"))),
                "ping" | "heartbeat" => Ok(()),
                "done" | "end" => reading.take_piece("[DONE]"),
                _ => reading.take_piece(&data.join("\n")),
            };
        }
        match line.split_once(':').unwrap_or((line, "")) {
            ("event", name) => self.name = name.trim().to_owned(),
            ("data", data) => self.data.push(data.strip_prefix(' ').unwrap_or(data).to_owned()),
            _ => {}
        }
        Ok(())
    }
}
