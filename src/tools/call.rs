//! A call is one run of a tool: what it may use, and who is asking.

use serde::Serialize;

use super::{Output, Toolbox};
use crate::{
    api::Asked,
    base::{
        location::{Location, expand_home},
        progress::Progress,
        secret::Redact,
    },
    contract::error::Result,
    pico::{Body, Pico, Reply, Request},
    settings::table,
    workspace::{PrivateFolders, Workspace},
};

/// What a caller is trusted with.
#[derive(Clone, Copy)]
pub struct Caller {
    /// `images` may name any file, not only those in the workspace.
    pub reads_any_image: bool,
    /// The caller is the only client, so every job is theirs.
    pub lists_jobs: bool,
    /// The process ends with the call, so a job must be seen through and not paged.
    pub waits_to_the_end: bool,
}

impl Caller {
    pub const STDIO: Self = Self {
        reads_any_image: true,
        lists_jobs: true,
        waits_to_the_end: false,
    };
    pub const TERMINAL: Self = Self {
        waits_to_the_end: true,
        ..Self::STDIO
    };
    pub const REMOTE: Self = Self {
        reads_any_image: false,
        lists_jobs: false,
        waits_to_the_end: false,
    };
}

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub toolbox: &'a Toolbox,
    pub pico: &'a std::sync::Arc<Pico>,
    pub caller: Caller,
    pub progress: &'a Progress,
}

/// The two arguments that say how a generation's reply is read.
#[derive(Clone, Copy)]
pub struct Mode {
    pub raw: bool,
    pub split_thinking: bool,
}

impl Call<'_> {
    pub async fn send(self, request: Request<'_>) -> Result<Reply> {
        self.pico.send(request, self.progress).await
    }

    /// Sends a generation request and presents its reply.
    pub async fn generate<T>(
        self,
        path: &'static str,
        body: Body,
        mode: Mode,
        read: fn(Reply, Asked) -> Result<T>,
    ) -> Result<Output>
    where
        T: Redact + Serialize + Send + 'static,
    {
        let reply = self.send(Request::post(path, &body)).await?;
        if mode.raw {
            return Ok(Output::raw(reply.or_error()?.raw()));
        }
        read(
            reply,
            Asked {
                body: &body,
                split_thinking: mode.split_thinking,
            },
        )
        .map(Output::success)
    }

    pub fn locate_image(self, path: &str) -> Result<Location> {
        let settings = &self.toolbox.settings;
        let anywhere = expand_home(path.as_ref());
        let private = settings.folders(table::PRIVATE);
        if self.caller.reads_any_image {
            return PrivateFolders::open(&private)?
                .refuse(&anywhere)
                .map(|()| Location::Anywhere(anywhere));
        }
        Ok(
            Workspace::open(&settings.folders(table::WORKSPACE), &private, None)?
                .resolve_public(path)?
                .location(),
        )
    }
}
