"""Every rule and case as JSON, with a schema, for those who load the cases themselves."""

from collections.abc import Sequence
from typing import Any, Literal

import msgspec

from oarlock_conformance.cases.case import Case
from oarlock_conformance.worker.layouts import LAYOUTS
from oarlock_conformance.worker.wire import DTYPES
from oarlock_reference import RULES


class ExportedRule(msgspec.Struct):
    id: str
    category: str
    origin: str
    statement: str


class Export(msgspec.Struct):
    """Every rule and case of Oarlock's conformance suite."""

    format: Literal[1]
    rules: list[ExportedRule]
    cases: list[Case]


def export_files(cases: Sequence[Case]) -> dict[str, str]:
    """The text of each file, by its name."""
    rules = [ExportedRule(r.id, r.category, r.origin, r.statement) for r in RULES.values()]
    contents = {"cases.json": Export(1, rules, list(cases)), "schema.json": _schema()}
    return {
        name: msgspec.json.format(msgspec.json.encode(content), indent=1).decode()
        for name, content in contents.items()
    }


def _schema() -> dict[str, Any]:
    def only(*optional: str, **properties: Any) -> dict[str, Any]:
        return {
            "type": "object",
            "properties": properties,
            "required": [name for name in properties if name not in optional],
            "additionalProperties": False,
        }

    value = {"$ref": "#/$defs/Value"}
    values = {"type": "array", "items": value}
    named = {"type": "object", "additionalProperties": value}
    schema = msgspec.json.schema(Export)
    schema["$schema"] = "https://json-schema.org/draft/2020-12/schema"
    schema["$defs"]["Case"]["properties"]["args"] = named
    schema["$defs"]["Case"]["properties"]["before"] = {"anyOf": [named, {"type": "null"}]}
    schema["$defs"]["Outcome"]["properties"]["result"] = value
    schema["$defs"]["Value"] = {
        "anyOf": [
            {"type": ["null", "boolean", "number", "string"]},
            only(
                *("layout", "object", "within", "cycle"),
                dtype={"enum": DTYPES},
                shape=values,
                hex={"type": "string", "description": "Little-endian items in C order."},
                layout={"enum": list(LAYOUTS)},
                object={"type": "integer", "description": "Equal numbers mark one object."},
                within=only(**{key: {"type": "integer"} for key in ("buffer", "size", "offset")}),
                cycle={"const": True, "description": "The items repeat to fill the shape."},
            ),
            values,
            only(tuple=values),
            only(map=named),
            only(int={"type": "string", "pattern": "^-?[0-9]+$"}),
        ]
    }
    return schema
