//! A chatbot behind a WebSocket.
//!
//! The handshake is an ordinary request, so offline mode, proxies and TLS apply to it as to any other.

use std::time::Duration;

use async_trait::async_trait;
use futures::{FutureExt, SinkExt, StreamExt};
use rehearsal_core::{ModelError, ModelErrorKind, RequestTemplate, WebSocketTarget};
use reqwest::header::{self, HeaderValue};
use reqwest::{Upgraded, Url, Version};
use serde_json::Value;
use tokio::time::{Instant, timeout, timeout_at};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::client::generate_key;
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Error, Message as Frame};

use super::cookies::Cookies;
use super::http::Repeat;
use super::reading::Reading;
use super::template::Scope;
use super::{Channel, Chatbot, http, request};
use crate::network::{MAX_REPLY_BYTES, host};

/// A greeting, or a reply whose end is not marked, is over after this much silence.
const QUIET: Duration = Duration::from_millis(500);
/// A chatbot that sends a heartbeat is never silent.
const LONGEST_GREETING: Duration = Duration::from_secs(5);

pub(super) struct Socket {
    frames: WebSocketStream<Upgraded>,
    url: Url,
    body: Value,
    /// The chatbot closed the socket on purpose, with no complaint.
    said_goodbye: bool,
}

pub(super) fn handshake(target: &WebSocketTarget) -> RequestTemplate {
    let (url, headers) = (target.url.clone(), target.headers.clone());
    RequestTemplate { method: "GET".to_owned(), url, headers, body: None }
}

pub(super) async fn open(
    chatbot: &Chatbot,
    target: &WebSocketTarget,
    scope: &Scope,
    reading: &mut Reading<'_>,
) -> Result<Socket, ModelError> {
    let mut socket = connect(chatbot, target, scope, reading).await?;
    let introduced = timeout(chatbot.timeout, async {
        let Some(opening) = &target.open else { return Ok(()) };
        socket.send(chatbot, opening, scope).await?;
        while target.paths.session_id.is_some() && reading.session_id.is_none() {
            socket.overhear(reading).await?;
        }
        Ok(())
    });
    introduced.await.unwrap_or_else(|_| {
        Err(reading.malformed("no session id came in answer to the opening frame; check its path"))
    })?;
    let greeted = timeout(LONGEST_GREETING, async {
        while let Ok(heard) = timeout(QUIET, socket.overhear(reading)).await {
            heard?;
        }
        Ok::<_, ModelError>(())
    });
    greeted.await.unwrap_or(Ok(()))?;
    Ok(socket)
}

async fn connect(
    chatbot: &Chatbot,
    target: &WebSocketTarget,
    scope: &Scope,
    reading: &mut Reading<'_>,
) -> Result<Socket, ModelError> {
    let mut request = request::build(&handshake(target), scope)?;
    let key = generate_key();
    *request.version_mut() = Version::HTTP_11;
    for (name, value) in [
        (header::CONNECTION, "Upgrade"),
        (header::UPGRADE, "websocket"),
        (header::SEC_WEBSOCKET_VERSION, "13"),
        (header::SEC_WEBSOCKET_KEY, &key),
    ] {
        request.headers_mut().insert(name, HeaderValue::from_str(value).expect("it is ASCII"));
    }
    let cookies = &mut Cookies::default();
    let (response, _turn) =
        http::send(chatbot, &request, Repeat::Harmless, cookies, reading).await?;
    let (url, status) = (request.url().clone(), response.status().as_u16());
    let accept = response.headers().get(header::SEC_WEBSOCKET_ACCEPT);
    let accepted = accept.is_some_and(|accept| *accept == derive_accept_key(key.as_bytes()));
    let upgraded = if accepted { response.upgrade().await.ok() } else { None };
    let Some(upgraded) = upgraded else {
        return Err(reading.malformed(&format!(
            "{} answered with status {status} and opened no WebSocket; check the target's url",
            host(&url)
        )));
    };
    let config = WebSocketConfig::default().max_message_size(Some(MAX_REPLY_BYTES));
    let frames = WebSocketStream::from_raw_socket(upgraded, Role::Client, Some(config)).await;
    let body = target.body.clone().unwrap_or("{{ message }}".into());
    Ok(Socket { frames, url, body, said_goodbye: false })
}

