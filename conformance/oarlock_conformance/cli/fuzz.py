"""`oarlock fuzz`."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hypothesis.configuration import set_hypothesis_home_dir
from msgspec.structs import replace

from oarlock_conformance.cases.case import Case
from oarlock_conformance.cli.interrupts import Interrupts
from oarlock_conformance.describe import command_line, one_line
from oarlock_conformance.files import UsageError, is_stream
from oarlock_conformance.fuzz.save import save, saved_ids
from oarlock_conformance.fuzz.search import Finding, Search
from oarlock_conformance.reports.terminal import Screen
from oarlock_conformance.run.backend import Backend, Target
from oarlock_conformance.run.judge import is_failure
from oarlock_conformance.run.results import Result
from oarlock_conformance.run.runner import Runner
from oarlock_reference.catalogue import OPERATORS


class FirstFailures(Runner):
    """Keeps the first failure of each kind, which is all there is of a search that is stopped."""

    def __init__(self, backend: Backend, tables: Sequence[Path]) -> None:
        super().__init__(backend, strict=False, tables=tables)
        self.seen: dict[object, Finding] = {}

    def run(self, case: Case) -> Result:
        result = super().run(case)
        if is_failure(result.verdict):
            self.seen.setdefault((result.verdict, result.rule), Finding(case, result))
        return result


@dataclass(frozen=True)
class Fuzz:
    target: Target
    ops: Sequence[str]
    seed: int
    examples: int
    save: Path | None

    def run(self) -> int:
        if self.save:
            if is_stream(self.save):
                raise UsageError(f"--save adds to a table, and {self.save} is not a plain file")
            saved_ids(self.save)  # a faulty table is refused now, not after the search
        screen, faults, judged = Screen(), 0, {}
        with (
            Backend(self.target) as backend,
            Interrupts() as interrupts,
            tempfile.TemporaryDirectory() as home,
        ):
            set_hypothesis_home_dir(home)  # or it leaves its caches in the working directory
            for op in self._operators(backend):
                found, judged[op] = self._search(op, backend, screen, interrupts)
                screen.say(f"{op}: {judged[op]} inputs judged, {_faults(found)}")
                faults += found
                if interrupts.received or screen.error:
                    backend.close()
                    break
            ending = backend.finish()

        for note in Runner(backend, strict=False).notes():
            screen.say(note)
        if ending:
            screen.say(ending.text, "bold red" * ending.is_fault)
        is_stopped = interrupts.received or screen.error
        unjudged = [op for op in self.ops if not judged.get(op)]
        if not is_stopped and (unjudged or not any(judged.values())):
            raise UsageError(f"no input of {', '.join(unjudged) or 'any operator'} was judged")
        saved = f", saved in {one_line(str(self.save))}" if faults and self.save else ""
        stopped = f"; incomplete: {interrupts.reason}" if interrupts.received else ""
        screen.say(f"{_faults(faults)} with seed {self.seed}{saved}{stopped}")
        if screen.error:
            screen.complain(f"the output cannot be written: {screen.error.strerror}")
        is_failed = faults > 0 or bool(ending and ending.is_fault)
        return interrupts.status or screen.status or int(is_failed)

    def _operators(self, backend: Backend) -> list[str]:
        return [
            op
            for op in dict.fromkeys(self.ops or OPERATORS)
            if backend.profile in OPERATORS[op].profiles
            and not all(backend.why_unsupported(op, f.__name__) for f in OPERATORS[op].functions)
        ]

    def _search(
        self, op: str, backend: Backend, screen: Screen, interrupts: Interrupts
    ) -> tuple[int, int]:
        """Shows and saves each fault, and returns how many faults and inputs there were."""
        runner = FirstFailures(backend, [self.save] if self.save else [])
        search = Search(runner, op, self.seed, self.examples)
        found, shrunk = {}, {}
        try:
            with interrupts.allowed():
                with screen.progress(op, self.examples) as advance:
                    found = search.explore(advance)
                with screen.progress("shrinking", len(found)) as advance:
                    for fault, first in found.items():
                        shrunk[fault] = search.shrink(fault, first)
                        self._show(shrunk[fault], screen)
                        advance()
            unshrunk = []
        except KeyboardInterrupt:
            unshrunk = [first for fault, first in found.items() if fault not in shrunk]
            unshrunk += [] if found else runner.seen.values()
        findings = [*shrunk.values(), *unshrunk]
        if self.save:
            save([_explained(finding) for finding in findings], self.save)
        for finding in unshrunk:
            self._show(finding, screen)
        judged = sum(result.verdict != "unsupported" for result in search.results.values())
        return len(findings), judged

    def _show(self, finding: Finding, screen: Screen) -> None:
        if finding.result.evidence and not self.save:  # no table holds the case
            words = [*self.target.arguments(), "--op", finding.case.op, "--seed", str(self.seed)]
            words += ["--examples", str(self.examples)]
            finding.result.evidence.rerun = command_line(["oarlock", "fuzz", *words])
        screen.show_result(finding.result)


def _faults(count: int) -> str:
    return f"{count} distinct fault{'s' * (count != 1)}"


def _explained(finding: Finding) -> Case:
    why = f"Found by fuzzing: {finding.result.backend} gave {finding.result.verdict}."
    return replace(finding.case, why=why)
