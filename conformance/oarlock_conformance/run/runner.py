"""Runs cases against a backend, and records what happened."""

import time
from collections.abc import Sequence
from pathlib import Path

from oarlock_conformance.cases.case import Case, Outcome
from oarlock_conformance.describe import command_line, describe, one_line, printable
from oarlock_conformance.run.backend import Backend, UnrepeatedCrash
from oarlock_conformance.run.judge import is_failure, judge
from oarlock_conformance.run.protocol import Reply
from oarlock_conformance.run.results import BackendInfo, Evidence, Result
from oarlock_conformance.worker.wire import decode


class Runner:
    def __init__(self, backend: Backend, strict: bool, tables: Sequence[Path] = ()) -> None:
        self.backend = backend
        self.strict = strict or backend.target.is_ours
        self._command = ["oarlock", "check", *backend.target.arguments(), *["--strict"] * strict]
        self._command += [word for table in tables for word in ("--cases", str(table))]

    def info(self) -> BackendInfo:
        greeting = self.backend.greeting
        versions = {one_line(name): one_line(text) for name, text in greeting.versions.items()}
        return BackendInfo(
            self.backend.name,
            one_line(greeting.version),
            self.backend.profile,
            self.strict,
            versions,
        )

    def run(self, case: Case) -> Result:
        started = time.perf_counter()
        reply = self.backend.ask(case)
        seconds = round(time.perf_counter() - started, 4)
        verdict, detail, differs_in = judge(case, self.backend.profile, reply, self.strict)
        expected = case.expect[self.backend.profile]
        result = Result(
            backend=self.backend.name,
            id=case.id,
            op=case.op,
            level=expected.level,
            verdict=verdict,
            reply=reply.status,
            seconds=seconds,
            rule=expected.outcomes[0].error,
            detail=printable(detail),
            differs_in=differs_in,
            evidence=self._evidence(case, reply) if is_failure(verdict) else None,
        )
        if isinstance(reply, UnrepeatedCrash):
            result.alone = judge(case, self.backend.profile, reply.alone, self.strict).verdict
            result.suspects = reply.suspects
        return result

    def _evidence(self, case: Case, reply: Reply) -> Evidence:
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
            actual=printable(_describe_reply(reply)),
            rerun=command_line([*self._command, *["--large"] * case.large, "-k", case.id]),
        )


def _describe_outcome(outcome: Outcome) -> str:
    return f"a refusal ({outcome.category})" if outcome.error else describe(decode(outcome.result))


def _describe_reply(reply: Reply) -> str:
    if reply.status == "result":
        return describe(reply.value)
    return f"a refusal: {reply.message}" if reply.status == "refusal" else "no result"
