//! Mail: the headers that a person sees, and the body. Each attachment, and each message of a
//! mailbox, is handed on to a reader of its own.

use std::{collections::HashSet, sync::Arc};

use mail_parser::{Address, Message, MessageParser, MessagePart, MimeHeaders, PartType};

use super::{
    frame::{Frame, Inner},
    html, mbox,
    model::Block,
    render,
    render::Renderer,
};
use crate::{
    base::{media::image_type, strings},
    text::{Fault, Header, Origin, Place, Row},
};

const HEADERS: [&str; 5] = ["From", "To", "Cc", "Date", "Subject"];

/// Hands each message on to a reader of its own.
pub fn read_mailbox(bytes: &Arc<Vec<u8>>, out: &mut Renderer) -> Result<(), Fault> {
    let mut row = 0;
    for message in mbox::messages(bytes) {
        row += 1;
        let bytes = message.into();
        out.send(Frame::Inner(Inner {
            title: format!("message {row}"),
            file_name: "message.eml".to_owned(),
            row,
            bytes,
        }))?;
    }
    if row == 0 {
        Err(Fault::damaged("an mbox file"))
    } else {
        Ok(())
    }
}

/// As text with its attachments, or as one record without them.
pub fn read_message(bytes: &Arc<Vec<u8>>, out: &mut Renderer) -> Result<(), Fault> {
    let message = parse(bytes)?;
    let date = |date: &mail_parser::DateTime| {
        if out.wants_records {
            date.to_rfc3339()
        } else {
            date.to_rfc822()
        }
    };
    let values = [
        message.from().map(addresses),
        message.to().map(addresses),
        message.cc().map(addresses),
        message.date().map(date),
        message.subject().map(str::to_owned),
    ];
    let body = body(&message)?;
    let attachments = (1..)
        .zip(message.attachments())
        .filter_map(|(number, part)| attachment(number, part));

    if out.wants_records {
        let cells = values.into_iter().map(Option::unwrap_or_default);
        let row = Row::new(1, cells.chain([body.trim().replace("\r\n", "\n")]));
        return send_record(row, attachments.map(|inner| inner.title).collect(), out);
    }
    let headers: String = HEADERS
        .iter()
        .zip(values)
        .filter_map(|(name, value)| Some(format!("{name}: {}\n", value?)))
        .collect();
    out.add(Block::Lines(headers + &body))?;
    for inner in attachments {
        // Apple Mail may keep a message's attachments elsewhere.
        let missing = || {
            Frame::Unread(
                Place::Section(inner.title.as_str().into()),
                "is empty, or is not in the file".to_owned(),
            )
        };
        out.send(if inner.bytes.is_empty() {
            missing()
        } else {
            Frame::Inner(inner)
        })?;
    }
    Ok(())
}

/// A query gets the names of the `attachments` as a column. A map is told that they were not read.
fn send_record(mut row: Row, attachments: Vec<String>, out: &mut Renderer) -> Result<(), Fault> {
    let place = Place::Row {
        sheet: None,
        row: 1,
    };
    let mut names: Vec<String> = HEADERS
        .iter()
        .chain(&["body"])
        .map(|name| name.to_lowercase())
        .collect();
    if out.table.lists_attachments {
        names.push("attachments".to_owned());
        row.push(&attachments.join(", "));
    }
    out.send(Frame::Header(Header::of_names(names, Origin::Messages)))?;
    out.send(Frame::Record(place.clone(), row))?;
    if !attachments.is_empty() && !out.table.lists_attachments {
        let why =
            "only its attachments; the message itself was read, and each: \"page\" reads them too";
        out.send(Frame::Unread(place, why.to_owned()))?;
    }
    Ok(())
}

/// A web page that was saved as one MIME message.
pub fn web_archive(bytes: &[u8]) -> Option<Vec<Block>> {
    let message = parse(bytes).ok()?;
    let pages = message.parts.iter().filter_map(|part| {
        if let PartType::Html(page) = &part.body {
            html::blocks(page).ok()
        } else {
            None
        }
    });
    Some(pages.flatten().collect::<Vec<_>>()).filter(|blocks| !blocks.is_empty())
}

