//! The real binary, as a client sees it.

use std::{
    io::{BufRead, BufReader, Read, Write},
    process::{Child, ChildStderr, ChildStdin, Command, ExitStatus, Output, Stdio},
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use serde_json::{Value, json};

use super::{CHAT, Folder, PATIENCE, Pico, eventually, http, pico::State, schemas};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Transport {
    Stdio,
    Http,
}

impl Transport {
    pub const BOTH: [Self; 2] = [Self::Stdio, Self::Http];
}

pub struct Setup(pub Command, Option<Arc<State>>);

pub struct Bridge {
    pub process: Child,
    /// The endpoint, over HTTP.
    pub url: String,
    pub stdin: Option<ChildStdin>,
    pub patience: Duration,
    stderr: BufReader<ChildStderr>,
    lines: Option<mpsc::Receiver<String>>,
}

pub fn request(id: impl Into<Value>, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id.into(), "method": method, "params": params})
}

pub fn call_message(id: impl Into<Value>, tool: &str, arguments: Value) -> Value {
    request(
        id,
        "tools/call",
        json!({"name": tool, "arguments": arguments}),
    )
}

/// The same request in revision 2026-07-28.
pub fn modern(mut request: Value) -> Value {
    request["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"] = json!("2026-07-28");
    request["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
    request
}

impl Setup {
    /// With none of the developer's own settings.
    pub fn bare() -> Self {
        let mut command = Command::new(
            std::env::var_os("BRIDGE_BINARY")
                .unwrap_or(env!("CARGO_BIN_EXE_pico-ai-bridge").into()),
        );
        for (name, _) in
            std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("PICO_"))
        {
            command.env_remove(name);
        }
        command.env_remove("CLAUDECODE");
        // Nothing can be kept there, so no test reads what an earlier build converted.
        command.env("XDG_CACHE_HOME", "/dev/null");
        // The results must not depend on whether Tesseract is installed.
        command.env("PICO_OCR", "off");
        Self::of(command)
    }

    pub fn of(command: Command) -> Self {
        Self(command, None)
    }

    pub fn at(url: &str) -> Self {
        Self::bare().env("PICO_BASE_URL", url)
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.0.env(name, value);
        self
    }

    pub fn args(mut self, arguments: &[&str]) -> Self {
        self.0.args(arguments);
        self
    }

    pub fn workspace(self, folder: &Folder) -> Self {
        self.1.iter().for_each(|pico| pico.expect_delegation());
        self.env("PICO_WORKSPACE", &folder.path(""))
    }

    pub fn permits(self, count: usize) -> Self {
        self.env("PICO_MAX_CONCURRENT_REQUESTS", &count.to_string())
    }

    pub fn run(self, arguments: &[&str]) -> Output {
        self.args(arguments).0.output().unwrap()
    }

    /// Runs a command in `folder` as a person would, with `input` piped to it.
    pub fn run_in(mut self, folder: &Folder, arguments: &[&str], input: &[u8]) -> Output {
        self.1.iter().for_each(|pico| pico.expect_delegation());
        let command = self.0.args(arguments).current_dir(folder.path(""));
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let _ = process.stdin.take().unwrap().write_all(input);
        process.wait_with_output().unwrap()
    }

    /// Nothing reads its stdout until the first `receive`.
    pub fn spawn(mut self) -> Bridge {
        let mut process = self
            .0
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let stdin = process.stdin.take();
        let stderr = BufReader::new(process.stderr.take().unwrap());
        Bridge {
            process,
            url: String::new(),
            stdin,
            patience: PATIENCE,
            stderr,
            lines: None,
        }
    }

    pub fn start(self) -> Bridge {
        let mut bridge = self.spawn();
        bridge.initialize("2025-11-25");
        bridge
    }

    pub fn serve(self, flags: &[&str]) -> Bridge {
        let mut bridge = self.args(&["serve", "--http", "0"]).args(flags).spawn();
        let line = bridge.log_line();
        bridge.url = line[line
            .find("http://")
            .unwrap_or_else(|| panic!("no URL in {line:?}"))..]
            .trim()
            .to_owned();
        bridge
    }

    pub fn over(self, transport: Transport) -> Bridge {
        if transport == Transport::Stdio {
            self.start()
        } else {
            self.serve(&[])
        }
    }
}

impl Pico {
    pub fn bridge(&self) -> Setup {
        Setup(Setup::at(&self.url).0, Some(self.state.clone()))
    }
}

