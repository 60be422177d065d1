// Writes generated/: a type for each tool's arguments and result, and a map from tool names to both.
import { mkdir, readFile, readdir, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";

import { compile } from "json-schema-to-typescript";

const schemas = join(import.meta.dirname, "../../schemas");
const generated = join(import.meta.dirname, "generated");

async function translate(folder: string, file: string): Promise<string> {
  // A tool's allOf holds its shared arguments, and rules across arguments, which types cannot state.
  const schema = { ...JSON.parse(await readFile(join(schemas, folder, file), "utf8")), title: "Root" };
  const shared = (schema.allOf ?? []).filter((entry: object) => "$ref" in entry);
  delete schema.allOf;
  if (folder === "tools" && shared.length > 0) schema.allOf = shared;
  const module = `${folder}_${basename(file, ".json")}.ts`;
  // Closed result types let `"answer" in result` tell a success from an error.
  const options = { cwd: join(schemas, folder), additionalProperties: folder === "tools" };
  await writeFile(join(generated, module), await compile(schema, "Root", options));
  return `import("./${module}").Root`;
}

await mkdir(generated, { recursive: true });
let tools = "";
for (const file of await readdir(join(schemas, "tools"))) {
  const [argumentsType, resultType] = [await translate("tools", file), await translate("results", file)];
  tools += `  ${basename(file, ".json")}: { arguments: ${argumentsType}; result: ${resultType} };\n`;
}
await writeFile(join(generated, "tools.ts"), `export interface Tools {\n${tools}}\n`);
