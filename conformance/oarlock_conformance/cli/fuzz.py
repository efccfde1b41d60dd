"""`oarlock fuzz`."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hypothesis.configuration import set_hypothesis_home_dir
from msgspec.structs import replace

from oarlock_conformance.cases.case import Case
from oarlock_conformance.cases.editions import LATEST
from oarlock_conformance.cli.interrupts import Interrupts
from oarlock_conformance.describe import command_line, counted, one_line
from oarlock_conformance.faults.grouping import ranked
from oarlock_conformance.faults.inherited import mark_inherited
from oarlock_conformance.faults.retrial import Retrial
from oarlock_conformance.files import UsageError, is_stream, standard_descriptor, write_text
from oarlock_conformance.fuzz.graph_search import GraphSearch
from oarlock_conformance.fuzz.save import save, saved_ids
from oarlock_conformance.fuzz.search import Search
from oarlock_conformance.reports.documents import render
from oarlock_conformance.reports.terminal import Screen
from oarlock_conformance.reproducers.folder import Scripts, write_scripts
from oarlock_conformance.reproducers.script import script_for
from oarlock_conformance.run.backend import Backend, Earlier, Shutdown
from oarlock_conformance.run.results import Fault, Report, Result
from oarlock_conformance.run.runner import Runner
from oarlock_conformance.run.target import Target
from oarlock_reference.catalogue import OPERATORS


@dataclass(frozen=True)
class Fuzz:
    target: Target
    ops: Sequence[str]
    seed: int
    examples: int
    save: Path | None
    reproducers: Path | None
    graphs: bool
    json: Path | None

    def run(self) -> int:
        if self.save:
            if is_stream(self.save):
                raise UsageError(f"--save adds to a table, and {self.save} is not a plain file")
            saved_ids(self.save)  # a faulty table is refused now, not after the search
        with (
            Backend(self.target) as backend,
            Interrupts() as interrupts,
            tempfile.TemporaryDirectory() as home,
        ):
            set_hypothesis_home_dir(home)  # or it leaves its caches in the working directory
            return _Run(self, backend, interrupts).run()

    def command(self, op: str) -> str:
        chosen = [word for each in (self.ops if self.graphs else [op]) for word in ("--op", each)]
        chosen += ["--graphs"] * self.graphs
        words = [*self.target.arguments(), *chosen, "--seed", str(self.seed)]
        return command_line(["oarlock", "fuzz", *words, "--examples", str(self.examples)])


class _Run:
    def __init__(self, fuzz: Fuzz, backend: Backend, interrupts: Interrupts) -> None:
        self.fuzz, self.backend, self.interrupts = fuzz, backend, interrupts
        self.runner = Runner(backend, False, ["--cases", str(fuzz.save)] if fuzz.save else [])
        self.screen = Screen(on_stderr=bool(fuzz.json and standard_descriptor(fuzz.json) == 1))
        self.results: list[Result] = []
        self.faults: list[Fault] = []
        self.judged: dict[str, int] = {}
        self.scripts: Scripts = {}
        self.endings: list[Shutdown | None] = []

    def run(self) -> int:
        fuzz, screen, interrupts = self.fuzz, self.screen, self.interrupts
        for op, search in self._searches():
            self._search(op, search)
            if interrupts.received or screen.error:
                self.backend.close()
                break
        self.endings.append(self.backend.finish())
        faults, endings = ranked(self.faults), [*filter(None, self.endings)]
        try:
            if fuzz.reproducers:
                write_scripts(fuzz.reproducers, faults, self.scripts)
        finally:
            screen.show_faults(faults)
        for note in self.runner.notes():
            screen.say(note)
        for ending in dict.fromkeys(endings):
            screen.say(ending.text, "bold red" * ending.is_fault)

        is_stopped = interrupts.received or screen.error
        unjudged = [] if fuzz.graphs else [op for op in fuzz.ops if not self.judged.get(op)]
        problems = [ending.text for ending in endings if ending.is_fault]
        report = Report(edition=LATEST, faults=faults, results=self.results, problems=problems)
        if is_stopped:
            report.mark_incomplete(
                interrupts.reason if interrupts.received else "its output was lost"
            )
        elif unjudged or not any(self.judged.values()):
            problems.append(f"no input of {', '.join(unjudged) or 'any operator'} was judged")
        if fuzz.json:
            report.backends.append(self.runner.info())
            write_text(fuzz.json, render("json", report))
        if not is_stopped and (unjudged or not any(self.judged.values())):
            raise UsageError(problems[-1])
        saved = f", saved in {one_line(str(fuzz.save))}" if faults and fuzz.save else ""
        stopped = f"; incomplete: {interrupts.reason}" if interrupts.received else ""
        screen.say(
            f"{counted(len(faults), 'distinct fault')} with seed {fuzz.seed}{saved}{stopped}"
        )
        if screen.error:
            screen.complain(f"the output cannot be written: {screen.error.strerror}")
        is_failed = bool(faults) or any(ending.is_fault for ending in endings)
        return interrupts.status or screen.status or int(is_failed)

    def _searches(self) -> Iterator[tuple[str, Search | GraphSearch]]:
        fuzz, backend, ops = self.fuzz, self.backend, self._operators()
        if not fuzz.graphs:
            yield from ((op, Search(self.runner, op, fuzz.seed, fuzz.examples)) for op in ops)
            return
        if not backend.takes_graphs:
            raise UsageError(f"{backend.name} takes no models: name a converter, or paddle:DEVICE")
        # A backend that lacks one of a graph's operators would not be asked it.
        ops = [
            op
            for op in ops
            if op in backend.model_maker().greeting.operators and self.runner.has(op)
        ]
        if lacking := [op for op in fuzz.ops if op not in ops]:
            raise UsageError(f"{backend.name} is given no model of {lacking[0]}")
        if ops:
            yield "graphs", GraphSearch(self.runner, ops, fuzz.seed, fuzz.examples)

    def _operators(self) -> list[str]:
        backend = self.backend
        return [
            op
            for op in dict.fromkeys(self.fuzz.ops or OPERATORS)
            if backend.profile in OPERATORS[op].profiles
            and not all(backend.why_unsupported(op, f.__name__) for f in OPERATORS[op].functions)
        ]

    def _search(self, op: str, search: Search | GraphSearch) -> None:
        """A search that is stopped still saves and shows what it has found."""
        fuzz, screen = self.fuzz, self.screen
        with suppress(KeyboardInterrupt), self.interrupts.allowed():
            with screen.progress(op, fuzz.examples) as advance:

                def take(result: Result) -> None:
                    if result.fails_run:
                        screen.announce(result)
                    advance()

                search.explore(take)
            faults = search.faults()
            if isinstance(search, Search):  # a graph is shrunk as soon as it fails
                with screen.progress("shrinking", len(faults)) as advance:
                    for fault in faults:
                        search.shrink(fault)
                        advance()
            if faults:
                self._investigate(op, search)
        faults = search.faults()
        for first in (fault.results[0] for fault in faults):
            assert first.evidence
            if first.alone or not fuzz.save:  # no table holds all that it needs
                first.evidence.rerun = fuzz.command(op)
        if fuzz.save:
            save([_explained(search.cases[fault.cases[0]], fault) for fault in faults], fuzz.save)
        self.faults += faults
        self.results += search.found.values() if fuzz.json else []
        self.judged[op] = search.judged
        screen.say(
            f"{op}: {self.judged[op]} inputs judged, {counted(len(faults), 'distinct fault')}"
        )

    def _investigate(self, op: str, search: Search | GraphSearch) -> None:
        self.endings.append(self.backend.finish())  # so the next operator has a new process too
        case_of = search.cases.__getitem__
        failures = [each for each in search.found.values() if each.fails_run]
        for result in failures:  # the cases of earlier operators are gone
            result.suspects = [id_ for id_ in result.suspects if id_ in search.cases]
            own = [id_ for id_ in result.earlier.ids() if id_ in search.cases]
            result.earlier = Earlier(own, len(own))
        Retrial(self.runner, case_of, self.fuzz.command(op)).run(failures)
        with suppress(UsageError):  # it has no CPU
            mark_inherited(self.runner, failures, case_of)
        for fault in search.faults() if self.fuzz.reproducers else []:
            self.scripts[fault.backend, fault.cases[0]] = script_for(fault, self.runner, case_of)
        self.backend.close()


def _explained(case: Case, fault: Fault) -> Case:
    return replace(case, why=f"Found by fuzzing: {fault.backend} gave {fault.verdict}.")
