//! An HTTP client on a bare socket, so that a test controls every header and when the connection
//! ends.

use std::{
    collections::HashMap,
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
};

use serde_json::Value;

use super::PATIENCE;

pub struct Response {
    pub status: u16,
    pub headers: HashMap<String, String>,
    reader: BufReader<TcpStream>,
}

pub fn connect(url: &str) -> TcpStream {
    let stream = TcpStream::connect(url.split('/').nth(2).unwrap()).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream.set_nodelay(true).unwrap();
    stream
}

/// Sends a request and does not wait. `headers` replace the usual ones of their name.
pub fn send(method: &str, url: &str, headers: &[(&str, &str)], body: &[u8]) -> TcpStream {
    let (host, path) = url["http://".len()..].split_once('/').unwrap();
    let length = body.len().to_string();
    let usual = [
        ("host", host),
        ("content-type", "application/json"),
        ("content-length", &length),
        ("connection", "close"),
    ];
    let usual = usual.iter().filter(|(name, _)| {
        !headers
            .iter()
            .any(|(given, _)| given.eq_ignore_ascii_case(name))
    });
    let headers: String = usual
        .chain(headers)
        .map(|(name, value)| format!("{name}: {value}\r\n"))
        .collect();
    let mut stream = connect(url);
    let _ = stream.write_all(
        &[
            format!("{method} /{path} HTTP/1.1\r\n{headers}\r\n").as_bytes(),
            body,
        ]
        .concat(),
    );
    stream
}

pub fn start_post(url: &str, headers: &[(&str, &str)], message: &Value) -> TcpStream {
    send("POST", url, headers, message.to_string().as_bytes())
}

pub fn post(url: &str, headers: &[(&str, &str)], message: &Value) -> Response {
    response(start_post(url, headers, message))
}

pub fn response(stream: TcpStream) -> Response {
    let mut reader = BufReader::new(stream);
    let (status, headers) = read_head(&mut reader).expect("a response");
    Response {
        status: status.parse().unwrap(),
        headers,
        reader,
    }
}

/// The first line's second word (a path or a status), and the headers by their names in lower case.
pub fn read_head(reader: &mut impl BufRead) -> Option<(String, HashMap<String, String>)> {
    let mut lines = reader
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty());
    let word = lines.next()?.split(' ').nth(1)?.to_owned();
    let header = |line: String| {
        line.split_once(':')
            .map(|(name, value)| (name.to_lowercase(), value.trim().to_owned()))
    };
    Some((word, lines.filter_map(header).collect()))
}

impl Response {
    pub fn text(self) -> String {
        std::io::read_to_string(
            self.reader
                .take(self.headers["content-length"].parse().unwrap()),
        )
        .unwrap()
    }

    pub fn json(self) -> Value {
        assert_eq!(self.headers["content-type"], "application/json");
        serde_json::from_str(&self.text()).unwrap()
    }

    /// The next event's message, or None at the end of the stream. Each event is one chunk, so
    /// chunk sizes can be skipped.
    pub fn event(&mut self) -> Option<Value> {
        assert_eq!(self.headers["content-type"], "text/event-stream");
        (&mut self.reader).lines().find_map(|line| {
            Some(serde_json::from_str(line.unwrap().strip_prefix("data: ")?).unwrap())
        })
    }
}
