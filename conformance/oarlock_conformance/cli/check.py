"""`oarlock check`: chooses cases, runs them, holds them against the known failures, and reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from oarlock_conformance.cases.case import Outline
from oarlock_conformance.cases.editions import LATEST, built_in_ids
from oarlock_conformance.cases.selection import Filter, newer_cases_note, up_to_edition
from oarlock_conformance.cases.tables import built_in_outlines
from oarlock_conformance.cli.interrupts import Interrupts
from oarlock_conformance.describe import command_line, printable
from oarlock_conformance.files import (
    UsageError,
    as_usage_error,
    is_stream,
    standard_descriptor,
    updating,
    write_text,
)
from oarlock_conformance.run.backend import Target
from oarlock_conformance.run.jobs import Jobs
from oarlock_conformance.run.known import Known
from oarlock_conformance.run.known_file import read_known, table_name, write_known
from oarlock_conformance.run.results import Report, Result
from oarlock_conformance.run.runner import Runner

if TYPE_CHECKING:
    from oarlock_conformance.reports.terminal import Screen


@dataclass(frozen=True)
class Check:
    targets: Sequence[Target]
    filter: Filter
    strict: bool
    edition: int | None
    known: Path | None
    write_known: Path | None
    reports: dict[str, Path]  # by kind
    maxfail: int | None
    jobs: int

    def run(self) -> int:
        return _Run(self).run()


class _Run:
    def __init__(self, check: Check) -> None:
        self.check = check
        self.cases = check.filter.load()
        # Read before the run, so that a faulty file costs no time and is never overwritten.
        self.known = read_known(check.known) if check.known else None
        self.report = Report(
            edition=self._edition(self._previous()),
            started=datetime.now(UTC).isoformat(timespec="seconds"),
            selection=command_line(check.filter.arguments()),
        )
        self.interrupts = Interrupts()
        self.failures = self.left_out = 0
        self.has_error = False  # one that gives exit status 2

    @cached_property
    def screen(self) -> "Screen":
        from oarlock_conformance.reports.terminal import Screen  # loads while the backend starts

        # A document that goes to standard output has that to itself.
        outputs = filter(None, [self.check.write_known, *self.check.reports.values()])
        return Screen(on_stderr=1 in map(standard_descriptor, outputs))

    def run(self) -> int:
        report = self.report
        with self.interrupts as interrupts:
            try:
                with interrupts.allowed():
                    for target in self.check.targets:
                        if not (report.results and self._must_stop(f"before {target.backend}")):
                            self._run_on(target)
            except KeyboardInterrupt:
                report.mark_incomplete(interrupts.reason)
            except (UsageError, MemoryError) as error:
                if not report.results:
                    raise
                self._fail(as_usage_error(error))  # as when a later backend cannot start
            self._settle()
            self._publish()
        if not report.fails:
            return 0
        return interrupts.status or self.screen.status or (2 if self.has_error else 1)

    def _previous(self) -> Known | None:
        """What `--write-known` starts from."""
        path = self.check.write_known
        return read_known(path) if path and path.exists() and not is_stream(path) else self.known

    def _edition(self, previous: Known | None) -> int:
        if self.check.edition:
            return self.check.edition
        if self.known:
            return self.known.edition
        # Rewriting a part of a file must not claim an edition whose other cases were never run.
        return previous.edition if previous and not self.check.filter.takes_all else LATEST

    def _run_on(self, target: Target) -> None:
        check, report = self.check, self.report
        new_runner = partial(Runner, strict=check.strict, tables=check.filter.tables)
        with Jobs(target, new_runner, meanwhile=lambda: self.screen) as jobs:
            backend = jobs.first.backend
            selected = check.filter.select(self.cases, backend.profile, jobs.first.strict)
            chosen = up_to_edition(selected, report.edition)
            self.left_out = max(self.left_out, len(selected) - len(chosen))
            report.backends.append(jobs.first.info())
            report.notes += jobs.first.notes()
            end, by_id = len(report.results) + len(chosen), {case.id: case for case in chosen}
            with self.screen.progress(backend.name, len(chosen)) as advance:

                def take(result: Result) -> bool:
                    self._record(result, by_id[result.id], jobs.first)
                    advance()
                    left = end - len(report.results)
                    return not (
                        left and self._must_stop(f"with {left} of {len(chosen)} cases left")
                    )

                jobs.run(chosen, check.jobs, take)
            if not report.incomplete and (ending := jobs.finish()):
                (report.problems if ending.is_fault else report.notes).append(ending.text)
            if reasons := jobs.cannot_start:
                report.notes.append(
                    printable(f"{len(reasons)} of the jobs did not run: {reasons[0]}")
                )

    def _record(self, result: Result, case: Outline, runner: Runner) -> None:
        if self.known:
            self.known.mark(result)
        if result.surprise and not result.evidence:
            result.evidence = runner.statement(case.build())
        self.report.results.append(result)
        # With `--write-known` alone, each failure is about to become a known one.
        if result.fails_run and (self.known or not self.check.write_known):
            self.failures += 1
            self.screen.show_result(result)

    def _must_stop(self, when: str) -> bool:
        if self.report.incomplete:
            return True
        if self.screen.error:
            self._note_lost_output()
        elif self.check.maxfail and self.failures >= self.check.maxfail:
            self.report.mark_incomplete(f"--maxfail {self.check.maxfail} stopped it {when}")
        return self.report.incomplete

    def _note_lost_output(self) -> None:
        if self.screen.error and not self.report.incomplete:
            reason = f"its output cannot be written: {self.screen.error.strerror}"
            self.report.mark_incomplete(reason)
            self.screen.complain(self.report.problems[-1])

    def _note_late_faults(self) -> None:
        self._note_lost_output()
        if self.interrupts.received and not self.report.incomplete:
            self.report.mark_incomplete(self.interrupts.reason)

    def _fail(self, error: UsageError) -> None:
        self.has_error = True
        self.report.mark_incomplete(str(error))
        self.screen.complain(printable(str(error)))

    def _settle(self) -> None:
        """Records the failures if that is asked, and finds the faults that belong to no case."""
        check, report = self.check, self.report
        unjudged = [] if report.incomplete else report.unjudged(check.filter.ops)
        self.has_error |= bool(unjudged)
        if check.write_known and report.results and not unjudged:
            try:
                rewritten = self._write_known(check.write_known)
            except UsageError as error:
                self._fail(error)
            else:
                for result in [] if self.known else report.results:
                    rewritten.mark(result)
        if self.known and check.known:
            ids = built_in_ids() | {case.id for case in self.cases}
            tables = [table_name(table, check.known) for table in check.filter.tables]
            report.problems += self.known.missing_from(ids, tables)
            report.notes += [] if check.write_known else self.known.notes_on(report.results)
        report.problems += unjudged
        if self.left_out:
            how = "run once with --edition latest --write-known FILE"
            report.notes.append(newer_cases_note(self.left_out, report.edition, how))

    def _write_known(self, path: Path) -> Known:
        check, report = self.check, self.report
        cases: Sequence[Outline] = self.cases
        if not check.filter.takes_all:  # the file keeps its word on the cases that were not loaded
            cases = list({case.id: case for case in [*built_in_outlines(), *cases]}.values())
        tables = {
            table_name(table, path): [case.id for case in own]
            for table, own in check.filter.own_tables.items()
        }
        (backend,) = report.backends
        usual = up_to_edition(
            Filter().select(cases, backend.profile, backend.strict), report.edition
        )
        with updating(path):
            previous = self._previous()  # read again: another run may have written since
            old = previous or Known(report.edition)
            new = old.rewritten(report, cases, {case.id for case in usual})
            new.keep_own_cases(old, {case.id for case in cases}, tables)
            new.edition = old.edition if report.incomplete else self._edition(previous)
            write_known(new, path)
        return new

    def _publish(self) -> None:
        """Files come first, since a reader of the terminal or of a stream can hold a write up."""
        files = {kind: path for kind, path in self.check.reports.items() if not is_stream(path)}
        streams = {kind: path for kind, path in self.check.reports.items() if kind not in files}
        self._note_late_faults()
        problems = self.report.problems
        in_files = len(problems)
        files = self._write_reports(files)
        if self.check.write_known and not self.known:  # none is left, unless the file is unwritten
            for result in (result for result in self.report.results if result.fails_run):
                self.screen.show_result(result)
        self.screen.show_summary(self.report)
        on_screen = len(problems)
        self._note_late_faults()
        self._write_reports(streams)
        self._note_late_faults()
        # What was written before a fault must not read as if all went well.
        if len(problems) > in_files:
            self._write_reports(files)
        if len(problems) > on_screen:
            self.screen.show_outcome(self.report)

    def _write_reports(self, reports: dict[str, Path]) -> dict[str, Path]:
        """Returns those that were written."""
        written = {}
        for kind, path in reports.items():
            from oarlock_conformance.reports.documents import render  # slow to load

            try:
                write_text(path, render(kind, self.report))
                written[kind] = path
            except UsageError as error:
                self._fail(error)
        return written
