"""Reads and cuts a model in PIR's JSON. Each kept node stays as it is in the file."""

from __future__ import annotations

import copy
import itertools
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from oarlock_conformance.models.wiring import CHOOSERS, Cut, Node, Value, Wiring, choice_of

Json = dict[str, Any]
DIALECTS = {"0": "builtin", "1": "pd_op", "2": "cf"}
DTYPES = {
    **{"bool": "bool", "i8": "int8", "i16": "int16", "i32": "int32", "i64": "int64"},
    **{"ui8": "uint8", "f16": "float16", "bf16": "bfloat16", "f32": "float32", "f64": "float64"},
    **{"c64": "complex64", "c128": "complex128"},
}
GLUE = ("builtin.combine", "pd_op.full", "pd_op.full_int_array", "pd_op.assign_value")
UNPACKING = ("builtin.split", "builtin.slice")  # each is a part of the node whose list it unpacks


class Pir:
    def __init__(self, path: Path) -> None:
        self._document = json.loads(path.read_bytes())
        if not (
            isinstance(self._document, dict) and {"base_code", "program"} <= self._document.keys()
        ):
            raise ValueError("it is JSON, but holds no Paddle program")
        self.wiring = Wiring()
        self._results: list[Json] = []  # of each value
        self._numbers: dict[int, int] = {}  # of each value, by its id in the file
        self._ops: list[list[Json]] = []  # of each node
        self._makers: dict[int, int] = {}
        self._counts = Counter[str]()
        fetched = []
        for op in _main_block(self._document)["ops"]:
            kind = _type_of(op)
            if kind == "builtin.parameter" and not op["OA"][0]:  # a state, which no file holds
                value = self._value(op["O"], op["A"][3])
                self.wiring.values[value].dtype = ""
                self.wiring.nodes.append(Node(kind, op["A"][3], [], [value], is_glue=True))
                self._ops.append([op])
            elif kind == "builtin.parameter":
                self.wiring.parameters.append(self._value(op["O"], op["A"][3]))
            elif kind in ("pd_op.data", "pd_op.feed"):
                is_stored = _attributes(op, "OA").get("persistable") == [True]
                sources = self.wiring.parameters if is_stored else self.wiring.inputs
                sources.append(self._value(op["O"][0], _attributes(op)["name"]))
            elif kind == "pd_op.fetch":
                fetched.append((_attributes(op)["col"], self._numbers[op["I"][0]["%"]]))
            else:
                self._add(op, kind)
        self.wiring.outputs = [value for _, value in sorted(fetched)]

    def _value(self, result: Json, name: str = "") -> int:
        kind, dtype, shape = result.get("TT") or {}, "", []
        if kind.get("#", "").endswith(".t_dtensor"):
            dtype, shape = DTYPES.get(kind["D"][0]["#"].partition(".t_")[2], ""), kind["D"][1]
        number = self.wiring.add(Value(name or f"value_{result['%']}", dtype, shape))
        self._results.append(result)
        self._numbers[result["%"]] = number
        return number

    def _add(self, op: Json, kind: str) -> None:
        inner, nodes = list(_within(op)), self.wiring.nodes
        read = [each["%"] for part in [op, *inner] for each in part.get("I", [])]
        inputs = [self._numbers[id_] for id_ in dict.fromkeys(read) if id_ in self._numbers]
        outputs = [self._value(result) for result in op["O"] if result["%"]]
        if kind in UNPACKING and not nodes[self._makers[inputs[0]]].is_glue:
            maker = self._makers[inputs[0]]
            nodes[maker].outputs += outputs
            self._ops[maker].append(op)
            self._makers.update(dict.fromkeys(outputs, maker))
            return
        attrs = _attributes(op)
        node = Node(
            kind, f"{kind}.{self._counts[kind]}", inputs, outputs, attrs.get("struct_name", "")
        )
        node.inner = [*map(_type_of, inner)]
        self._counts.update([kind, *node.inner])
        if kind == "pd_op.assign_value":
            node.holds_data = self.wiring.values[outputs[0]].may_be_weights
        node.is_glue = kind in GLUE + UNPACKING and not node.holds_data
        node.overwrites = inputs if inner or kind.endswith("_") else []
        is_unscaled = kind == "pd_op.scale" and (self._constant(inputs[-1]), attrs["bias"]) == (
            1,
            0,
        )
        node.is_identity = kind == "pd_op.assign" or is_unscaled
        if kind in CHOOSERS:
            axis = attrs.get("axis", self._constant(inputs[-1]))
            if axis is not None:
                node.choice = choice_of(kind, inputs[0], outputs, {**attrs, "axis": axis})
        self._makers.update(dict.fromkeys(outputs, len(nodes)))
        nodes.append(node)
        self._ops.append([op])

    def _constant(self, value: int) -> Any:
        op = self._ops[self._makers[value]][0] if value in self._makers else None
        return _attributes(op)["value"] if op and _type_of(op) == "pd_op.full" else None

    def write(self, cut: Cut, path: Path) -> None:
        document, ops = copy.copy(self._document), []
        inner = [each for own in self._ops for op in own for each in _within(op)]
        taken = [*self._numbers, *(result["%"] for op in inner for result in op["O"])]
        new_ids = itertools.count(max(taken) + 1)
        for value in cut.parameters:
            ops.append(_parameter(self.wiring.values[value].name, self._declared(value, cut)))
        ops += [_data(self.wiring.values[value], self._declared(value, cut)) for value in cut.fed]
        replaced = {self._results[value]["%"] for value in cut.fed}
        for op in (op for number in cut.nodes for op in self._ops[number]):
            if _type_of(op) != "builtin.parameter":
                op = {
                    **op,
                    "O": [{**r, "%": next(new_ids)} if r["%"] in replaced else r for r in op["O"]],
                }
            ops.append(op)
        for column, value in enumerate(cut.outputs):
            ops.append(_fetch(column, self._results[value], next(new_ids)))
        (region,) = document["program"]["regions"]
        blocks = [{**_main_block(document), "ops": ops}]
        document["program"] = {"regions": [{**region, "blocks": blocks}]}
        path.write_text(json.dumps(document, separators=(",", ":")), "utf-8")

    def _declared(self, value: int, cut: Cut) -> Json:
        result = copy.deepcopy(self._results[value])
        result["TT"]["D"][1] = cut.shapes.get(str(value), result["TT"]["D"][1])
        return result


