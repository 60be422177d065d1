//! What differs from one model server to another, for the delegation tools: how to learn its loaded
//! context and its models, which request fields it needs, and what its errors mean.

pub mod fields;
pub mod refusal;

use serde_json::Value;

use crate::{
    api::{
        models,
        models::{MODELS_PATH, SHOW_PATH, TAGS_PATH, is_same},
    },
    base::strings,
    contract::{
        Checked,
        error::{Error, ErrorKind, Result},
        replies::{
            ListedContexts, LlamaProps, LlamaTokens, LmStudioModels, ModelHosting, ModelIds,
            OllamaRunning, Show, Version,
        },
    },
    pico::{Body, Pico, Reply, Request},
};

/// The context to plan for when nothing tells it. Pico lists this for every model.
pub const USUAL_CONTEXT: u64 = 4096;

#[derive(Clone, Copy, PartialEq, Default)]
pub enum Kind {
    Pico,
    Ollama,
    LlamaServer,
    LmStudio,
    #[default]
    Unknown,
}

/// What a server says of itself and of one model.
#[derive(Clone, Default)]
pub struct Engine {
    pub kind: Kind,
    /// The model that was named, or the one that was picked because the server has no default.
    pub model: Option<String>,
    /// The context that the model is loaded with. None if it is not loaded, or the server does not
    /// say.
    pub context: Option<u64>,
    /// None if the server does not say.
    vision: Option<bool>,
    /// Whether the server passes requests for this model on to a cloud service.
    pub is_remote: bool,
    /// The job has private files, so a model that is picked later must not be remote either.
    pub must_be_local: bool,
    pub is_reachable: bool,
    /// Why the facts may be incomplete: the server was down or busy.
    pub doubt: Option<Error>,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pico => "Pico",
            Self::Ollama => "Ollama",
            Self::LlamaServer => "llama-server",
            Self::LmStudio => "LM Studio",
            Self::Unknown => "the server",
        }
    }
}

impl Engine {
    /// It fails only if the server needs a model to be named, and there is more than one to choose
    /// from.
    pub async fn examine(pico: &Pico, model: Option<&str>) -> Result<Self> {
        let mut engine = Self {
            model: model.map(str::to_owned),
            is_remote: model.is_some_and(names_cloud),
            ..Self::default()
        };
        let version: Option<Version> = engine.look_up(pico, Request::get("/api/version")).await;
        if !engine.is_reachable {
            return Ok(engine);
        }
        let names = version
            .into_iter()
            .flat_map(|version| [version.name, version.bundle_identifier])
            .flatten();
        if names.collect::<String>().to_lowercase().contains("pico") {
            engine.kind = Kind::Pico;
        } else if let Some(running) = engine.look_up(pico, Request::get("/api/ps")).await {
            engine.read_ollama(pico, running).await?;
        } else if let Some(props) = engine.look_up(pico, Request::get("/props")).await {
            engine.read_llama_server(pico, props).await?;
        } else if let Some(listed) = engine.look_up(pico, Request::get("/api/v1/models")).await {
            engine.read_lm_studio(listed)?;
        } else if let Some(listed) = engine.look_up(pico, Request::get(MODELS_PATH)).await {
            engine.read_listed_context(&listed);
        }
        engine.is_remote = engine.model.as_deref().is_some_and(names_cloud);
        engine.read_capabilities(pico).await;
        Ok(engine)
    }

