"""Python's jsonschema loads every file under schemas/ and agrees with the shared samples."""

import json
import sys
from pathlib import Path

from jsonschema import Draft202012Validator

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "examples/python"))

from client import SCHEMAS, validator

for path in SCHEMAS.rglob("*.json"):
    Draft202012Validator.check_schema(json.loads(path.read_bytes()))
checked = 0
for name, groups in json.loads((ROOT / "tests/data/samples.json").read_bytes()).items():
    for group, samples in groups.items():
        for sample in samples:
            assert validator(name).is_valid(sample) == (group == "valid"), (name, sample)
            checked += 1
print(f"{checked} samples agree")
