"""`oarlock rules` and `oarlock export`: the rules and cases themselves, with nothing run."""

from pathlib import Path
from typing import Any, Literal

import msgspec

from oarlock_conformance.cases import Case, check_operators
from oarlock_conformance.files import write_text
from oarlock_conformance.loader import load_cases
from oarlock_conformance.reports.terminal import new_console
from oarlock_conformance.worker.wire import DTYPES, LAYOUTS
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


def show_rules(op: str | None) -> None:
    if op not in (None, "call"):
        check_operators([op])
    rows: dict[str | None, dict[str, None]] = {}
    for case in load_cases():
        first = case.expect["original"].outcomes[0]
        rows.setdefault(first.error, {})[case.id.partition("[")[0]] = None
    console = new_console()
    for rule in RULES.values():
        if op in (None, rule.op):
            console.print(f"{rule.id} ({rule.origin}, {rule.category})", style="bold")
            console.print(f"  {rule.statement}", soft_wrap=True)
            console.print("".join(f"    {row}\n" for row in rows[rule.id]), soft_wrap=True)


def export(folder: Path) -> None:
    rules = [ExportedRule(r.id, r.category, r.origin, r.statement) for r in RULES.values()]
    cases = load_cases()
    for name, content in [("cases.json", Export(1, rules, cases)), ("schema.json", _schema())]:
        write_text(
            folder / name, msgspec.json.format(msgspec.json.encode(content), indent=1).decode()
        )
    new_console().print(f"{len(cases)} cases and their schema are in {folder}", soft_wrap=True)


def _schema() -> dict[str, Any]:
    def only(optional: str = "", **properties: Any) -> dict[str, Any]:
        return {
            "type": "object",
            "properties": properties,
            "required": [name for name in properties if name != optional],
            "additionalProperties": False,
        }

    value = {"$ref": "#/$defs/Value"}
    values = {"type": "array", "items": value}
    named = {"type": "object", "additionalProperties": value}
    schema = msgspec.json.schema(Export)
    schema["$schema"] = "https://json-schema.org/draft/2020-12/schema"
    schema["$defs"]["Case"]["properties"]["args"] = named
    schema["$defs"]["Outcome"]["properties"]["result"] = value
    schema["$defs"]["Value"] = {
        "anyOf": [
            {"type": ["null", "boolean", "number", "string"]},
            only(
                "layout",
                dtype={"enum": DTYPES},
                shape=values,
                hex={"type": "string", "description": "Little-endian items in C order."},
                layout={"enum": list(LAYOUTS)},
            ),
            values,
            only(tuple=values),
            only(map=named),
            only(int={"type": "string", "pattern": "^-?[0-9]+$"}),
        ]
    }
    return schema
