"""What it takes to make a model of some of a model's nodes."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from oarlock_conformance.describe import one_line
from oarlock_conformance.harvest.calls import OP_OF_TYPE, OPS_OF_TYPE
from oarlock_conformance.models.wiring import Node, Wiring
from oarlock_conformance.ops import declared_for

SIZE_READERS = {"shape", "size", "pd_op.shape", "pd_op.shape64", "pd_op.numel"}
EXACT_TYPES = {
    kind for kind, (op, *_) in OPS_OF_TYPE.items() if not declared_for(op, "freedom", "allows")
}


class Part(NamedTuple):
    nodes: list[int]  # with their glue
    sources: list[int]  # the values that it reads, and does not make
    outputs: list[int]


class Graph:
    def __init__(self, wiring: Wiring) -> None:
        self.wiring, self.nodes, self.values = wiring, wiring.nodes, wiring.values
        self.makers = {value: n for n, node in enumerate(self.nodes) for value in node.outputs}
        self.real_nodes = [number for number, node in enumerate(self.nodes) if not node.is_glue]
        self._live = {value for node in self.nodes for value in node.inputs} | {*wiring.outputs}
        # A node that nothing reads can still make a converter fail.
        self._live |= {
            value
            for node in self.nodes
            if not (node.is_glue or self._live.intersection(node.outputs))
            for value in node.outputs[:1]
        }
        self.from_inputs = self._following(wiring.inputs)
        self.from_data = self._following([*wiring.inputs, *wiring.parameters])

    def _following(self, sources: Iterable[int]) -> set[int]:
        """The values that depend on the items of these, and not just on their shapes."""
        reached = set(sources)
        for node in self.nodes:
            if node.holds_data or (
                node.type not in SIZE_READERS and reached.intersection(node.inputs)
            ):
                reached.update(node.outputs)
        return reached

    @property
    def whole(self) -> Part:
        sources = [*self.wiring.inputs, *self.wiring.parameters]
        return Part(list(range(len(self.nodes))), sources, self.wiring.outputs)

    @property
    def recordable(self) -> list[int]:
        """Every value that a part may have to be fed."""
        made = (value for number in self.real_nodes for value in self.nodes[number].outputs)
        return [value for value in made if value in self._live and self.values[value].dtype]

    def part(self, chosen: Iterable[int]) -> Part:
        """No value inside it becomes an output, since that would keep its nodes from fusing."""
        kept, waiting = set[int](), list(chosen)
        while waiting:
            kept.add(number := waiting.pop())
            for value in self.nodes[number].inputs:
                maker = self.makers.get(value)
                if maker is not None and maker not in kept and self._comes_along(value):
                    waiting.append(maker)
        nodes = sorted(kept)
        read = dict.fromkeys(value for number in nodes for value in self.nodes[number].inputs)
        made = [v for n in nodes if not self.nodes[n].is_glue for v in self.nodes[n].outputs]
        outputs = [
            value
            for value in made
            if self.values[value].dtype
            and (value in self.wiring.outputs or (value in self._live and value not in read))
        ]
        return Part(nodes, [value for value in read if self.makers.get(value) not in kept], outputs)

    def _comes_along(self, value: int) -> bool:
        return self.nodes[self.makers[value]].is_glue or not self.values[value].dtype

    def behind(self, value: int, part: Part, through: Collection[int] | None = None) -> list[Node]:
        """The part's nodes that the value depends on. With `through`, only by way of those."""
        wanted, found = {value}, []
        for number in reversed(part.nodes):
            if wanted.intersection((node := self.nodes[number]).outputs):
                found.append(node)
                if node.type not in SIZE_READERS and (through is None or number in through):
                    wanted.update(node.inputs)
        return found

    def leading_to(self, values: Iterable[int]) -> Part:
        nodes = {self.makers[n.outputs[0]] for v in values for n in self.behind(v, self.whole)}
        return self.part(nodes)

    def real(self, part: Part) -> list[int]:
        return [number for number in part.nodes if not self.nodes[number].is_glue]

    def look_alikes(self, nodes: Sequence[int]) -> Iterator[list[int]]:
        """Those of the same types, wiring and spacing, as in a layer that repeats."""
        order = self.real_nodes
        offsets = [order.index(number) - order.index(nodes[0]) for number in nodes]
        pattern = self._pattern(nodes)
        for start in range(len(order) - offsets[-1]):
            if self._pattern(other := [order[start + offset] for offset in offsets]) == pattern:
                yield other

    def _pattern(self, numbers: Sequence[int]) -> list[tuple[str, list[bool]]]:
        nodes = [self.nodes[number] for number in numbers]
        return [
            (node.type, [not {*other.outputs}.isdisjoint(node.inputs) for other in nodes])
            for node in nodes
        ]


def is_exact(node: Node) -> bool:
    return node.is_glue or node.is_identity or node.type in EXACT_TYPES


def op_of(node: Node) -> str:
    return OP_OF_TYPE.get(node.type) or one_line(node.type.removeprefix("pd_op."))