    /// Why the model cannot be shown an image of this type, if that is known. Ollama would invent a
    /// description.
    pub fn objection_to(&self, media_type: &str) -> Option<&'static str> {
        let refused: &[&str] = match self.kind {
            _ if self.vision == Some(false) => return Some("the model does not take images"),
            Kind::Pico => &[],
            Kind::Ollama | Kind::LmStudio => &[
                "image/heic",
                "image/heif",
                "image/tiff",
                "image/bmp",
                "image/gif",
            ],
            Kind::LlamaServer => &["image/heic", "image/heif", "image/tiff"],
            Kind::Unknown => &["image/heic", "image/heif"],
        };
        refused
            .contains(&media_type)
            .then_some("the engine does not take this type of image; convert it to PNG or JPEG")
    }

    async fn read_ollama(&mut self, pico: &Pico, running: OllamaRunning) -> Result<()> {
        self.kind = Kind::Ollama;
        let running = running.models.unwrap_or_default();
        if self.model.is_none() {
            let loaded = running.iter().map(|model| model.name.clone()).collect();
            self.model = Some(only_model(loaded, installed_models(pico).await)?);
        }
        self.context = running
            .iter()
            .find(|model| self.is_about(&model.name))
            .and_then(|model| model.context_length);
        Ok(())
    }

    async fn read_llama_server(&mut self, pico: &Pico, mut props: LlamaProps) -> Result<()> {
        self.kind = Kind::LlamaServer;
        if props.role.as_deref() == Some("router") {
            let model = match self.model.take() {
                Some(model) => model,
                None => only_model(loaded_models(pico).await, installed_models(pico).await)?,
            };
            let query = [("model", model.as_str()), ("autoload", "false")];
            props = self
                .look_up(
                    pico,
                    Request {
                        query: &query,
                        ..Request::get("/props")
                    },
                )
                .await
                .unwrap_or(props);
            self.model = Some(model);
        }
        self.context = props
            .default_generation_settings
            .n_ctx
            .filter(|context| *context > 0);
        self.vision = props.modalities.and_then(|modalities| modalities.vision);
        Ok(())
    }

    fn read_lm_studio(&mut self, mut listed: LmStudioModels) -> Result<()> {
        self.kind = Kind::LmStudio;
        listed
            .models
            .retain(|model| model.type_.as_deref() != Some("embedding"));
        let instances = || {
            listed
                .models
                .iter()
                .flat_map(|model| &model.loaded_instances)
        };
        if self.model.is_none() {
            let installed = listed
                .models
                .iter()
                .map(|model| model.key.clone())
                .collect();
            self.model = Some(only_model(
                instances().map(|instance| instance.id.clone()).collect(),
                installed,
            )?);
        }
        let by_key = listed.models.iter().find(|model| self.is_about(&model.key));
        let instance = instances().find(|instance| self.is_about(&instance.id));
        self.context = instance
            .or(by_key.and_then(|model| model.loaded_instances.first()))
            .and_then(|found| found.config.context_length);
        self.vision = by_key.and_then(|model| model.capabilities.as_ref()?.vision);
        Ok(())
    }

    fn read_listed_context(&mut self, listed: &ListedContexts) {
        let model = match &listed.data[..] {
            [only] if self.model.is_none() => Some(only),
            all => all.iter().find(|model| self.is_about(&model.id)),
        };
        self.context = model
            .and_then(|model| model.max_model_len)
            .filter(|context| *context >= refusal::SMALLEST_CONTEXT);
    }

    async fn read_capabilities(&mut self, pico: &Pico) {
        if matches!(self.kind, Kind::LlamaServer | Kind::LmStudio) {
            return;
        }
        let Some(name) = self.model.clone() else {
            return;
        };
        let shown = self
            .fetch(pico, Request::post(SHOW_PATH, &models::show_body(&name)))
            .await;
        let capabilities = shown
            .as_ref()
            .and_then(|reply| reply.peek::<Show>().ok()?.capabilities);
        self.vision = capabilities.map(|listed| listed.iter().any(|name| name == "vision"));
        let is_set = |host: Option<String>| host.is_some_and(|host| !host.is_empty());
        let tags: Option<ModelHosting> = self.look_up(pico, Request::get(TAGS_PATH)).await;
        let mut listed = tags.and_then(|tags| tags.models).into_iter().flatten();
        self.is_remote |=
            is_set(shown.and_then(|reply| reply.decode::<ModelHosting>().ok()?.remote_host))
                || listed.any(|model| self.is_about(&model.name) && is_set(model.remote_host));
    }

    fn is_about(&self, name: &str) -> bool {
        self.model
            .as_ref()
            .is_some_and(|model| is_same(model, name))
    }

    async fn look_up<T: Checked>(&mut self, pico: &Pico, request: Request<'_>) -> Option<T> {
        self.fetch(pico, request).await?.decode().ok()
    }

    /// The reply, if it is a success.
    async fn fetch(&mut self, pico: &Pico, request: Request<'_>) -> Option<Reply> {
        let reply = pico
            .look_up(request)
            .await
            .inspect_err(|error| self.doubt = Some(error.clone()))
            .ok()?;
        self.is_reachable = true;
        let is_busy = refusal::is_busy(reply.status);
        reply
            .or_error()
            .map_err(|error| is_busy.then(|| self.doubt = Some(error)))
            .ok()
    }
}

