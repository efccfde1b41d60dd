"""`oarlock check`: chooses cases, runs them, holds them against the known failures, and reports."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from oarlock_conformance.cases.case import Case, Outline
from oarlock_conformance.cases.editions import LATEST, built_in_ids
from oarlock_conformance.cases.lod_rows import is_lod_row
from oarlock_conformance.cases.selection import Filter, newer_cases_note, up_to_edition
from oarlock_conformance.cases.tables import built_in_outlines
from oarlock_conformance.cli.publishing import Publisher
from oarlock_conformance.describe import command_line, one_line, printable
from oarlock_conformance.faults.graphs import smallest_graph
from oarlock_conformance.faults.grouping import faults_in
from oarlock_conformance.faults.inherited import mark_inherited
from oarlock_conformance.faults.retrial import Retrial
from oarlock_conformance.files import (
    UsageError,
    is_stream,
    updating,
)
from oarlock_conformance.reproducers.folder import Scripts, write_scripts
from oarlock_conformance.run.jobs import Jobs
from oarlock_conformance.run.judge import is_failure
from oarlock_conformance.run.known import Known
from oarlock_conformance.run.known_file import read_known, table_name
from oarlock_conformance.run.known_rewrite import write_known
from oarlock_conformance.run.results import Fault, Report, Result
from oarlock_conformance.run.runner import Runner
from oarlock_conformance.run.target import Target


@dataclass(frozen=True)
class Check:
    targets: Sequence[Target]
    filter: Filter
    strict: bool
    edition: int | None
    known: Path | None
    write_known: Path | None
    reports: dict[str, Path]  # by kind
    reproducers: Path | None
    maxfail: int | None
    jobs: int

    def run(self) -> int:
        return _Run(self).run()

    def options_for_rerun(self) -> list[str]:
        """Beside the backend's own, those that decide how one case is judged."""
        words = [word for table in self.filter.tables for word in ("--cases", str(table))]
        if self.known and not self.write_known:
            words += ["--known", str(self.known)]
            words += ["--edition", str(self.edition)] if self.edition else []
        return words

    def command(self, target: Target, *options: str) -> str:
        """One that runs the same cases."""
        words = ["oarlock", "check", *target.arguments(), *["--strict"] * self.strict]
        return command_line([*words, *self.filter.arguments(), *options])


