"""Differences that rounding alone brings about: a near tie, or a model that magnifies errors."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from oarlock_conformance.models.wiring import Choice
from oarlock_conformance.run.models import Computed
from oarlock_conformance.verify.closeness import Tolerance, errors_in
from oarlock_conformance.verify.jitter import Jittered
from oarlock_conformance.verify.sides import PaddleError, Sides
from oarlock_conformance.verify.subject import Subject, UsersModel
from oarlock_conformance.verify.tolerances import tolerance_for
from oarlock_conformance.worker.wire import Tensor

MOST_TRIALS = 24

Wrong = list[Tensor]  # for each output, which of its items are


class UnstableError(PaddleError):
    """Paddle's outputs are no measure for a backend's."""

    def __str__(self) -> str:
        return f"the model cannot be judged on this input: {self.args[0]}"


class Excuses(NamedTuple):
    sides: Sides
    model: UsersModel
    subject: Subject
    run: int
    chosen: float | None  # the user's tolerance

    def weigh(
        self,
        expected: list[Tensor],
        actual: list[Tensor],
        tolerances: list[Tolerance],
        wrong: Wrong,
    ) -> tuple[Wrong, str]:
        """What is still wrong, and why the rest is not."""
        if (forced := self._with_its_choices()) and _are_alike(forced, actual):
            after = [
                errors_in(e, a, t.absolute) > t.relative
                for e, a, t in zip(forced, actual, tolerances)
            ]
            if not _any(after):
                return after, "it breaks a near tie the other way, and is right from there on"
        again = self.sides.in_paddle(self.subject.path, self.subject.feed(self.run))
        is_steady = _are_alike(again, expected) and not _any(
            [errors_in(e, a) > t.relative for e, a, t in zip(expected, again, tolerances)]
        )
        if not is_steady:
            raise UnstableError("Paddle gives other outputs each time")
        before = sum(int(each.sum()) for each in wrong)
        if self.chosen is None:  # a tolerance that the user gives is never widened
            wrong = self._beyond_jitter(expected, actual, tolerances, wrong)
        items = f"{before} of {sum(each.size for each in expected)} items"
        return wrong, f"{items} differ, but no more than Paddle's own do when its last bits change"

    def _with_its_choices(self) -> list[Tensor] | None:
        """Paddle's outputs if each argmax and topk chooses as the backend's does, and may."""
        graph, part, run = self.model.graph, self.subject.part, self.subject.runs[self.run]
        choices = [each for number in part.nodes if (each := graph.nodes[number].choice)]
        if not choices:
            return None
        indices, sources = [each.indices for each in choices], [each.source for each in choices]
        try:
            with self.model.cut(
                part._replace(outputs=list(dict.fromkeys([*part.outputs, *indices]))), [run]
            ) as shown:
                computed = self.sides.in_backend(shown.path, shown.feed(0), again=False)
            if not isinstance(computed, Computed) or len(computed.outputs) != len(
                shown.part.outputs
            ):
                return None
            theirs = {
                value: np.asarray(x)
                for value, x in zip(shown.part.outputs, computed.outputs)
                if value in indices
            }

            def forced_run(value: int) -> Tensor:
                return theirs[value] if value in theirs else run(value)

            made = [
                v
                for v in dict.fromkeys([*part.outputs, *sources])
                if v not in indices and v not in part.sources
            ]
            forced = part._replace(sources=[*part.sources, *indices], outputs=made)
            outputs = {}
            if made:
                with self.model.cut(forced, [forced_run]) as subject:
                    outputs = dict(zip(made, self.sides.in_paddle(subject.path, subject.feed(0))))
        except PaddleError:
            return None
        for choice in choices:
            source = outputs[choice.source] if choice.source in outputs else run(choice.source)
            tolerance = tolerance_for(graph, part, choice.source, source, self.chosen)
            if not _may_choose(choice, source, theirs[choice.indices], tolerance):
                return None
        return [theirs[value] if value in theirs else outputs[value] for value in part.outputs]

    def _beyond_jitter(
        self,
        expected: list[Tensor],
        actual: list[Tensor],
        tolerances: list[Tolerance],
        wrong: Wrong,
    ) -> Wrong:
        """Paddle runs again with noise in the last bits of the weights and the input."""
        graph, subject = self.model.graph, self.subject
        outputs = [
            Jittered(
                graph.behind(value, subject.part), expected[n], actual[n], tolerances[n], wrong[n]
            )
            for n, value in enumerate(subject.part.outputs)
        ]
        for trial in range(1, 1 + MOST_TRIALS):
            if not any(each.is_open(trial) for each in outputs):
                break
            with suppress(PaddleError):
                results = self.sides.in_paddle(
                    subject.path, subject.feed(self.run), trial, [*subject.parameters]
                )
                for output, result in zip(outputs, results):
                    output.take(result)
        is_right = not any(each.wrong.any() for each in outputs)
        if is_right and any(each.is_mostly_noise for each in outputs):
            raise UnstableError(
                "most of an output changes with the last bits of the model's floats"
            )
        return [each.wrong for each in outputs]


def _may_choose(choice: Choice, source: Tensor, indices: Tensor, tolerance: Tolerance) -> bool:
    """Whether the indices are distinct, and pick items as good as the best."""
    items, axis = (
        (source.ravel(), 0) if choice.axis is None or not source.ndim else (source, choice.axis)
    )
    items = np.moveaxis(items, axis, -1)
    is_single = indices.ndim < source.ndim or choice.axis is None or not source.ndim
    if (
        indices.dtype.kind != "i"
        or not indices.size
        or indices.size % (items.size // items.shape[-1])
    ):
        return False
    indices = (indices if is_single else np.moveaxis(indices, axis, -1)).reshape(
        *items.shape[:-1], -1
    )
    is_distinct = np.diff(np.sort(indices)).all()
    if not is_distinct or indices.min() < 0 or indices.max() >= items.shape[-1]:
        return False
    if not (choice.has_free_ties or tolerance.relative):  # an argmax of exact items takes the first
        first = items.argmax(-1) if choice.is_descending else items.argmin(-1)
        return np.array_equal(first, indices[..., 0])
    order = np.s_[..., :: -1 if choice.is_descending else 1]
    picked = np.take_along_axis(items, indices, -1)
    best = np.sort(items)[order]
    arranged = best.copy()  # the other items give the scale
    arranged[..., : picked.shape[-1]] = picked if choice.is_sorted else np.sort(picked)[order]
    return bool((errors_in(best, arranged, tolerance.absolute) <= tolerance.relative).all())


def _are_alike(one: Sequence[Tensor], other: Sequence[Tensor]) -> bool:
    return [(x.dtype, x.shape) for x in one] == [(x.dtype, x.shape) for x in other]


def _any(wrong: Wrong) -> bool:
    return any(each.any() for each in wrong)
