"""One form of a case as a backend answered it, and what a refusal is worth."""

from typing import NamedTuple

from oarlock_conformance.cases.case import GRAPH, Case
from oarlock_conformance.cases.graphs import Graph
from oarlock_conformance.describe import describe
from oarlock_conformance.run.judge import Judgement, Verdict
from oarlock_conformance.run.protocol import Reply
from oarlock_conformance.worker.wire import decode

REFUSED = ("refusal", "abort")
NO_CHOSEN_FORM = "none of the chosen forms counts for this case"
UNPROVEN = "its refusal shows nothing, since the operator's plainest call"
LEFT_DEAD = (
    "after its refusal it failed the operator's plainest call, which it otherwise gets right"
)


class Trial(NamedTuple):
    reply: Reply
    judgement: Judgement
    form: str | None = None
    source: str = ""  # the Python that built a converter's model

    @property
    def verdict(self) -> Verdict:
        return self.judgement.verdict

    @property
    def is_passing_refusal(self) -> bool:
        return self.verdict == "pass" and self.reply.status in REFUSED


def unsupported(reason: str) -> Trial:
    return Trial(Reply("unsupported", message=reason), Judgement("unsupported", reason))


def call_text(case: Case) -> str:
    if case.call == GRAPH:
        return "\n".join(Graph.of(case).lines())
    calls = [
        ", ".join(f"{name}={describe(value)}" for name, value in decode({"map": args}).items())
        for args in (case.before, case.args)
        if args is not None
    ]
    return "\nand then ".join(f"{case.call}({args})" for args in calls)


def unproven(refusal: Trial, plainest: Case, attempt: Trial) -> Trial:
    """A refusal shows nothing if the backend has no right result for the plainest call either."""
    cause = attempt.reply.message or attempt.judgement.detail
    if attempt.verdict == "unsupported":
        lead = f"{UNPROVEN} is unsupported"
        return unsupported(f"{lead}\n{cause}")._replace(form=refusal.form)
    lead = f"{UNPROVEN} gets {attempt.verdict}"
    judgement = Judgement("wrong-error", f"{lead}\n{call_text(plainest)}\n{cause}")
    return refusal._replace(judgement=judgement)
