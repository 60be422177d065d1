"""Ask a local model a question through the bridge, and check both ends of the call against schemas/.

pip install -r examples/python/requirements.txt
PICO_BASE_URL=http://localhost:11434 python examples/python/client.py [PATH_TO_BINARY]
"""

import asyncio
import json
import os
import sys
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator
from mcp import Client, StdioServerParameters
from referencing import Registry
from referencing.jsonschema import DRAFT202012

SCHEMAS = Path(__file__).resolve().parents[2] / "schemas"
# A $ref names a file beside its own, so each file is registered under its path.
REGISTRY: Registry[Any] = Registry().with_resources(
    (path.relative_to(SCHEMAS).as_posix(), DRAFT202012.create_resource(json.loads(path.read_bytes())))
    for path in SCHEMAS.rglob("*.json")
)


def validator(name: str) -> Draft202012Validator:
    return Draft202012Validator({"$ref": name}, registry=REGISTRY)


async def call(client: Client, tool: str, arguments: dict[str, Any]) -> Any:
    validator(f"tools/{tool}.json").validate(arguments)
    result = await client.call_tool(tool, arguments)
    validator(f"results/{tool}.json").validate(result.structured_content)
    if result.is_error:
        raise RuntimeError(result.structured_content)
    return result.structured_content


async def main(binary: str = "pico-ai-bridge") -> None:
    settings = {name: value for name, value in os.environ.items() if name.startswith("PICO_")}
    async with Client(StdioServerParameters(command=binary, env=settings)) as client:
        model = os.environ.get("PICO_MODEL") or (await call(client, "pico_list_models", {}))["models"][0]["id"]
        arguments = {"model": model, "prompt": "What is the capital of France?", "max_tokens": 40}
        print(f"{model}: {(await call(client, 'pico_chat_completions', arguments))['answer']}")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