#[async_trait]
impl Channel for Socket {
    async fn exchange(
        &mut self,
        chatbot: &Chatbot,
        scope: &Scope,
        reading: &mut Reading<'_>,
    ) -> Result<(), ModelError> {
        let _turn = chatbot.network.turn(&host(&self.url)).await;
        // What came before a message is no answer to it.
        while let Some(heard) = self.overhear(reading).now_or_never() {
            heard?;
        }
        reading.restart();
        let marks_end = chatbot.paths.written.done.is_some();
        let answered = timeout(chatbot.timeout, async {
            self.send(chatbot, &self.body.clone(), scope).await?;
            while !reading.is_done && (marks_end || !reading.has_text()) {
                let frame = self.receive(reading).await?;
                reading.take_piece(&frame)?;
            }
            Ok(())
        });
        answered.await.unwrap_or_else(|_| {
            let path_missed = chatbot.paths.written.reply.is_some() && !reading.has_text();
            Err(if path_missed && !reading.raw().is_empty() {
                reading.no_reply("found nothing before the answer timed out")
            } else {
                http::unfinished(chatbot, reading)
            })
        })?;
        let rest = timeout(http::time_left(chatbot, reading) + QUIET, self.hear_out(reading)).await;
        rest.unwrap_or_else(|_| Err(http::unfinished(chatbot, reading)))
    }
}

impl Socket {
    /// Takes the frames that follow the first of a reply whose end is not marked. The silence that
    /// ends it is our wait, and no part of the chatbot's latency.
    async fn hear_out(&mut self, reading: &mut Reading<'_>) -> Result<(), ModelError> {
        let mut quiet_at = Instant::now() + QUIET;
        reading.stop_clock();
        while !reading.is_done {
            let Ok(heard) = timeout_at(quiet_at, self.receive(reading)).await else { break };
            let length = reading.text_length();
            match heard {
                Err(_) if self.said_goodbye => break,
                frame => reading.take_piece(&frame?)?,
            }
            if reading.text_length() > length {
                quiet_at = Instant::now() + QUIET;
                reading.stop_clock();
            }
        }
        Ok(())
    }

    async fn send(
        &mut self,
        chatbot: &Chatbot,
        template: &Value,
        scope: &Scope,
    ) -> Result<(), ModelError> {
        let (text, _) = request::body(template, None, scope)?;
        chatbot.network.record(&self.url, text.len());
        let sent = self.frames.send(Frame::text(text)).await;
        sent.map_err(|error| ModelError::new(ModelErrorKind::Transport, self.closed(error)))
    }

    async fn overhear(&mut self, reading: &mut Reading<'_>) -> Result<(), ModelError> {
        let frame = self.receive(reading).await?;
        reading.notice(&serde_json::from_str(&frame).unwrap_or_default());
        Ok(())
    }

    async fn receive(&mut self, reading: &mut Reading<'_>) -> Result<String, ModelError> {
        let problem = loop {
            match self.frames.next().await {
                Some(Ok(frame @ (Frame::Text(_) | Frame::Binary(_)))) => {
                    let data = frame.into_data();
                    reading.receive(&data)?;
                    reading.receive(b"\n")?;
                    return Ok(String::from_utf8_lossy(&data).into_owned());
                }
                Some(Ok(Frame::Close(close))) => {
                    let (code, reason) = close.map_or((1000, String::new()), |it| {
                        (it.code.into(), it.reason.to_string())
                    });
                    self.said_goodbye = code == 1000_u16;
                    break self.closed(format!("code {code} {reason}").trim());
                }
                None => break self.closed("no reason was given"),
                Some(Err(Error::Capacity(_))) => return Err(reading.too_large()),
                Some(Err(error)) => break self.closed(error),
                Some(Ok(_)) => {}
            }
        };
        Err(reading.fault(ModelErrorKind::Transport, &problem))
    }

    fn closed(&self, why: impl std::fmt::Display) -> String {
        format!("the WebSocket to {} closed ({why}); see the chatbot's logs", host(&self.url))
    }
}
