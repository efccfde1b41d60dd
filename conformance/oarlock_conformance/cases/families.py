"""One member's rows of a built-in table that names no `op`, and so serves a whole family.

A row is for the members in its `ops`, or for all. `by_op` has the fields of single members. An
`error` that starts at the dot is the member's own rule, and a node has the member's type. A valid
row is `safety` in each dtype that the member does not owe.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from oarlock_conformance.cases.sizing import OWN_DTYPE
from oarlock_conformance.worker.slots import Named, as_list
from oarlock_reference.spec import Operator


def rows_for(operator: Operator, rows: Sequence[Named]) -> Iterator[Named]:
    op = operator.name
    for shared in rows:
        if op in shared.get("ops", [op]):
            own = shared.get("by_op", {}).get(op, {})
            row = {
                key: value for key, value in (shared | own).items() if key not in ("ops", "by_op")
            }
            row = _with_own_rules(op, row) | {"args": shared.get("args", {}) | own.get("args", {})}
            if row.get("call") == "run_op":
                row["args"] = {"type": operator.graph_type} | row["args"]
            for dtype in row.get("dtypes", [None]):
                yield _in_dtype(operator, row, dtype)


def _with_own_rules(op: str, value: Any) -> Any:
    if isinstance(value, list):
        return [_with_own_rules(op, entry) for entry in value]
    if not isinstance(value, dict):
        return value
    if value.get("error", "").startswith("."):
        value = value | {"error": op + value["error"]}
    holders = value.keys() - {"args", "result"}
    return value | {key: _with_own_rules(op, value[key]) for key in holders}


def _in_dtype(operator: Operator, row: Named, dtype: str | None) -> Named:
    args = {name: dtype if value == OWN_DTYPE else value for name, value in row["args"].items()}
    row = row | {"args": args, "dtypes": [dtype] if dtype else []}
    main = [
        each for each in as_list(args.get(operator.main_argument))[:1] if isinstance(each, dict)
    ]
    dtypes = [*(each.get("dtype", dtype) for each in main), args.get("dtype")]
    is_owed = all(
        each in (None, *operator.owed.dtypes) for each in dtypes if not isinstance(each, dict)
    )
    return row if is_owed or "result" not in row or "nodes" in row else {"level": "safety"} | row
