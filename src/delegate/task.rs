//! A task is what `pico_ask` and `pico_map` are both given, and the steps that both start with.

use std::{path::PathBuf, sync::Arc};

use serde_json::{Map, Number, Value};

use super::{Control, model::Model};
use crate::{
    api::media_type,
    error::{Error, Result},
    pico::Pico,
    schema::results::Failure,
    secret::Secret,
    workspace::{OutputFile, Reading, Survey, Workspace},
};

pub struct Task {
    pub pico: Arc<Pico>,
    pub secret: Arc<Secret>,
    pub workspace: Vec<PathBuf>,
    pub prompt: String,
    pub files: Vec<String>,
    pub system: Option<String>,
    pub model: Option<String>,
    pub temperature: Option<Number>,
    pub max_tokens: Option<u64>,
    pub context_tokens: u64,
    pub json_schema: Option<Map<String, Value>>,
    pub output: Option<String>,
    pub overwrite: bool,
}

impl Task {
    /// Finds the output and reads through the files.
    pub(super) async fn survey(
        &self,
        model: &Model<'_>,
        control: &Control,
        by_line: bool,
        most_items: usize,
    ) -> Result<(Survey, Option<OutputFile>)> {
        let workspace = Workspace::open(&self.workspace)?;
        let output = self.output.as_ref().map(|path| workspace.output(path, self.overwrite)).transpose()?;
        let selection = workspace.select(&self.files, output.as_ref(), &control.stop)?;
        let is_image = |name: &str| media_type(name).is_some();
        let has_images = !by_line && selection.files.iter().any(|file| is_image(&file.name()));
        let model_sees_images = !has_images || model.sees_images().await;
        let reading = Reading { by_line, is_image: &is_image, model_sees_images, most_items, stop: &control.stop };
        Ok((Survey::take(selection, &reading)?, output))
    }

    /// With `output`, the caller must learn nothing of the files' content or the model's text.
    pub(super) fn is_private(&self) -> bool {
        self.output.is_some()
    }

    /// An engine's error body can echo the prompt.
    pub(super) fn censor(&self, mut error: Error) -> Error {
        if let Failure::PicoError(error) = &mut *error.failure
            && self.is_private()
        {
            error.body = Value::Null;
        }
        error
    }
}
