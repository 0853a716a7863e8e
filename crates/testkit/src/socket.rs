use std::io::{BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;

use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_tungstenite::tungstenite::protocol::Role;
use tokio_tungstenite::tungstenite::{Message, WebSocket};

use crate::Call;

/// The server's end of one WebSocket.
pub struct Peer {
    pub handshake: Call,
    socket: WebSocket<TcpStream>,
}

/// Serves WebSockets until the tests end, and gives their address. `script` runs once for each
/// connection, which is dropped without a closing frame when it returns.
pub fn socket_server(script: impl Fn(&mut Peer) + Send + Sync + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").expect("a free port on loopback");
    let address = listener.local_addr().expect("a bound listener has an address");
    let script = Arc::new(script);
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let script = script.clone();
            thread::spawn(move || Peer::accept(stream).map(|mut peer| script(&mut peer)));
        }
    });
    format!("ws://{address}")
}

impl Peer {
    fn accept(mut stream: TcpStream) -> Option<Self> {
        let _ = stream.set_nodelay(true);
        let handshake = Call::read(&mut BufReader::new(&stream))?;
        let key = derive_accept_key(handshake.header("sec-websocket-key")?.as_bytes());
        let head = "HTTP/1.1 101 Scripted\r\nconnection: Upgrade\r\nupgrade: websocket";
        stream
            .write_all(format!("{head}\r\nsec-websocket-accept: {key}\r\n\r\n").as_bytes())
            .ok()?;
        Some(Self { handshake, socket: WebSocket::from_raw_socket(stream, Role::Server, None) })
    }

    /// The next frame, or nothing once the client has gone.
    pub fn hear(&mut self) -> Option<String> {
        match self.socket.read().ok()? {
            Message::Text(text) => Some(text.to_string()),
            _ => None,
        }
    }

    /// Sends the frames in one write, so that a busy machine puts no silence between them.
    pub fn say(&mut self, frames: impl IntoIterator<Item = impl ToString>) {
        for frame in frames {
            let _ = self.socket.write(Message::text(frame.to_string()));
        }
        let _ = self.socket.flush();
    }

    pub fn close(&mut self) {
        let _ = self.socket.close(None);
        while self.socket.read().is_ok() {}
    }
}
