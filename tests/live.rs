//! The live suite: `PICO_BASE_URL=http://localhost:11434 cargo test --test live`.
//! It asks real models, so `cargo test` alone does not run it. `CONTRIBUTING.md` lists its settings.

mod support;

use std::{env, sync::Arc, time::Duration};

use libtest_mimic::{Arguments, Trial};
use support::*;

const APIS: [&str; 3] = ["chat_completions", "responses", "ollama"];
const QUESTION: &str = "What is the capital of France?";

/// The server, and which model plays which role on it.
struct Server {
    url: String,
    is_pico: bool,
    has_ollama_routes: bool,
    /// Every distinct model that has a role; never empty.
    models: Vec<String>,
    tools: Vec<String>,
    vision: Vec<String>,
    thinking: Vec<String>,
    broken: Vec<String>,
}

fn main() -> std::process::ExitCode {
    let server = Arc::new(Server::discover());
    println!(
        "Testing {} at {} with {:?}",
        if server.is_pico {
            "Pico"
        } else {
            "another engine"
        },
        server.url,
        server.models
    );
    let mut trials = Vec::new();
    let mut add = |name: &str, models: &[String], applies: bool, test: fn(&Server, &str)| {
        if models.is_empty() {
            trials.push(
                Trial::test(format!("{name} (skipped: no model has this role)"), || {
                    Err("no model".into())
                })
                .with_ignored_flag(true),
            );
        }
        for model in models {
            let server = server.clone();
            let model = model.clone();
            let skipped = if applies {
                ""
            } else {
                " (skipped: not for this engine)"
            };
            let trial = Trial::test(format!("{name} [{model}]{skipped}"), move || {
                test(&server, &model);
                Ok(())
            });
            trials.push(trial.with_ignored_flag(!applies));
        }
    };
    let first = &server.models[..1];
    add("listing", first, true, listing);
    add("generation", &server.models, true, generation);
    add("modern era", first, true, modern_era);
    add("accepted options", first, true, accepted_options);
    add("comparison", first, true, comparison);
    add("unknown model", first, true, |server, _| {
        errors(
            server,
            "no-such-model-anywhere",
            server.is_pico.then_some(404),
        )
    });
    add("delegation", first, true, delegation);
    add("tool calls", &server.tools, true, tool_calls);
    add("vision", &server.vision, true, vision);
    add(
        "thinking",
        &server.thinking,
        server.has_ollama_routes,
        thinking,
    );
    add("broken model", &server.broken, true, broken_model);
    add("pico only", first, server.is_pico, pico_only);
    add("recovery after a timeout", first, true, recovery);
    libtest_mimic::run(
        &Arguments {
            test_threads: Some(1),
            ..Arguments::from_args()
        },
        trials,
    )
    .exit_code()
}

impl Server {
    fn discover() -> Self {
        let url = env::var("PICO_BASE_URL").expect("set PICO_BASE_URL to the server to test");
        let mut bridge = setup(&url).start();
        let info = bridge.call("pico_server_info", json!({}));
        assert!(info["source"] != "bridge", "{info}");
        let is_pico = format!("{} {}", info["name"], info["bundle_identifier"])
            .to_lowercase()
            .contains("pico");
        let role = |name: &str, on_pico: &str| {
            let given = env::var(name).unwrap_or_else(|_| {
                if is_pico {
                    on_pico.to_owned()
                } else {
                    String::new()
                }
            });
            given
                .split(',')
                .map(str::trim)
                .filter(|model| !model.is_empty())
                .map(str::to_owned)
                .collect::<Vec<_>>()
        };
        let tools = role("PICO_TEST_TOOLS_MODEL", "Qwen3-VL-2B-Instruct-4bit");
        let vision = role("PICO_TEST_VISION_MODEL", "Qwen3-VL-2B-Instruct-4bit");
        let thinking = role("PICO_TEST_THINKING_MODELS", "LFM2.5-1.2B-Thinking-4bit");
        let with_roles = [
            role("PICO_MODEL", ""),
            tools.clone(),
            vision.clone(),
            thinking.clone(),
        ]
        .concat();
        let mut models: Vec<String> = indexmap::IndexSet::<_>::from_iter(with_roles)
            .into_iter()
            .collect();
        assert!(
            !is_pico || models.len() >= 2,
            "on Pico the roles need at least two different models"
        );
        if models.is_empty() {
            models.push(first_model_that_chats(&mut bridge));
        }
        let broken = role("PICO_TEST_BROKEN_MODEL", "");
        Self {
            url,
            is_pico,
            has_ollama_routes: info["reachable"] == true,
            models,
            tools,
            vision,
            thinking,
            broken,
        }
    }

