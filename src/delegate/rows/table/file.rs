//! The `.csv` or `.xlsx` file that a map, a query or a redaction writes a table to.

use crate::{
    base::fingerprint::Fingerprint,
    contract::error::Result,
    tables::write::{Format, Rows},
    workspace::{OutputFile, Receipts, Stamp},
};

pub struct TableFile {
    pub output: OutputFile,
    format: Format,
    receipts: Receipts,
}

impl TableFile {
    pub fn new(output: OutputFile) -> Result<Self> {
        Ok(Self {
            format: Format::of(&output.name())?,
            receipts: Receipts::open(output.entry.parent()),
            output,
        })
    }

    /// Replaces the file in one step. It gives how many cells were too long for the format, and
    /// were cut.
    pub fn write(&self, request: Fingerprint, rows: Rows) -> Result<usize> {
        let mut cut_cells = 0;
        self.receipts.write(
            &self.output,
            Stamp {
                request,
                input: None,
            },
            |file| {
                cut_cells = self.format.write(file, rows)?;
                Ok(())
            },
        )?;
        Ok(cut_cells)
    }

    /// Fails now if writing would be refused, so that no generation is wasted.
    pub fn check(&self) -> Result<()> {
        self.receipts.check(&self.output, None)
    }
}
