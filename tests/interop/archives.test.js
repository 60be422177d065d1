// The archives that scripts/package left in dist/, started as their hosts would start them.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { cpSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join, sep } from "node:path";
import { test } from "node:test";

import { getMcpConfigForManifest, replaceVariables, validateManifest } from "@anthropic-ai/mcpb";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

import { binary, python, root, run, scratch, startPico } from "./support.js";

const read = (...path) => JSON.parse(readFileSync(join(...path)));
const { version } = read(root, "packaging/mcpb/manifest.json");
const dist = join(root, "dist");
const archive = (suffix) => join(dist, readdirSync(dist).find((name) => name.includes(`-${version}-`) && name.endsWith(suffix)));

/** Python's zipfile drops the run bits, as Claude Desktop has been seen to. */
async function unpack(t, suffix) {
  const folder = scratch(t);
  await run(python, ["-m", "zipfile", "-e", archive(suffix), folder]);
  return folder;
}

function project(t) {
  const folder = scratch(t);
  writeFileSync(join(folder, "a.txt"), "text");
  return folder;
}

/** The number of tools, after a call that proves that the settings arrived. */
async function tryServer(server) {
  const client = new Client({ name: "host", version: "1" });
  await client.connect(new StdioClientTransport({ ...server, env: { PATH: "", ...server.env } }));
  try {
    const count = (await client.listTools()).tools.length;
    const [name, more] = count > 6 ? ["pico_ask", { files: ["a.txt"] }] : ["pico_chat_completions", {}];
    assert.equal((await client.callTool({ name, arguments: { prompt: "q", ...more } })).structuredContent.answer, "Paris");
    return count;
  } finally {
    await client.close();
  }
}

function pluginServer(folder, projectFolder, settings) {
  const manifest = read(folder, ".claude-plugin/plugin.json");
  const values = Object.entries(manifest.userConfig).map(([key, option]) => [key, settings[key] ?? option.default]);
  const given = values.filter(([, value]) => value !== undefined).map(([key, value]) => [`user_config.${key}`, String(value)]);
  const variables = { CLAUDE_PLUGIN_ROOT: folder, CLAUDE_PROJECT_DIR: projectFolder, ...Object.fromEntries(given) };
  return replaceVariables(manifest.mcpServers["pico-ai-bridge"], variables);
}

test("the checksums are right, and the plain archive holds a binary that runs alone", async (t) => {
  const sums = readFileSync(archive(".sha256"), "utf8").trim().split("\n").map((line) => line.split("  "));
  assert.equal(sums.length, 3);
  for (const [sum, name] of sums) assert.equal(createHash("sha256").update(readFileSync(join(dist, name))).digest("hex"), sum);
  const folder = scratch(t);
  await run(python, ["-m", "tarfile", "-e", archive(".tar.gz"), folder]);
  assert.equal(await tryServer({ command: join(folder, "pico-ai-bridge"), env: { PICO_BASE_URL: (await startPico(t)).url } }), 6);
});

test("the Desktop extension is valid, and starts with its optional settings unset or set", async (t) => {
  const [pico, folder] = [await startPico(t), await unpack(t, ".mcpb")];
  assert.ok(validateManifest(join(folder, "manifest.json")));
  const host = { manifest: read(folder, "manifest.json"), extensionPath: folder, systemDirs: {}, pathSeparator: sep };
  const start = async (more) => tryServer(await getMcpConfigForManifest({ ...host, userConfig: { base_url: pico.url, ...more } }));
  assert.equal(await start({}), 6);
  assert.equal(await start({ api_key: "", model: "", workspace: [] }), 6);
  assert.equal(pico.seen.at(-1).authorization, undefined);
  assert.equal(await start({ api_key: "key", model: "m", timeout_ms: 60000, workspace: [project(t), scratch(t)] }), 13);
  assert.deepEqual([pico.seen.at(-1).authorization, pico.seen.at(-1).model], ["Bearer key", "m"]);
});

test("the plugin's workspace is the project's folder unless one is set", async (t) => {
  const [{ url }, folder] = [await startPico(t), await unpack(t, "-plugin.zip")];
  assert.equal(pluginServer(folder, "", {}).env.PICO_BASE_URL, "http://localhost:11434");
  assert.equal(await tryServer(pluginServer(folder, project(t), { base_url: url })), 13);
  assert.equal(await tryServer(pluginServer(folder, project(t), { base_url: url, api_key: "", model: "", workspace: "" })), 13);
  assert.equal(await tryServer(pluginServer(folder, scratch(t), { base_url: url, workspace: project(t) })), 13);
});

test("the marketplace's plugin uses an installed binary, or says how to get one", { skip: process.platform === "win32" }, async (t) => {
  const server = pluginServer(join(root, "packaging/plugin"), project(t), { base_url: (await startPico(t)).url });
  const env = { ...server.env, PATH: "/nowhere", HOME: scratch(t) };
  await assert.rejects(run(server.command, server.args, { env, timeout: 10000 }), /cargo install --locked/);
  mkdirSync(join(env.HOME, ".cargo/bin"), { recursive: true });
  cpSync(binary, join(env.HOME, ".cargo/bin/pico-ai-bridge"));
  assert.equal(await tryServer({ ...server, env }), 13);
});

test("the registry's entry points at the extension in the repository's release", async () => {
  const repository = "https://example.invalid/owner/name";
  const { stdout } = await run(python, [join(root, "scripts/server-json"), repository, archive(".mcpb")]);
  const { name, packages } = JSON.parse(stdout);
  const [sum, file] = readFileSync(archive(".sha256"), "utf8").split("\n").find((line) => line.endsWith(".mcpb")).split("  ");
  assert.equal(name, "io.github.owner/pico-ai-bridge");
  assert.deepEqual([packages[0].identifier, packages[0].fileSha256], [`${repository}/releases/download/v${version}/${file}`, sum]);
});
