"""`oarlock check`: chooses cases, runs them, holds them against the known failures, and reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from oarlock_conformance.cases.case import Case
from oarlock_conformance.cases.editions import LATEST, built_in_ids
from oarlock_conformance.cases.selection import Filter, newer_cases_note, up_to_edition
from oarlock_conformance.cases.tables import built_in_cases
from oarlock_conformance.files import UsageError, write_text
from oarlock_conformance.reports import terminal
from oarlock_conformance.run.backend import Backend, Target
from oarlock_conformance.run.known import Known
from oarlock_conformance.run.results import Report
from oarlock_conformance.run.runner import Runner


@dataclass(frozen=True)
class Check:
    targets: Sequence[Target]
    filter: Filter
    strict: bool
    edition: int | None
    known: Path | None
    write_known: Path | None
    reports: dict[str, Path]  # by kind

    def run(self) -> int:
        if (self.known or self.write_known) and len(self.targets) > 1:
            raise UsageError("a known-failure file belongs to one backend: name just one")
        cases = self.filter.load()
        # Read before the run, so that a faulty file costs no time and is never overwritten.
        known = Known.read(self.known) if self.known else None
        is_rewrite = self.write_known and self.write_known.exists()
        previous = Known.read(self.write_known) if self.write_known and is_rewrite else known

        report = Report(edition=self._edition(known, previous))
        left_out = max([self._run_on(target, cases, report) for target in self.targets])
        unjudged = report.unjudged(self.filter.ops)

        if self.write_known and not unjudged:
            rewritten = self._rewritten(previous or Known(), cases, report)
            rewritten.write(self.write_known)
            known = known or rewritten
        if known:
            for result in report.results:
                known.mark(result)
            report.problems += known.missing_from(built_in_ids() | {case.id for case in cases})
        report.problems += unjudged

        how = "run once with --edition latest --write-known FILE"
        notes = [newer_cases_note(left_out, report.edition, how)] if left_out else []
        terminal.show_report(terminal.new_console(), report, notes)
        for kind, path in self.reports.items():
            from oarlock_conformance.reports.documents import render  # slow to load

            write_text(path, render(kind, report))
        return 2 if unjudged else int(report.fails)

    def _edition(self, known: Known | None, previous: Known | None) -> int:
        if self.edition:
            return self.edition
        if known:
            return known.edition
        # Rewriting a part of a file must not claim an edition whose other cases were never run.
        return previous.edition if previous and not self.filter.takes_all else LATEST

    def _run_on(self, target: Target, cases: Sequence[Case], report: Report) -> int:
        """Adds the backend to the report, and returns how many cases were too new to run."""
        with Backend(target) as backend:
            runner = Runner(backend, self.strict, self.filter.tables)
            selected = self.filter.select(cases, backend.profile, runner.strict)
            chosen = up_to_edition(selected, report.edition)
            report.backends.append(runner.info())
            report.results += map(runner.run, terminal.with_progress(chosen, backend.name))
        return len(selected) - len(chosen)

    def _rewritten(self, previous: Known, cases: Sequence[Case], report: Report) -> Known:
        if not self.filter.takes_all:  # the file keeps its word on the cases that were not loaded
            cases = list({case.id: case for case in [*built_in_cases(), *cases]}.values())
        (backend,) = report.backends
        usual = up_to_edition(
            Filter().select(cases, backend.profile, backend.strict), report.edition
        )
        return previous.rewritten(report, cases, {case.id for case in usual})
