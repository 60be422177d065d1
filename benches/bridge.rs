//! Measures the release binary beside npm's `ollama-mcp` and a direct request, against one instant
//! loopback server. `scripts/bench` installs that package and runs this. `docs/performance.md`
//! explains each row.

#[path = "../tests/support/mod.rs"]
mod support;

use std::{
    fs::File,
    io::{BufRead, BufReader, BufWriter, Read, Write},
    process::{ChildStdout, Command},
    thread,
    time::{Duration, Instant},
};

use support::*;

/// A server with no thread between the benchmark and its pipes.
struct Peer {
    process: Bridge,
    stdout: BufReader<ChildStdout>,
}

impl Peer {
    /// Also gives the time from the spawn to the answer to `tools/list`.
    fn start(setup: Setup) -> (Self, Duration) {
        let start = Instant::now();
        let mut process = setup.spawn();
        let mut peer = Self {
            stdout: BufReader::new(process.process.stdout.take().unwrap()),
            process,
        };
        let client = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}});
        peer.ask(&line(&request(1, "initialize", client)));
        peer.process
            .send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        assert!(
            peer.ask(&line(&request(2, "tools/list", json!({}))))
                .contains("inputSchema")
        );
        (peer, start.elapsed())
    }

    fn ask(&mut self, line: &str) -> String {
        self.process.write(line);
        self.read()
    }

    fn read(&mut self) -> String {
        let mut reply = String::new();
        self.stdout.read_line(&mut reply).unwrap();
        assert!(
            reply.contains("\"result\"") && !reply.contains("\"isError\":true"),
            "{reply:.500}"
        );
        reply
    }

    fn peak(&self) -> f64 {
        self.process.peak_megabytes().unwrap_or(f64::NAN)
    }
}

fn line(message: &Value) -> String {
    format!("{message}\n")
}

fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn median(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64()
}

fn main() {
    let script = std::env::var("OLLAMA_MCP").expect("run scripts/bench, which installs ollama-mcp");
    let pico = Pico::forgetful(|seen| {
        match seen.body["model"].as_str().and_then(|model| model.parse().ok()) {
        Some(size) => Reply::says(&"word ".repeat(size)),
        None if seen.path == "/api/chat" => {
            json!({"model": "m", "message": {"role": "assistant", "content": "ok"}, "done": true}).into()
        }
        None => Reply::says("ok"),
    }
    });
    let theirs = || {
        Setup::of(Command::new("node"))
            .args(&[&script])
            .env("OLLAMA_HOST", &pico.url)
    };
    println!("| Measure | pico-ai-bridge | ollama-mcp | Ratio |\n| --- | --- | --- | --- |");
    start_and_idle([&|| pico.bridge(), &theirs]);
    added_time(&pico, theirs());
    println!("\n| Measure | pico-ai-bridge |\n| --- | --- |");
    images(&pico);
    scaling(&pico);
    map_throughput();
    large_jobs(&pico);
}

fn start_and_idle(setups: [&dyn Fn() -> Setup; 2]) {
    let [ours, theirs] = setups.map(|setup| {
        let runs: Vec<_> = (0..31)
            .map(|_| Peer::start(setup()))
            .map(|(peer, took)| (peer.peak(), took))
            .collect();
        (
            median(runs.iter().map(|run| run.1).collect()) * 1e3,
            runs.iter().map(|run| run.0).fold(f64::NAN, f64::max),
        )
    });
    println!(
        "| Start to `tools/list` answered | {:.2} ms | {:.0} ms | 1/{:.0} |",
        ours.0,
        theirs.0,
        theirs.0 / ours.0
    );
    println!(
        "| Idle peak RSS | {:.1} MB | {:.0} MB | 1/{:.1} |",
        ours.1,
        theirs.1,
        theirs.1 / ours.1
    );
}

fn added_time(pico: &Pico, theirs: Setup) {
    let arguments =
        json!({"model": "m", "messages": [{"role": "user", "content": "word ".repeat(200)}]});
    let body = with(&arguments, json!({"stream": false})).to_string();
    let http_request = format!(
        "POST /api/chat HTTP/1.1\r\nhost: pico\r\ncontent-length: {}\r\n\r\n{body}",
        body.len()
    );
    let mut socket = BufReader::new(http::connect(&pico.url));
    let mut direct = || {
        socket.get_mut().write_all(http_request.as_bytes()).unwrap();
        let length = http::read_head(&mut socket).unwrap().1["content-length"]
            .parse()
            .unwrap();
        socket.read_exact(&mut vec![0; length]).unwrap();
    };
    let mut peers =
        [(pico.bridge(), "pico_ollama_chat"), (theirs, "ollama_chat")].map(|(setup, tool)| {
            (
                Peer::start(setup).0,
                line(&call_message(3, tool, arguments.clone())),
            )
        });
    // They take turns, so that a change in the machine's load touches all three. The first round
    // warms up.
    let mut times = [const { Vec::new() }; 3];
    for round in 0..11 {
        times[2].extend((0..200).map(|_| time(&mut direct)));
        for ((peer, call), times) in peers.iter_mut().zip(&mut times) {
            times.extend((0..200).map(|_| time(|| peer.ask(call))));
        }
        times.iter_mut().filter(|_| round == 0).for_each(Vec::clear);
    }
    let [ours, theirs, direct] = times.map(|times| median(times) * 1e6);
    let ours = ours - direct;
    let theirs = theirs - direct;
    println!(
        "| Time added to a 1 KB chat call ({direct:.0} µs direct) | {ours:.0} µs | {theirs:.0} µs | 1/{:.1} |",
        theirs / ours
    );
}

