use std::io::BufRead;

use serde_json::Value;

/// A request that the server received.
#[derive(Debug, Clone)]
pub struct Call {
    pub method: String,
    pub path: String,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
    /// Null when there was no JSON body.
    pub body: Value,
    /// The body as it was sent.
    pub raw: String,
}

impl Call {
    pub fn model(&self) -> &str {
        self.body["model"].as_str().unwrap_or_default()
    }

    /// The role and the content of each message.
    pub fn messages(&self) -> Vec<(String, String)> {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let messages = self.body["messages"].as_array().into_iter().flatten();
        messages.map(|message| (text(&message["role"]), text(&message["content"]))).collect()
    }

    /// The contents of all messages, joined by newlines.
    pub fn text(&self) -> String {
        self.messages().into_iter().map(|(_, content)| content).collect::<Vec<_>>().join("\n")
    }

    /// The content of the last message.
    pub fn last(&self) -> String {
        self.messages().pop().map(|(_, content)| content).unwrap_or_default()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        let found = self.headers.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.as_str())
    }

    /// Reads the next request of a connection, or nothing once the client has gone.
    pub(crate) fn read(reader: &mut impl BufRead) -> Option<Self> {
        let mut lines = reader.by_ref().lines().map_while(Result::ok);
        let request_line = lines.next()?;
        let mut words = request_line.split(' ').map(str::to_owned);
        let (method, path) = (words.next()?, words.next()?);
        let header = |line: String| {
            let (name, value) = line.split_once(':')?;
            Some((name.to_ascii_lowercase(), value.trim().to_owned()))
        };
        let headers = lines.map_while(header).collect();
        let mut call = Self { method, path, headers, body: Value::Null, raw: String::new() };

        let length = call.header("content-length").map_or(Ok(0), str::parse).ok()?;
        let mut body = vec![0; length];
        reader.read_exact(&mut body).ok()?;
        call.body = serde_json::from_slice(&body).unwrap_or_default();
        call.raw = String::from_utf8_lossy(&body).into_owned();
        Some(call)
    }
}