fn parse(bytes: &[u8]) -> Result<Message<'_>, Fault> {
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    MessageParser::new()
        .parse(inside_emlx(bytes).unwrap_or(bytes))
        .ok_or_else(|| Fault::damaged("a mail message"))
}

/// Apple Mail stores a message after a line with its length, and before a list of its own.
fn inside_emlx(bytes: &[u8]) -> Option<&[u8]> {
    let (line, rest) = bytes.split_at(memchr::memchr(b'\n', bytes)? + 1);
    let length = str::from_utf8(line).ok()?.trim().parse::<usize>().ok()?;
    Some(&rest[..length.min(rest.len())])
}

/// The plain text, and the HTML too if it says more. The plain text is often only "view this in a
/// browser".
fn body(message: &Message) -> Result<String, Fault> {
    let text_of = |part: &MessagePart| match &part.body {
        PartType::Text(body) => Ok(format!("\n{body}")),
        PartType::Html(body) => {
            html::blocks(body).map(|blocks| format!("\n{}", render::plain(blocks)))
        }
        _ => Ok(String::new()),
    };
    let plain: String = message
        .text_bodies()
        .map(text_of)
        .collect::<Result<_, _>>()?;
    if message.html_body == message.text_body {
        return Ok(plain);
    }
    let rich: String = message
        .html_bodies()
        .map(text_of)
        .collect::<Result<_, _>>()?;
    // Stored rows cover the text that this chooses, so it does not follow changes to `text::words`.
    let words = |text: &str| {
        text.split(|letter: char| !letter.is_alphanumeric())
            .map(str::to_lowercase)
            .collect::<HashSet<_>>()
    };
    let [in_plain, in_rich] = [&plain, &rich].map(|text| words(text));
    let only_in_rich: Vec<_> = in_rich.difference(&in_plain).collect();
    let has_own_figure = only_in_rich
        .iter()
        .any(|word| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_digit()));
    // Plain text cannot show that words are struck.
    let says_more = 4 * only_in_rich.len() > in_rich.len()
        || has_own_figure
        || rich.contains("~~") && !plain.contains("~~");
    Ok(match says_more {
        false => plain,
        true if in_plain.is_subset(&in_rich) => rich,
        true => plain + &rich,
    })
}

fn addresses(list: &Address) -> String {
    let show = |address: &mail_parser::Addr| match (address.name(), address.address()) {
        (Some(name), Some(address)) => format!("{name} <{address}>"),
        (name, address) => name.or(address).unwrap_or_default().to_owned(),
    };
    list.iter().map(show).collect::<Vec<_>>().join(", ")
}

/// None for a small image that the body refers to by its id, which is nearly always a logo or a
/// signature.
fn attachment(number: usize, part: &MessagePart) -> Option<Inner> {
    const LOGO_BYTES: usize = 50_000;
    let subtype = part
        .content_type()
        .and_then(|kind| kind.subtype())
        .unwrap_or_default();
    let title = part.attachment_name().map_or_else(
        || format!("attachment {number}"),
        |name| strings::clip(name, 120),
    );
    let (file_name, bytes) = match &part.body {
        PartType::Message(message) => ("message.eml".to_owned(), message.raw_message().to_vec()),
        // It has been decoded, whatever encoding it declares.
        PartType::Html(page) => (
            "page.html".to_owned(),
            ["\u{FEFF}", page].concat().into_bytes(),
        ),
        _ => (
            part.attachment_name()
                .map_or_else(|| format!("unnamed.{subtype}"), str::to_owned),
            part.contents().to_vec(),
        ),
    };
    let is_attached = part
        .content_disposition()
        .is_some_and(|disposition| disposition.is_attachment());
    let is_logo = image_type(&file_name).is_some()
        && part.content_id().is_some()
        && !is_attached
        && bytes.len() < LOGO_BYTES;
    (!is_logo).then(|| Inner {
        title,
        file_name,
        row: 1,
        bytes: bytes.into(),
    })
}
