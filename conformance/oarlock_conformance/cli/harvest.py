"""`oarlock harvest`."""

import sys
import tempfile
import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from oarlock_conformance.cli.interrupts import Interrupts
from oarlock_conformance.cli.outputs import check_outputs
from oarlock_conformance.describe import command_line, counted, one_line
from oarlock_conformance.files import (
    UsageError,
    is_stream,
    standard_descriptor,
    updating,
    write_text,
)
from oarlock_conformance.harvest.calls import OP_OF_TYPE
from oarlock_conformance.harvest.earlier import kept_of
from oarlock_conformance.harvest.inputs import read_inputs
from oarlock_conformance.harvest.model import find_model
from oarlock_conformance.harvest.table import Table, title_of
from oarlock_conformance.harvest.trace import Node, Paddle, describe_feed
from oarlock_conformance.reports.terminal import Screen


@dataclass(frozen=True)
class Harvest:
    model: Path
    params: Path | None
    inputs: Sequence[str]
    python: str
    timeout: float
    save: Path
    real_indices: bool

    def run(self) -> int:
        model, given = find_model(self.model, self.params), read_inputs(self.inputs)
        check_outputs({}, {"--save": self.save})
        kept = kept_of(self.save)
        screen = Screen(on_stderr=standard_descriptor(self.save) == 1)
        with Interrupts() as interrupts, tempfile.TemporaryDirectory(prefix="oarlock-") as folder:
            try:
                with interrupts.allowed():
                    paddle = Paddle(self.python or sys.executable, self.timeout)
                    trace = paddle.trace(model, given, list(OP_OF_TYPE), Path(folder))
                    table = Table(
                        trace,
                        model.program.name,
                        self.save.stem,
                        screen.progress,
                        kept,
                        self.real_indices,
                    )
            except KeyboardInterrupt:
                screen.complain(f"nothing was written: {interrupts.reason}")
                return interrupts.status
            if table.groups:
                with updating(self.save):
                    if kept_of(self.save)[:2] != kept[:2]:  # the model may have run for minutes
                        raise UsageError(f"{self.save} was changed meanwhile, and is left as it is")
                    write_text(self.save, table.text)

        ran = f"Paddle {trace.version} ran {model.program} on {describe_feed(trace.feed)}"
        screen.say(one_line(ran), "bold")
        _show_coverage(table, screen)
        if kept.ids:
            screen.say(f"Kept, since you added or changed them: {counted(len(kept.ids), 'row')}")
        if not table.groups:
            raise UsageError(f"no node was harvested, so {self.save} was not written")
        if not is_stream(self.save):
            check = command_line(["oarlock", "check", "BACKEND", "--cases", str(self.save)])
            screen.say(f"\nSaved. To run the cases: {check}")
        return interrupts.status or screen.status or int(bool(table.departures))


def _show_coverage(table: Table, screen: Screen) -> None:
    harvested = Counter(group.op for group in table.groups for _ in group.nodes)
    cases = sum(len(group.names) for group in table.groups)
    screen.say(f"\nHarvested: {counted(harvested.total(), 'node')}, as {counted(cases, 'case')}")
    _show_counts(harvested, screen)
    screen.say(f"Of operators that Oarlock lacks: {counted(table.lacking.total(), 'node')}")
    _show_counts(table.lacking, screen)
    screen.say(f"Left out: {counted(len(table.left_out), 'node')}")
    _show_nodes(table.left_out, screen)
    if table.departures:
        nodes = counted(len(table.departures), "node")
        screen.say(f"Paddle departs from the specification: {nodes}", "bold red")
        _show_nodes(table.departures, screen)


def _show_counts(counts: Counter[str], screen: Screen) -> None:
    text = ", ".join(f"{one_line(name)}={count}" for name, count in counts.most_common())
    for line in textwrap.wrap(text, 98, break_long_words=False):
        screen.say(f"  {line}")


def _show_nodes(nodes: Sequence[tuple[Node, str]], screen: Screen) -> None:
    for node, text in nodes:
        screen.say(f"  {title_of(node)} ({OP_OF_TYPE[node.type]}): {one_line(text)}")
