import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

export const root = join(import.meta.dirname, "../..");
export const binary = process.env.BRIDGE_BINARY ?? join(root, "target/debug/pico-ai-bridge");
export const python = process.env.PYTHON ?? "python3";
export const run = promisify(execFile);

const message = { role: "assistant", content: "Paris" };
const replies = {
  "/api/version": { version: "1.4" },
  "/v1/models": { data: [{ id: "small" }] },
  "/api/tags": { models: [] },
  "/v1/chat/completions": { choices: [{ message }] },
  "/v1/responses": { output: [{ type: "message", content: [{ type: "output_text", text: "Paris" }] }] },
  "/api/chat": { message },
};

/** A scripted Pico. The model "missing" fails, and "slow" takes long enough for a progress report. */
export async function startPico(t) {
  const seen = [];
  const server = createServer(async (request, response) => {
    const body = JSON.parse((await text(request)) || "{}");
    seen.push({ ...body, authorization: request.headers.authorization });
    if (body.model === "slow") await sleep(3000);
    response.statusCode = body.model === "missing" ? 404 : 200;
    response.end(JSON.stringify(replies[request.url]));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, seen };
}

export async function serveHttp(t, env) {
  const bridge = spawn(binary, ["serve", "--http", "0"], { env });
  t.after(() => bridge.kill());
  return new URL(String(await once(bridge.stderr, "data")).match(/http:\S+/)[0]);
}

export function scratch(t) {
  const folder = mkdtempSync(join(tmpdir(), "a folder with spaces "));
  t.after(() => rmSync(folder, { recursive: true, maxRetries: 5 }));
  return folder;
}
