//! The first pass of a map. It cuts every file into items and lists them, before anything is sent.

use indexmap::IndexSet;

use super::ItemList;
use super::cutter::{Cutter, ItemContent, folded};
use crate::{
    base::{limits, text},
    contract::error::{Error, Result},
    delegate::{
        rows::Journal,
        survey::{Extent, Input, Trouble, Visited},
    },
    documents::Segments,
};

pub struct Listing<'a> {
    cutter: &'a Cutter<'a>,
    journal: Option<&'a Journal>,
    limit: usize,
    most_items: usize,
    pub listed: Listed,
    /// For a dry run, the extent of each item.
    pub extents: Option<Vec<Extent>>,
}

#[derive(Default)]
pub struct Listed {
    pub list: ItemList,
    /// How many items `match` and `limit` let through.
    pub selected: usize,
    /// The names of all columns, if the items are records.
    pub columns: IndexSet<String>,
    /// Each item's right answer, if there is a column of them.
    pub expected: Vec<Box<str>>,
}

impl<'a> Listing<'a> {
    pub fn new(cutter: &'a Cutter<'a>, journal: Option<&'a Journal>, limit: Option<u64>, most_items: usize) -> Self {
        let limit = limit.map_or(usize::MAX, |limit| limit as usize);
        Self {
            cutter,
            journal: journal.filter(|journal| !journal.is_empty()),
            limit,
            most_items,
            listed: Listed::default(),
            extents: None,
        }
    }

    pub fn visit(&mut self, file: usize, input: &Input, segments: Segments) -> Result<Visited, Trouble> {
        let count = self.listed.list.items().len();
        let selected = self.listed.selected;
        self.add_items(file, input, segments).inspect_err(|_| {
            self.listed.list.truncate(count);
            self.listed.expected.truncate(count);
            self.listed.selected = selected;
            self.extents.iter_mut().for_each(|extents| extents.truncate(count));
        })
    }

    fn add_items(&mut self, file: usize, input: &Input, segments: Segments) -> Result<Visited, Trouble> {
        let mut tokens = 0;
        let mut columns = IndexSet::<String>::new();
        let is_scored = self.cutter.required_columns().any(|(argument, _)| argument == "expected");
        for (ordinal, item) in self.cutter.cut(input, segments).enumerate() {
            let item = item?;
            let is_selected = item.extent.is_match && self.listed.selected < self.limit;
            if let ItemContent::Record(.., record) = &item.content {
                record
                    .fields()
                    .for_each(|(name, _)| columns.extend((!columns.contains(&*name)).then(|| name.into_owned())));
            }
            if !is_selected && !self.journal.is_some_and(|journal| journal.knows(item.extent.fingerprint)) {
                continue;
            }
            if let (true, ItemContent::Record(.., record)) = (is_scored, &item.content) {
                self.listed.expected.push(self.cutter.expected_in(record).unwrap_or_default().into());
            }
            self.listed.list.add(file, item.place, ordinal, item.extent.fingerprint, is_selected);
            self.extents.iter_mut().for_each(|extents| extents.push(item.extent));
            self.listed.selected = self.listed.selected + usize::from(is_selected);
            tokens = tokens + item.extent.tokens * usize::from(is_selected);
            if self.listed.selected > self.most_items {
                let error = Error::invalid_arguments(format!(
                    "files: there are more items than the limit of {}",
                    self.most_items
                ));
                return Err(Trouble::Fatal(
                    error.with_hint(format!("With output or table, the limit is {}.", limits::ITEMS_WITH_OUTPUT)),
                ));
            }
            if self.is_enough() {
                break;
            }
        }
        self.check_columns(input, &columns).map_err(Trouble::Fatal)?;
        self.listed.columns.extend(columns);
        Ok(Visited { tokens, is_enough: self.is_enough() })
    }

    /// With stored rows, the rest is still read, to find the items that they belong to.
    fn is_enough(&self) -> bool {
        self.listed.selected == self.limit && self.journal.is_none()
    }

    fn check_columns(&self, input: &Input, found: &IndexSet<String>) -> Result<()> {
        let is_missing =
            |(_, wanted): &(&str, &String)| !found.is_empty() && !found.iter().any(|name| folded(name) == **wanted);
        let Some((argument, name)) = self.cutter.required_columns().find(is_missing) else { return Ok(()) };
        let error =
            Error::invalid_arguments(format!("{argument}: {} has no column {:?}.", input.name, text::clip(name, 100)));
        Err(error.quoting(format!("Its columns are {}.", text::list(found, 50))))
    }
}
