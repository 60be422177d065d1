//! The first pass of a map. It cuts every file into items and lists them, before anything is sent.

use indexmap::IndexSet;

use super::{Cutter, ItemContent, ItemList, Items, cutter::Item, folded};
use crate::{
    base::{fingerprint::Fingerprint, limits, strings},
    contract::error::{Error, Result},
    delegate::{
        fit::Extent,
        input::survey::{Input, Survey, VisitError, Visited},
    },
    text::Segments,
};

/// Which items to list.
pub struct Choice<'a> {
    pub limit: Option<u64>,
    /// More are an error.
    pub most_items: usize,
    pub keeps_extents: bool,
    /// Whether a stored row is for this content. None if there are no stored rows.
    pub is_stored: Option<&'a dyn Fn(Fingerprint) -> bool>,
}

pub struct Listing<'a> {
    choice: Choice<'a>,
    list: ItemList,
    /// How many items `match` and `limit` have let through.
    selected: u64,
    columns: IndexSet<String>,
    expected: Vec<Box<str>>,
    extents: Vec<Extent>,
}

impl<'a> Listing<'a> {
    pub fn new(choice: Choice<'a>) -> Self {
        let list = ItemList::default();
        Self {
            choice,
            list,
            selected: 0,
            columns: IndexSet::new(),
            expected: Vec::new(),
            extents: Vec::new(),
        }
    }

    /// A file that turns out to be unreadable leaves no item behind.
    pub fn visit(
        &mut self,
        cutter: &Cutter,
        file: usize,
        input: &Input,
        segments: Segments,
    ) -> Result<Visited, VisitError> {
        let count = self.list.items().len();
        let selected = self.selected;
        self.add_file(cutter, file, input, segments)
            .inspect_err(|_| {
                self.list.truncate(count);
                self.expected.truncate(count);
                self.extents.truncate(count);
                self.selected = selected;
            })
    }

    /// `models` are the names that rows carry.
    pub fn finish(self, cutter: Cutter, survey: Survey, models: Vec<Option<String>>) -> Items {
        let Self {
            mut list,
            columns,
            expected,
            extents,
            ..
        } = self;
        list.paths = survey
            .inputs
            .iter()
            .map(|input| input.name.clone())
            .collect();
        list.models = models;
        Items {
            cutter,
            survey,
            list,
            columns,
            expected,
            extents,
        }
    }

    fn add_file(
        &mut self,
        cutter: &Cutter,
        file: usize,
        input: &Input,
        segments: Segments,
    ) -> Result<Visited, VisitError> {
        let mut tokens = 0;
        let mut columns = IndexSet::<String>::new();
        for (ordinal, item) in cutter.cut(input, segments).enumerate() {
            let Item {
                place,
                extent,
                content,
            } = item?;
            if let ItemContent::Record(.., record) = &content {
                for (name, _) in record.fields() {
                    if !columns.contains(&*name) {
                        columns.insert(name.into_owned());
                    }
                }
            }
            let is_selected = extent.is_match && !self.has_reached_limit();
            if !is_selected
                && !self
                    .choice
                    .is_stored
                    .is_some_and(|is_stored| is_stored(extent.fingerprint))
            {
                continue;
            }

            self.list.add(
                file,
                place,
                ordinal,
                extent.fingerprint,
                content.record_hash(),
                is_selected,
            );
            self.expected
                .extend(cutter.expected_in(&content).map(Into::into));
            if self.choice.keeps_extents {
                self.extents.push(extent);
            }
            if is_selected {
                self.selected += 1;
                tokens += extent.tokens;
            }
            self.check_count().map_err(VisitError::Fatal)?;
            if self.is_enough() {
                break;
            }
        }
        check_columns(cutter, input, &columns).map_err(VisitError::Fatal)?;
        self.columns.extend(columns);
        Ok(Visited {
            tokens,
            is_enough: self.is_enough(),
        })
    }

    fn has_reached_limit(&self) -> bool {
        Some(self.selected) == self.choice.limit
    }

    /// With stored rows, the rest is still read, to find the items that they belong to.
    fn is_enough(&self) -> bool {
        self.has_reached_limit() && self.choice.is_stored.is_none()
    }

    fn check_count(&self) -> Result<()> {
        let most = self.choice.most_items;
        if self.selected <= most as u64 {
            return Ok(());
        }
        let error = Error::invalid_arguments(format!(
            "files: there are more items than the limit of {most}"
        ));
        Err(error.with_hint(format!(
            "With output or table, the limit is {}.",
            limits::ITEMS_WITH_OUTPUT
        )))
    }
}

fn check_columns(cutter: &Cutter, input: &Input, found: &IndexSet<String>) -> Result<()> {
    let is_missing = |(_, wanted): &(&str, &String)| {
        !found.is_empty() && !found.iter().any(|name| folded(name) == **wanted)
    };
    let Some((argument, name)) = cutter.required_columns().find(is_missing) else {
        return Ok(());
    };
    let error = Error::invalid_arguments(format!(
        "{argument}: {} has no column {:?}.",
        input.name,
        strings::clip(name, 100)
    ));
    Err(error.quoting(format!("Its columns are {}.", strings::list(found, 50))))
}
