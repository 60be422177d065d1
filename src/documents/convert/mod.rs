//! Converts a job's documents: from a cache if it can, and otherwise by a reader, and one more for
//! each document inside.

pub mod cache;
pub mod extract;
pub mod isolate;
pub mod ocr;
pub mod pictures;

use std::{
    io::Cursor,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use cache::{Disk, Key, Origin, memory};
use extract::Extract;
use isolate::{Isolator, Order};
use tokio_util::sync::CancellationToken;

use super::{Options, Shape, format, format::Format};
use crate::{
    base::limits,
    contract::{arguments::Conversion, results::SkippedReason},
    readers::{
        Reader,
        frame::{Frame, Inner},
    },
    text::{Blame, Fault, Place, plain},
};

pub struct Converter {
    isolator: Isolator,
    disk: Option<Disk>,
    /// The error says why there is no engine.
    ocr: Result<Box<dyn ocr::Engine>, &'static str>,
    stop: CancellationToken,
    /// The document that is being converted has lost a part, and not through a fault of its own.
    has_had_mishap: AtomicBool,
}

impl Converter {
    pub fn new(
        cache_megabytes: u64,
        ocr: Result<impl ocr::Engine + 'static, &'static str>,
        stop: CancellationToken,
    ) -> Self {
        Self {
            isolator: Isolator::new(stop.clone()),
            disk: Disk::new(cache_megabytes),
            ocr: ocr.map(|engine| Box::new(engine) as _),
            stop,
            has_had_mishap: AtomicBool::new(false),
        }
    }

    /// Whether the job was told to stop.
    pub fn is_stopped(&self) -> bool {
        self.stop.is_cancelled()
    }

    /// Without an `origin`, the text never rests on disk.
    pub(super) fn convert(
        &self,
        reader: &Reader,
        bytes: Vec<u8>,
        options: Options,
        origin: Option<Origin>,
    ) -> Result<Arc<Extract>, Fault> {
        let order = order(reader, options);
        let key = cache::key(&order, &bytes);
        let bytes = Arc::new(bytes);
        if let Some(extract) = self.cached(key, origin.as_ref(), &bytes) {
            return Ok(extract);
        }
        self.has_had_mishap.store(false, Relaxed);
        let frames = self.read(&order, &bytes, options, 0)?;
        // A part that was lost to chance may be read the next time.
        let is_lasting = !self.has_had_mishap.load(Relaxed);
        Ok(self.kept(is_lasting.then_some(key), origin.as_ref(), frames, bytes))
    }

    /// `file` is the document's own bytes.
    fn cached(
        &self,
        key: Key,
        origin: Option<&Origin>,
        file: &Arc<Vec<u8>>,
    ) -> Option<Arc<Extract>> {
        memory::get(&key).or_else(|| {
            let frames = self.disk.as_ref()?.get(&key, origin?)?;
            Some(self.kept(Some(key), None, frames, file.clone()))
        })
    }

    /// The extract of `frames`. It is cached if it has a `key`, and on disk too if it has an
    /// `origin`.
    fn kept(
        &self,
        key: Option<Key>,
        origin: Option<&Origin>,
        frames: Vec<Frame>,
        file: Arc<Vec<u8>>,
    ) -> Arc<Extract> {
        if let (Some(disk), Some(key), Some(origin)) = (&self.disk, &key, origin) {
            let _ = disk.put(key, origin, &frames);
        }
        let extract = Arc::new(Extract::new(frames, file));
        if let Some(key) = key {
            memory::put(key, &extract);
        }
        extract
    }

    /// `depth` counts the documents that enclose this one.
    fn read(
        &self,
        order: &Order,
        bytes: &Arc<Vec<u8>>,
        outer: Options,
        depth: usize,
    ) -> Result<Vec<Frame>, Fault> {
        let own = self.isolator.run(order, bytes)?;
        if !own.iter().any(|frame| matches!(frame, Frame::Inner(_))) {
            return Ok(own);
        }
        let mut frames = Vec::new();
        let mut weight = 0;
        for frame in own {
            let more = if let Frame::Inner(inner) = frame {
                self.read_inner(inner, outer, depth + 1)?
            } else {
                vec![frame]
            };
            weight += more.iter().map(Frame::weight).sum::<usize>();
            if weight > limits::EXTRACT_BYTES {
                return Err(Fault::too_large("its text", limits::EXTRACT_BYTES));
            }
            frames.extend(more);
        }
        Ok(frames)
    }

    /// If it cannot be read it is named, and the rest goes on.
    fn read_inner(
        &self,
        Inner {
            title,
            file_name,
            row,
            bytes,
        }: Inner,
        outer: Options,
        depth: usize,
    ) -> Result<Vec<Frame>, Fault> {
        let mut frames = match self.frames_of(&file_name, bytes.into_vec(), outer, depth) {
            Ok(frames) => frames,
            Err(fault) if self.stop.is_cancelled() || fault.blame == Blame::Bridge => {
                return Err(fault);
            }
            Err(fault) => {
                self.has_had_mishap
                    .fetch_or(fault.blame == Blame::Chance, Relaxed);
                vec![Frame::Unread(Place::File, why_unread(&fault).to_owned())]
            }
        };
        for place in frames.iter_mut().filter_map(Frame::place_mut) {
            let section = match &*place {
                _ if outer.shape == Shape::Records => {
                    *place = Place::Row { sheet: None, row };
                    continue;
                }
                Place::File | Place::Row { sheet: None, .. } => title.clone(),
                Place::Row {
                    sheet: Some(sheet), ..
                } => format!("{title}, sheet {sheet}"),
                Place::Section(section) => format!("{title}, {section}"),
                other => format!("{title},{other}"),
            };
            *place = Place::Section(section.into());
        }
        Ok(frames)
    }

    fn frames_of(
        &self,
        file_name: &str,
        bytes: Vec<u8>,
        outer: Options,
        depth: usize,
    ) -> Result<Vec<Frame>, Fault> {
        if depth > limits::ATTACHMENT_DEPTH {
            return Err(Fault::too_deep("an attachment", limits::ATTACHMENT_DEPTH));
        }
        let options = Options {
            encoding: encoding_rs::UTF_8,
            conversion: Conversion::All,
            ..outer
        };
        match format::choose(file_name, &bytes, options)? {
            Format::Converted(reader) => {
                let bytes = Arc::new(bytes);
                let mut frames = self.read(&order(reader, options), &bytes, outer, depth)?;
                if reader.name == "pdf"
                    && frames.iter().any(|frame| matches!(frame, Frame::Page(..)))
                {
                    frames.insert(0, Frame::Source(bytes.to_vec().into()));
                }
                Ok(frames)
            }
            Format::Image(_) => Ok(vec![Frame::Image(
                Place::File,
                file_name.to_owned(),
                bytes.into(),
            )]),
            Format::Text { .. } | Format::Edited => {
                let text: String = plain::texts(plain::read(Cursor::new(bytes), options.encoding))
                    .collect::<Result<_, _>>()?;
                let text = text.trim_start_matches('\n').trim_end();
                Ok(Vec::from_iter(
                    (!text.is_empty()).then(|| Frame::Text(Place::File, format!("{text}\n"))),
                ))
            }
        }
    }
}

fn order(reader: &Reader, options: Options) -> Order {
    let wants_records = options.shape == Shape::Records;
    Order::Read {
        reader: reader.name.to_owned(),
        encoding: options.encoding.name().to_owned(),
        wants_records,
        table: options.table,
    }
}

fn why_unread(fault: &Fault) -> &'static str {
    match fault.reason {
        SkippedReason::Encrypted => "is encrypted",
        SkippedReason::TooLarge => "is too large",
        SkippedReason::Binary => "is in a format that the bridge does not read",
        _ if fault.blame == Blame::Chance => "stopped its reader, which may not happen again",
        _ => "is damaged",
    }
}
