"""Rows in which a dense operator gets a LoDTensor. The reference says where the LoD goes."""

from typing import Any

from oarlock_conformance.cases.plainest import node_call
from oarlock_conformance.cases.together import sized_call, values_of
from oarlock_conformance.cases.values import as_written
from oarlock_conformance.worker.slots import Named, as_list
from oarlock_conformance.worker.wire import encode
from oarlock_reference.catalogue import OPERATORS
from oarlock_reference.spec import Operator

SHAPE = (3, 4, 2)
WHY = "A LoD goes on to a result with the same rows, where Paddle hands it on."


def lod_rows(operator: Operator) -> list[Named]:
    if not operator.lod_argument:
        return []
    calls = {f"lod-axis-{axis}": _call(operator, axis, 1) for axis in (1, 0, -3)}
    calls["lod-of-two-levels"] = _call(operator, 1, 2)
    calls["lod-of-two-levels-on-axis-0"] = _call(operator, 0, 2)
    own = {
        name: value for name, value in operator.plainest.items() if name not in operator.arguments
    }
    calls["lod-in-a-node"] = node_call(operator, own | calls["lod-axis-1"])
    later = {str(each): {"result": "reference"} for each in operator.profiles[1:]}
    rows: dict[str, Named] = {}
    for name, call in calls.items():
        row = {"name": name, "why": WHY, "args": _written(call), "result": "reference"}
        function = "run_op" if "inputs" in call else None
        rows.setdefault(repr(row["args"]), row | {"profiles": later, "call": function})
    first, *others = rows.values()
    second_call = first | {
        "name": "after-another-lod",
        "before": _written(calls["lod-of-two-levels"]),
    }
    return [first, *others, second_call]


def is_lod_row(case_id: str) -> bool:
    op, _, name = case_id.partition("/")
    return op in OPERATORS and bool(OPERATORS[op].lod_argument) and "lod" in name.split("-")


def _written(call: Named) -> Named:
    return {name: as_written(encode(value)) for name, value in call.items()}


def _call(operator: Operator, axis: int, levels: int) -> Named:
    def with_lod(number: int, tensor: Any) -> Any:
        middle = min(1 + number, len(tensor))
        return tensor, [[0, 2, 3], [0, middle, middle, len(tensor)]][-levels:]

    args, name = (
        values_of(operator.name, sized_call(operator.name, SHAPE, axis), operator.owed.usual),
        operator.lod_argument,
    )
    assert name
    batches = [with_lod(*each) for each in enumerate(as_list(args[name]))]
    return args | {name: batches if isinstance(args[name], list) else batches[0]}