    fn start(&self, setup: Setup) -> Bridge {
        let mut bridge = setup.start();
        bridge.patience = Duration::from_secs(1800);
        bridge
    }

    fn bridge(&self) -> Bridge {
        self.start(setup(&self.url))
    }

    fn apis(&self) -> &[&str] {
        &APIS[..if self.has_ollama_routes { 3 } else { 2 }]
    }

    /// A Mac has the speed for a thinking model to finish. A stand-in on a CPU does not.
    fn tokens(&self) -> u64 {
        if self.is_pico { 4096 } else { 32 }
    }

    /// One generation, with `more` in the API's own terms.
    fn call(
        &self,
        api: &str,
        model: &str,
        prompt: Option<&str>,
        more: Value,
    ) -> (&'static str, Value) {
        let (tool, prompt_key, limits) = match api {
            "chat_completions" => (
                CHAT,
                "prompt",
                json!({"temperature": 0, "max_tokens": self.tokens()}),
            ),
            "responses" => (
                "pico_responses",
                "input",
                json!({"temperature": 0, "max_output_tokens": self.tokens()}),
            ),
            _ => (
                "pico_ollama_chat",
                "prompt",
                json!({"options": {"temperature": 0, "num_predict": self.tokens()}}),
            ),
        };
        let mut arguments = with(&with(&limits, json!({"model": model})), more);
        prompt.inspect(|prompt| arguments[prompt_key] = json!(prompt));
        (tool, arguments)
    }

    #[track_caller]
    fn generate(&self, api: &str, model: &str, prompt: Option<&str>, more: Value) -> Value {
        let (tool, arguments) = self.call(api, model, prompt, more);
        let mut bridge = self.bridge();
        let result = bridge.call(tool, arguments.clone());
        assert!(
            result.get("source").is_none(),
            "{tool} {arguments} failed: {result}"
        );
        bridge.finish();
        result
    }

    fn compare(&self, bridge: &mut Bridge, models: Value, more: Value) -> Vec<Value> {
        let arguments = with(
            &json!({"models": models, "temperature": 0, "max_tokens": self.tokens()}),
            more,
        );
        bridge.call("pico_compare_models", arguments)["results"]
            .as_array()
            .unwrap()
            .clone()
    }
}

/// An engine also lists its embedding models.
fn first_model_that_chats(bridge: &mut Bridge) -> String {
    bridge.patience = Duration::from_secs(1800);
    let listed = bridge.call("pico_list_models", json!({}));
    let mut names = listed["models"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|model| model["id"].as_str());
    let chats = |name: &&str| {
        bridge.call(
            CHAT,
            json!({"model": name, "prompt": "hi", "max_tokens": 1}),
        )["source"]
            .is_null()
    };
    names
        .find(chats)
        .unwrap_or_else(|| panic!("no listed model can chat: {listed}"))
        .to_owned()
}

fn setup(url: &str) -> Setup {
    Setup::at(url).env(
        "PICO_API_KEY",
        &env::var("PICO_API_KEY").unwrap_or_default(),
    )
}

#[track_caller]
fn assert_wrote(result: &Value) {
    assert!(
        ["answer", "reasoning"].iter().any(|field| result[field]
            .as_str()
            .is_some_and(|text| !text.trim().is_empty())),
        "{result}"
    );
}

