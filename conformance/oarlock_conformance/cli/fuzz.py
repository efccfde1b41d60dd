"""`oarlock fuzz`."""

import shlex
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from hypothesis.configuration import set_hypothesis_home_dir
from msgspec.structs import replace

from oarlock_conformance.cases.case import Case
from oarlock_conformance.files import UsageError
from oarlock_conformance.fuzz.save import save, saved_ids
from oarlock_conformance.fuzz.search import Finding, Search
from oarlock_conformance.reports import terminal
from oarlock_conformance.run.backend import Backend, Target
from oarlock_conformance.run.runner import Runner
from oarlock_reference.catalogue import OPERATORS


@dataclass(frozen=True)
class Fuzz:
    target: Target
    ops: Sequence[str]
    seed: int
    examples: int
    save: Path | None

    def run(self) -> int:
        if self.save:
            saved_ids(self.save)  # a faulty table is refused now, not after the search
        console, faults, judged = terminal.new_console(), 0, {}
        with Backend(self.target) as backend, tempfile.TemporaryDirectory() as home:
            set_hypothesis_home_dir(home)  # or it leaves its caches in the working directory
            runner = Runner(backend, strict=False, tables=[self.save] if self.save else [])
            for op in dict.fromkeys(self.ops or OPERATORS):
                calls = [function.__name__ for function in OPERATORS[op].functions]
                is_offered = not all(backend.why_unsupported(op, call) for call in calls)
                if not is_offered or backend.profile not in OPERATORS[op].profiles:
                    continue
                search = Search(runner, op, self.seed, self.examples)
                findings = _findings(search, op, self.examples)
                for finding in findings:
                    self._show(finding)
                if self.save:  # after each operator, so that an interrupted run keeps its faults
                    save([_explained(finding) for finding in findings], self.save)
                judged[op] = sum(
                    result.verdict != "unsupported" for result in search.results.values()
                )
                console.print(f"{op}: {judged[op]} inputs judged, {_faults(len(findings))}")
                faults += len(findings)

        unjudged = [op for op in self.ops if not judged.get(op)]
        if unjudged or not any(judged.values()):
            raise UsageError(f"no input of {', '.join(unjudged) or 'any operator'} was judged")
        saved = f", saved in {self.save}" if faults and self.save else ""
        console.print(f"{_faults(faults)} with seed {self.seed}{saved}", soft_wrap=True)
        return int(faults > 0)

    def _show(self, finding: Finding) -> None:
        if finding.result.evidence and not self.save:  # no table holds the case
            words = [*self.target.arguments(), "--op", finding.case.op, "--seed", str(self.seed)]
            words += ["--examples", str(self.examples)]
            finding.result.evidence.rerun = shlex.join(["oarlock", "fuzz", *words])
        terminal.show_result(terminal.new_console(), finding.result)


def _faults(count: int) -> str:
    return f"{count} distinct fault{'s' * (count != 1)}"


def _findings(search: Search, op: str, examples: int) -> list[Finding]:
    with terminal.new_progress() as progress:
        found = search.explore(partial(progress.advance, progress.add_task(op, total=examples)))
        faults = progress.track(found.items(), description="shrinking") if found else []
        return [search.shrink(fault, first) for fault, first in faults]


def _explained(finding: Finding) -> Case:
    why = f"Found by fuzzing: {finding.result.backend} gave {finding.result.verdict}."
    return replace(finding.case, why=why)
