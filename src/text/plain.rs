//! Plain text as a stream of segments, each a run of whole lines.

use std::{
    io::{BufReader, Read},
    iter, mem,
};

use encoding_rs::{CoderResult, Decoder, Encoding};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use super::{Content, Fault, Place, Segment, Segments};
use crate::{base::limits, contract::results::SkippedReason};

const READ_BYTES: u64 = 1 << 16;
/// Only a line longer than this is spread over two segments.
const LONGEST_SEGMENT: usize = 1 << 20;
/// How much of a file's start is looked at to tell text from binary data. It is as much as git
/// looks at.
const BINARY_TEST_BYTES: usize = 8000;

struct Reader<R> {
    /// None after the end.
    bytes: Option<R>,
    decoder: Decoder,
    /// The bytes of the last read.
    raw: Vec<u8>,
    /// How much text there has been so far.
    decoded_bytes: usize,
    pending: String,
    /// Some of `pending` stands for bytes that did not decode.
    has_bad_bytes: bool,
    place: Place,
    /// `\n`, or `\r` for a file that has no `\n`. None until the first segment is read.
    line_end: Option<u8>,
}

/// Line ends become `\n`, and a BOM outranks `encoding`. Binary data ends the stream with a fault.
pub fn read(bytes: impl Read + 'static, encoding: &'static Encoding) -> Segments {
    let mut reader = Reader {
        bytes: Some(bytes),
        decoder: encoding.new_decoder(),
        raw: Vec::new(),
        decoded_bytes: 0,
        pending: String::new(),
        has_bad_bytes: false,
        place: Place::Line(1),
        line_end: None,
    };
    Box::new(iter::from_fn(move || {
        reader
            .next()
            .inspect_err(|_| reader.bytes = None)
            .transpose()
    }))
}

/// A BOM outranks `encoding`. Bytes that do not decode become U+FFFD.
pub fn decode<R: Read>(
    bytes: R,
    encoding: &'static Encoding,
) -> DecodeReaderBytes<BufReader<R>, Vec<u8>> {
    DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding))
        .bom_override(true)
        .strip_bom(true)
        .build(BufReader::with_capacity(READ_BYTES as usize, bytes))
}