fn listing(server: &Server, _: &str) {
    let mut bridge = server.bridge();
    let listed =
        bridge.call("pico_list_models", json!({"include_capabilities": true}))["models"].take();
    for model in &server.models {
        let is_it =
            |entry: &&Value| entry["id"] == *model || entry["id"] == format!("{model}:latest");
        let entry = listed
            .as_array()
            .unwrap()
            .iter()
            .find(is_it)
            .unwrap_or_else(|| panic!("{model} is not listed"));
        assert!(
            !server.has_ollama_routes
                || entry["name"].is_string() && entry["capabilities"].is_array(),
            "{entry}"
        );
    }
    assert_eq!(
        bridge.call("pico_list_models", json!({"raw": true}))["v1_models"]["status"],
        200
    );
    assert_eq!(
        bridge.call("pico_server_info", json!({"raw": true}))["status"] == 200,
        server.has_ollama_routes
    );
}

fn generation(server: &Server, model: &str) {
    for api in server.apis() {
        assert_wrote(&server.generate(api, model, Some(QUESTION), json!({})));
        assert!(
            server.generate(api, model, Some(QUESTION), json!({"raw": true}))["body"].is_object()
        );
    }
}

fn modern_era(server: &Server, model: &str) {
    let mut bridge = setup(&server.url).spawn();
    bridge.patience = Duration::from_secs(1800);
    assert_eq!(
        bridge.exchange(&modern(request(1, "server/discover", json!({}))))["result"]["supportedVersions"],
        json!(["2026-07-28"])
    );
    assert_eq!(
        bridge.exchange(&modern(request(2, "tools/list", json!({}))))["result"]["tools"]
            .as_array()
            .unwrap()
            .len(),
        6
    );
    for api in server.apis() {
        let (tool, arguments) = server.call(api, model, Some(QUESTION), json!({}));
        bridge.send(&modern(call_message(3, tool, arguments)));
        assert_wrote(&bridge.result(3, tool));
    }
}

