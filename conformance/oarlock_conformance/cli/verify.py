"""`oarlock verify`."""

import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from oarlock_conformance.cases.editions import LATEST
from oarlock_conformance.cli.publishing import Publisher
from oarlock_conformance.describe import listing, one_line, printable
from oarlock_conformance.faults.grouping import faults_in, ranked
from oarlock_conformance.files import UsageError
from oarlock_conformance.harvest.inputs import read_inputs
from oarlock_conformance.harvest.model import Model
from oarlock_conformance.harvest.trace import describe_feed
from oarlock_conformance.reproducers.folder import Scripts, write_scripts
from oarlock_conformance.run.backend import Backend
from oarlock_conformance.run.results import Fault, Report
from oarlock_conformance.run.runner import info_of
from oarlock_conformance.run.target import Target
from oarlock_conformance.verify.blame import Blame, blame_for
from oarlock_conformance.verify.feeds import Feeds
from oarlock_conformance.verify.findings import Reporter
from oarlock_conformance.verify.judging import Judge, Outcome
from oarlock_conformance.verify.script import PartScripts
from oarlock_conformance.verify.search import Finding, Search
from oarlock_conformance.verify.sides import Feed, PaddleError, Sides
from oarlock_conformance.verify.subject import Run, Subject, UsersModel
from oarlock_conformance.verify.tolerances import squashers_of, tells_little
from oarlock_conformance.worker.wire import Tensor

PADDLE = "Paddle on the CPU"  # as the backend of a fault that is its own


@dataclass(frozen=True)
class Verify:
    model: Model
    target: Target
    inputs: Sequence[str]
    seed: int
    tolerance: float | None
    time_limit: float
    reports: dict[str, Path]
    reproducers: Path | None
    real_values: bool
    command: str  # that does this again

    def run(self) -> int:
        with ExitStack() as resources:
            run = _Run(self, resources)
            return run.publisher.run(run.work, run.settle)


