"""Runs cases against a backend, and records what happened."""

import platform
import shlex
import time
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import msgspec

from oarlock_conformance.backend import Backend
from oarlock_conformance.cases import Case, Level, Outcome
from oarlock_conformance.describe import describe, printable
from oarlock_conformance.judge import Verdict, is_failure, judge
from oarlock_conformance.protocol import Reply
from oarlock_conformance.worker.wire import decode
from oarlock_reference import RULES


class Evidence(msgspec.Struct):
    """What a stranger needs to act on a failure, as text."""

    why: str
    input: str
    expected: str
    actual: str
    rerun: str


class Result(msgspec.Struct, omit_defaults=True):
    backend: str
    id: str
    op: str
    level: Level
    verdict: Verdict
    reply: str  # its status
    seconds: float
    rule: str | None = None  # the one that the input breaks
    detail: str = ""
    evidence: Evidence | None = None
    known: str | None = None  # the reason, if a known-failure file expects this verdict
    surprise: str | None = None  # how it departs from a known-failure file

    @property
    def fails_run(self) -> bool:
        return bool(self.surprise) or (is_failure(self.verdict) and self.known is None)

    def explanation(self) -> list[tuple[str, str]]:
        """Labelled lines, the same in every kind of report."""
        lines = [("known", self.surprise or self.known)]
        if self.rule:
            lines.append(("rule", f"{self.rule}: {RULES[self.rule].statement}"))
        lines.append(("detail", self.detail))
        lines += msgspec.structs.asdict(self.evidence).items() if self.evidence else []
        return [(label, text) for label, text in lines if text]


class BackendInfo(msgspec.Struct):
    name: str
    version: str
    profile: str
    strict: bool
    versions: dict[str, str]


class Report(msgspec.Struct):
    format: int = 1
    versions: dict[str, str] = msgspec.field(
        default_factory=lambda: {
            "oarlock": version("oarlock"),
            "python": platform.python_version(),
            "numpy": version("numpy"),
            "platform": platform.platform(),
        }
    )
    backends: list[BackendInfo] = []
    results: list[Result] = []
    problems: list[str] = []  # faults of the run that belong to no result


class Runner:
    def __init__(self, backend: Backend, strict: bool, tables: Sequence[Path] = ()) -> None:
        self.backend = backend
        self.strict = strict or backend.target.is_ours
        self._command = ["oarlock", "check", *backend.target.arguments(), *["--strict"] * strict]
        self._command += [word for table in tables for word in ("--cases", str(table))]

    def info(self) -> BackendInfo:
        greeting = self.backend.greeting
        versions = {printable(name): printable(text) for name, text in greeting.versions.items()}
        return BackendInfo(
            self.backend.name,
            printable(greeting.version),
            self.backend.profile,
            self.strict,
            versions,
        )

    def run(self, case: Case) -> Result:
        started = time.perf_counter()
        reply = self.backend.ask(case)
        seconds = round(time.perf_counter() - started, 4)
        verdict, detail = judge(case, self.backend.profile, reply, self.strict)
        expected = case.expect[self.backend.profile]
        return Result(
            backend=self.backend.name,
            id=case.id,
            op=case.op,
            level=expected.level,
            verdict=verdict,
            reply=reply.status,
            seconds=seconds,
            rule=expected.outcomes[0].error,
            detail=printable(detail),
            evidence=self._evidence(case, reply) if is_failure(verdict) else None,
        )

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
            rerun=printable(shlex.join([*self._command, *["--large"] * case.large, "-k", case.id])),
        )


def _describe_outcome(outcome: Outcome) -> str:
    return f"a refusal ({outcome.category})" if outcome.error else describe(decode(outcome.result))


def _describe_reply(reply: Reply) -> str:
    if reply.status == "result":
        return describe(reply.value)
    return f"a refusal: {reply.message}" if reply.status == "refusal" else "no result"
