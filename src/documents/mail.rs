//! Mail: the headers that a person sees, the body, and each attachment through its own reader.

use std::{io::Cursor, sync::Arc};

use mail_parser::{Address, Message, MessageParser, MessagePart, MimeHeaders, PartType, mailbox::mbox};

use super::{
    Content, Extract, Fault, Options, Picture, Place, Segment, Shape,
    formats::{self, Format},
    html, plain,
};
use crate::{
    base::text,
    contract::{arguments::Conversion, results::SkippedReason},
};

pub fn read_message(bytes: &Arc<Vec<u8>>, extract: &mut Extract) -> Result<(), Fault> {
    add_message(&parse(bytes)?, extract)
}

pub fn read_mailbox(bytes: &Arc<Vec<u8>>, extract: &mut Extract) -> Result<(), Fault> {
    for (number, stored) in (1..).zip(mbox::MessageIterator::new(Cursor::new(bytes.as_slice()))) {
        let stored = stored?;
        add_inner(&format!("message {number}"), extract, |inner| add_message(&parse(stored.contents())?, inner))?;
    }
    if extract.segments.is_empty() { Err(Fault::damaged("an mbox file")) } else { Ok(()) }
}

fn parse(bytes: &[u8]) -> Result<Message<'_>, Fault> {
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    MessageParser::new().parse(bytes).ok_or_else(|| Fault::damaged("a mail message"))
}

fn add_message(message: &Message, extract: &mut Extract) -> Result<(), Fault> {
    let headers = [
        ("From", message.from().map(addresses)),
        ("To", message.to().map(addresses)),
        ("Cc", message.cc().map(addresses)),
        ("Date", message.date().map(|date| date.to_rfc822())),
        ("Subject", message.subject().map(str::to_owned)),
    ];
    let mut text: String =
        headers.into_iter().filter_map(|(name, value)| Some(format!("{name}: {}\n", value?))).collect();
    for part in message.text_bodies() {
        text.push('\n');
        match &part.body {
            PartType::Text(body) => text += body,
            PartType::Html(body) => text += &html::to_text(body)?,
            _ => {}
        }
    }
    extract.push_text(Place::File, &text)?;
    for (number, part) in (1..).zip(message.attachments()) {
        let name = part.attachment_name().map_or_else(|| format!("attachment {number}"), |name| text::clip(name, 120));
        add_inner(&name, extract, |inner| add_attachment(part, inner))?;
    }
    Ok(())
}

fn addresses(list: &Address) -> String {
    let show = |address: &mail_parser::Addr| match (address.name(), address.address()) {
        (Some(name), Some(address)) => format!("{name} <{address}>"),
        (name, address) => name.or(address).unwrap_or_default().to_owned(),
    };
    list.iter().map(show).collect::<Vec<_>>().join(", ")
}

fn add_attachment(part: &MessagePart, extract: &mut Extract) -> Result<(), Fault> {
    let is_attached = part.content_disposition().is_some_and(|disposition| disposition.is_attachment());
    let bytes = match &part.body {
        PartType::Message(message) => return add_message(message, extract),
        PartType::Html(body) => return extract.push_text(Place::File, &html::to_text(body)?),
        _ => Arc::new(part.contents().to_vec()),
    };
    let subtype = part.content_type().and_then(|kind| kind.subtype()).unwrap_or_default();
    let name = part.attachment_name().map_or_else(|| format!("unnamed.{subtype}"), str::to_owned);
    extract.options = Options { encoding: encoding_rs::UTF_8, conversion: Conversion::All, shape: Shape::Text };
    match formats::choose(&name, &bytes, extract.options)? {
        Format::Converted(convert) => convert(&bytes, extract),
        // An image that the body refers to by its id is nearly always a logo or a signature.
        Format::Image(_) if part.content_id().is_some() && !is_attached => Ok(()),
        Format::Image(media_type) => {
            extract.add_weight(bytes.len())?;
            extract.push(Place::File, Content::Picture(Picture::Attached { media_type, bytes }))
        }
        Format::Text { .. } => {
            let texts = plain::texts(plain::read(Cursor::new(bytes.to_vec()), extract.options.encoding));
            extract.push_text(Place::File, &texts.collect::<Result<String, _>>()?)
        }
    }
}

/// Adds what `read` finds as sections under `name`. If it fails, the rest of the mail is still read.
fn add_inner(
    name: &str,
    extract: &mut Extract,
    read: impl FnOnce(&mut Extract) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let mut inner = extract.inner()?;
    if let Err(fault) = read(&mut inner) {
        let why = match fault.reason {
            SkippedReason::Encrypted => "is encrypted",
            SkippedReason::TooLarge => "is too large",
            SkippedReason::Binary => "is in a format that the bridge does not read",
            _ => "is damaged",
        };
        return extract.push(Place::Section(name.into()), Content::Unread(why));
    }
    extract.add_weight(inner.weight - extract.weight)?;
    for Segment { place, content } in inner.segments {
        let section = match place {
            Place::File | Place::Row { sheet: None, .. } => name.to_owned(),
            Place::Row { sheet: Some(sheet), .. } => format!("{name}, sheet {sheet}"),
            Place::Section(section) => format!("{name}, {section}"),
            other => format!("{name},{other}"),
        };
        extract.push_weighed(Place::Section(section.into()), content);
    }
    Ok(())
}
