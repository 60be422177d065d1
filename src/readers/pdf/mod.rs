//! A PDF, through `hayro`: the text of each page. A page with no text becomes a picture.

mod annotations;
mod collector;
mod columns;
mod fragments;
mod glyphs;
mod layout;
mod letters;
mod paints;

use std::{
    panic::{self, AssertUnwindSafe},
    sync::{Arc, mpsc},
    thread,
};

use collector::Collector;
use columns::Columns;
use fragments::Fragment;
use hayro::{
    PixmapSettings, RenderCache, RenderSettings,
    hayro_interpret::{
        Context, InterpreterCache, InterpreterSettings, RenderContent, TransformExt, interpret_page,
    },
    hayro_syntax::{
        LoadPdfError, Pdf,
        object::{Array, Dict, Stream},
        page::Page,
    },
    kurbo::Rect,
    vello_cpu::color::palette::css::WHITE,
};

use super::{PICTURE, frame::Frame, model::Block, render::Renderer};
use crate::{
    base::{heartbeat::Heartbeat, limits},
    text::{Fault, Place},
};

/// The longer side of a drawn page. Small print is legible at this size, and vision models take no
/// more.
const SCAN_PIXELS: f32 = 1600.0;
/// OCR reads best at 300 dots an inch. A page larger than A3 gets fewer.
const OCR_SCALE: f32 = 300.0 / 72.0;
const OCR_PIXELS: f32 = 5000.0;
/// Each thread loads the fonts anew, so a short document gets only one.
const PAGES_FOR_A_THREAD: usize = 16;
const MOST_THREADS: usize = 4;
const DAMAGED: &str = "is damaged";
const UNSEEN: &str = "has hidden text: it is white, invisible or covered";

/// What one page gives. It may have both text and a picture, or neither.
#[derive(Default)]
struct Contents {
    fragments: Vec<Fragment>,
    /// What follows its text.
    blocks: Vec<Block>,
    needs_looking_at: bool,
}

/// The threads take the pages in turn, and their results are collected in the same order.
pub fn read(bytes: &Arc<Vec<u8>>, out: &mut Renderer) -> Result<(), Fault> {
    let pdf = open(bytes)?;
    let pages = pdf.pages();
    let heartbeat = &out.heartbeat.clone();
    let threads = limits::cores()
        .min(MOST_THREADS)
        .min(pages.len().div_ceil(PAGES_FOR_A_THREAD));
    thread::scope(|scope| {
        let mut receivers = Vec::new();
        for first in 0..threads {
            let (sender, receiver) = mpsc::sync_channel(PAGES_FOR_A_THREAD);
            let own_pages = pages.iter().skip(first).step_by(threads);
            let builder = thread::Builder::new().stack_size(limits::READER_STACK_BYTES);
            builder.spawn_scoped(scope, move || send_contents(own_pages, &sender, heartbeat))?;
            receivers.push(receiver);
        }
        let mut columns = Columns::default();
        for (index, receiver) in receivers.iter().cycle().take(pages.len()).enumerate() {
            let page = receiver.recv().map_err(|_| Fault::damaged("a PDF"))?;
            let place = Place::Page(index as u64 + 1);
            out.go_to(place.clone())?;
            out.add(Block::Drawn(layout::arrange(page.fragments, &mut columns)))?;
            out.add_all(page.blocks)?;
            if page.needs_looking_at {
                out.send(Frame::Page(place, index))?;
            }
        }
        Ok::<_, Fault>(())
    })?;
    out.go_to(Place::File)?;
    out.add_all(beside_the_pages(&pdf))
}

/// It ends early if nobody takes the pages any more.
fn send_contents<'a>(
    pages: impl Iterator<Item = &'a Page<'a>>,
    sender: &mpsc::SyncSender<Contents>,
    heartbeat: &Heartbeat,
) {
    let cache = InterpreterCache::new();
    for page in pages {
        let read = panic::catch_unwind(AssertUnwindSafe(|| contents(page, &cache, heartbeat)));
        let damaged = Contents {
            blocks: vec![Block::Unread(DAMAGED)],
            ..Contents::default()
        };
        if sender.send(read.unwrap_or(damaged)).is_err() {
            return;
        }
    }
}