/// Ollama sends a request to its cloud on the name alone, whether or not it lists the model.
pub fn names_cloud(model: &str) -> bool {
    let name = model.trim().to_lowercase();
    name.ends_with(":cloud") || name.ends_with("-cloud")
}

pub fn remote_refusal() -> Error {
    let error = Error::new(
        ErrorKind::RemoteModel,
        "This model runs in the cloud, so it gets no private file.",
    );
    error
        .with_hint("Choose a model that runs on your own machine.")
        .ending_job()
}

/// The context that Ollama has the model loaded with now.
pub async fn ollama_context(pico: &Pico, model: &str) -> Option<u64> {
    let running: OllamaRunning = pico
        .look_up(Request::get("/api/ps"))
        .await
        .ok()?
        .decode()
        .ok()?;
    running
        .models?
        .into_iter()
        .find(|loaded| is_same(model, &loaded.name))?
        .context_length
}

pub async fn installed_models(pico: &Pico) -> Vec<String> {
    let listed = pico
        .look_up(Request::get(MODELS_PATH))
        .await
        .and_then(Reply::decode::<ModelIds>);
    listed
        .ok()
        .and_then(|listed| listed.data)
        .into_iter()
        .flatten()
        .map(|model| model.id)
        .collect()
}

/// Those that `/v1/models` marks as loaded.
pub async fn loaded_models(pico: &Pico) -> Vec<String> {
    let listed = pico
        .look_up(Request::get(MODELS_PATH))
        .await
        .and_then(Reply::decode)
        .unwrap_or_default();
    let all = models::merge(listed, Default::default()).into_iter();
    all.filter(|model| model.status.as_deref() == Some("loaded"))
        .filter_map(|model| model.id)
        .collect()
}

/// The model to use when none is named and the server has no default.
pub fn only_model(loaded: Vec<String>, installed: Vec<String>) -> Result<String> {
    match (&loaded[..], &installed[..]) {
        ([only], _) | (_, [only]) => Ok(only.clone()),
        _ => {
            let choice = if installed.is_empty() {
                "none".to_owned()
            } else {
                strings::list(&installed, 10)
            };
            let error = Error::invalid_configuration(
                "This server has no default model. Pass model, or set PICO_MODEL.",
            );
            Err(error
                .with_hint(format!("Its models: {choice}."))
                .ending_job())
        }
    }
}

/// How many tokens llama-server's `/tokenize` makes of `sample`. Nothing is generated.
pub async fn tokenize(pico: &Pico, model: Option<&str>, sample: &str) -> Option<u64> {
    let mut body = Body::default();
    body.set("model", model);
    body.set("content", Some(sample));
    let counted: LlamaTokens = pico
        .look_up(Request::post("/tokenize", &body))
        .await
        .ok()?
        .decode()
        .ok()?;
    Some(counted.tokens.len() as u64)
}

/// A request to `/v1/responses` that writes next to nothing. It is the only way to have Pico count
/// a prompt.
pub fn counting_request(model: Option<&str>, sample: &str) -> Body {
    let mut body = Body::default();
    body.set("model", model);
    let fields = [
        ("input", sample.into()),
        ("max_output_tokens", 1.into()),
        ("tool_choice", "none".into()),
        ("stream", Value::Bool(false)),
    ];
    for (key, value) in fields {
        body.set(key, Some(value));
    }
    body
}

/// The context to plan for: what is configured, but never more than the engine has loaded, because
/// it would cut or refuse the rest.
pub fn planned_context(configured: Option<u64>, loaded: Option<u64>) -> u64 {
    configured
        .into_iter()
        .chain(loaded)
        .min()
        .unwrap_or(USUAL_CONTEXT)
}
