//! A PDF, through `hayro`: a segment for each page. A page with no text becomes a picture.

mod glyphs;
mod layout;

use std::{
    sync::{Arc, mpsc},
    thread,
};

use glyphs::Collector;
use hayro::{
    PixmapSettings, RenderCache, RenderSettings,
    hayro_interpret::{Context, InterpreterCache, InterpreterSettings, TransformExt, interpret_page},
    hayro_syntax::{LoadPdfError, Pdf, page::Page},
    kurbo::Rect,
    vello_cpu::color::palette::css::WHITE,
};
use sha2::{Digest, Sha256};
use tokio_util::sync::CancellationToken;

use super::{
    Content, Extract, Fault, Picture, Place,
    extract::{Pulse, STACK_BYTES, run_apart},
};

/// The longer side of a drawn page. Small print is legible at this size, and vision models take no more.
const SCAN_PIXELS: f32 = 1600.0;
/// Each thread loads the fonts anew, so a short document gets only one.
const PAGES_FOR_A_THREAD: usize = 16;
const MOST_THREADS: usize = 4;

/// A page that has to be looked at.
#[derive(Clone)]
pub struct Scan {
    file: Arc<Vec<u8>>,
    file_hash: [u8; 32],
    index: usize,
}

/// What one page gives. It may have both text and a picture, or neither.
struct Contents {
    text: Option<String>,
    needs_looking_at: bool,
}

/// The threads take the pages in turn, and their results are collected in the same order.
pub fn read(bytes: &Arc<Vec<u8>>, extract: &mut Extract) -> Result<(), Fault> {
    let pdf = open(bytes)?;
    let pulse = extract.pulse.clone();
    let mut file_hash = None;
    let pages = pdf.pages();
    let pulse = &pulse;
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let threads = cores.min(MOST_THREADS).min(pages.len().div_ceil(PAGES_FOR_A_THREAD));
    thread::scope(|scope| {
        let start = |first: usize| {
            let (sender, receiver) = mpsc::sync_channel(PAGES_FOR_A_THREAD);
            let work = move || {
                let cache = InterpreterCache::new();
                let mut own = pages.iter().skip(first).step_by(threads);
                own.try_for_each(|page| sender.send(contents(page, &cache, pulse)).ok())
            };
            thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).map(|_| receiver)
        };
        let receivers: Vec<_> = (0..threads).map(start).collect::<Result<_, _>>()?;
        for (index, receiver) in receivers.iter().cycle().take(pages.len()).enumerate() {
            let page = receiver.recv().map_err(|_| Fault::damaged("a PDF"))?;
            let place = Place::Page(index as u64 + 1);
            if let Some(text) = page.text {
                extract.push_text(place.clone(), &text)?;
            }
            if page.needs_looking_at {
                if file_hash.is_none() {
                    extract.add_weight(bytes.len())?;
                }
                let file_hash = *file_hash.get_or_insert_with(|| Sha256::digest(bytes.as_slice()).into());
                extract.push(place, Content::Picture(Picture::Page(Scan { file: bytes.clone(), file_hash, index })))?;
            }
        }
        Ok(())
    })
}

fn contents<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>, pulse: &Pulse) -> Contents {
    let (width, height) = page.render_dimensions();
    let transform = page.initial_transform(true).to_kurbo();
    let area = Rect::new(0.0, 0.0, width.into(), height.into());
    let mut context = Context::new(transform, area, cache, page.xref(), InterpreterSettings::default());
    let mut collector = Collector::new(pulse.clone());
    interpret_page(page, &mut context, &mut collector);
    let needs_looking_at = collector.is_picture() || collector.is_stamped_scan(area.area());
    Contents { text: (!collector.is_picture()).then(|| layout::arrange(collector.fragments)), needs_looking_at }
}

fn open(bytes: &Arc<Vec<u8>>) -> Result<Pdf, Fault> {
    match Pdf::new(bytes.clone()) {
        Ok(pdf) if !pdf.pages().is_empty() => Ok(pdf),
        Err(LoadPdfError::Decryption(_)) => Err(Fault::encrypted()),
        _ => Err(Fault::damaged("a PDF")),
    }
}

impl Scan {
    pub fn identity(&self) -> Vec<u8> {
        [&self.file_hash[..], &(self.index as u64).to_le_bytes()].concat()
    }

    /// The page as a PNG.
    pub fn draw(&self) -> Result<Vec<u8>, Fault> {
        let Self { file, index, .. } = self.clone();
        run_apart(&CancellationToken::new(), move |_| {
            let pdf = open(&file)?;
            let page = pdf.pages().get(index).ok_or_else(|| Fault::damaged("a PDF"))?;
            let (width, height) = page.render_dimensions();
            let scale = SCAN_PIXELS / width.max(height).max(1.0);
            let size = PixmapSettings { x_scale: scale, y_scale: scale, bg_color: WHITE };
            let image = hayro::render(
                page,
                &RenderCache::new(),
                &InterpreterSettings::default(),
                &RenderSettings::default(),
                &size,
            );
            image.into_png().map_err(|_| Fault::unreadable("a page cannot be drawn"))
        })
    }
}
