"""A graph: a list of nodes over named tensors. The reference computes it node by node."""

import inspect
import keyword
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Self

from oarlock_conformance.cases.case import (
    GRAPH,
    Case,
    Expectation,
    Outcome,
    check_operators,
    keywords_of,
    reference_for,
)
from oarlock_conformance.cases.outputs import flat_outputs
from oarlock_conformance.cases.records import plain_records
from oarlock_conformance.cases.writes import Freedom
from oarlock_conformance.describe import describe
from oarlock_conformance.files import UsageError, at
from oarlock_conformance.ops import declared_for
from oarlock_conformance.worker.slots import with_tensors
from oarlock_conformance.worker.wire import Tensor, decode, encode
from oarlock_reference import PROFILES, OperatorError
from oarlock_reference.catalogue import OPERATORS

MAX_NODES = 64
# A graph's names become variables in a model's source, and in a reproducer.
NAME = re.compile(r"[a-z][a-z0-9_]{0,30}")
RESERVED = {"np", "paddle", "out", "model", "tempfile", "backend", "print", "same", "place", "zlib"}


class Node(NamedTuple):
    op: str
    args: dict[str, Any]  # a string is the name of a tensor, but for a mode or a dtype
    out: list[str]

    @property
    def inputs(self) -> list[str]:
        words = OPERATORS[self.op].meaning("word", "dtype")
        return list(_names_in([value for name, value in self.args.items() if name not in words]))

    def arguments(self, values: dict[str, Tensor]) -> dict[str, Any]:
        return with_tensors(plain_records()[self.op], self.args, values)

    def results(self, values: dict[str, Tensor], profile: str) -> tuple[Tensor, ...]:
        return flat_outputs(
            self.op, getattr(reference_for(profile), self.op)(**self.arguments(values))
        )

    def has_one_result(self, values: dict[str, Tensor]) -> bool:
        """Of a valid node. Later nodes would hide which of several results it gave."""
        is_fixed = _test_for_one_result(self.op)
        return not is_fixed or bool(is_fixed(self.arguments(values)))


class Graph(NamedTuple):
    feed: dict[str, Tensor]
    nodes: list[Node]
    outputs: list[str]

    @classmethod
    def of(cls, case: Case) -> Self:
        args = decode({"map": case.args})
        return cls(args["feed"], [Node(**node) for node in args["nodes"]], args["outputs"])

    def values(self, profile: str) -> dict[str, Tensor]:
        values = dict(self.feed)
        for node in self.nodes:
            if len(results := node.results(values, profile)) != len(node.out):
                raise UsageError(
                    f"{node.op} gives {len(results)} tensors, and `out` names {len(node.out)}"
                )
            if not node.has_one_result(values):
                raise UsageError(
                    f"{node.op} has no single right result here, as it ties or writes a place twice"
                )
            values.update(zip(node.out, results))
        return values

    def part(self, positions: Sequence[int], profile: str) -> Self:
        """These nodes, fed with what the others would give them."""
        nodes, values = [self.nodes[position] for position in positions], self.values(profile)
        made = [name for node in nodes for name in node.out]
        read = [name for node in nodes for name in node.inputs]
        feed = {name: values[name] for name in read if name not in made}
        return type(self)(
            feed, nodes, [name for name in made if name in self.outputs or name not in read]
        )

    def case(self, case_id: str, why: str, **fields: Any) -> Case:
        """It belongs to the profiles under which every node is valid."""
        expect, refusal = {}, None
        for profile in PROFILES:
            if all(profile in OPERATORS[node.op].profiles for node in self.nodes):
                try:
                    values = self.values(profile)
                except OperatorError as error:
                    refusal = error
                    continue
                result = encode([values[name] for name in self.outputs])
                expect[profile] = Expectation("required", [Outcome(result=result)])
        if not expect:
            raise UsageError(f"the reference refuses this graph: {refusal}")
        args = encode({**self._asdict(), "nodes": [node._asdict() for node in self.nodes]})["map"]
        op = case_id.partition("/")[0]
        return Case(id=case_id, op=op, why=why, call=GRAPH, args=args, expect=expect, **fields)

    def lines(self) -> Iterator[str]:
        yield from (f"{name} = {describe(tensor)}" for name, tensor in self.feed.items())
        for node in self.nodes:
            args = ", ".join(f"{name}={describe(value)}" for name, value in node.args.items())
            yield f"{', '.join(node.out)} = {node.op}({args})".replace("'", "")
        yield f"outputs: {', '.join(self.outputs)}"


