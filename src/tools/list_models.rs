//! `pico_list_models`: both listings, merged or raw, and on request each model's capabilities.

use indexmap::IndexMap;

use super::{Call, Output};
use crate::{
    api::models::{self, MODELS_PATH, SHOW_PATH, TAGS_PATH},
    contract::{
        Checked,
        arguments::ListModels,
        error::Result,
        replies::{ModelIds, Show, TagNames},
        results::{Capabilities, ContextLength, Model, ModelList, PartialError, RawModelList},
    },
    pico::{Reply, Request},
};

pub async fn run(call: Call<'_>, arguments: ListModels) -> Result<Output> {
    if arguments.raw {
        return raw(call, arguments.include_capabilities).await;
    }
    let list = list(call, arguments.include_capabilities).await?;
    Ok(if list.partial_errors.len() == 2 {
        Output::failure("Both model listings failed.", list)
    } else {
        Output::success(list)
    })
}

pub async fn list(call: Call<'_>, include_capabilities: bool) -> Result<ModelList> {
    let (served, tags) = both_listings(call).await?;
    let mut partial_errors = Vec::new();
    let served = listing(served, MODELS_PATH, &mut partial_errors)?;
    let tags = listing(tags, TAGS_PATH, &mut partial_errors)?;
    let mut list = ModelList {
        models: models::merge(served, tags),
        partial_errors,
    };
    if include_capabilities {
        for model in &mut list.models {
            add_capabilities(call, model).await?;
        }
    }
    Ok(list)
}

async fn both_listings(call: Call<'_>) -> Result<(Reply, Reply)> {
    Ok((
        call.send(Request::get(MODELS_PATH)).await?,
        call.send(Request::get(TAGS_PATH)).await?,
    ))
}

/// An HTTP error counts as an empty listing, because the other one may work.
fn listing<T: Checked + Default>(
    reply: Reply,
    path: &str,
    errors: &mut Vec<PartialError>,
) -> Result<T> {
    reply.success().map_or_else(
        |error| {
            errors.push(PartialError {
                path: path.into(),
                error,
            });
            Ok(T::default())
        },
        Reply::decode,
    )
}

async fn add_capabilities(call: Call<'_>, model: &mut Model) -> Result<()> {
    let name = model
        .name
        .as_ref()
        .or(model.id.as_ref())
        .map_or("", String::as_str);
    match show(call, name).await?.success() {
        Ok(reply) => {
            let show: Show = reply.decode()?;
            model.context_length = Some(ContextLength(models::context_length(&show)));
            model.capabilities = Some(Capabilities(show.capabilities));
        }
        Err(error) => model.capabilities_error = Some(error),
    }
    Ok(())
}

async fn raw(call: Call<'_>, include_capabilities: bool) -> Result<Output> {
    let (served, tags) = both_listings(call).await?;
    let mut all_succeeded = served.is_success() && tags.is_success();
    let mut api_show = None;
    if include_capabilities {
        let ids = peek::<ModelIds>(&served)?
            .data
            .into_iter()
            .flatten()
            .map(|model| model.id);
        let names = peek::<TagNames>(&tags)?
            .models
            .into_iter()
            .map(|model| model.name);
        let shown = api_show.insert(IndexMap::new());
        for name in models::distinct_names(ids.chain(names)) {
            let reply = show(call, &name).await?;
            all_succeeded &= reply.is_success();
            shown.insert(name, reply.raw());
        }
    }
    let list = RawModelList {
        v1_models: served.raw(),
        api_tags: tags.raw(),
        api_show,
    };
    Ok(if all_succeeded {
        Output::success(list)
    } else {
        Output::failure("Pico answered a request with an error.", list)
    })
}

fn peek<T: Checked + Default>(reply: &Reply) -> Result<T> {
    if reply.is_success() {
        reply.peek()
    } else {
        Ok(T::default())
    }
}

async fn show(call: Call<'_>, name: &str) -> Result<Reply> {
    call.send(Request::post(SHOW_PATH, &models::show_body(name)))
        .await
}