def _main_block(document: Json) -> Any:
    return document["program"]["regions"][0]["blocks"][0]


def _type_of(op: Json) -> str:
    dialect, _, name = op["#"].partition(".")
    return f"{DIALECTS.get(dialect, dialect)}.{name}" if name else "builtin.parameter"


def _within(op: Json) -> Iterator[Json]:
    for block in (block for region in op.get("regions", []) for block in region["blocks"]):
        for inner in block["ops"]:
            yield inner
            yield from _within(inner)


def _attributes(op: Json, key: str = "A") -> Json:
    def plain(attribute: Json) -> Any:
        held: Any = attribute.get("D")
        return [*map(plain, held)] if attribute["#"].endswith(".a_array") else held

    return {each["N"]: plain(each["AT"]) for each in op.get(key, [])}


def _attribute(name: str, kind: str, held: Any) -> Json:
    return {"AT": {"#": kind, "D": held}, "N": name}


def _flag(name: str) -> Json:
    return _attribute(name, "0.a_array", [{"#": "0.a_bool", "D": True}])


def _parameter(name: str, result: Json) -> Json:
    return {"#": "p", "A": [0, 1, 1, name], "DA": [], "O": result, "OA": [1, 1, 0], "QA": []}


def _data(value: Value, result: Json) -> Json:
    attributes = [
        _attribute("name", "0.a_str", value.name),
        _attribute("shape", "1.a_intarray", result["TT"]["D"][1]),
        _attribute("dtype", "1.a_dtype", value.dtype),
        _attribute("place", "1.a_place", [0, 0, ""]),
    ]
    return {"#": "1.data", "A": attributes, "I": [], "O": [result], "OA": [_flag("stop_gradient")]}


def _fetch(column: int, source: Json, new_id: int) -> Json:
    return {
        "#": "1.fetch",
        "A": [
            _attribute("name", "0.a_str", f"fetch_name_{column}"),
            _attribute("col", "0.a_i32", column),
        ],
        "I": [{"%": source["%"]}],
        "O": [{**source, "%": new_id}],
        "OA": [_flag("persistable"), _flag("stop_gradient")],
    }
