//! A scripted Pico on a loopback port.

use std::{
    collections::HashMap,
    io::{BufRead, BufReader, Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
        mpsc,
    },
    thread,
};

use serde_json::{Value, json};

use super::{PATIENCE, eventually, http::read_head};

pub const CHAT_PATH: &str = "/v1/chat/completions";

pub struct Pico {
    pub url: String,
    pub(super) state: Arc<State>,
    exchanges: Option<Mutex<mpsc::Receiver<Exchange>>>,
}

#[derive(Default)]
pub struct State {
    seen: Mutex<Vec<Seen>>,
    unanswered: AtomicUsize,
    most_at_once: AtomicUsize,
    /// It gets every request. Otherwise, once a bridge has a workspace, it gets only those for
    /// chat.
    knows_routes: AtomicBool,
    is_delegated_to: AtomicBool,
}

/// One request as it arrived.
#[derive(Clone)]
pub struct Seen {
    pub path: String,
    pub headers: HashMap<String, String>,
    pub body: Value,
}

pub struct Reply {
    pub status: u16,
    pub body: Vec<u8>,
    /// Whole lines, each with its line end.
    pub headers: String,
}

/// A request that the test has yet to answer.
pub struct Exchange {
    pub seen: Seen,
    pub stream: TcpStream,
    hung_up: Arc<AtomicBool>,
    state: Arc<State>,
}

pub fn chat_reply(content: &str) -> Value {
    json!({"choices": [{"message": {"role": "assistant", "content": content}, "finish_reason": "stop"}]})
}

/// An address where nothing listens. The port stays reserved, so no other test's server can take
/// it.
pub fn unused_url() -> String {
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    format!(
        "http://{}",
        Box::leak(Box::new(socket)).local_addr().unwrap()
    )
}

impl State {
    pub(super) fn expect_delegation(&self) {
        self.is_delegated_to.store(true, SeqCst);
    }
}

impl Reply {
    /// In place of a status: the connection is closed with no reply.
    pub const HANG_UP: u16 = 0;

    pub fn json(status: u16, body: &Value) -> Self {
        Self::text(status, serde_json::to_vec(body).unwrap())
    }

    pub fn text(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self {
            status,
            body: body.into(),
            headers: String::new(),
        }
    }

    pub fn says(content: &str) -> Self {
        chat_reply(content).into()
    }
}

impl From<Value> for Reply {
    fn from(body: Value) -> Self {
        Self::json(200, &body)
    }
}

impl Seen {
    /// The text of the last message.
    pub fn prompt(&self) -> &str {
        let content = &self.body["messages"].as_array().unwrap().last().unwrap()["content"];
        content.as_str().or(content[0]["text"].as_str()).unwrap()
    }
}

impl Exchange {
    pub fn reply(mut self, reply: Reply) {
        self.state.unanswered.fetch_sub(1, SeqCst);
        if reply.status == Reply::HANG_UP {
            return self.hang_up();
        }
        let head = format!(
            "HTTP/1.1 {} X\r\n{}location: /moved\r\ncontent-length: {}\r\n\r\n",
            reply.status,
            reply.headers,
            reply.body.len()
        );
        let _ = self
            .stream
            .write_all(&[head.as_bytes(), &reply.body].concat());
    }

    pub fn say(self, content: &str) {
        self.reply(Reply::says(content));
    }

    pub fn hang_up(self) {
        let _ = self.stream.shutdown(Shutdown::Both);
    }

    pub fn is_open(&self) -> bool {
        !self.hung_up.load(SeqCst)
    }

    pub fn wait_until_closed(&self) {
        eventually("the bridge closes the connection", || !self.is_open());
    }
}

impl Pico {
    pub fn answering(answer: impl Fn(&Seen) -> Reply + Send + Sync + 'static) -> Self {
        Self::start(true, move |exchange| {
            let reply = answer(&exchange.seen);
            exchange.reply(reply);
        })
    }

    /// Keeps no requests, for runs that are too large for that.
    pub fn forgetful(answer: impl Fn(&Seen) -> Reply + Send + Sync + 'static) -> Self {
        Self::start(false, move |exchange| {
            let reply = answer(&exchange.seen);
            exchange.reply(reply);
        })
    }

    pub fn saying(content: &'static str) -> Self {
        Self::answering(move |_| Reply::says(content))
    }

