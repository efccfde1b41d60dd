"""Differences that rounding alone brings about: a near tie, or a model that magnifies errors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from oarlock_conformance.files import UsageError
from oarlock_conformance.models.wiring import Choice
from oarlock_conformance.run.models import Computed
from oarlock_conformance.verify.closeness import Tolerance, errors_in
from oarlock_conformance.verify.parts import is_exact
from oarlock_conformance.verify.sides import PaddleError, Sides
from oarlock_conformance.verify.subject import Subject, UsersModel
from oarlock_conformance.verify.tolerances import tolerance_for
from oarlock_conformance.worker.wire import Tensor

# The types of node whose result can jump at the least change in a float.
JUMPS = (
    "arg",
    "top",
    "sort",
    "less",
    "greater",
    "equal",
    "round",
    "floor",
    "ceil",
    "trunc",
    "sign",
    "nms",
    "quantize",
)
SMOOTH_TRIALS, JUMPY_TRIALS = 2, 24
MARGIN = 4  # times the error of Paddle's own jittered runs
MOST = 100  # times the tolerance, however much the model magnifies

Wrong = list[Tensor]  # for each output, which of its items are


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
        wrong = self._beyond_jitter(expected, actual, tolerances, wrong)
        if _any(wrong):
            again = self.sides.in_paddle(self.subject.path, self.subject.feed(self.run))
            is_steady = _are_alike(again, expected) and not _any(
                [errors_in(e, a) > t.relative for e, a, t in zip(expected, again, tolerances)]
            )
            if not is_steady:
                raise UsageError(
                    "Paddle gives other outputs each time, so the model cannot be judged"
                )
        return wrong, "Paddle's own outputs move as far when the last bits of its floats change"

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
        """An item is right if one of Paddle's jittered runs gives it, or as large an error."""
        graph, subject, wrong = self.model.graph, self.subject, list(wrong)
        behind = {
            n: graph.behind(subject.part.outputs[n], subject.part)
            for n, w in enumerate(wrong)
            if w.any()
        }
        inexact = {n: [node for node in nodes if not is_exact(node)] for n, nodes in behind.items()}
        jumpy = {
            n
            for n, nodes in inexact.items()
            if any(
                word in kind
                for node in nodes
                for kind in [node.type, *node.inner]
                for word in JUMPS
            )
        }
        # With no rounding before it, a lone comparison or argmax has but one right answer.
        open_outputs = [
            n
            for n, nodes in inexact.items()
            if len(nodes) > (n in jumpy) or any(node.inner for node in nodes)
        ]
        for trial in range(1, 1 + (JUMPY_TRIALS if jumpy else SMOOTH_TRIALS)):
            if not any(wrong[number].any() for number in open_outputs):
                break
            try:
                jittered = self.sides.in_paddle(
                    subject.path, subject.feed(self.run), trial, [*subject.parameters]
                )
            except PaddleError:
                continue
            for number in open_outputs:
                if jittered[number].shape == expected[number].shape:
                    relative, absolute = tolerances[number]
                    wrong[number] = wrong[number] & (
                        errors_in(jittered[number], actual[number], absolute) > relative
                    )
                    spread = float(
                        errors_in(expected[number], jittered[number], absolute).max(initial=0)
                    )
                    if self.chosen is None and spread <= MOST * relative:
                        allowed = min(MARGIN * spread, MOST * relative)
                        wrong[number] &= (
                            errors_in(expected[number], actual[number], absolute) > allowed
                        )
        return wrong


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
