//! Tesseract, as a program that gets a page through a pipe and prints a table of its words.

use std::{
    env,
    io::{self, Read, Write},
    path::PathBuf,
    process::{Child, Command, Stdio},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use tokio_util::sync::CancellationToken;

use super::engine::{Engine, Layout, Line, Word};
use crate::{
    base::limits,
    settings::{Settings, table},
    text::{Blame, Fault},
};

/// An app that starts the bridge may not have these on its `PATH`.
const HOMEBREW: [&str; 3] = [
    "/opt/homebrew/bin",
    "/usr/local/bin",
    "/home/linuxbrew/.linuxbrew/bin",
];
const MISSING: &str = "OCR needs Tesseract: install it with `brew install tesseract`, or your system's package tesseract-ocr";
const WAIT: Duration = Duration::from_millis(50);
const OUTPUT_BYTES: u64 = 16 << 20;

pub struct Tesseract {
    pub program: PathBuf,
    pub languages: String,
}

/// Ends the program and its own children when it is dropped.
struct Running(Child);

impl Tesseract {
    /// The error says why there is no OCR.
    pub fn of(settings: &Settings) -> Result<Self, &'static str> {
        let program = match settings.text(table::OCR) {
            Some(off) if off.eq_ignore_ascii_case("off") => return Err("OCR is off"),
            Some(program) => program.into(),
            None => installed().ok_or(MISSING)?,
        };
        let languages = settings
            .text(table::OCR_LANGUAGES)
            .unwrap_or("eng".to_owned());
        Ok(Self { program, languages })
    }

    /// Has it read a blank page, which shows whether it runs and has its languages.
    pub fn check(&self) -> Result<(), Fault> {
        let page = [&b"P5\n32 32\n255\n"[..], &[255; 32 * 32]].concat();
        self.read(&page, Layout::Lines, &CancellationToken::new())
            .map(drop)
    }

    fn start(&self, layout: Layout) -> io::Result<Running> {
        let mode = match layout {
            Layout::Lines => "6",
            Layout::Any => "1",
        };
        let mut command = Command::new(&self.program);
        command.args([
            "stdin",
            "stdout",
            "-l",
            &self.languages,
            "--psm",
            mode,
            "tsv",
        ]);
        // Several pages are read at once, and its own threads would only get in each other's way.
        command
            .env("OMP_THREAD_LIMIT", "1")
            .env_remove("PICO_API_KEY")
            .env_remove("PICO_BRIDGE_TOKEN");
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map(Running)
    }
}

fn installed() -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = env::split_paths(&path).chain(HOMEBREW.map(PathBuf::from));
    let name = format!("tesseract{}", env::consts::EXE_SUFFIX);
    folders
        .map(|folder| folder.join(&name))
        .find(|program| program.is_absolute() && program.is_file())
}

impl Engine for Tesseract {
    fn identity(&self) -> String {
        format!("{} {}", self.program.display(), self.languages)
    }

    /// What the program complains of may quote the page, so none of it is passed on.
    fn read(
        &self,
        page: &[u8],
        layout: Layout,
        stop: &CancellationToken,
    ) -> Result<Vec<Line>, Fault> {
        let failed = |why: String| Fault::unreadable(why).blaming(Blame::Chance);
        let mut running = self.start(layout).map_err(|error| {
            failed(format!(
                "the OCR program cannot be started ({error}); check PICO_OCR"
            ))
        })?;
        let (table, complaints) = running.exchange(page, stop)?;
        if complaints.contains("Failed loading language") {
            return Err(failed("the OCR program lacks a language of PICO_OCR_LANGUAGES; install it, as with `brew install tesseract-lang`".to_owned()));
        }
        if !running.0.wait()?.success() || !table.starts_with("level\t") {
            return Err(failed("the OCR program failed on it".to_owned()));
        }
        Ok(lines(&table))
    }
}

impl Running {
    /// Gives it `input`, and waits until it has ended. It gives the program's output and its
    /// errors.
    fn exchange(
        &mut self,
        input: &[u8],
        stop: &CancellationToken,
    ) -> Result<(String, String), Fault> {
        let broken = || io::Error::from(io::ErrorKind::BrokenPipe);
        let mut stdin = self.0.stdin.take().ok_or_else(broken)?;
        let stdout = self.0.stdout.take().ok_or_else(broken)?;
        let stderr = self.0.stderr.take().ok_or_else(broken)?;
        let input = input.to_vec();
        thread::Builder::new().spawn(move || stdin.write_all(&input))?;
        let complaints = thread::Builder::new().spawn(move || text_of(stderr))?;
        let (sender, ended) = mpsc::channel();
        thread::Builder::new()
            .spawn(move || sender.send((text_of(stdout), complaints.join().unwrap_or_default())))?;
        let mut output = None;
        // The waits are added up and no clock is read, since the machine may sleep.
        let mut waited = Duration::ZERO;
        while waited < limits::OCR_TIME && !stop.is_cancelled() {
            match ended.recv_timeout(WAIT) {
                Ok(printed) => output = Some(printed),
                Err(RecvTimeoutError::Timeout) => waited += WAIT,
                Err(RecvTimeoutError::Disconnected) if self.0.try_wait()?.is_some() => {
                    return Ok(output.unwrap_or_default());
                }
                Err(RecvTimeoutError::Disconnected) => {
                    thread::sleep(WAIT / 25);
                    waited += WAIT / 25;
                }
            }
        }
        if stop.is_cancelled() {
            return Err(Fault::stopped());
        }
        Err(Fault::unreadable(format!(
            "OCR took more than the limit of {} s",
            limits::OCR_TIME.as_secs()
        ))
        .blaming(Blame::Chance))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Once it has been waited for, its id may be another's.
        if matches!(self.0.try_wait(), Ok(Some(_))) {
            return;
        }
        #[cfg(unix)]
        let _ = rustix::process::kill_process_group(
            rustix::process::Pid::from_child(&self.0),
            rustix::process::Signal::KILL,
        );
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn text_of(stream: impl Read) -> String {
    let mut bytes = Vec::new();
    let _ = stream.take(OUTPUT_BYTES).read_to_end(&mut bytes);
    String::from_utf8_lossy(&bytes).into_owned()
}

/// A row of level 4 starts a line, and one of level 5 is a word.
fn lines(table: &str) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    for row in table.lines() {
        match (&Vec::from_iter(row.split('\t'))[..], lines.last_mut()) {
            (["4", ..], _) => lines.push(Line::new()),
            (["5", .., left, _, width, height, confidence, text], Some(line))
                if !text.trim().is_empty() =>
            {
                line.push(Word {
                    text: text.trim().to_owned(),
                    confidence: confidence.parse().unwrap_or(0.0),
                    left: left.parse().unwrap_or(0),
                    width: width.parse().unwrap_or(0),
                    height: height.parse().unwrap_or(0),
                })
            }
            _ => {}
        }
    }
    lines.retain(|line| !line.is_empty());
    lines
}
