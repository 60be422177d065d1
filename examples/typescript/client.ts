// Asks a local model a question through the bridge, with types generated from schemas/.
//
//     npm ci && npm run check
//     PICO_BASE_URL=http://localhost:11434 node client.ts [PATH_TO_BINARY]
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

import type { Tools } from "./generated/tools.ts";

const settings = Object.entries(process.env).filter(([name]) => name.startsWith("PICO_"));
const env = Object.fromEntries(settings) as Record<string, string>;
const client = new Client({ name: "example", version: "1" });
await client.connect(new StdioClientTransport({ command: process.argv[2] ?? "pico-ai-bridge", env }));

async function call<Name extends keyof Tools>(name: Name, args: Tools[Name]["arguments"]): Promise<Tools[Name]["result"]> {
  const result = await client.callTool({ name, arguments: { ...args } });
  return result.structuredContent as Tools[Name]["result"];
}

try {
  const listing = await call("pico_list_models", {});
  const model = env.PICO_MODEL ?? ("models" in listing ? listing.models[0]?.id : null);
  if (!model) throw new Error(`No model: ${JSON.stringify(listing)}`);

  const result = await call("pico_chat_completions", { model, prompt: "What is the capital of France?", max_tokens: 40 });
  if (!("answer" in result)) throw new Error(JSON.stringify(result));
  console.log(`${model}: ${result.answer.trim()}`);
} finally {
  await client.close();
}
