"""Gives the verdict on a model's runs in the backend."""

import difflib
from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from oarlock_conformance.run.compare import difference
from oarlock_conformance.run.excerpt import excerpt
from oarlock_conformance.run.judge import Judgement, Verdict, judge_declared
from oarlock_conformance.run.messages import death_in, exception_in, without_numbers
from oarlock_conformance.run.models import Computed
from oarlock_conformance.run.protocol import Reply
from oarlock_conformance.verify.closeness import Tolerance, errors_in
from oarlock_conformance.verify.excuses import Excuses
from oarlock_conformance.verify.sides import Sides
from oarlock_conformance.verify.subject import Subject, UsersModel
from oarlock_conformance.verify.tolerances import tolerances_for
from oarlock_conformance.worker.wire import Tensor

ALIKE = 0.75  # of two messages, since one that lists nodes changes as the model is cut


class Outcome(NamedTuple):
    """Of one run."""

    judgement: Judgement
    run: int
    reply: str = "result"  # its status
    expected: Sequence[Tensor] = ()
    actual: Sequence[Any] = ()
    tolerances: Sequence[Tolerance] = ()
    output: int = 0  # the first that is wrong
    kernels: dict[str, list[str]] | None = None
    seconds: float = 0.0

    @property
    def fails(self) -> bool:
        return self.judgement.verdict != "pass"

    @property
    def words(self) -> str:
        """The backend's own."""
        verdict, detail = self.judgement[:2]
        if verdict in ("crash", "timeout"):
            return death_in(detail)
        return "" if verdict == "wrong-result" else exception_in(detail)

    def is_like(self, other: "Outcome") -> bool:
        one, two = (without_numbers(each.words)[-400:] for each in (self, other))
        is_close = difflib.SequenceMatcher(None, one.split(), two.split()).ratio() >= ALIKE
        return self.judgement.verdict == other.judgement.verdict and is_close


class Judge:
    def __init__(self, sides: Sides, model: UsersModel, tolerance: float | None) -> None:
        self._sides, self._model, self._tolerance = sides, model, tolerance

    def first_failure(self, subject: Subject, like: Outcome | None = None) -> Outcome | None:
        """With `like`, only such a failure counts. Raises PaddleError if Paddle cannot run it."""
        for run in range(len(subject.runs)):
            computed = self._sides.in_backend(subject.path, subject.feed(run), again=run > 0)
            is_result = isinstance(computed, Computed)
            if like and is_result and like.reply != "result":
                continue  # which spares Paddle's run
            if like and isinstance(computed, Reply) and not _failure(computed, run).is_like(like):
                return None
            expected = self._sides.in_paddle(subject.path, subject.feed(run))
            if (outcome := self.outcome(subject, run, expected, computed)).fails:
                return outcome if not like or outcome.is_like(like) else None
        return None

    def tolerances(self, subject: Subject, expected: Sequence[Tensor]) -> list[Tolerance]:
        return tolerances_for(self._model.graph, subject.part, expected, self._tolerance)

    def outcome(
        self, subject: Subject, run: int, expected: list[Tensor], computed: Computed | Reply
    ) -> Outcome:
        if isinstance(computed, Reply):
            return _failure(computed, run)._replace(expected=expected)
        actual = computed.outputs
        tolerances = self.tolerances(subject, expected)
        outcome = Outcome(
            Judgement("pass"), run, "result", expected, actual, tolerances, 0, computed.kernels
        )
        if found := difference(expected, actual, lambda *_: True):
            text = found.text.replace("result[", "output [").replace(
                "result", "the list of outputs"
            )
            return outcome._replace(judgement=Judgement("wrong-result", text, found.aspect))
        if (declared := judge_declared(actual, computed.declared or [])).verdict != "pass":
            return outcome._replace(judgement=declared)

        errors = [errors_in(e, a, t.absolute) for e, a, t in zip(expected, actual, tolerances)]
        wrong = [error > tolerance.relative for error, tolerance in zip(errors, tolerances)]
        remark = ""
        if any(each.any() for each in wrong):
            excuses = Excuses(self._sides, self._model, subject, run, self._tolerance)
            wrong, remark = excuses.weigh(expected, actual, tolerances, wrong)
        for number, items in enumerate(wrong):
            if items.any():
                judgement = _wrong_values(
                    number,
                    expected[number],
                    actual[number],
                    items,
                    errors[number],
                    tolerances[number],
                )
                return outcome._replace(judgement=judgement, output=number)
        largest = max(float(each.max(initial=0)) for each in errors)
        detail = remark or (
            f"the largest error is {largest:.1e}" if largest else "there is no error"
        )
        return outcome._replace(judgement=Judgement("pass", detail))


def _failure(reply: Reply, run: int) -> Outcome:
    """Paddle runs the model, so no way of turning it down is right."""
    verdicts = {"refusal": "unexpected-error", "unsupported": "unexpected-error", "abort": "crash"}
    verdict = cast(Verdict, verdicts.get(reply.status, reply.status))
    return Outcome(Judgement(verdict, reply.message), run, reply.status)


def _wrong_values(
    number: int,
    expected: Tensor,
    actual: Tensor,
    wrong: Tensor,
    errors: Tensor,
    tolerance: Tolerance,
) -> Judgement:
    def row_at(position: int) -> tuple[str, str, str]:
        index = [int(i) for i in np.unravel_index(position, expected.shape)]
        return str(index), str(expected.flat[position]), str(actual.flat[position])

    index, right, found = row_at(int(np.where(wrong, errors, -1).argmax()))
    text = f"output {number} is wrong in {wrong.sum()} of {wrong.size} items. "
    text += f"At {index} it is {found}, not {right}"
    if tolerance.relative:
        text += f": an error of {errors[wrong].max():.1e}, where {tolerance.relative:g} is allowed"
    return Judgement(
        "wrong-result", text, "values", excerpt(f"output {number}", wrong.ravel(), row_at)
    )