class _Run:
    def __init__(self, check: Check) -> None:
        self.check = check
        self.cases = check.filter.load()
        # Read before the run, so that a faulty file costs no time and is never overwritten.
        self.known = read_known(check.known) if check.known else None
        self.report = Report(
            edition=self._edition(self._previous()),
            selection=command_line(check.filter.arguments()),
        )
        self.publisher = Publisher(self.report, check.reports, [check.write_known])
        self.failures = self.left_out = 0
        self.takes_graphs = False
        self.scripts: Scripts = {}

    def run(self) -> int:
        return self.publisher.run(self._run_all, self._settle)

    def _run_all(self) -> None:
        for target in self.check.targets:
            if not (self.report.results and self._must_stop(f"before {target.backend}")):
                self._run_on(target)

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
        new_runner = partial(Runner, strict=check.strict, options=check.options_for_rerun())
        with Jobs(target, new_runner, meanwhile=lambda: self.publisher.screen) as jobs:
            backend = jobs.first.backend
            selected = check.filter.select(
                self.cases, backend.profile, jobs.first.strict, backend.takes_graphs
            )
            self.takes_graphs = backend.takes_graphs
            chosen = up_to_edition(selected, report.edition)
            self.left_out = max(self.left_out, len(selected) - len(chosen))
            report.backends.append(jobs.first.info())
            report.notes += jobs.first.notes()
            start, by_id = len(report.results), {case.id: case for case in chosen}
            end = start + len(chosen)
            with self.publisher.screen.progress(backend.name, len(chosen)) as advance:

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

            if not self.publisher.screen.error:
                self._investigate(
                    jobs.first, report.results[start:], lambda id_: by_id[id_].build()
                )

    def _investigate(
        self, runner: Runner, results: list[Result], case_of: Callable[[str], Case]
    ) -> None:
        check, backend = self.check, runner.backend
        failures = [each for each in results if is_failure(each.verdict)]
        whole_run = check.command(
            backend.target,
            *["--edition", str(self.report.edition)] * (self.report.edition != LATEST),
        )
        new = [each for each in failures if each.fails_run or check.reproducers]
        Retrial(runner, case_of, whole_run).run(new)
        for result in new:
            if result.nodes and not result.alone:
                result.nodes = smallest_graph(runner, case_of(result.id), result)[1].nodes
        try:
            mark_inherited(runner, failures, case_of)
        except UsageError as error:
            self.report.notes.append(printable(f"no failure was tried on the CPU: {error}"))
        if check.reproducers:
            from oarlock_conformance.reproducers.script import script_for  # slow to load

            for fault in faults_in(results):
                self.scripts[backend.name, fault.cases[0]] = script_for(fault, runner, case_of)

    def _record(self, result: Result, case: Outline, runner: Runner) -> None:
        if self.known:
            self.known.mark(result, runner.backend.target.forms)
        if result.surprise and not result.evidence:
            result.evidence = runner.statement(case.build())
        self.report.results.append(result)
        if result.fails_run:
            self.failures += 1
            self.publisher.screen.announce(result)

    def _must_stop(self, when: str) -> bool:
        if self.report.incomplete:
            return True
        if self.publisher.screen.error:
            self.publisher.note_lost_output()
        elif self.check.maxfail and self.failures >= self.check.maxfail:
            self.report.mark_incomplete(f"--maxfail {self.check.maxfail} stopped it {when}")
        return self.report.incomplete

    def _settle(self) -> None:
        """Records the failures if that is asked, and finds the faults that belong to no case."""
        check, report = self.check, self.report
        report.faults = faults_in(report.results)
        unjudged = [] if report.incomplete else report.unjudged(check.filter.ops)
        self.publisher.has_error |= bool(unjudged)
        if check.write_known and report.results and not unjudged:
            try:
                rewritten = self._write_known(check.write_known)
            except UsageError as error:
                self.publisher.fail(error)
            else:
                for result in [] if self.known else report.results:
                    rewritten.mark(result)
                report.faults = faults_in(report.results)
        if check.reproducers:
            try:
                write_scripts(check.reproducers, report.faults, self.scripts)
            except UsageError as error:
                self.publisher.fail(error)
        if self.known and check.known:
            ids = built_in_ids() | {case.id for case in self.cases}
            tables = [table_name(table, check.known) for table in check.filter.tables]
            report.problems += self.known.missing_from(ids, tables)
            report.notes += [] if check.write_known else self.known.notes_on(report.results)
            report.known_file = one_line(str(check.known))
            if report.fails and not (check.write_known or report.incomplete):
                words = ["--edition", str(report.edition), "--write-known", str(check.known)]
                report.update = check.command(replace(check.targets[0], forms=()), *words)
        report.problems += unjudged
        if any(map(_cannot_take_a_lod, report.faults)):
            report.notes.append(
                "if the backend's dense operators take no LoD, set TAKES_LOD = False"
            )
        if self.left_out:
            how = "run once with --edition latest --write-known FILE"
            report.notes.append(newer_cases_note(self.left_out, report.edition, how))

    def _write_known(self, path: Path) -> Known:
        check, report = self.check, self.report
        cases: Sequence[Outline] = self.cases
        if not check.filter.takes_all:  # the file keeps its word on the cases that were not loaded
            cases = list(
                {case.id: case for case in [*built_in_outlines(graphs=True), *cases]}.values()
            )
        tables = {
            table_name(table, path): [case.id for case in own]
            for table, own in check.filter.own_tables.items()
        }
        (backend,) = report.backends
        usual = up_to_edition(
            Filter().select(cases, backend.profile, backend.strict, self.takes_graphs),
            report.edition,
        )
        with updating(path):
            previous = self._previous()  # read again: another run may have written since
            old = previous or Known(report.edition)
            new = old.rewritten(report, cases, {case.id for case in usual})
            new.keep_own_cases(old, {case.id for case in cases}, tables)
            new.edition = old.edition if report.incomplete else self._edition(previous)
            write_known(new, path)
        return new


def _cannot_take_a_lod(fault: Fault) -> bool:
    raises = fault.verdict in ("broken", "unexpected-error") and not fault.known
    return raises and all(map(is_lod_row, fault.cases))
