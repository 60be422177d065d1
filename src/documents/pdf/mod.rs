//! A PDF, through `hayro`: a segment for each page. A page with no text becomes a picture.

mod glyphs;
mod layout;

use std::sync::Arc;

use glyphs::Collector;
use hayro::{
    PixmapSettings, RenderCache, RenderSettings,
    hayro_interpret::{Context, InterpreterCache, InterpreterSettings, TransformExt, interpret_page},
    hayro_syntax::{LoadPdfError, Pdf},
    kurbo::Rect,
    vello_cpu::color::palette::css::WHITE,
};
use sha2::{Digest, Sha256};
use tokio_util::sync::CancellationToken;

use super::{Content, Extract, Fault, Picture, Place, extract::run_apart};

/// The longer side of a drawn page. Small print is legible at this size, and vision models take no more.
const SCAN_PIXELS: f32 = 1600.0;

/// A page that has to be looked at.
#[derive(Clone)]
pub struct Scan {
    file: Arc<Vec<u8>>,
    file_hash: [u8; 32],
    index: usize,
}

pub fn read(bytes: &Arc<Vec<u8>>, extract: &mut Extract) -> Result<(), Fault> {
    let (pdf, cache, mut file_hash) = (open(bytes)?, InterpreterCache::new(), None);
    for (index, page) in pdf.pages().iter().enumerate() {
        let (width, height) = page.render_dimensions();
        let (transform, area) =
            (page.initial_transform(true).to_kurbo(), Rect::new(0.0, 0.0, width.into(), height.into()));
        let mut context = Context::new(transform, area, &cache, pdf.xref(), InterpreterSettings::default());
        let mut collector = Collector::new(extract.pulse.clone());
        interpret_page(page, &mut context, &mut collector);
        let place = Place::Page(index as u64 + 1);
        let (has_text, is_stamped_scan) = (!collector.is_picture(), collector.is_stamped_scan(area.area()));
        if has_text {
            extract.push_text(place.clone(), &layout::arrange(collector.fragments))?;
        }
        if has_text && !is_stamped_scan {
            continue;
        }
        if file_hash.is_none() {
            extract.add_weight(bytes.len())?;
        }
        let file_hash = *file_hash.get_or_insert_with(|| Sha256::digest(bytes.as_slice()).into());
        extract.push(place, Content::Picture(Picture::Page(Scan { file: bytes.clone(), file_hash, index })))?;
    }
    Ok(())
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