fn contents<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>, heartbeat: &Heartbeat) -> Contents {
    let (width, height) = page.render_dimensions();
    let transform = page.initial_transform(true).to_kurbo();
    let area = Rect::new(0.0, 0.0, width.into(), height.into());
    let mut collector = Collector::new(area, heartbeat.clone());
    let mut interpret = |render_content| {
        let settings = InterpreterSettings {
            render_content,
            ..InterpreterSettings::default()
        };
        interpret_page(
            page,
            &mut Context::new(transform, area, cache, page.xref(), settings),
            &mut collector,
        );
        collector.glyphs.len()
    };
    let own_glyphs = interpret(RenderContent::PAGE);
    interpret(RenderContent::ANNOTATIONS);
    let mut blocks = annotations::read(page, transform, &mut collector, own_glyphs);

    let has_unseen = collector.drop_unseen();
    let is_picture = collector.is_picture();
    let has_unknown = letters::drop_bullets(&mut collector.glyphs);
    let needs_looking_at = is_picture || collector.is_stamped_scan();
    let unread = [
        (is_damaged(page), DAMAGED),
        (
            !needs_looking_at && has_unknown,
            "has letters or digits that its font does not identify, each given as \u{FFFD}",
        ),
        (has_unseen, UNSEEN),
        (!needs_looking_at && collector.has_large_picture(), PICTURE),
    ];
    blocks.extend(
        unread
            .into_iter()
            .filter(|(is_so, _)| *is_so)
            .map(|(_, why)| Block::Unread(why)),
    );
    if is_picture {
        return Contents {
            fragments: Vec::new(),
            blocks,
            needs_looking_at,
        };
    }
    let Collector {
        mut glyphs, rules, ..
    } = collector;
    letters::join_accents(&mut glyphs);
    letters::join_stacked(&mut glyphs);
    letters::put_in_drawn_order(&mut glyphs);
    Contents {
        fragments: fragments::join(&glyphs, rules),
        blocks,
        needs_looking_at,
    }
}

/// Whether some of the page's content cannot be unpacked. A blank page's content is short before
/// that too.
fn is_damaged(page: &Page) -> bool {
    const EMPTY_BYTES: usize = 32;
    let is_lost = |stream: &Stream| {
        stream.raw_data().len() > EMPTY_BYTES
            && stream.decoded().map_or(true, |content| content.is_empty())
    };
    match (
        page.raw().get::<Stream>("Contents"),
        page.raw().get::<Array>("Contents"),
    ) {
        (Some(stream), _) => page.page_stream().is_none_or(<[u8]>::is_empty) && is_lost(&stream),
        (_, Some(streams)) => {
            streams
                .iter::<Stream>()
                .filter(|stream| !is_lost(stream))
                .count()
                < streams.raw_iter().count()
        }
        _ => page.raw().get_ref("Contents").is_some(),
    }
}

fn beside_the_pages(pdf: &Pdf) -> Vec<Block> {
    let root = pdf
        .xref()
        .get::<Dict>(pdf.xref().root_id())
        .unwrap_or_default();
    let has = |owner: &str, key: &str| {
        root.get::<Dict>(owner)
            .is_some_and(|owner| owner.contains_key(key))
    };
    let unread = [
        (has("Names", "EmbeddedFiles"), "has attached files"),
        (
            has("AcroForm", "XFA") && root.get::<bool>("NeedsRendering") == Some(true),
            "is a form that only Adobe's reader shows; print it to a PDF",
        ),
    ];
    unread
        .into_iter()
        .filter(|(is_so, _)| *is_so)
        .map(|(_, why)| Block::Unread(why))
        .collect()
}

fn open(bytes: &Arc<Vec<u8>>) -> Result<Pdf, Fault> {
    match Pdf::new(bytes.clone()) {
        Ok(pdf) if !pdf.pages().is_empty() => Ok(pdf),
        Err(LoadPdfError::Decryption(_)) => Err(Fault::encrypted()),
        _ => Err(Fault::damaged("a PDF")),
    }
}

/// The page with this index, as a PNG for a model.
pub fn draw(bytes: &Arc<Vec<u8>>, index: usize) -> Result<Vec<u8>, Fault> {
    let image = render(bytes, index, |longer_side| SCAN_PIXELS / longer_side)?;
    image
        .into_png()
        .map_err(|_| Fault::unreadable("a page cannot be drawn"))
}

/// The same in grey, for OCR.
pub fn draw_grey(bytes: &Arc<Vec<u8>>, index: usize) -> Result<Vec<u8>, Fault> {
    let image = render(bytes, index, |longer_side| {
        OCR_SCALE.min(OCR_PIXELS / longer_side)
    })?;
    let grey = |[red, green, blue, _]: &[u8; 4]| {
        ((77 * u32::from(*red) + 150 * u32::from(*green) + 29 * u32::from(*blue)) >> 8) as u8
    };
    let (pixels, _) = image.data_as_u8_slice().as_chunks();
    Ok(super::grey::pgm(
        image.width().into(),
        pixels.iter().map(grey),
    ))
}

/// `scale` gets the length of the page's longer side, in points.
fn render(
    bytes: &Arc<Vec<u8>>,
    index: usize,
    scale: impl Fn(f32) -> f32,
) -> Result<hayro::vello_cpu::Pixmap, Fault> {
    let pdf = open(bytes)?;
    let page = pdf
        .pages()
        .get(index)
        .ok_or_else(|| Fault::damaged("a PDF"))?;
    let (width, height) = page.render_dimensions();
    let scale = scale(width.max(height).max(1.0));
    let size = PixmapSettings {
        x_scale: scale,
        y_scale: scale,
        bg_color: WHITE,
    };
    Ok(hayro::render(
        page,
        &RenderCache::new(),
        &InterpreterSettings::default(),
        &RenderSettings::default(),
        &size,
    ))
}
