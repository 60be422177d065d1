// schemas/ as other languages see it, and the examples that use it.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import Ajv from "ajv/dist/2020.js";

import { binary, python, root, run, startPico } from "./support.js";

const read = (path) => JSON.parse(readFileSync(join(root, path)));

test("Ajv loads every schema and agrees with the samples", () => {
  const ajv = new Ajv({ strictTypes: false, strictTuples: false, keywords: ["tools"] });
  const names = readdirSync(join(root, "schemas"), { recursive: true }).filter((name) => name.endsWith(".json"));
  for (const name of names) ajv.addSchema(read(`schemas/${name}`), name);
  for (const name of names) assert.ok(ajv.getSchema(name));
  for (const [name, groups] of Object.entries(read("tests/data/samples.json"))) {
    for (const [group, samples] of Object.entries(groups)) {
      for (const sample of samples) assert.equal(ajv.validate(name, sample), group === "valid", JSON.stringify([name, sample]));
    }
  }
});

test("Python's jsonschema loads every schema and agrees with the samples", async () => {
  assert.match((await run(python, [join(import.meta.dirname, "check_schemas.py")])).stdout, /^[1-9]\d+ samples agree/);
});

for (const [command, script] of [[python, "examples/python/client.py"], [process.execPath, "examples/typescript/client.ts"]]) {
  test(`${script} gets an answer`, async (t) => {
    const env = { PATH: process.env.PATH, PICO_BASE_URL: (await startPico(t)).url };
    assert.equal((await run(command, [join(root, script), binary], { env })).stdout, "small: Paris\n");
  });
}