/// The line end that the start of the file has.
pub fn line_end(bytes: impl Read, encoding: &'static Encoding) -> Result<&'static str, Fault> {
    let mut start = Vec::new();
    decode(bytes, encoding)
        .take(LONGEST_SEGMENT as u64)
        .read_to_end(&mut start)?;
    Ok(match memchr::memchr(b'\n', &start) {
        Some(end) if start[..end].ends_with(b"\r") => "\r\n",
        None if start.contains(&b'\r') => "\r",
        _ => "\n",
    })
}

/// The text of each segment, for a reader that builds on this one.
pub fn texts(segments: Segments) -> impl Iterator<Item = Result<String, Fault>> {
    segments.map(|segment| {
        Ok(if let Content::Text(text) = segment?.content {
            text
        } else {
            String::new()
        })
    })
}

/// The same segments, but text that did not decode is a fault. It is for text that is computed on
/// or written out.
pub fn strictly(segments: Segments) -> Segments {
    Box::new(segments.map(|segment| match segment? {
        segment if segment.has_bad_bytes => Err(Fault::unreadable(
            "some of its bytes are not in the expected encoding; pass encoding, such as windows-1252",
        )),
        segment => Ok(segment),
    }))
}

impl<R: Read> Reader<R> {
    fn next(&mut self) -> Result<Option<Segment>, Fault> {
        while self.bytes.is_some() {
            self.decode_more()?;
            let end = if self.bytes.is_none() {
                self.pending.len()
            } else {
                self.segment_end()
            };
            if end == 0 {
                continue;
            }
            let rest = self.pending.split_off(end);
            let text = mem::replace(&mut self.pending, rest);
            let text = self.tidy(text)?;
            if !text.is_empty() {
                let next = self.place.after(&text);
                let mut segment = Segment::text(mem::replace(&mut self.place, next), text);
                segment.has_bad_bytes = mem::take(&mut self.has_bad_bytes);
                return Ok(Some(segment));
            }
        }
        Ok(None)
    }

    /// Adds one read to `pending`.
    fn decode_more(&mut self) -> Result<(), Fault> {
        self.raw.clear();
        self.raw.reserve(READ_BYTES as usize);
        if let Some(bytes) = &mut self.bytes
            && (bytes.take(READ_BYTES).read_to_end(&mut self.raw)? as u64) < READ_BYTES
        {
            self.bytes = None;
        }
        let before = self.pending.len();
        let mut rest = &self.raw[..];
        loop {
            // Most text keeps its length, and any other takes a few rounds.
            self.pending.reserve(rest.len() + 16);
            let (result, read, has_errors) =
                self.decoder
                    .decode_to_string(rest, &mut self.pending, self.bytes.is_none());
            self.has_bad_bytes |= has_errors;
            rest = &rest[read..];
            if result == CoderResult::InputEmpty {
                break;
            }
        }
        self.decoded_bytes += self.pending.len() - before;
        if self.decoded_bytes > limits::TEXT_FILE_BYTES {
            return Err(Fault::too_large("its text", limits::TEXT_FILE_BYTES));
        }
        Ok(())
    }

    /// Where to end the next segment, or 0 to read more first. It avoids the middle of a paragraph
    /// if it can.
    fn segment_end(&self) -> usize {
        let pending = self.pending.as_bytes();
        let tail = pending.len().saturating_sub(4096);
        for blank_line in ["\n\n", "\n\r\n"] {
            if let Some(at) = memchr::memmem::rfind(&pending[tail..], blank_line.as_bytes()) {
                return tail + at + blank_line.len();
            }
        }
        if let Some(at) = memchr::memrchr(self.line_end.unwrap_or(b'\n'), pending) {
            return at + 1;
        }
        if pending.len() <= LONGEST_SEGMENT {
            return 0;
        }
        // The last byte waits, in case it is the `\r` of a `\r\n`.
        let settled = pending.len() - 1;
        // A word stays whole if it can, so that a search finds it.
        match pending[tail..settled]
            .iter()
            .rposition(|byte| *byte == b' ' || byte.is_ascii_punctuation())
        {
            Some(at) => tail + at + 1,
            None => self.pending.floor_char_boundary(settled),
        }
    }

    fn tidy(&mut self, mut text: String) -> Result<String, Fault> {
        let has = |text: &str, byte: u8| memchr::memchr(byte, text.as_bytes()).is_some();
        if self.line_end.is_none() {
            // A log that was rotated by truncation starts with a run of NULs, which may fill whole
            // segments.
            if self.bytes.is_some() && text.bytes().all(|byte| byte == 0) {
                return Ok(String::new());
            }
            if has(&text, 0) && is_binary(&text) {
                return Err(Fault::new(
                    SkippedReason::Binary,
                    "if it is UTF-16 text with no BOM, pass encoding",
                ));
            }
            self.line_end = Some(if has(&text, b'\r') && !has(&text, b'\n') {
                b'\r'
            } else {
                b'\n'
            });
        }
        if has(&text, 0) {
            text.retain(|character| character != '\0');
        }
        if has(&text, b'\r') {
            text = with_plain_line_ends(&text);
        }
        // In any other file a lone `\r` is a progress bar redrawing itself, and starts no line.
        Ok(if self.line_end == Some(b'\r') {
            text.replace('\r', "\n")
        } else {
            text
        })
    }
}

/// Drops the `\r` of each `\r\n`. `str::replace` does the same several times more slowly.
fn with_plain_line_ends(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut start = 0;
    for at in memchr::memmem::find_iter(text.as_bytes(), "\r\n") {
        plain += &text[start..at];
        start = at + 1;
    }
    plain + &text[start..]
}

/// Text has no NULs, or only the few runs of them that a crash leaves between the lines of a log.
fn is_binary(text: &str) -> bool {
    let after_nuls = text.trim_start_matches('\0');
    let start = &after_nuls[..after_nuls.floor_char_boundary(BINARY_TEST_BYTES)];
    let runs = start
        .as_bytes()
        .chunk_by(|a, b| (*a == 0) == (*b == 0))
        .filter(|run| run[0] == 0)
        .count();
    let runs = runs + usize::from(after_nuls.len() < text.len());
    let is_odd =
        |character: &char| matches!(character, '\u{1}'..='\u{7}' | '\u{E}'..='\u{1A}' | '\u{FFFD}');
    runs > 0
        && (runs > start.matches('\n').count().min(4)
            || start.chars().filter(is_odd).count() > start.len() / 100)
}
