"""Runs cases against a backend, and records what happened."""

import time
from collections.abc import Sequence
from pathlib import Path

from oarlock_conformance.cases.case import Case, Outcome
from oarlock_conformance.describe import command_line, describe, one_line, printable
from oarlock_conformance.run.backend import Backend, UnrepeatedCrash
from oarlock_conformance.run.converter import Converter, Trial
from oarlock_conformance.run.judge import Judgement, is_failure, judge
from oarlock_conformance.run.models import judge_model
from oarlock_conformance.run.protocol import Reply
from oarlock_conformance.run.results import BackendInfo, Evidence, Result, case_options
from oarlock_conformance.worker.wire import decode

AT_A_GLANCE = 80  # characters


class Runner:
    def __init__(self, backend: Backend, strict: bool, tables: Sequence[Path] = ()) -> None:
        self.backend = backend
        self.strict = strict or backend.target.is_ours
        self._converter = backend.paddle and Converter(backend, backend.paddle, self.strict)
        words = ["oarlock", "check", *backend.target.arguments(), *["--strict"] * strict]
        words += [word for table in tables for word in ("--cases", str(table))]
        self._command = command_line(words)

    def info(self) -> BackendInfo:
        greeting = self.backend.greeting
        versions = {one_line(name): one_line(text) for name, text in greeting.versions.items()}
        if self.backend.paddle:
            versions["paddle"] = self.backend.paddle.greeting.version
        return BackendInfo(
            self.backend.name,
            one_line(greeting.version),
            self.backend.profile,
            self.strict,
            versions,
            self._command,
        )

    def run(self, case: Case) -> Result:
        started = time.perf_counter()
        trial, forms = self._converter.try_forms(case) if self._converter else (self._ask(case), {})
        seconds = round(time.perf_counter() - started, 4)
        reply, (verdict, detail, differs_in, _), model = trial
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
            detail=printable(detail),
            differs_in=differs_in,
            evidence=self._evidence(case, trial) if is_failure(verdict) else None,
            form=model.form if model and verdict != "pass" else None,
            forms=forms,
        )
        if isinstance(reply, UnrepeatedCrash):
            judged = judge_model if self._converter else _judged
            result.alone = judged(case, self.backend.profile, reply.alone, self.strict)[1].verdict
            result.suspects = reply.suspects
        return result

    def _ask(self, case: Case) -> Trial:
        return Trial(*_judged(case, self.backend.profile, self.backend.ask(case), self.strict))

    def statement(self, case: Case) -> Evidence:
        """The part of the evidence that owes nothing to the reply."""
        expected = case.expect[self.backend.profile]
        outcomes = [_describe_outcome(outcome) for outcome in expected.outcomes]
        if self.strict:
            del outcomes[1:]
        elif expected.level == "safety" and not any(each.error for each in expected.outcomes):
            outcomes.append("any refusal")
        args = ", ".join(f"{name}={describe(decode(value))}" for name, value in case.args.items())
        return Evidence(
            why=printable(case.why),
            input=printable(f"{case.call}({args})"),
            expected=printable("\nor ".join(outcomes)),
            actual="",
            rerun=f"{self._command} {case_options(case)}",
        )

    def _evidence(self, case: Case, trial: Trial) -> Evidence:
        evidence = self.statement(case)
        evidence.actual = actual = printable(_describe_reply(trial.reply))
        evidence.model = printable(trial.model.source) if trial.model else ""
        # Two short values that are shown whole, and read differently, speak for themselves.
        if len(actual) > AT_A_GLANCE or "..." in actual or actual in evidence.expected:
            evidence.items = printable(trial.judgement.items)
        return evidence


def _judged(case: Case, profile: str, reply: Reply, strict: bool) -> tuple[Reply, Judgement]:
    return reply, judge(case, profile, reply, strict)


def _describe_outcome(outcome: Outcome) -> str:
    return f"a refusal ({outcome.category})" if outcome.error else describe(decode(outcome.result))


def _describe_reply(reply: Reply) -> str:
    if reply.status == "result":
        return describe(reply.value)
    return f"a refusal: {reply.message}" if reply.status == "refusal" else "no result"