class _Run:
    def __init__(self, verify: Verify, resources: ExitStack) -> None:
        self.verify, self.resources = verify, resources
        self.given = read_inputs(verify.inputs)
        self.report = Report(edition=LATEST)
        self.publisher = Publisher(self.report, verify.reports)
        self.search: Search | None = None
        self.blames: dict[int, Blame] = {}  # by the finding's position
        self.scripts: Scripts = {}

    def work(self) -> None:
        verify, report = self.verify, self.report
        folder = self.resources.enter_context(tempfile.TemporaryDirectory(prefix="oarlock-"))
        backend = Backend(verify.target, with_paddle=True)
        self.resources.callback(backend.close)
        self.sides = Sides(backend, Path(folder))
        self._require_reader(backend)
        self.model = UsersModel(self.sides, verify.model)
        self.judge = Judge(self.sides, self.model, verify.tolerance)
        self.reporter = Reporter(backend.name, self.model.graph, verify.command)
        report.backends.append(info_of(backend, False, verify.command))

        runs, expected = self._plan()
        failure, nodes = self._run_whole(self.model.whole(runs), expected)
        if failure:
            self._find_faults(runs, failure, nodes)
        elif ending := backend.finish():
            (report.problems if ending.is_fault else report.notes).append(ending.text)

    def _require_reader(self, backend: Backend) -> None:
        program, formats = self.verify.model.program, backend.greeting.model_formats
        if not backend.takes_models:
            raise UsageError(f"{backend.name} takes no models: name a converter, or paddle:DEVICE")
        if formats and program.suffix[1:] not in formats:
            raise UsageError(
                f"{backend.name} reads only .{formats[0]} models, and {program} is none"
            )

    def _plan(self) -> tuple[list[Run], list[list[Tensor]]]:
        """Each run, and Paddle's outputs for it."""
        expected: list[list[Tensor]] = []

        def try_on(feed: Feed) -> None:
            expected.append(self.sides.in_paddle(self.model.path, feed))

        feeds = Feeds(self.model.inputs, self.given, self.verify.seed, try_on)
        runs = [*map(self.model.run_on, feeds)]
        self.report.notes += feeds.notes
        if not any(np.isfinite(output).any() for outputs in expected for output in outputs):
            raise UsageError(
                "Paddle's outputs are all empty, NaN or infinite: give --input NAME=FILE.npy"
            )
        return runs, expected

    def _run_whole(
        self, whole: Subject, expected: list[list[Tensor]]
    ) -> tuple[Outcome | None, list[int]]:
        """The first failure, and the nodes that have it."""
        graph, hidden = self.model.graph, set[int]()
        for number in range(len(whole.runs)):
            why = f"The whole of {self.verify.model.program}{', on new data' * bool(number)}."
            outcome = self._judge(whole, number, expected[number])
            self._record(whole, outcome, f"run-{number + 1}", why)
            if outcome.fails:
                return outcome, graph.real_nodes
            for value, output, tolerance in zip(
                whole.part.outputs, outcome.expected, outcome.tolerances
            ):
                if not number and tells_little(output, tolerance):
                    hidden.update(squashers_of(graph, whole.part, value))
            if not number and outcome.kernels is not None and self.sides.backend.greeting.forms:
                self._note_kernels(outcome.kernels)
        inputs = [graph.nodes[number].inputs[0] for number in hidden]
        nodes = graph.real(graph.leading_to(inputs))
        return self._run_up_to(nodes, whole.runs[0]) if nodes else None, nodes

    def _run_up_to(self, nodes: list[int], run: Run) -> Outcome | None:
        """What leads to an output that hides nearly everything is compared too."""
        with suppress(PaddleError), self.model.cut(self.model.graph.part(nodes), [run]) as subject:
            outcome = self._judge(subject, 0, self.sides.in_paddle(subject.path, subject.feed(0)))
            if outcome.reply == "result":
                why = "The model up to its last step, whose result is nearly flat."
                self._record(subject, outcome, "before-the-last-step", why)
                return outcome if outcome.fails else None
        raise UsageError(
            "an output is nearly flat, and would hide an error: give --input NAME=FILE.npy"
        )

    def _judge(self, subject: Subject, run: int, expected: list[Tensor]) -> Outcome:
        started = time.perf_counter()
        try:
            computed = self.sides.in_backend(subject.path, subject.feed(run), again=run > 0)
            outcome = self.judge.outcome(subject, run, expected, computed)
        except PaddleError as error:
            raise UsageError(str(error)) from None
        return outcome._replace(seconds=time.perf_counter() - started)

    def _record(self, subject: Subject, outcome: Outcome, name: str, why: str) -> None:
        feed = subject.feed(outcome.run)
        self.report.results.append(result := self.reporter.of_run(name, why, feed, outcome))
        detail = "" if outcome.fails else f": {result.detail}"
        self.publisher.screen.say(
            one_line(f"{result.verdict}: {result.id}, on {describe_feed(feed)}{detail}")
        )

    def _note_kernels(self, kernels: dict[str, list[str]]) -> None:
        name = self.sides.backend.name
        if not kernels.get("own"):
            raise UsageError(f"no kernel of {name} ran: Paddle computed the whole model on the CPU")
        if on_cpu := sorted(set(kernels.get("cpu", []))):
            self.report.notes.append(
                one_line(f"These kernels ran on the CPU, not on {name}: {listing(on_cpu, 30)}")
            )

    def _find_faults(self, runs: list[Run], failure: Outcome, nodes: list[int]) -> None:
        verify, graph = self.verify, self.model.graph
        with self.publisher.screen.activity() as show:
            self.search = Search(self.model, self.judge, verify.time_limit, show)
            self.search.run(runs, failure, nodes)
            writer = PartScripts(
                self.sides.backend,
                self.report.backends[0],
                self.model,
                self.judge,
                verify.real_values,
            )
            for position, finding in enumerate(self.search.findings):
                show(f"fault {position + 1}: asking the reference")
                try:
                    if finding.is_minimal:
                        with self.model.cut(graph.part(finding.nodes), finding.runs) as subject:
                            self.blames[position] = blame_for(
                                self.sides, graph, subject, finding.outcome
                            )
                    if verify.reproducers:
                        self._write_script(writer, self._fault(position, finding), finding)
                except PaddleError as error:
                    self.report.notes.append(printable(f"A fault has no script: {error}"))

    def _write_script(self, writer: PartScripts, fault: Fault, finding: Finding) -> None:
        if script := writer.script_for(fault, finding):
            self.scripts[fault.backend, fault.cases[0]] = script
        else:
            self.report.notes.append(
                f"{fault.results[0].title} has no script: it shows only with your real weights "
                "or inputs. --real-values writes those into it"
            )

    def _fault(self, position: int, finding: Finding) -> Fault:
        blame = self.blames.get(position)
        backend = PADDLE if blame and blame.is_paddles else self.reporter.backend
        return self.reporter.of_finding(finding, blame, backend)

    def settle(self) -> None:
        report = self.report
        if self.search:
            faults = [self._fault(*pair) for pair in enumerate(self.search.findings)]
            failed_runs = [each for each in report.results if each.fails_run]
            report.results += [result for fault in faults for result in fault.results]
            for result in failed_runs if faults else []:  # the first fault is what the run met
                result.backend = faults[0].backend
                faults[0].cases.append(result.id)
                faults[0].results.append(result)
            report.faults = ranked(faults) or faults_in(report.results)
            report.notes += map(printable, self.search.notes)
            if any(fault.backend == PADDLE for fault in faults):
                version = self.sides.paddle.greeting.version
                report.backends.append(
                    msgspec.structs.replace(
                        report.backends[0], name=PADDLE, version=version, versions={}
                    )
                )
        if self.verify.reproducers:
            try:
                write_scripts(self.verify.reproducers, report.faults, self.scripts)
            except UsageError as error:
                self.publisher.fail(error)
