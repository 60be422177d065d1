//! A task is what `pico_ask` and `pico_map` are both given, and the steps that both start with.

use std::{path::PathBuf, sync::Arc};

use serde_json::Value;

use super::{Control, model::Model};
use crate::{
    api::media_type,
    base::secret::Secret,
    contract::{
        arguments::{Handling, Question},
        error::{Error, Result},
        results::Failure,
    },
    pico::Pico,
    workspace::{OutputFile, Reading, Survey, Workspace},
};

pub struct Task {
    pub pico: Arc<Pico>,
    pub secret: Arc<Secret>,
    pub workspace: Vec<PathBuf>,
    pub context_tokens: u64,
    pub question: Question,
    pub handling: Handling,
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
        let output =
            self.handling.output.as_ref().map(|path| workspace.output(path, self.handling.overwrite)).transpose()?;
        let selection =
            workspace.select(self.question.files.as_deref().unwrap_or_default(), output.as_ref(), &control.stop)?;
        let is_image = |name: &str| media_type(name).is_some();
        let has_images = !by_line && selection.files.iter().any(|file| is_image(&file.name()));
        let model_sees_images = !has_images || model.sees_images().await;
        let reading = Reading { by_line, is_image: &is_image, model_sees_images, most_items, stop: &control.stop };
        Ok((Survey::take(selection, &reading)?, output))
    }

    /// With `output`, the caller must learn nothing of the files' content or the model's text.
    pub(super) fn is_private(&self) -> bool {
        self.handling.output.is_some()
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
