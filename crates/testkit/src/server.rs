use std::io::BufReader;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use crate::{Answer, Call};

/// A server that speaks OpenAI's Chat Completions format, until it is dropped.
pub struct ChatServer {
    address: SocketAddr,
    state: Arc<State>,
}

struct State {
    script: Box<dyn Fn(&Call) -> Answer + Send + Sync>,
    calls: Mutex<Vec<Call>>,
    stopped: AtomicBool,
}

impl ChatServer {
    /// Answers every request, whatever its path, with what `script` returns. Each connection has
    /// its own thread, so a script may block.
    pub fn start(script: impl Fn(&Call) -> Answer + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a free port on loopback");
        let address = listener.local_addr().expect("a bound listener has an address");
        let state = Arc::new(State {
            script: Box::new(script),
            calls: Mutex::default(),
            stopped: AtomicBool::new(false),
        });
        let server = Self { address, state: state.clone() };
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                if state.stopped.load(Ordering::SeqCst) {
                    break;
                }
                let state = state.clone();
                thread::spawn(move || serve(&stream, &state));
            }
        });
        server
    }

    pub fn base_url(&self) -> String {
        format!("http://{}/v1", self.address)
    }

    /// The requests received so far, answered or not, in order of arrival.
    pub fn calls(&self) -> Vec<Call> {
        self.state.calls.lock().unwrap().clone()
    }
}

impl Drop for ChatServer {
    fn drop(&mut self) {
        self.state.stopped.store(true, Ordering::SeqCst);
        // Wakes the listening thread, so that it sees the flag.
        let _ = TcpStream::connect(self.address);
    }
}

fn serve(mut stream: &TcpStream, state: &State) {
    let _ = stream.set_nodelay(true);
    let mut reader = BufReader::new(stream);
    while let Some(call) = Call::read(&mut reader) {
        if state.stopped.load(Ordering::SeqCst) {
            break;
        }
        state.calls.lock().unwrap().push(call.clone());
        let answer = (state.script)(&call);
        let sent = answer.write(&call, &mut stream).is_ok();
        let last = call.header("connection").is_some_and(|wish| wish.eq_ignore_ascii_case("close"));
        if !sent || last || answer.hangs_up() {
            break;
        }
    }
}
