"""Merges a model's nodes into the rows of a table, and accounts for each one that is in none."""

import copy
import itertools
import re
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field

from oarlock_conformance.cases.budget import MAX_CASE_ITEMS, Budget
from oarlock_conformance.cases.inline import row_text
from oarlock_conformance.cases.records import own_arguments
from oarlock_conformance.describe import one_line
from oarlock_conformance.files import MAX_FILE_BYTES, UsageError
from oarlock_conformance.harvest.calls import OP_OF_TYPE, Call, Named, calls_in
from oarlock_conformance.harvest.earlier import Kept, sealed
from oarlock_conformance.harvest.outcomes import outcome_fields, paddles_departure
from oarlock_conformance.harvest.privacy import anonymised
from oarlock_conformance.harvest.trace import Node, Trace, describe_feed
from oarlock_conformance.harvest.values import written_arguments
from oarlock_conformance.worker.wire import DTYPES, MAX_TENSOR_BYTES, arrays_in
from oarlock_reference import OperatorError
from oarlock_reference.catalogue import OPERATORS

MAX_NAME = 180  # which leaves room for a number within the 200 characters of a case's name
Progress = Callable[[str, int], AbstractContextManager[Callable[[], None]]]


@dataclass
class Group:
    """Nodes that make the same call, but for the values that they move."""

    op: str
    function: str
    rounds: list[Named]  # the arguments of each of its rows
    items: int
    as_in_model: Named  # the keys of a row that say how a converter gets it
    nodes: list[Node] = field(default_factory=list)
    names: list[str] = field(default_factory=list)  # of its rows
    text: str = ""  # its rows, if they fit


class Table:
    def __init__(
        self,
        trace: Trace,
        model: str,
        name: str,
        progress: Progress,
        kept: Kept,
        real_indices: bool = False,
    ) -> None:
        """`name` goes before each case's own, since the nodes of two models often share theirs."""
        self.lacking = Counter(node.type for node in trace.nodes if node.type not in OP_OF_TYPE)
        self.left_out: list[tuple[Node, str]] = []
        self.departures: list[tuple[Node, str]] = []  # where Paddle is not as specified
        self._model, self._format = one_line(model), model.rpartition(".")[2]
        self._groups: dict[str, Group] = {}
        source = f"{model} in Paddle {trace.version}, on {describe_feed(trace.feed)}"
        self._heading = kept.under_heading(one_line(source))
        self._kept, self._real_indices = kept, real_indices
        with progress("nodes", len(trace.nodes) - self.lacking.total()) as advance:
            for node, call in calls_in(trace):
                if reason := self._add(node, call) if call else _why_unrecorded(node):
                    self.left_out.append((node, reason))
                advance()
        self._name_rows(name)
        with progress("cases", len(self._groups)) as advance:
            self._write_rows(advance)

    @property
    def groups(self) -> list[Group]:
        return [group for group in self._groups.values() if group.text]

    @property
    def text(self) -> str:
        return self._heading + "".join(group.text for group in self.groups) + self._kept.rows

    def _add(self, node: Node, call: Call) -> str | None:
        """Gives the reason, if the node is left out."""
        inputs, results = arrays_in(call.args), arrays_in(call.result)
        for tensor in inputs:
            if tensor.dtype.name not in DTYPES:
                return f"a table cannot hold its dtype, {tensor.dtype}"
        size = max([sum(each.nbytes for each in results), *(each.nbytes for each in inputs)])
        if size > MAX_TENSOR_BYTES:
            limit = f"an input or a result may have {MAX_TENSOR_BYTES // 2**20}"
            return f"too large: it has {size / 2**20:.1f} MiB, and {limit}"
        items = sum(each.size for each in inputs + results)
        if items > MAX_CASE_ITEMS:
            return f"too large: it has {items} items, and a case may hold {MAX_CASE_ITEMS}"
        try:
            if departure := paddles_departure(call):
                self.departures.append((node, departure))
        except OperatorError as error:
            self.departures.append((node, f"Paddle runs a call that is refused: {error}"))
            return f"it breaks the rule {error.rule}"
        except NotImplementedError as error:
            return f"too large: {error}"
        try:
            rounds = written_arguments(call if self._real_indices else anonymised(call))
        except NotImplementedError as error:
            return str(error)
        group = Group(call.op, call.function, rounds, items, self._as_in_model(call))
        self._groups.setdefault(repr((call.op, rounds, group.as_in_model)), group).nodes.append(
            node
        )
        return None

    def _as_in_model(self, call: Call) -> Named:
        arguments, operator = own_arguments(call.op, call.args), OPERATORS[call.op]
        sizes = [arguments.get(name) for name in operator.having("sizes", "axis", "scalar")]
        # A number that is not finite is a constant, though it is written as a tensor.
        sizes = [x for x in arrays_in(sizes) if x.ndim or x.dtype.kind != "f"]
        form = self._format + "-dynamic" * bool(call.declared) + "-fed" * bool(sizes)
        return {"forms": [form]} | {f"declared.{name}": own for name, own in call.declared.items()}

    def _name_rows(self, table: str) -> None:
        """After the first node. Names may repeat, and hold what a case's name may not."""
        taken = set(self._kept.ids)
        for group in self._groups.values():
            name = re.sub(r"[/\[\]#]", "_", one_line(f"{table}:{group.nodes[0].name}"))[-MAX_NAME:]
            names = itertools.chain([name], (f"{name}#{count}" for count in itertools.count(2)))
            free = (each for each in names if f"{group.op}/{each}" not in taken)
            group.names = list(itertools.islice(free, len(group.rounds)))
            taken.update(f"{group.op}/{each}" for each in group.names)

    def _write_rows(self, advance: Callable[[], None]) -> None:
        """The smallest first, so that as few as possible are left out."""
        budget, room = self._kept.budget, MAX_FILE_BYTES - len(self.text.encode())
        for group in sorted(self._groups.values(), key=lambda group: group.items):
            trial = copy.copy(budget)
            try:
                text = "".join(sealed(row_text(row)) for row in self._rows(group, trial))
                if len(text.encode()) > room:
                    raise UsageError(f"a file may have {MAX_FILE_BYTES // 2**20} MiB at most")
            except UsageError as error:
                self.left_out += [(node, f"too large: {error}") for node in group.nodes]
            else:
                group.text, budget, room = text, trial, room - len(text.encode())
            advance()

    def _rows(self, group: Group, budget: Budget) -> list[Named]:
        nodes = ", ".join(map(title_of, group.nodes))
        why = f"{'Nodes' if group.nodes[1:] else 'Node'} {nodes} of {self._model}."
        if any(node is each for node, _ in self.departures for each in group.nodes):
            why += " Paddle's own result differed from the specification's."
        return [
            {"op": group.op, "name": name, "why": why}
            | ({"call": group.function} if group.function != group.op else {})
            | {f"args.{key}": value for key, value in args.items()}
            | group.as_in_model
            | outcome_fields(group.op, group.function, args, budget)
            for name, args in zip(group.names, group.rounds)
        ]


def title_of(node: Node) -> str:
    return one_line(node.name + (f" in {node.layer}" if node.layer.strip("/") else ""))


def _why_unrecorded(node: Node) -> str:
    return node.obstacle or f"inside a `{one_line(node.within)}`"