/// Sends all the calls before reading any reply.
fn pipeline(peer: &mut Peer, count: usize, arguments: &Value) {
    let calls: String = (0..count)
        .map(|id| line(&call_message(id, CHAT, arguments.clone())))
        .collect();
    let mut stdin = peer.process.stdin.take().unwrap();
    thread::scope(|scope| {
        scope.spawn(|| stdin.write_all(calls.as_bytes()).unwrap());
        (0..count).for_each(|_| drop(peer.read()));
    });
    peer.process.stdin = Some(stdin);
}

fn images(pico: &Pico) {
    let folder = Folder::new();
    let arguments = json!({"images": [folder.write("large.png", vec![7; 20_000_000])]});
    for count in [1, 20] {
        let mut peer = Peer::start(pico.bridge()).0;
        pipeline(&mut peer, count, &arguments);
        println!(
            "| Peak RSS with {count} × a 20 MB image | {:.0} MB |",
            peer.peak()
        );
    }
}

fn scaling(pico: &Pico) {
    let report = |what: &str, size: usize, work: &dyn Fn(&mut Peer, usize)| {
        let run = |size| {
            let mut peer = Peer::start(pico.bridge()).0;
            time(|| work(&mut peer, size))
        };
        let (small, large): (Vec<_>, Vec<_>) = (0..9).map(|_| (run(size), run(size * 10))).unzip();
        println!(
            "| Time for 10 × {what} | {:.1} × |",
            median(large) / median(small)
        );
    };
    report("1,000 pipelined calls", 1000, &|peer, count| {
        pipeline(peer, count, &json!({"prompt": "q"}))
    });
    report("200 compared models", 200, &|peer, count| {
        peer.ask(&line(&call_message(
            3,
            "pico_compare_models",
            json!({"models": vec!["m"; count], "prompt": "q"}),
        )));
    });
    report("a 2 MB reply", 400_000, &|peer, words| {
        pipeline(peer, 1, &json!({"model": words.to_string(), "prompt": "q"}))
    });
    report("2,000 listed models", 2000, &|_, count| {
        let names = |key: &str| {
            (0..count)
                .map(|index| json!({key: format!("model-{index}")}))
                .collect::<Value>()
        };
        let listing = Pico::routes(
            json!({"/v1/models": {"data": names("id")}, "/api/tags": {"models": names("name")}}),
        );
        Peer::start(listing.bridge())
            .0
            .ask(&line(&call_message(3, "pico_list_models", json!({}))));
    });
}

fn run_job(pico: &Pico, folder: &Folder, tool: &str, more: Value) -> (f64, f64) {
    let mut peer = Peer::start(pico.bridge().workspace(folder).permits(4)).0;
    let call = line(&call_message(
        3,
        tool,
        with(
            &json!({"prompt": "q", "files": ["in"], "wait_seconds": 3600}),
            more,
        ),
    ));
    let took = time(|| assert!(!peer.ask(&call).contains("Failed")));
    (took.as_secs_f64(), peer.peak())
}

fn map_throughput() {
    let slow = Pico::forgetful(|_| {
        thread::sleep(Duration::from_millis(20));
        Reply::says("ok")
    });
    // Equal lines would be asked only once.
    let lines: String = (0..1000).map(|index| format!("line {index}\n")).collect();
    let folder = Folder::with(&[("in", &lines)]);
    let (took, _) = run_job(
        &slow,
        &folder,
        "pico_map",
        json!({"each": "line", "output": "rows"}),
    );
    println!(
        "| `pico_map`, 4 permits, 20 ms a request | {:.1}% of the ideal throughput |",
        100.0 * (1000.0 / 4.0 * 0.020) / took
    );
}

fn large_jobs(pico: &Pico) {
    let folder = Folder::new();
    let write_log = |lines: usize| {
        let mut file = BufWriter::new(File::create(folder.path("in")).unwrap());
        (0..lines).for_each(|index| {
            writeln!(
                file,
                "{index:09} {:89}",
                "the quick brown fox jumps over the lazy dog, "
                    .repeat(2)
                    .trim()
            )
            .unwrap()
        });
    };
    let report = |what: &str, (seconds, peak): (f64, f64)| {
        println!("| {what} | {peak:.0} MB peak RSS, {seconds:.1} s |")
    };
    write_log(100_000);
    let lines = json!({"each": "line", "output": "rows"});
    report(
        "`pico_map` on 100,000 lines",
        run_job(pico, &folder, "pico_map", lines.clone()),
    );
    report(
        "The same again, all resumed",
        run_job(pico, &folder, "pico_map", lines),
    );
    write_log(5_000_000);
    report(
        "`pico_ask` on a 500 MB file",
        run_job(
            pico,
            &folder,
            "pico_ask",
            json!({"model": "300", "output": "answer"}),
        ),
    );
    report(
        "`pico_map` on a 500 MB file",
        run_job(
            pico,
            &folder,
            "pico_map",
            json!({"model": "300", "output": "row"}),
        ),
    );
}
