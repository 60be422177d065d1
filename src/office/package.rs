//! A package is the zip archive of an office file. Its XML parts are read as streams, within the
//! limits.

use std::{
    collections::HashMap,
    io::{BufReader, Cursor, Read},
};

use indexmap::IndexSet;
use zip::ZipArchive;

use super::{xml, xml::Element};
use crate::{
    base::{
        fingerprint::{self, Fingerprint},
        heartbeat::Heartbeat,
    },
    text::{Fault, plain},
};

/// How Microsoft's older container format starts. A password puts even a new file into one.
pub const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

pub struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// The index of each part. Programs differ in the case and the slashes that they name a part
    /// with.
    parts: HashMap<String, usize>,
    /// What the file should be, for messages.
    pub kind: &'static str,
    limit: usize,
    heartbeat: Heartbeat,
}

/// The parts that one part refers to.
#[derive(Default)]
pub struct Related(Vec<Relationship>);

struct Relationship {
    id: String,
    /// The last word of its type, such as `footnotes`.
    kind: String,
    part: String,
}

impl Related {
    /// The names of the parts whose relationship's type ends in `kind`.
    pub fn of_kind<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a str> {
        self.0
            .iter()
            .filter(move |related| related.kind == kind)
            .map(|related| related.part.as_str())
    }

    /// The name of the part that this relationship leads to.
    pub fn by_id(&self, id: Option<&str>) -> Option<&str> {
        self.0
            .iter()
            .find(|related| Some(related.id.as_str()) == id)
            .map(|related| related.part.as_str())
    }
}

