"""Usage: validate_json.py SCHEMA FILE...

Prints a JSON list that has, for each file, the list of its errors. Fails only if the schema itself is not valid, or
a file cannot be parsed.
"""

import json
import re
import sys
from pathlib import Path
from typing import Any

from jsonschema import Draft7Validator

# Both patterns also match any string and put it back, so that nothing inside one is removed.
STRING: str = r'("(?:[^"\\]|\\.)*")'
COMMENT: re.Pattern[str] = re.compile(STRING + r"|//[^\n]*|/\*.*?\*/", re.DOTALL)
TRAILING_COMMA: re.Pattern[str] = re.compile(STRING + r"|,(?=\s*[\]}])")


def load(path: str) -> Any:
    """Reads JSON that may have comments and trailing commas, as a scenario may."""
    text: str = Path(path).read_text(encoding="utf-8-sig")
    return json.loads(TRAILING_COMMA.sub(r"\1", COMMENT.sub(r"\1", text)))


def errors_in(path: str, validator: Draft7Validator) -> list[str]:
    return [f"at {list(error.absolute_path)}: {error.message}" for error in validator.iter_errors(load(path))]


def main() -> None:
    schema: Any = load(sys.argv[1])
    Draft7Validator.check_schema(schema)
    validator: Draft7Validator = Draft7Validator(schema)
    print(json.dumps([errors_in(path, validator) for path in sys.argv[2:]]))


if __name__ == "__main__":
    main()