    pub fn replying(body: Value) -> Self {
        Self::answering(move |_| body.clone().into())
    }

    /// Answers each path in `routes` with its body, and any other with 404.
    pub fn routes(routes: Value) -> Self {
        Self::answering(move |seen| {
            routes
                .get(&seen.path)
                .map_or(Reply::text(404, "404 page not found"), |body| {
                    body.clone().into()
                })
        })
        .on_every_route()
    }

    /// `chat` answers chat requests, and `routes` the others.
    pub fn engine(routes: Value, chat: impl Fn(&Seen) -> Reply + Send + Sync + 'static) -> Self {
        let answer = move |seen: &Seen| match routes.get(&seen.path) {
            _ if seen.path == CHAT_PATH => chat(seen),
            found => found.map_or(Reply::text(404, ""), |body| body.clone().into()),
        };
        Self::answering(answer).on_every_route()
    }

    pub fn on_every_route(self) -> Self {
        self.state.knows_routes.store(true, SeqCst);
        self
    }

    /// Answers with the prompt.
    pub fn echoing() -> Self {
        Self::answering(|seen| Reply::says(seen.prompt()))
    }

    /// All the text that reached the model.
    pub fn sent(&self) -> String {
        self.prompts().join("\n")
    }

    /// Answers nothing until the test does, so that a test needs no sleep to know what has
    /// happened.
    pub fn manual() -> Self {
        let (sender, receiver) = mpsc::channel();
        Self {
            exchanges: Some(Mutex::new(receiver)),
            ..Self::start(true, move |exchange| drop(sender.send(exchange)))
        }
    }

    pub fn next(&self) -> Exchange {
        self.exchanges
            .as_ref()
            .unwrap()
            .lock()
            .unwrap()
            .recv_timeout(PATIENCE)
            .expect("a request")
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.state.seen.lock().unwrap().clone()
    }

    pub fn count(&self) -> usize {
        self.state.seen.lock().unwrap().len()
    }

    pub fn last(&self) -> Seen {
        self.state
            .seen
            .lock()
            .unwrap()
            .last()
            .expect("a request")
            .clone()
    }

    pub fn prompts(&self) -> Vec<String> {
        self.seen()
            .iter()
            .filter(|seen| seen.body["messages"].is_array())
            .map(|seen| seen.prompt().to_owned())
            .collect()
    }

    pub fn most_at_once(&self) -> usize {
        self.state.most_at_once.load(SeqCst)
    }

    fn start(records: bool, handle: impl Fn(Exchange) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let pico = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            state: Arc::default(),
            exchanges: None,
        };
        let state = pico.state.clone();
        let handle = Arc::new(handle);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = state.clone();
                let handle = handle.clone();
                thread::spawn(move || converse(&stream, records, &state, &*handle));
            }
        });
        pico
    }
}

fn converse(stream: &TcpStream, records: bool, state: &Arc<State>, handle: &dyn Fn(Exchange)) {
    let _ = stream.set_nodelay(true);
    let mut reader = BufReader::new(stream);
    let hung_up = Arc::new(AtomicBool::new(false));
    while let Some(seen) = read_request(&mut reader) {
        // A job first asks the server about itself. Most tests are not about that, and have a
        // server that does not say.
        if state.is_delegated_to.load(SeqCst)
            && !state.knows_routes.load(SeqCst)
            && seen.path != CHAT_PATH
        {
            let _ = (&*stream).write_all(b"HTTP/1.1 404 X\r\ncontent-length: 0\r\n\r\n");
            continue;
        }
        state
            .seen
            .lock()
            .unwrap()
            .extend(records.then(|| seen.clone()));
        state
            .most_at_once
            .fetch_max(state.unanswered.fetch_add(1, SeqCst) + 1, SeqCst);
        handle(Exchange {
            seen,
            stream: stream.try_clone().unwrap(),
            hung_up: hung_up.clone(),
            state: state.clone(),
        });
    }
    hung_up.store(true, SeqCst);
}

fn read_request(reader: &mut impl BufRead) -> Option<Seen> {
    let (path, headers) = read_head(reader)?;
    let mut body = vec![
        0;
        headers
            .get("content-length")
            .map_or(0, |length| length.parse().unwrap())
    ];
    reader.read_exact(&mut body).ok()?;
    Some(Seen {
        path,
        headers,
        body: serde_json::from_slice(&body).unwrap_or_default(),
    })
}
