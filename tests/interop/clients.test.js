// The official clients and the official conformance suite, against the real binary.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import * as v2 from "@modelcontextprotocol/client";
import * as v2Stdio from "@modelcontextprotocol/client/stdio";
import * as v1 from "@modelcontextprotocol/sdk/client/index.js";
import * as v1Stdio from "@modelcontextprotocol/sdk/client/stdio.js";
import * as v1Http from "@modelcontextprotocol/sdk/client/streamableHttp.js";

import { binary, run, scratch, serveHttp, startPico } from "./support.js";

const sdk1 = { ...v1, ...v1Stdio, ...v1Http };
const sdk2 = { ...v2, ...v2Stdio };
const clients = [
  ["sdk 1.x", sdk1],
  ["client 2.x, legacy", sdk2, "legacy", "2025-11-25"],
  ["client 2.x, pinned modern", sdk2, { pin: "2026-07-28" }, "2026-07-28"],
  ["client 2.x, auto-detect", sdk2, "auto", "2026-07-28"],
];

for (const [name, sdk, mode, revision] of clients) {
  for (const transport of ["stdio", "HTTP"]) {
    test(`${name} over ${transport}`, async (t) => {
      const env = { PICO_BASE_URL: (await startPico(t)).url, PICO_WORKSPACE: scratch(t) };
      writeFileSync(join(env.PICO_WORKSPACE, "a.txt"), "text");
      const client = new sdk.Client({ name: "interop", version: "1" }, mode && { versionNegotiation: { mode } });
      t.after(() => client.close());
      await client.connect(
        transport === "stdio"
          ? new sdk.StdioClientTransport({ command: binary, env })
          : new sdk.StreamableHTTPClientTransport(await serveHttp(t, env)),
      );
      assert.equal(client.getNegotiatedProtocolVersion?.(), revision);
      assert.equal((await client.listTools()).tools.length, 13);

      const call = async (name, args, options) => {
        const request = { name, arguments: args };
        const result = await (sdk === sdk1 ? client.callTool(request, undefined, options) : client.callTool(request, options));
        assert.equal(result.isError ?? false, "source" in result.structuredContent);
        return result.structuredContent;
      };
      assert.equal((await call("pico_server_info", {})).version, "1.4");
      assert.equal((await call("pico_list_models", {})).models[0].id, "small");
      assert.equal((await call("pico_responses", { input: "q" })).answer, "Paris");
      assert.equal((await call("pico_ollama_chat", { prompt: "q", raw: true })).body.message.content, "Paris");
      assert.equal((await call("pico_compare_models", { models: ["missing", "a"], prompt: "q" })).results[1].answer, "Paris");
      assert.equal((await call("pico_ask", { prompt: "q", files: ["a.txt"] })).answer, "Paris");
      assert.equal((await call("pico_map", { prompt: "q", files: ["a.txt"] })).rows[0].answer, "Paris");
      assert.equal((await call("pico_job", { job: "none" })).kind, "unknown_job");
      assert.equal((await call("pico_chat_completions", { model: "missing", prompt: "q" })).status, 404);

      const reports = [];
      const onprogress = (report) => reports.push(report.message);
      assert.equal((await call("pico_chat_completions", { model: "slow", prompt: "q" }, { onprogress })).answer, "Paris");
      assert.equal(reports[0], "generating");
    });
  }
}

for (const scenario of ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"]) {
  test(`conformance: ${scenario}`, async (t) => {
    const url = await serveHttp(t, { PICO_BASE_URL: (await startPico(t)).url });
    const suite = join(import.meta.dirname, "node_modules/@modelcontextprotocol/conformance/dist/index.js");
    const flags = ["server", "--url", url.href, "--scenario", scenario];
    const { stdout } = await run(process.execPath, [suite, ...flags], { cwd: scratch(t) });
    assert.match(stdout, /Passed: ([1-9]\d*)\/\1, 0 failed/);
  });
}
