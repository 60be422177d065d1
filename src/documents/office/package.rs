//! A package is the zip archive of an office file. Its XML parts are read as streams, within the limits.

use std::io::{BufReader, Cursor, Read};

use quick_xml::{
    Reader, XmlVersion,
    escape::resolve_predefined_entity,
    events::{BytesStart, Event},
};
use zip::ZipArchive;

use crate::{
    base::limits,
    documents::{Fault, extract::Pulse, plain},
};

/// How Microsoft's older container format starts. A password puts even a new file into one.
pub const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

pub struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// What the file should be, for messages.
    kind: &'static str,
    pulse: Pulse,
}

/// Names come without their namespace.
pub enum Node<'a> {
    Open(&'a str, Attributes<'a>),
    Close(&'a str),
    Text(&'a str),
}

#[derive(Clone, Copy)]
pub struct Attributes<'a>(&'a BytesStart<'a>);

pub struct Relationship {
    pub id: String,
    /// The last word of its type, such as `footnotes`.
    pub kind: String,
    pub part: String,
}

impl Attributes<'_> {
    /// `name` is matched against the end of an attribute's name, so `:id` finds only one with a prefix.
    pub fn get(self, name: &str) -> Option<String> {
        let is_named = |key: &str| {
            key.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with(':') || name.starts_with(':'))
        };
        let found = self.0.attributes().flatten().find(|attribute| is_named(attribute.key.0))?;
        Some(found.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
    }

    pub fn number(self, name: &str) -> Option<usize> {
        self.get(name)?.parse().ok()
    }
}

impl<'a> Package<'a> {
    /// Refuses an archive whose XML would expand past `limit`, before any of it is expanded.
    pub fn open(bytes: &'a [u8], kind: &'static str, limit: usize, pulse: &Pulse) -> Result<Self, Fault> {
        if bytes.starts_with(COMPOUND_FILE) && is_encrypted(bytes) {
            return Err(Fault::encrypted());
        }
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|_| Fault::damaged(kind))?;
        let mut expanded = 0_u64;
        for index in 0..archive.len() {
            let part = archive.by_index_raw(index).map_err(|_| Fault::damaged(kind))?;
            if part.name_raw().ends_with(b".xml") || part.name_raw().ends_with(b".rels") {
                expanded = expanded.saturating_add(part.size());
            }
        }
        if expanded > limit as u64 {
            return Err(Fault::too_large("its expanded size", limit));
        }
        let mut package = Self { archive, kind, pulse: pulse.clone() };
        let mut has_password = false;
        package.walk_if_present("META-INF/manifest.xml", &[], |node| {
            has_password |= matches!(node, Node::Open("encryption-data", _));
            Ok(())
        })?;
        if has_password { Err(Fault::encrypted()) } else { Ok(package) }
    }

    pub fn has(&self, part: &str) -> bool {
        self.archive.index_for_name(part).is_some()
    }

    pub fn walk_if_present(
        &mut self,
        part: &str,
        unseen: &[&str],
        visit: impl FnMut(Node) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        if self.has(part) { self.walk(part, unseen, visit) } else { Ok(()) }
    }

    /// Visits a part's nodes in order, except the elements named in `unseen` and all that is inside them.
    pub fn walk(
        &mut self,
        part: &str,
        unseen: &[&str],
        mut visit: impl FnMut(Node) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let damaged = || Fault::damaged(self.kind);
        let file = self.archive.by_name(part).map_err(|_| damaged())?;
        // The archive's word for the size was checked against the limit, so it is held to that word.
        let size = file.size().min(limits::EXPANDED_BYTES as u64);
        let mut reader = Reader::from_reader(BufReader::new(plain::decode(file.take(size), encoding_rs::UTF_8)));
        reader.config_mut().expand_empty_elements = true;
        let mut buffer = Vec::new();
        let mut depth = 0;
        let mut unseen_from = None;
        loop {
            buffer.clear();
            match reader.read_event_into(&mut buffer).map_err(|_| damaged())? {
                Event::Start(_) if depth == limits::XML_DEPTH => return Err(Fault::too_deep("its XML", depth)),
                Event::Start(start) => {
                    let name = start.local_name().into_inner();
                    depth += 1;
                    unseen_from = unseen_from.or(unseen.contains(&name).then_some(depth));
                    if unseen_from.is_none() {
                        visit(Node::Open(name, Attributes(&start)))?;
                    }
                }
                Event::End(end) => {
                    if unseen_from.is_none() {
                        visit(Node::Close(end.local_name().into_inner()))?;
                    }
                    unseen_from = unseen_from.filter(|from| *from < depth);
                    depth = depth.saturating_sub(1);
                    self.pulse.beat()?;
                }
                Event::Eof if depth > 0 => return Err(damaged()),
                Event::Eof => return Ok(()),
                _ if unseen_from.is_some() => {}
                Event::Text(text) => visit(Node::Text(&text))?,
                Event::CData(text) => visit(Node::Text(&text))?,
                Event::GeneralRef(reference) => match reference.resolve_char_ref() {
                    Ok(Some(character)) => visit(Node::Text(character.encode_utf8(&mut [0; 4])))?,
                    _ => visit(Node::Text(resolve_predefined_entity(&reference).unwrap_or_default()))?,
                },
                _ => {}
            }
        }
    }

    /// The parts that `part` refers to. For the package itself, `part` is empty.
    pub fn relationships(&mut self, part: &str) -> Result<Vec<Relationship>, Fault> {
        let (folder, file) = part.split_at(part.rfind('/').map_or(0, |slash| slash + 1));
        let mut found = Vec::new();
        self.walk_if_present(&format!("{folder}_rels/{file}.rels"), &[], |node| {
            if let Node::Open("Relationship", attributes) = node
                && let (Some(id), Some(kind), Some(target)) =
                    (attributes.get("Id"), attributes.get("Type"), attributes.get("Target"))
            {
                let kind = kind.rsplit('/').next().unwrap_or_default().to_owned();
                found.push(Relationship { id, kind, part: resolve(folder, &target) });
            }
            Ok(())
        })?;
        Ok(found)
    }

    /// The part that holds the document or the list of slides.
    pub fn main_part(&mut self) -> Result<String, Fault> {
        let main = self.relationships("")?.into_iter().find(|related| related.kind == "officeDocument");
        main.map(|main| main.part).ok_or_else(|| Fault::damaged(self.kind))
    }
}

pub fn is_encrypted(compound_file: &[u8]) -> bool {
    let stream_name: Vec<u8> = "EncryptedPackage".encode_utf16().flat_map(u16::to_le_bytes).collect();
    memchr::memmem::find(compound_file, &stream_name).is_some()
}

fn resolve(folder: &str, target: &str) -> String {
    let mut names = Vec::new();
    for name in if target.starts_with('/') { "" } else { folder }.split('/').chain(target.split('/')) {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()),
            name => names.push(name),
        }
    }
    names.join("/")
}
