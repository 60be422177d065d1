//! Plain text as a stream of segments, each a run of whole lines.

use std::{
    io::{BufReader, Read, Take},
    iter, mem, str,
};

use encoding_rs::Encoding;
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
    /// It gives UTF-8, and one byte more than the limit allows. None after the end.
    decoded: Option<Take<R>>,
    pending: Vec<u8>,
    place: Place,
    /// `\n`, or `\r` for a file that has no `\n`. None until the first segment is read.
    line_end: Option<u8>,
}

/// Line ends become `\n`. Binary data ends the stream with a fault.
pub fn read(bytes: impl Read + 'static, encoding: &'static Encoding) -> Segments {
    let decoded = Some(decode(bytes, encoding).take(limits::TEXT_FILE_BYTES as u64 + 1));
    let mut reader = Reader {
        decoded,
        pending: Vec::new(),
        place: Place::Line(1),
        line_end: None,
    };
    Box::new(iter::from_fn(move || {
        reader
            .next()
            .inspect_err(|_| reader.decoded = None)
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

impl<R: Read> Reader<R> {
    fn next(&mut self) -> Result<Option<Segment>, Fault> {
        while let Some(decoded) = &mut self.decoded {
            self.pending.reserve(READ_BYTES as usize);
            let is_last =
                (decoded.take(READ_BYTES).read_to_end(&mut self.pending)? as u64) < READ_BYTES;
            if decoded.limit() == 0 {
                return Err(Fault::too_large("its text", limits::TEXT_FILE_BYTES));
            }
            if is_last {
                self.decoded = None;
            }
            let end = if is_last {
                self.pending.len()
            } else {
                self.segment_end()
            };
            if end > 0 {
                let rest = self.pending.split_off(end);
                let bytes = mem::replace(&mut self.pending, rest);
                let text =
                    self.tidy(String::from_utf8(bytes).map_err(|_| Fault::damaged("text"))?)?;
                if !text.is_empty() {
                    let next = self.place.after(&text);
                    return Ok(Some(Segment::text(
                        mem::replace(&mut self.place, next),
                        text,
                    )));
                }
            }
        }
        Ok(None)
    }

    /// Where to end the next segment, or 0 to read more first. It avoids the middle of a paragraph
    /// if it can.
    fn segment_end(&self) -> usize {
        let tail = self.pending.len().saturating_sub(4096);
        let after = |mark: &[u8]| {
            Some(tail + memchr::memmem::rfind(&self.pending[tail..], mark)? + mark.len())
        };
        let line_end = || Some(memchr::memrchr(self.line_end.unwrap_or(b'\n'), &self.pending)? + 1);
        after(b"\n\n")
            .or_else(|| after(b"\n\r\n"))
            .or_else(line_end)
            .unwrap_or_else(|| {
                if self.pending.len() <= LONGEST_SEGMENT {
                    return 0;
                }
                // The last byte waits, in case it is the `\r` of a `\r\n`.
                let settled = &self.pending[..self.pending.len() - 1];
                // A word stays whole if it can, so that a search finds it.
                if let Some(at) = settled[tail..]
                    .iter()
                    .rposition(|byte| *byte == b' ' || byte.is_ascii_punctuation())
                {
                    return tail + at + 1;
                }
                str::from_utf8(settled).map_or_else(|error| error.valid_up_to(), str::len)
            })
    }

    fn tidy(&mut self, mut text: String) -> Result<String, Fault> {
        let has = |text: &str, byte: u8| memchr::memchr(byte, text.as_bytes()).is_some();
        if self.line_end.is_none() {
            // A log that was rotated by truncation starts with a run of NULs, which may fill whole
            // segments.
            if self.decoded.is_some() && text.bytes().all(|byte| byte == 0) {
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
            text = text.replace("\r\n", "\n");
        }
        // In any other file a lone `\r` is a progress bar redrawing itself, and starts no line.
        Ok(if self.line_end == Some(b'\r') {
            text.replace('\r', "\n")
        } else {
            text
        })
    }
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