impl Bridge {
    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.stdin
            .as_mut()
            .unwrap()
            .write_all(bytes.as_ref())
            .unwrap();
    }

    pub fn send(&mut self, message: &Value) {
        self.write(serde_json::to_string(message).unwrap() + "\n");
    }

    pub fn start_chat(&mut self, id: impl Into<Value>, prompt: &str) {
        self.send(&call_message(id, CHAT, json!({"prompt": prompt})));
    }

    pub fn cancel(&mut self, id: impl Into<Value>) {
        self.send(&json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id.into()}}));
    }

    pub fn receive(&mut self) -> Value {
        self.try_receive().expect("a message")
    }

    /// None at the end of stdout.
    pub fn try_receive(&mut self) -> Option<Value> {
        let lines = self.lines.get_or_insert_with(|| {
            let stdout = self.process.stdout.take().unwrap();
            let (sender, lines) = mpsc::channel();
            thread::spawn(move || {
                BufReader::new(stdout)
                    .lines()
                    .try_for_each(|line| sender.send(line.unwrap()))
            });
            lines
        });
        match lines.recv_timeout(self.patience) {
            Ok(line) => Some(serde_json::from_str(&line).unwrap()),
            Err(mpsc::RecvTimeoutError::Disconnected) => None,
            Err(mpsc::RecvTimeoutError::Timeout) => panic!("the bridge is silent"),
        }
    }

    pub fn exchange(&mut self, message: &Value) -> Value {
        if self.url.is_empty() {
            self.send(message);
            self.receive()
        } else {
            http::post(&self.url, &[], message).json()
        }
    }

    pub fn initialize(&mut self, revision: &str) -> Value {
        let params = json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        self.exchange(&request("init", "initialize", params))["result"].take()
    }

    /// Proves that all sent so far has been taken in, and that nothing else was written meanwhile.
    #[track_caller]
    pub fn ping(&mut self) {
        assert_eq!(
            self.exchange(&request("ping", "ping", json!({}))),
            json!({"jsonrpc": "2.0", "id": "ping", "result": {}})
        );
    }

    pub fn tools(&mut self) -> Value {
        self.exchange(&request(0, "tools/list", json!({})))["result"]["tools"].take()
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.call_whole(tool, arguments)["structuredContent"].take()
    }

    pub fn chat(&mut self, prompt: &str) -> Value {
        self.call(CHAT, json!({"prompt": prompt}))
    }

    /// The whole MCP result.
    pub fn call_whole(&mut self, tool: &str, arguments: Value) -> Value {
        checked(tool, self.exchange(&call_message(0, tool, arguments)))
    }

    /// The structured result in the next message, which must answer `id`.
    #[track_caller]
    pub fn result(&mut self, id: impl Into<Value>, tool: &str) -> Value {
        let reply = self.receive();
        assert_eq!(reply["id"], id.into(), "{reply}");
        checked(tool, reply)["structuredContent"].take()
    }

    /// Closes stdin, and gives all that is still written.
    pub fn finish(&mut self) -> Vec<Value> {
        self.stdin = None;
        let rest = std::iter::from_fn(|| self.try_receive()).collect();
        assert!(self.exit().0.success());
        rest
    }

    /// Waits for the exit, and gives the log.
    pub fn exit(&mut self) -> (ExitStatus, String) {
        eventually("the bridge exits", || !self.is_running());
        let mut log = String::new();
        self.stderr.read_to_string(&mut log).unwrap();
        (self.process.wait().unwrap(), log)
    }

    pub fn log_line(&mut self) -> String {
        let mut line = String::new();
        self.stderr.read_line(&mut line).unwrap();
        line
    }

    pub fn is_running(&mut self) -> bool {
        self.process.try_wait().unwrap().is_none()
    }

    pub fn signal(&self, name: &str) {
        assert!(
            Command::new("kill")
                .args(["-s", name, &self.process.id().to_string()])
                .status()
                .unwrap()
                .success()
        );
    }

    /// The process that serves the calls, once there has been one. Only Linux tells.
    pub fn worker(&self) -> Option<u32> {
        let id = self.process.id();
        std::fs::read_to_string(format!("/proc/{id}/task/{id}/children"))
            .ok()?
            .split_whitespace()
            .next()?
            .parse()
            .ok()
    }

    /// The peak resident size of the bridge, and of its worker if it has one. Only Linux tells.
    fn peaks(&self) -> Option<Vec<f64>> {
        [self.process.id()]
            .into_iter()
            .chain(self.worker())
            .map(peak_of)
            .collect()
    }

    pub fn peak_megabytes(&self) -> Option<f64> {
        Some(self.peaks()?.iter().sum())
    }

    /// For each process, because most of a debug build's size is its code, which the two share.
    #[track_caller]
    pub fn assert_peak_below(&self, megabytes: f64) {
        let peaks = self.peaks();
        assert!(peaks.is_some() || !cfg!(target_os = "linux"));
        assert!(
            peaks.iter().flatten().all(|peak| *peak < megabytes),
            "the peaks were {peaks:?} MB"
        );
    }
}

impl Drop for Bridge {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// What holds for every result: it fits its schema, and its text says as much as its structure.
fn checked(tool: &str, mut reply: Value) -> Value {
    let result = reply["result"].take();
    let structured = &result["structuredContent"];
    let text = result["content"][0]["text"].as_str();
    let text = text.unwrap_or_else(|| panic!("not a tool result: {reply}"));
    schemas::check(&format!("results/{tool}.json"), structured);
    assert!(structured.get("source").is_none() || result["isError"] == true);
    match (result["isError"] == true, structured.get("body")) {
        (true, _) => ["message", "hint"]
            .iter()
            .filter_map(|key| structured[key].as_str())
            .for_each(|part| assert!(text.contains(part))),
        (false, Some(Value::String(body))) => assert_eq!(text, body),
        (false, body) => {
            assert!(text == serde_json::to_string(body.unwrap_or(structured)).unwrap())
        }
    }
    result
}

/// The most memory that a process has had, in megabytes.
pub fn peak_of(id: impl std::fmt::Display) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{id}/status")).ok()?;
    let kibibytes = status.split("VmHWM:").nth(1)?.split_whitespace().next()?;
    Some(kibibytes.parse::<f64>().ok()? * 1024.0 / 1e6)
}