/// Shows only that the server takes each field. The scripted tests check what is sent.
fn accepted_options(server: &Server, model: &str) {
    let schema =
        json!({"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]});
    for (api, more) in [
        (
            "chat_completions",
            json!({"system": "Reply in JSON.", "response_format": {"type": "json_object"}, "extra": {"seed": 1}}),
        ),
        (
            "responses",
            json!({"instructions": "Reply in JSON.", "json_schema": schema, "json_schema_name": "city"}),
        ),
        (
            "ollama",
            json!({"system": "Reply in JSON.", "format": "json", "keep_alive": "5m"}),
        ),
    ] {
        if server.apis().contains(&api) {
            assert_wrote(&server.generate(api, model, Some(QUESTION), more));
        }
    }
}

fn comparison(server: &Server, model: &str) {
    let mut bridge = server.bridge();
    let models = json!([model, server.models.last()]);
    for api in server.apis() {
        for input in [
            json!({"prompt": QUESTION}),
            json!({"messages": [{"role": "user", "content": QUESTION}]}),
        ] {
            server
                .compare(
                    &mut bridge,
                    models.clone(),
                    with(&input, json!({"api": api})),
                )
                .iter()
                .for_each(assert_wrote);
        }
        let raw = server.compare(
            &mut bridge,
            models.clone(),
            json!({"api": api, "prompt": QUESTION, "raw": true}),
        );
        assert_eq!(pluck(&raw.into(), "status"), json!([200, 200]));
    }
}

/// The error is the same in both modes, and is what a direct request gets.
fn errors(server: &Server, model: &str, status: Option<u64>) {
    let mut bridge = server.bridge();
    for (api, path) in
        server
            .apis()
            .iter()
            .zip(["/v1/chat/completions", "/v1/responses", "/api/chat"])
    {
        let (tool, arguments) = server.call(api, model, Some("hi"), json!({}));
        let error = bridge.call(tool, arguments.clone());
        assert!(
            error["source"] == "pico" && status.is_none_or(|status| error["status"] == status),
            "{error}"
        );
        assert_eq!(
            bridge.call(tool, with(&arguments, json!({"raw": true}))),
            error
        );
        let input = if *api == "responses" {
            json!({"input": "hi"})
        } else {
            json!({"messages": [{"role": "user", "content": "hi"}]})
        };
        let direct = post_directly(
            server,
            path,
            &with(&input, json!({"model": model, "stream": false})),
        );
        assert_eq!(
            json!([direct.status, parsed(&direct.body)]),
            json!([error["status"], error["body"]])
        );
    }
}

fn parsed(body: &[u8]) -> Value {
    serde_json::from_slice(body).unwrap_or_else(|_| String::from_utf8_lossy(body).into())
}

fn post_directly(server: &Server, path: &str, body: &Value) -> Reply {
    #[allow(deprecated, reason = "ring is the only provider here")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let url = format!(
        "{}{path}",
        server.url.trim_end_matches('/').trim_end_matches("/v1")
    );
    let mut request = reqwest::Client::builder()
        .no_proxy()
        .build()
        .unwrap()
        .post(url)
        .header("content-type", "application/json");
    if let Ok(key) = env::var("PICO_API_KEY") {
        request = request.bearer_auth(key);
    }
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap()
        .block_on(async {
            let response = request.body(body.to_string()).send().await.unwrap();
            Reply::text(response.status().as_u16(), response.bytes().await.unwrap())
        })
}

fn broken_model(server: &Server, model: &str) {
    errors(server, model, None);
    let rows = server.compare(
        &mut server.bridge(),
        json!([model, server.models[0]]),
        json!({"prompt": QUESTION}),
    );
    assert_eq!(rows[0]["error"]["source"], "pico");
    assert_wrote(&rows[1]);
}

fn delegation(server: &Server, model: &str) {
    let log: String = (0..20)
        .map(|index| format!("10:{index:02} request {} ok\n", index * 7919))
        .collect();
    let folder = Folder::with(&[
        ("app.log", &log),
        ("reviews.txt", "I love it.\nIt broke at once.\n"),
    ]);
    let mut bridge = server.start(
        setup(&server.url)
            .workspace(&folder)
            .env("PICO_MODEL", model),
    );
    let context = if server.is_pico { 4096 } else { 400 };
    // In prose a tiny model runs on until it is cut off, and such an answer fails.
    let schema = json!({"type": "object", "properties": {"yes": {"type": "boolean"}}, "required": ["yes"], "additionalProperties": false});
    let ask = json!({"prompt": "Did every request succeed?", "files": ["app.log"], "temperature": 0, "json_schema": schema});
    let mut result = bridge.call(
        "pico_ask",
        with(&ask, json!({"context_tokens": context, "wait_seconds": 0})),
    );
    while result["status"] == "running" {
        result = bridge.call("pico_job", json!({"job": result["job"]}));
    }
    assert!(
        result["bytes_read"] == log.len()
            && (server.is_pico || result["requests"].as_u64() > Some(2)),
        "{result}"
    );
    assert!(result["json"]["yes"].is_boolean(), "{result}");

    let map = json!({"prompt": "Is the customer happy?", "files": ["reviews.txt"], "each": "line", "temperature": 0, "json_schema": schema, "output": "rows", "wait_seconds": 1500});
    assert_eq!(
        bridge.call("pico_map", map.clone())["succeeded"],
        2,
        "{}",
        folder.read("rows")
    );
    assert!(folder.rows("rows")[1]["json"]["yes"].is_boolean());
    assert_eq!(bridge.call("pico_map", map)["resumed"], 2);
}

fn tool_calls(server: &Server, model: &str) {
    let parameters =
        json!({"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]});
    let function = json!({"name": "get_weather", "description": "Gets the weather in a city.", "parameters": parameters});
    let question = "What is the weather in Tokyo?";
    let weather = r#"{"temperature_c": 20}"#;
    let user = json!({"role": "user", "content": question});
    for api in server.apis() {
        let tool = if *api == "responses" {
            with(&function, json!({"type": "function"}))
        } else {
            json!({"type": "function", "function": function})
        };
        let result = server.generate(api, model, Some(question), json!({"tools": [tool]}));
        let call = &result[if *api == "responses" {
            "function_calls"
        } else {
            "tool_calls"
        }][0];
        assert!(
            call["name"] == "get_weather"
                && call["arguments"]["city"]
                    .as_str()
                    .is_some_and(|city| city.contains("Tokyo")),
            "{result}"
        );

        // Ollama's own API wants an object here. Pico wants a string everywhere.
        let arguments = if *api == "ollama" && !server.is_pico {
            call["arguments"].clone()
        } else {
            call["arguments"].to_string().into()
        };
        let replay = if *api == "responses" {
            let called = json!({"type": "function_call", "call_id": "call_1", "name": "get_weather", "arguments": arguments});
            json!({"input": [user, called, {"type": "function_call_output", "call_id": "call_1", "output": weather}]})
        } else {
            let called = json!({"id": "call_1", "type": "function", "function": {"name": "get_weather", "arguments": arguments}});
            json!({"messages": [user, {"role": "assistant", "content": "", "tool_calls": [called]}, {"role": "tool", "tool_call_id": "call_1", "content": weather}]})
        };
        assert_says(
            &server.generate(api, model, None, with(&replay, json!({"tools": [tool]})))["answer"],
            "20",
        );
    }
}

fn vision(server: &Server, model: &str) {
    let folder = Folder::new();
    let mut image = Vec::new();
    let mut encoder = png::Encoder::new(&mut image, 64, 64);
    encoder.set_color(png::ColorType::Rgb);
    encoder
        .write_header()
        .unwrap()
        .write_image_data(&[255, 0, 0].repeat(64 * 64))
        .unwrap();
    let images = json!({"images": [folder.write("square.png", image)]});
    let question = "What colour is this image?";
    for api in server.apis() {
        let answer = server.generate(api, model, Some(question), images.clone())["answer"].take();
        assert_says(&answer.as_str().unwrap().to_lowercase().into(), "red");
        assert_wrote(&server.generate(api, model, None, images.clone()));
    }
    let other = server
        .tools
        .first()
        .filter(|_| server.is_pico)
        .map_or(model, String::as_str);
    server
        .compare(
            &mut server.bridge(),
            json!([model, other]),
            with(&images, json!({"prompt": question})),
        )
        .iter()
        .for_each(assert_wrote);
}

fn thinking(server: &Server, model: &str) {
    let thought = server.generate("ollama", model, Some(QUESTION), json!({"think": true}));
    assert_wrote(&thought);
    // Pico was seen to return no reasoning with `think: true`.
    assert!(server.is_pico || thought["reasoning"] != "", "{thought}");
    let split = server.generate("ollama", model, Some(QUESTION), json!({"think": false}));
    assert!(
        !regex::Regex::new("(?s)<think>.*</think>")
            .unwrap()
            .is_match(split["answer"].as_str().unwrap()),
        "{split}"
    );
    assert_eq!(
        server.generate(
            "ollama",
            model,
            Some(QUESTION),
            json!({"think": false, "split_thinking": false})
        )["reasoning"],
        ""
    );
}

fn pico_only(server: &Server, model: &str) {
    let mut bridge = server.bridge();
    assert!(bridge.call("pico_server_info", json!({}))["bundle_identifier"].is_string());
    let first = server.generate(
        "responses",
        model,
        Some(QUESTION),
        json!({"reasoning_effort": "low"}),
    );
    assert_wrote(&server.generate(
        "responses",
        model,
        Some("And of Italy?"),
        json!({"previous_response_id": first["response_id"]}),
    ));
    let (tool, arguments) = server.call(
        "responses",
        model,
        Some(QUESTION),
        json!({"reasoning_effort": "no-such-effort"}),
    );
    assert_eq!(bridge.call(tool, arguments)["status"], 400);
}

/// A proxy counts the requests that the server has at once.
fn recovery(server: &Server, model: &str) {
    let upstream = Server::discover();
    let proxy = Pico::answering(move |seen| {
        // The timeout must strike even if the model is very fast.
        std::thread::sleep(Duration::from_millis(1100));
        post_directly(&upstream, &seen.path, &seen.body)
    });
    let mut bridge = server.start(proxy.bridge().permits(2).env("PICO_TIMEOUT_MS", "1000"));
    let rows = server.compare(
        &mut bridge,
        json!([model, server.models.last()]),
        json!({"prompt": QUESTION}),
    );
    assert_eq!(
        (
            &rows[0]["error"]["kind"],
            proxy.count(),
            proxy.most_at_once()
        ),
        (&json!("timeout"), 2, 1)
    );
    assert_wrote(&server.generate("chat_completions", model, Some(QUESTION), json!({})));
    bridge.finish();
}
