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
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message as Frame;
use tokio_tungstenite::tungstenite::handshake::client::generate_key;
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};

use super::cookies::Cookies;
use super::reading::Reading;
use super::template::Scope;
use super::{Bot, Channel, http, request};
use crate::network::{MAX_REPLY_BYTES, host};

/// A greeting is over once the chatbot has been silent for this long.
const QUIET: Duration = Duration::from_millis(500);
/// A chatbot that sends a heartbeat is never silent.
const LONGEST_GREETING: Duration = Duration::from_secs(5);

pub(super) struct Socket {
    frames: WebSocketStream<Upgraded>,
    url: Url,
    body: Value,
}

pub(super) fn handshake(target: &WebSocketTarget) -> RequestTemplate {
    let (url, headers) = (target.url.clone(), target.headers.clone());
    RequestTemplate { method: "GET".to_owned(), url, headers, body: None }
}

pub(super) async fn open(
    bot: &Bot,
    target: &WebSocketTarget,
    scope: &Scope,
    reading: &mut Reading<'_>,
) -> Result<Socket, ModelError> {
    let mut socket = connect(bot, target, scope, reading).await?;
    let introduced = timeout(bot.timeout, async {
        let Some(opening) = &target.open else { return Ok(()) };
        socket.send(bot, opening, scope).await?;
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
    bot: &Bot,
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
    let (response, _turn) = http::send(bot, &request, &mut Cookies::default(), reading).await?;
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
    Ok(Socket { frames, url, body: target.body.clone().unwrap_or("{{ message }}".into()) })
}

#[async_trait]
impl Channel for Socket {
    async fn exchange(
        &mut self,
        bot: &Bot,
        scope: &Scope,
        reading: &mut Reading<'_>,
    ) -> Result<(), ModelError> {
        let _turn = bot.network.turn(&host(&self.url)).await;
        // What came before a message is no answer to it.
        while let Some(heard) = self.overhear(reading).now_or_never() {
            heard?;
        }
        reading.restart();
        let marks_end = bot.paths.written.done.is_some();
        let answered = timeout(bot.timeout, async {
            self.send(bot, &self.body.clone(), scope).await?;
            while !reading.is_done && (marks_end || !reading.has_text()) {
                let frame = self.receive(reading).await?;
                reading.take_piece(&frame)?;
            }
            Ok(())
        });
        answered.await.unwrap_or_else(|_| {
            let path_missed = bot.paths.written.reply.is_some() && !reading.has_text();
            Err(if path_missed && !reading.raw().is_empty() {
                reading.no_reply("found nothing before the answer timed out")
            } else {
                http::unfinished(bot, reading)
            })
        })
    }
}

impl Socket {
    async fn send(&mut self, bot: &Bot, template: &Value, scope: &Scope) -> Result<(), ModelError> {
        let (text, _) = request::body(template, None, scope)?;
        bot.network.record(&self.url, text.len());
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
                Some(Ok(Frame::Close(Some(close)))) => {
                    break self.closed(format!("code {} {}", close.code, close.reason).trim());
                }
                Some(Ok(Frame::Close(None))) | None => break self.closed("no reason was given"),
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
