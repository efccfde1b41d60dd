"""Runs cases against a backend, and records what happened."""

import time
from collections.abc import Sequence
from functools import cached_property

from oarlock_conformance.cases.case import GRAPH, Case, Outcome, Outline
from oarlock_conformance.cases.graphs import Graph
from oarlock_conformance.cases.traits import traits_of
from oarlock_conformance.describe import command_line, describe, one_line, printable
from oarlock_conformance.run.backend import Backend, UnrepeatedCrash
from oarlock_conformance.run.converter import Converter
from oarlock_conformance.run.functions import Functions
from oarlock_conformance.run.judge import is_failure
from oarlock_conformance.run.protocol import Reply
from oarlock_conformance.run.results import BackendInfo, Evidence, Result, case_options
from oarlock_conformance.run.trial import Trial, call_text
from oarlock_conformance.worker.wire import decode

AT_A_GLANCE = 80  # characters


class Runner:
    def __init__(self, backend: Backend, strict: bool, options: Sequence[str] = ()) -> None:
        """`options` are the others that a command needs to check a case again."""
        self.backend = backend
        self.strict = strict or backend.target.is_ours
        self._judge = (
            Converter(backend, backend.paddle, self.strict)
            if backend.paddle
            else Functions(backend, self.strict)
        )
        words = ["oarlock", "check", *backend.target.arguments(), *["--strict"] * strict]
        self.command = command_line([*words, *options])

    @cached_property
    def _graphs(self) -> Converter:
        if isinstance(self._judge, Converter):
            return self._judge
        return Converter(self.backend, self.backend.model_maker(), self.strict)

    def has(self, op: str) -> bool:
        """Whether a backend that takes models is given any of this operator."""
        return not (self.backend.why_unsupported(op, GRAPH) or self._graphs.lacking(op))

    def restarted(self) -> "Runner":
        """One that knows nothing of the cases so far, and nor does its backend's process."""
        self.backend.kill()
        return Runner(self.backend, self.strict)

    def info(self) -> BackendInfo:
        return info_of(self.backend, self.strict, self.command)

    def notes(self) -> list[str]:
        backend = self.backend
        if not backend.earlier_profile:
            return []
        profiles = f"{backend.earlier_profile} and {backend.profile}"
        return [
            f"{backend.name} lies between {profiles}: where those differ, either outcome passes"
        ]

    def build_and_run(self, case: Outline) -> Result:
        """Building takes most of the time, so it is spared where the operator is not claimed."""
        backend = self.backend
        reason = backend.why_unsupported(case.op, case.call)
        if not reason or case.call == GRAPH or case.edition is None or backend.earlier_profile:
            return self.run(case.build())
        expected = case.expect[backend.profile]
        return Result(
            backend=backend.name,
            id=case.id,
            op=case.op,
            level=expected.level,
            verdict="unsupported",
            reply="unsupported",
            seconds=0.0,
            large=case.large,
            rule=expected.outcomes[0].error,
            detail=printable(reason),
        )

    def run(self, case: Case) -> Result:
        started, case = time.perf_counter(), self.backend.widened(case)
        earlier = self.backend.earlier
        judge = self._graphs if case.call == GRAPH and self.backend.takes_models else self._judge
        trial, trials = judge.try_forms(case)
        seconds = round(time.perf_counter() - started, 4)
        reply, judgement, verdict = trial.reply, trial.judgement, trial.verdict
        forms = {each.form: each.judgement for each in trials if each.form}
        expected = case.expect[self.backend.profile]
        result = Result(
            backend=self.backend.name,
            id=case.id,
            op=case.op,
            level=expected.level,
            verdict=verdict,
            reply=reply.status,
            seconds=seconds,
            large=case.large,
            rule=expected.outcomes[0].error,
            detail=printable(judgement.detail),
            differs_in=judgement.differs_in,
            kind=judgement.kind if judgement.differs_in else None,
            evidence=self._evidence(case, trial) if is_failure(verdict) else None,
            form=trial.form if verdict != "pass" else None,
            forms={form: each.verdict for form, each in forms.items()},
            kinds={form: each.kind for form, each in forms.items() if each.verdict != "pass"},
        )
        result.earlier = earlier
        if case.call == GRAPH and is_failure(verdict):
            result.nodes = [node.out[0] for node in Graph.of(case).nodes]
        if case.edition is None:  # a built-in case can be found again if it is wanted
            result.traits = traits_of(case)
        if isinstance(reply, UnrepeatedCrash):
            result.alone = judge.judged(case, reply.alone).verdict
            result.suspects = reply.suspects
        return result

    def statement(self, case: Case) -> Evidence:
        """The part of the evidence that owes nothing to the reply."""
        expected = self.backend.widened(case).expect[self.backend.profile]
        outcomes = [_describe_outcome(outcome) for outcome in expected.outcomes]
        if self.strict:
            del outcomes[1:]
        elif expected.level == "safety" and not any(each.error for each in expected.outcomes):
            outcomes.append("any refusal")
        return Evidence(
            why=printable(case.why),
            input=printable(call_text(case)),
            expected=printable("\nor ".join(outcomes)),
            actual="",
            rerun=f"{self.command} {case_options(case)}",
        )

    def _evidence(self, case: Case, trial: Trial) -> Evidence:
        evidence = self.statement(case)
        evidence.actual = actual = printable(_describe_reply(trial.reply))
        evidence.model = printable(trial.source)
        # Two short values that are shown whole, and read differently, speak for themselves.
        if len(actual) > AT_A_GLANCE or "..." in actual or actual in evidence.expected:
            evidence.items = printable(trial.judgement.items)
        return evidence


def info_of(backend: Backend, strict: bool, command: str) -> BackendInfo:
    greeting = backend.greeting
    versions = {one_line(name): one_line(text) for name, text in greeting.versions.items()}
    if backend.paddle:
        versions["paddle"] = backend.paddle.greeting.version
    return BackendInfo(
        backend.name, one_line(greeting.version), backend.profile, strict, versions, command
    )


def _describe_outcome(outcome: Outcome) -> str:
    return f"a refusal ({outcome.category})" if outcome.error else describe(decode(outcome.result))


def _describe_reply(reply: Reply) -> str:
    if reply.status == "result":
        return describe(reply.value)
    return f"a refusal: {reply.message}" if reply.status == "refusal" else "no result"