def operators_in(case: Case) -> list[str]:
    return (
        [*dict.fromkeys(node.op for node in Graph.of(case).nodes)]
        if case.call == GRAPH
        else [case.op]
    )


def read_graph(feed: dict[str, Any], rows: list[dict[str, Any]], outputs: list[str]) -> Graph:
    """From a table's row. Without `outputs`, they are the tensors that no node reads."""
    if len(rows) > MAX_NODES:
        raise UsageError(f"a graph may have {MAX_NODES} nodes at most")
    names: list[str] = []
    for name, tensor in feed.items():
        if not hasattr(tensor, "dtype"):
            raise UsageError(f"`args.{name}` of a graph must be a tensor")
        _define(name, names)
    nodes = []
    for number, fields in enumerate(rows, 1):
        with at(f"node {number}"):
            nodes.append(node := _read_node(dict(fields), names))
            for name in node.out:
                _define(name, names)
    read, made = [name for node in nodes for name in node.inputs], names[len(feed) :]
    outputs = outputs or [name for name in made if name not in read]
    if strays := [name for name in outputs if name not in made or outputs.count(name) > 1]:
        raise UsageError(f"`outputs` has {strays[0]!r}, which is repeated or the result of no node")
    idle = [name for name in feed if name not in read]
    idle += [node.out[0] for node in nodes if not {*node.out} & {*read, *outputs}]
    if idle:
        raise UsageError(f"nothing reads {idle[0]}, so a model would leave it out")
    return Graph(feed, nodes, outputs)


def _read_node(fields: dict[str, Any], names: list[str]) -> Node:
    op, out = fields.pop("op", None), fields.pop("out", None)
    if not isinstance(op, str) or not out or not isinstance(out, str | list):
        raise UsageError("it needs `op`, and `out` to name its results")
    check_operators([op])
    is_free = declared_for(op, "freedom", "allows") and not _test_for_one_result(op)
    if not OPERATORS[op].executable or is_free:
        raise UsageError(f"{op} has no single right result, so it cannot be in a graph")
    try:
        inspect.signature(OPERATORS[op].functions[0]).bind(**fields)
    except TypeError as error:
        raise UsageError(f"{op}: {error}") from None
    if unknown := fields.keys() - keywords_of(OPERATORS[op].functions[0]):
        raise UsageError(f"{op} takes no `{min(unknown)}`")
    node = Node(op, fields, out if isinstance(out, list) else [out])
    if missing := [name for name in node.inputs if name not in names]:
        raise UsageError(f"{missing[0]!r} is neither in `args` nor the result of an earlier node")
    return node


def _test_for_one_result(op: str) -> Any:
    allows = declared_for(op, "freedom", "allows")
    if isinstance(allows, Freedom):
        return allows.leaves_one_result
    return allows and declared_for(op, "freedom", "leaves_one_result")


def _define(name: Any, names: list[str]) -> None:
    if (
        not (isinstance(name, str) and NAME.fullmatch(name))
        or keyword.iskeyword(name)
        or name in RESERVED
    ):
        raise UsageError(f"{name!r} cannot name a tensor: use a short word such as x or rows_2")
    if name in names:
        raise UsageError(f"two tensors are named {name}")
    names.append(name)


def _names_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        yield from (name for entry in value for name in _names_in(entry))
    elif not isinstance(value, int | float):
        raise UsageError(
            "an argument of a node is a number, a name or a list. Tensors go in `args`"
        )
