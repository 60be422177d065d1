//! Documents for the tests and the benchmark, written here so that the repository holds no binary
//! files.

use std::io::{Cursor, Write};

use base64::{Engine, engine::general_purpose::STANDARD};
use zip::{ZipWriter, write::SimpleFileOptions};

/// The drawing commands for `text` at a position, in Helvetica of size 10.
pub fn text_at(x: usize, y: usize, text: &str) -> String {
    format!("BT /F 10 Tf {x} {y} Td ({text}) Tj ET\n")
}

/// A page that is only an image.
pub const SCAN: &str = "q 600 0 0 780 6 6 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q\n";

/// A PDF with these drawing commands on each page.
pub fn pdf(pages: &[String]) -> Vec<u8> {
    let kids: String = (0..pages.len())
        .map(|index| format!("{} 0 R ", 4 + 2 * index))
        .collect();
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!("<< /Type /Pages /Kids [{kids}] /Count {} >>", pages.len()),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>"
            .to_owned(),
    ];
    for page in pages {
        let resources = "/MediaBox [0 0 612 792] /Resources << /Font << /F 3 0 R >> >>";
        objects.push(format!(
            "<< /Type /Page /Parent 2 0 R {resources} /Contents {} 0 R >>",
            objects.len() + 2
        ));
        objects.push(format!(
            "<< /Length {} >>\nstream\n{page}\nendstream",
            page.len()
        ));
    }
    let mut file = "%PDF-1.4\n".to_owned();
    let mut table = String::new();
    for (number, object) in (1..).zip(&objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let size = objects.len() + 1;
    let start = file.len();
    format!("{file}xref\n0 {size}\n0000000000 65535 f \n{table}trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{start}\n%%EOF\n").into()
}

pub fn zip(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        archive
            .start_file(*name, SimpleFileOptions::default())
            .unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A `.rels` part. Each relationship is its kind and its target, and has the id `r0`, `r1` and so
/// on.
pub fn relationships(related: &[(&str, &str)]) -> String {
    let entry = |(index, (kind, target)): (usize, &(&str, &str))| {
        format!(r#"<Relationship Id="r{index}" Type="relationships/{kind}" Target="{target}"/>"#)
    };
    format!(
        "<Relationships>{}</Relationships>",
        related.iter().enumerate().map(entry).collect::<String>()
    )
}

/// A Word paragraph.
pub fn paragraph(text: &str) -> String {
    format!("<w:p><w:r><w:t>{text}</w:t></w:r></w:p>")
}

/// A Word document with this body. Each of `more` is a kind of part, such as `footnotes`, with its
/// XML.
pub fn docx(body: &str, more: &[(&str, &str)]) -> Vec<u8> {
    let names: Vec<(String, String)> = more
        .iter()
        .map(|(kind, _)| (format!("{kind}.xml"), format!("word/{kind}.xml")))
        .collect();
    let related = relationships(
        &more
            .iter()
            .zip(&names)
            .map(|((kind, _), (target, _))| (*kind, target.as_str()))
            .collect::<Vec<_>>(),
    );
    let root = relationships(&[("officeDocument", "word/document.xml")]);
    let document = format!("<w:document><w:body>{body}</w:body></w:document>");
    let parts = [
        ("_rels/.rels", root.as_str()),
        ("word/document.xml", &document),
        ("word/_rels/document.xml.rels", &related),
    ];
    zip(&parts
        .into_iter()
        .chain(
            more.iter()
                .zip(&names)
                .map(|((_, xml), (_, name))| (name.as_str(), *xml)),
        )
        .collect::<Vec<_>>())
}

/// A presentation. Each slide is its text and its speaker notes. The files are numbered against
/// their order.
pub fn pptx(slides: &[(&str, &str)]) -> Vec<u8> {
    let text = |text: &str| format!("<p:sld><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:sld>");
    let files: Vec<String> = (0..slides.len())
        .rev()
        .map(|number| format!("slides/slide{number}.xml"))
        .collect();
    let order: String = (0..slides.len())
        .map(|index| format!(r#"<p:sldId id="{}" r:id="r{index}"/>"#, 256 + index))
        .collect();
    let mut parts = vec![
        (
            "_rels/.rels".to_owned(),
            relationships(&[("officeDocument", "ppt/presentation.xml")]),
        ),
        (
            "ppt/presentation.xml".to_owned(),
            format!("<p:presentation><p:sldIdLst>{order}</p:sldIdLst></p:presentation>"),
        ),
        (
            "ppt/_rels/presentation.xml.rels".to_owned(),
            relationships(
                &files
                    .iter()
                    .map(|file| ("slide", file.as_str()))
                    .collect::<Vec<_>>(),
            ),
        ),
    ];
    for ((shown, notes), file) in slides.iter().zip(&files) {
        let name = file.trim_start_matches("slides/");
        parts.push((format!("ppt/{file}"), text(shown)));
        parts.push((
            format!("ppt/slides/_rels/{name}.rels"),
            relationships(&[("notesSlide", &format!("../notes/{name}"))]),
        ));
        parts.push((format!("ppt/notes/{name}"), text(notes)));
    }
    zip(&parts
        .iter()
        .map(|(name, xml)| (name.as_str(), xml.as_str()))
        .collect::<Vec<_>>())
}

/// A workbook with one sheet of text cells.
pub fn xlsx(sheet: &str, rows: impl IntoIterator<Item = Vec<String>>) -> Vec<u8> {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    let cells = workbook.add_worksheet().set_name(sheet).unwrap();
    for (row, texts) in (0..).zip(rows) {
        cells.write_row(row, 0, texts).unwrap();
    }
    workbook.save_to_buffer().unwrap()
}

pub fn mail(subject: &str, body: &str, attachments: &[(&str, &[u8])]) -> String {
    let attachment = |(name, bytes): &(&str, &[u8])| {
        let headers = format!(
            "Content-Type: application/octet-stream\nContent-Disposition: attachment; filename=\"{name}\""
        );
        format!(
            "--cut\n{headers}\nContent-Transfer-Encoding: base64\n\n{}\n",
            STANDARD.encode(bytes)
        )
    };
    let headers = format!(
        "From: sender@example.com\nSubject: {subject}\nContent-Type: multipart/mixed; boundary=cut"
    );
    format!(
        "{headers}\n\n--cut\nContent-Type: text/plain\n\n{body}\n{}--cut--\n",
        attachments.iter().map(attachment).collect::<String>()
    )
}

pub fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

/// A PNG of a page with these lines, at 200 dots an inch.
pub fn scan(lines: &[&str]) -> Vec<u8> {
    use hayro::{PixmapSettings, hayro_syntax::Pdf, vello_cpu::color::palette::css::WHITE};

    let rows = lines.iter().enumerate();
    let page: String = rows
        .map(|(row, line)| text_at(50, 740 - 16 * row, line))
        .collect();
    let file = Pdf::new(pdf(&[page])).unwrap();
    let size = PixmapSettings {
        x_scale: 2.8,
        y_scale: 2.8,
        bg_color: WHITE,
    };
    let cache = hayro::RenderCache::new();
    hayro::render(
        &file.pages()[0],
        &cache,
        &Default::default(),
        &Default::default(),
        &size,
    )
    .into_png()
    .unwrap()
}
