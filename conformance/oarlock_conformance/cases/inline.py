"""A row as text, with one line a value. TOML writers give each number a line of its own."""

import json
import re
from collections.abc import Mapping
from typing import Any


def row_text(fields: Mapping[str, Any]) -> str:
    """The keys are written as they are, so they may be dotted."""
    return "\n[[case]]\n" + "".join(f"{key} = {_inline(value)}\n" for key, value in fields.items())


def _key(name: str) -> str:
    return name if re.fullmatch(r"\w+", name) else json.dumps(name)


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        pairs = [f"{_key(key)} = {_inline(entry)}" for key, entry in value.items()]
        return "{ " + ", ".join(pairs) + " }"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    return repr(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)
