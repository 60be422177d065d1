//! Opens a file for redaction. A text or an Office file keeps its format, and any other document
//! becomes Markdown.

use crate::{
    base::{fingerprint, fingerprint::Fingerprint, limits, media::extension},
    delegate::input::survey::Opener,
    documents::{Document, Options, Shape, scans, scans::Use},
    editors::{Kind, Source},
    readers,
    redact::{Redactable, TextFile},
    text::{Content, Fault, Place},
    workspace::Entry,
};

pub struct Opened {
    pub file: Box<dyn Redactable>,
    /// What its copy's name ends in.
    pub suffix: &'static str,
    pub fingerprint: Fingerprint,
    /// Of its copy, if that is a text with no BOM.
    pub encoding: &'static encoding_rs::Encoding,
}

pub fn open(opener: &Opener, entry: &Entry) -> Result<Opened, Fault> {
    let path = entry.path();
    let is_package = Kind::of(&path).is_some_and(Kind::is_package);
    let options = Options {
        shape: if is_package {
            Shape::Editing
        } else {
            Shape::Text
        },
        ..opener.options
    };
    // The text of a file that is redacted never rests in the cache.
    let mut document = Document::open(
        path.clone(),
        entry.location(),
        options,
        opener.converter.clone(),
        false,
    )?;
    if document.is_converted() && !is_package {
        scans::read(&opener.converter, &mut [&mut document], |_| {
            Use::Text("only text can be redacted")
        })?;
        return as_markdown(&document);
    }
    if !is_package && document.size > limits::REWRITE_BYTES as u64 {
        return Err(too_large());
    }
    let bytes = document.all_bytes()?;
    let encoding = document.encoding();
    let file: Box<dyn Redactable> = match is_package {
        #[cfg(feature = "documents")]
        true => Box::new(crate::redact::OfficeFile::open(&bytes)?),
        _ => Box::new(TextFile::new(
            Source::decode(&bytes, encoding)?,
            &extension(&path),
            0,
        )),
    };
    Ok(Opened {
        file,
        suffix: "",
        fingerprint: fingerprint::of(bytes),
        encoding,
    })
}

fn as_markdown(document: &Document) -> Result<Opened, Fault> {
    let mut text = String::new();
    let mut removed = 0;
    for segment in document.segments() {
        let segment = segment?;
        let is_page = matches!(segment.place, Place::Page(_) | Place::File);
        match segment.content {
            Content::Text(_) if segment.has_bad_bytes => {
                return Err(Fault::unreadable(
                    "some of its bytes do not decode; pass its encoding",
                ));
            }
            Content::Text(more) if matches!(segment.place, Place::Line(_) | Place::Row { .. }) => {
                text += &more
            }
            Content::Text(more) => text.extend([more.trim_end(), "\n\n"]),
            Content::Unread(why) if is_page && !readers::is_beside_text(&why) => {
                return Err(Fault::unreadable(format!("it, or a page of it, {why}")));
            }
            Content::Picture(_) if is_page => {
                return Err(Fault::unreadable(
                    "it is a picture of a type that OCR does not read",
                ));
            }
            Content::Unread(_) | Content::Picture(_) => removed += 1,
            Content::Record(_) | Content::Remark(_) => {}
        }
        if text.len() > limits::REWRITE_BYTES {
            return Err(too_large());
        }
    }
    let encoding = encoding_rs::UTF_8;
    let file = TextFile::new(Source::decode(text.as_bytes(), encoding)?, "txt", removed);
    Ok(Opened {
        file: Box::new(file),
        suffix: ".md",
        fingerprint: fingerprint::of(text),
        encoding,
    })
}

fn too_large() -> Fault {
    Fault::too_large("for redacting, its text", limits::REWRITE_BYTES)
}
