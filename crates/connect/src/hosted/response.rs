//! Reads a successful response into a draft, whether it is whole, events or lines of JSON.

use std::time::Duration;

use reqwest::Response;
use serde_json::Value;

use super::complaint::Complaint;
use super::draft::{Draft, Progress};
use super::wire::{Trouble, Wire};
use crate::network::{MAX_REPLY_BYTES, read_more, too_large};
use crate::retry::Failure;
use crate::sse::{self, Event};

/// A stream wraps each token in a few hundred bytes, so it gets more room than the text does.
const MAX_STREAM_BYTES: usize = 256 << 20;
const WAIT_FOR_END: Duration = Duration::from_millis(100);
const DONE: &str = "[DONE]";

pub(super) async fn read(
    response: &mut Response,
    wire: &dyn Wire,
    draft: &mut Draft<'_, '_>,
) -> Result<(), Trouble> {
    let mut bytes = Vec::new();
    while read_more(response, &mut bytes).await? && sse::is_stream(&bytes).is_none() {}
    let mut decoder = if sse::is_stream(&bytes) == Some(true) {
        Decoder::Events(sse::Decoder::default())
    } else if wire.streams_lines() && bytes.starts_with(b"{\"") {
        Decoder::Lines(Vec::new())
    } else {
        while read_more(response, &mut bytes).await? {}
        return take_whole(sse::without_bom(&bytes), wire, draft);
    };

    draft.is_streamed = true;
    let mut received = 0;
    loop {
        for event in decoder.push(&bytes) {
            take_event(event, wire, draft)?;
            if draft.progress == Progress::Closed {
                return Ok(());
            }
        }
        received += bytes.len();
        if received > MAX_STREAM_BYTES {
            return Err(too_large(&draft.host, MAX_STREAM_BYTES).into());
        }
        if decoder.pending_bytes() > MAX_REPLY_BYTES {
            return Err(too_large(&draft.host, MAX_REPLY_BYTES).into());
        }
        bytes.clear();
        if !read_more(response, &mut bytes).await? {
            break;
        }
    }
    match decoder.finish() {
        Some(Event::Text(half)) if half != DONE => return Err(cut_short(draft).into()),
        Some(event) => take_event(event, wire, draft)?,
        None => {}
    }
    if draft.progress >= Progress::Whole { Ok(()) } else { Err(cut_short(draft).into()) }
}

/// A connection can be used again only if its body is read to the end.
pub(super) async fn drain(mut response: Response) {
    let _ = tokio::time::timeout(WAIT_FOR_END, response.chunk()).await;
}

fn take_whole(body: &[u8], wire: &dyn Wire, draft: &mut Draft) -> Result<(), Trouble> {
    let raw = || String::from_utf8_lossy(body).into_owned();
    match serde_json::from_slice::<Value>(body) {
        Err(error) if error.is_eof() => return Err(cut_short(draft).or_raw(&raw()).into()),
        Err(_) => {}
        Ok(json) => {
            Complaint::find_in(&json)?;
            wire.take_whole(&json, draft)?;
        }
    }
    if draft.progress >= Progress::Whole { Ok(()) } else { Err(Trouble::Foreign(raw())) }
}

fn take_event(event: Event, wire: &dyn Wire, draft: &mut Draft) -> Result<(), Trouble> {
    match event {
        Event::Json(json) => {
            Complaint::find_in(&json)?;
            wire.take_event(&json, draft)
        }
        Event::Error(raw) => Err(Complaint::within_success(raw).into()),
        Event::Text(marker) if marker == DONE && draft.progress > Progress::Unopened => {
            // Gateways add this marker to other formats too, where it vouches for nothing.
            if wire.closes_with_done() {
                draft.reach(Progress::Closed);
            }
            Ok(())
        }
        Event::Text(raw) => Err(Trouble::Foreign(raw)),
    }
}

fn cut_short(draft: &Draft) -> Failure {
    let message = format!(
        "the answer from {} stopped before its end; check the server and the network",
        draft.host
    );
    Failure::passing("the answer was cut short", message)
}

enum Decoder {
    Events(sse::Decoder),
    /// The line that is still arriving.
    Lines(Vec<u8>),
}

impl Decoder {
    fn push(&mut self, bytes: &[u8]) -> Vec<Event> {
        match self {
            Self::Events(decoder) => decoder.push(bytes),
            Self::Lines(line) => {
                let pieces = bytes.split_inclusive(|&byte| byte == b'\n');
                let events = pieces.filter_map(|piece| {
                    line.extend_from_slice(piece);
                    if piece.ends_with(b"\n") { end_line(line) } else { None }
                });
                events.collect()
            }
        }
    }

    fn finish(&mut self) -> Option<Event> {
        match self {
            Self::Events(decoder) => decoder.finish(),
            Self::Lines(line) => end_line(line),
        }
    }

    fn pending_bytes(&self) -> usize {
        match self {
            Self::Events(decoder) => decoder.pending_bytes(),
            Self::Lines(line) => line.len(),
        }
    }
}

fn end_line(line: &mut Vec<u8>) -> Option<Event> {
    let text = String::from_utf8_lossy(&std::mem::take(line)).trim().to_owned();
    (!text.is_empty()).then(|| text.parse().map_or(Event::Text(text), Event::Json))
}
