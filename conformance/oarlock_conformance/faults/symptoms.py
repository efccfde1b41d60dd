"""What the evidence of one failure shows, and how serious that is."""

from typing import NamedTuple

from oarlock_conformance.run.messages import death_in, exception_in, gist, without_numbers
from oarlock_conformance.run.results import Result
from oarlock_conformance.run.trial import UNPROVEN

REFUSAL = "a refusal: "
# The most serious first, each on valid input and then on input that breaks a rule.
ORDER = [
    *[("crash", True), ("crash", False), ("timeout", True), ("wrong-result", True)],
    *[("timeout", False), ("changed-input", True), ("broken", True), ("unexpected-error", True)],
]
ON_BAD_INPUT = ["wrong-result", "changed-input", "broken", "wrong-error", "missed-error"]


class Symptom(NamedTuple):
    """Failures that agree in all of these look alike."""

    backend: str
    op: str
    verdict: str
    rule: str | None
    wording: str
    needs_neighbours: bool
    needs_earlier: bool
    inherited: bool
    known: bool

    @property
    def standing(self) -> tuple[bool, ...]:
        """What the cases of a fault always have in common."""
        return self.needs_neighbours, self.needs_earlier, self.inherited, self.known


def symptom_of(result: Result) -> Symptom:
    is_echo = result.detail.startswith(UNPROVEN)  # of the plainest call's failure, by any rule
    is_plain = result.verdict == "changed-input"  # it names each argument that holds the tensor
    return Symptom(
        result.backend,
        result.op,
        result.verdict,
        None if is_echo else result.rule,
        "" if result.alone or is_plain else without_numbers(_message(result)),
        len(result.nodes) > 1,
        bool(result.alone),
        result.inherited,
        not result.fails_run,
    )


def severity(result: Result) -> int:
    """0 is the most serious."""
    key = result.verdict, result.rule is None
    if key in ORDER:
        return ORDER.index(key)
    return len(ORDER) + ON_BAD_INPUT.index(result.verdict) if key[0] in ON_BAD_INPUT else 99


def headline(result: Result) -> str:
    """One line on how it fails, in the backend's own words where it has any."""
    if result.verdict == "missed-error":
        return f"accepts input that breaks {result.rule}"
    if result.verdict == "wrong-result":
        return result.kind or f"wrong {result.differs_in or 'result'}"
    on = f", on input that breaks {result.rule}" if symptom_of(result).rule else ""
    return gist(_message(result)) + on


def _message(result: Result) -> str:
    if result.verdict in ("crash", "timeout"):
        return death_in(result.detail)
    if result.verdict == "broken":
        return exception_in(result.detail)
    if result.verdict == "unexpected-error" and result.evidence:
        _, is_refusal, message = result.evidence.actual.partition(REFUSAL)
        return message if is_refusal else result.detail
    return "" if result.verdict == "wrong-result" else result.detail.partition("\n")[0]