impl<'a> Package<'a> {
    /// Refuses an archive whose XML would expand past `limit`, before any of it is expanded.
    pub fn open(
        bytes: &'a [u8],
        kind: &'static str,
        limit: usize,
        heartbeat: &Heartbeat,
    ) -> Result<Self, Fault> {
        if bytes.starts_with(COMPOUND_FILE) && is_encrypted(bytes) {
            return Err(Fault::encrypted());
        }
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|_| Fault::damaged(kind))?;
        let mut parts = HashMap::new();
        let mut expanded = 0_u64;
        for index in 0..archive.len() {
            let part = archive
                .by_index_raw(index)
                .map_err(|_| Fault::damaged(kind))?;
            let name = plain_name(&String::from_utf8_lossy(part.name_raw()));
            if name.ends_with(".xml") || name.ends_with(".rels") {
                expanded = expanded.saturating_add(part.size());
            }
            parts.insert(name, index);
        }
        if expanded > limit as u64 {
            return Err(Fault::too_large("its expanded size", limit));
        }
        let package = Self {
            archive,
            parts,
            kind,
            limit,
            heartbeat: heartbeat.clone(),
        };
        if package
            .tree("META-INF/manifest.xml")?
            .find("encryption-data")
            .is_some()
        {
            Err(Fault::encrypted())
        } else {
            Ok(package)
        }
    }

    pub fn has(&self, part: &str) -> bool {
        self.parts.contains_key(&plain_name(part))
    }

    /// Its place in the archive.
    pub fn index_of(&self, part: &str) -> Result<usize, Fault> {
        self.parts
            .get(&plain_name(part))
            .copied()
            .ok_or_else(|| self.damaged())
    }

    /// The fault for a package that is not what its name says.
    pub fn damaged(&self) -> Fault {
        Fault::damaged(self.kind)
    }

    /// As `xml::walk`. The part must be there.
    pub fn walk(
        &self,
        part: &str,
        is_unit: impl Fn(&str) -> bool,
        visit: impl FnMut(Element) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        self.read(part, |file| {
            xml::walk(
                BufReader::new(plain::decode(file, encoding_rs::UTF_8)),
                self.kind,
                &self.heartbeat,
                is_unit,
                visit,
            )
        })
    }

    /// A whole part. One that is not there is an empty element.
    pub fn tree(&self, part: &str) -> Result<Element, Fault> {
        let mut root = Element::default();
        if self.has(part) {
            self.walk(
                part,
                |_| true,
                |element| {
                    root = element;
                    Ok(())
                },
            )?;
        }
        Ok(root)
    }

    /// A whole part, expanded.
    pub fn bytes(&self, part: &str) -> Result<Vec<u8>, Fault> {
        let mut bytes = Vec::new();
        self.read(part, |file| Ok(file.read_to_end(&mut bytes)?))
            .map(|_| bytes)
    }

    /// Of all its parts, as `plain_name` gives them.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.parts.keys().map(String::as_str)
    }

    /// The name of the part that lists what `part` refers to.
    pub fn relationships_of(part: &str) -> String {
        let (folder, file) = split_name(part);
        format!("{folder}_rels/{file}.rels")
    }

    /// For the package itself, `part` is empty.
    pub fn related(&self, part: &str) -> Result<Related, Fault> {
        let (folder, _) = split_name(part);
        let relationship = |listed: &Element| {
            let kind = listed.get("Type")?.rsplit('/').next()?.to_owned();
            Some(Relationship {
                id: listed.get("Id")?.to_owned(),
                kind,
                part: resolve(folder, listed.get("Target")?),
            })
        };
        Ok(Related(
            self.tree(&Self::relationships_of(part))?
                .children()
                .filter_map(relationship)
                .collect(),
        ))
    }

    /// The parts that `part` leads to, in any number of steps, by relationships of these kinds.
    pub fn reached_from(&self, part: &str, kinds: &[&str]) -> Result<Vec<String>, Fault> {
        let mut reached = IndexSet::from([part.to_owned()]);
        let mut next = 0;
        while let Some(part) = reached.get_index(next) {
            for related in self.related(part)?.0 {
                if kinds.contains(&related.kind.as_str()) && self.has(&related.part) {
                    reached.insert(related.part);
                }
            }
            next += 1;
        }
        Ok(reached.into_iter().skip(1).collect())
    }

    /// Of the content of all parts but those with these indexes.
    pub fn fingerprint_without(&self, indexes: &[usize]) -> Result<Fingerprint, Fault> {
        let mut archive = self.archive.clone();
        let mut checksums = Vec::new();
        for index in (0..archive.len()).filter(|index| !indexes.contains(index)) {
            let part = archive.by_index_raw(index).map_err(|_| self.damaged())?;
            checksums.push(part.crc32().to_be_bytes());
        }
        checksums.sort_unstable();
        Ok(fingerprint::of(checksums.concat()))
    }

    /// The part that holds the document, or the list of slides or sheets.
    pub fn main_part(&self) -> Result<String, Fault> {
        self.related("")?
            .of_kind("officeDocument")
            .next()
            .map(str::to_owned)
            .ok_or_else(|| self.damaged())
    }

    fn read<T>(
        &self,
        part: &str,
        read: impl FnOnce(&mut dyn Read) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let index = self.index_of(part)?;
        // A handle of its own, since the part that refers to this one may still be open.
        let mut archive = self.archive.clone();
        let file = archive.by_index(index).map_err(|_| self.damaged())?;
        // The archive's word for the size was checked against the limit, so it is held to that
        // word.
        let size = file.size().min(self.limit as u64);
        read(&mut file.take(size))
    }
}

/// The same for each way in which programs write a part's name.
pub fn plain_name(part: &str) -> String {
    part.replace('\\', "/")
        .trim_start_matches('/')
        .to_ascii_lowercase()
}

/// Whether a compound file holds a package that has a password.
pub fn is_encrypted(compound_file: &[u8]) -> bool {
    let stream_name: Vec<u8> = "EncryptedPackage"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    memchr::memmem::find(compound_file, &stream_name).is_some()
}

fn resolve(folder: &str, target: &str) -> String {
    let mut names = Vec::new();
    for name in if target.starts_with('/') { "" } else { folder }
        .split('/')
        .chain(target.split('/'))
    {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()),
            name => names.push(name),
        }
    }
    names.join("/")
}

/// A part's folder, with its slash, and its own name.
fn split_name(part: &str) -> (&str, &str) {
    part.split_at(part.rfind('/').map_or(0, |slash| slash + 1))
}
