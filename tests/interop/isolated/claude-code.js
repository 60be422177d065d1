// The real Claude Code starts the bridge, against a scripted Messages API. Run it through ./run, which leaves only loopback.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { binary, python, root, run, scratch } from "../support.js";

assert.deepEqual(Object.keys(networkInterfaces()), ["lo"], "this must run in a network namespace of its own");
const claude = join(root, `tests/interop/node_modules/@anthropic-ai/claude-code-linux-${process.arch}/claude`);
const SECRET = "The keeper is Ottoline Quillfeather";

async function listen(t, port, handle) {
  const server = createServer(async (request, response) => handle(request, JSON.parse((await text(request)) || "{}"), response));
  await once(server.listen(port, "127.0.0.1"), "listening");
  t.after(() => new Promise((closed) => server.close(closed).closeAllConnections()));
  return `http://127.0.0.1:${server.address().port}`;
}

async function until(what, condition) {
  for (let tries = 0; !condition(); tries += 1) {
    assert.ok(tries < 1500, `gave up waiting until ${what}`);
    await sleep(20);
  }
}

/** An engine at the usual address. It answers the prompt "hold" only when the test does. */
async function startEngine(t) {
  const engine = { prompts: [], held: null };
  await listen(t, 11434, (request, body, response) => {
    if (request.url !== "/v1/chat/completions") return response.writeHead(404).end();
    const answer = () => response.end(JSON.stringify({ choices: [{ message: { role: "assistant", content: "ANSWER-7341" } }] }));
    engine.prompts.push(body.messages.at(-1).content);
    if (engine.prompts.at(-1) === "hold") engine.held = { answer, socket: request.socket };
    else answer();
  });
  return engine;
}

/** One turn of Claude's as an event stream: a tool call, or else the last word. */
function turn(call, id) {
  const [block, delta] = call
    ? [{ type: "tool_use", id: `toolu_${id}`, name: call.name, input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(call.input) }]
    : [{ type: "text", text: "" }, { type: "text_delta", text: "Done." }];
  const usage = { input_tokens: 1, output_tokens: 1 };
  const events = {
    message_start: { message: { id: `msg_${id}`, type: "message", role: "assistant", model: "scripted", content: [], usage } },
    content_block_start: { index: 0, content_block: block },
    content_block_delta: { index: 0, delta },
    content_block_stop: { index: 0 },
    message_delta: { delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    message_stop: {},
  };
  return Object.entries(events).map(([type, data]) => `event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`).join("");
}

/** A project, and a Claude Code with a home of its own in which Claude makes `calls` and then waits for `beforeEnd`. */
async function setUp(t, calls, beforeEnd = async () => {}) {
  const [project, home, turns] = [scratch(t), scratch(t), []];
  writeFileSync(join(project, "notes.txt"), `${SECRET}.\n`);
  const api = await listen(t, 0, async (request, body, response) => {
    if (!request.url.startsWith("/v1/messages")) return response.writeHead(404).end();
    const call = body.tools?.length ? calls[turns.push(body) - 1] : undefined;
    if (body.tools?.length && !call) await beforeEnd();
    response.writeHead(200, { "content-type": "text/event-stream" }).end(turn(call, turns.length));
  });
  const env = {
    PATH: "/usr/bin:/bin", HOME: home, CLAUDE_CONFIG_DIR: home, TMPDIR: home, ANTHROPIC_BASE_URL: api,
    ANTHROPIC_API_KEY: "dummy", CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1", ENABLE_TOOL_SEARCH: "false",
  };
  const converse = async (flags, more) => {
    const host = spawn(claude, ["-p", "Go.", "--permission-mode", "default", ...flags], { cwd: project, env: { ...env, ...more }, stdio: "ignore" });
    assert.deepEqual(await once(host, "exit"), [0, null]);
  };
  return { project, home, turns, env, converse };
}

/** Runs the command that `config` prints, as a user would. Gives what `config` says besides. */
async function addByCommand({ project, env }, ...flags) {
  const printed = await run(binary, ["config", "claude-code", "--scope", "user", "--base-url", "http://localhost:11434", "--workspace", project, ...flags], { env });
  await run("/bin/sh", ["-c", `claude() { "$CLAUDE" "$@"; }; ${printed.stdout}`], { env: { ...env, CLAUDE: claude } });
  return printed.stderr;
}

const routes = {
  "the command": { server: "mcp__pico-ai-bridge", install: async (t, host) => addByCommand(host).then(() => []) },
  "the plugin": {
    server: "mcp__plugin_pico-ai-bridge_pico-ai-bridge",
    async install(t) {
      const [folder, archive] = [scratch(t), readdirSync(join(root, "dist")).find((name) => name.endsWith("-plugin.zip"))];
      await run(python, ["-m", "zipfile", "-e", join(root, "dist", archive), folder]);
      return ["--plugin-dir", folder];
    },
  },
};

/** The processes of the bridge that run with this home folder. */
function bridges(home) {
  const read = (id, file) => readFileSync(`/proc/${id}/${file}`, "utf8");
  return readdirSync("/proc").filter((id) => {
    try {
      return read(id, "comm").startsWith("pico-ai-bridge") && read(id, "environ").includes(`HOME=${home}\0`);
    } catch {
      return false;
    }
  });
}

for (const [route, { server, install }] of Object.entries(routes)) {
  test(`by ${route}, a file reaches only the engine, and a sent request outlives the host`, async (t) => {
    const engine = await startEngine(t);
    const ask = (input) => ({ name: `${server}__pico_ask`, input });
    const calls = [ask({ prompt: "Who keeps the light?", files: ["notes.txt"] }), ask({ prompt: "hold", wait_seconds: 0 })];
    const host = await setUp(t, calls, () => until("the engine has the request", () => engine.held));
    await host.converse([...(await install(t, host)), "--allowedTools", server]);
    assert.match(JSON.stringify(host.turns[1].messages), /ANSWER-7341/);
    assert.ok(engine.prompts[0].includes(SECRET) && !JSON.stringify(host.turns).includes(SECRET));

    await until("only the worker is left", () => bridges(host.home).length < 2);
    assert.equal(bridges(host.home).length, 1);
    assert.ok(!engine.held.socket.destroyed && !engine.held.socket.readableEnded);
    engine.held.answer();
    await until("no process is left", () => bridges(host.home).length === 0);
  });
}

test("with tool search on, Claude is told when to delegate", async (t) => {
  const host = await setUp(t, []);
  await addByCommand(host);
  await host.converse([], { ENABLE_TOOL_SEARCH: "true" });
  const [{ tools, system, messages }] = host.turns;
  assert.ok(tools.some((tool) => tool.name === "ToolSearch") && !tools.some((tool) => tool.name.endsWith("pico_find") && !tool.defer_loading));
  assert.match(JSON.stringify([system, messages]), /pico_find: the local model answers/);
});

test("the setting and the deny rule that config prints keep a private file from Claude", async (t) => {
  const calls = [];
  const host = await setUp(t, calls);
  calls.push({ name: "Read", input: { file_path: join(host.project, "notes.txt") } });
  calls.push({ name: "mcp__pico-ai-bridge__pico_find", input: { prompt: "Who?", files: ["notes.txt"] } });
  const advice = await addByCommand(host, "--private", host.project);
  writeFileSync(join(host.home, "settings.json"), advice.slice(advice.indexOf("{")));
  await host.converse(["--allowedTools", "mcp__pico-ai-bridge"]);
  const seen = JSON.stringify(host.turns.at(-1).messages);
  assert.ok(/denied/.test(seen) && /private folder/.test(seen) && !seen.includes(SECRET), seen.slice(-1500));
});
