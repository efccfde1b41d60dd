"""Weighs one output against Paddle's own, from runs that differ only as rounding might."""

from collections.abc import Sequence

import numpy as np

from oarlock_conformance.models.wiring import Node
from oarlock_conformance.verify.closeness import Tolerance, errors_in
from oarlock_conformance.verify.parts import is_exact
from oarlock_conformance.worker.wire import Tensor

# Words in the types of node whose result can jump at the least change in a float.
JUMPS = [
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
    "sign_",
    "nms",
    "quantize",
]
LOOPS = ("while", "pd_op.while")
FEW_TRIALS = 2  # are enough to show that a smooth output is steady
MARGIN = 10  # times as far as Paddle's own items move
SLIGHT = 0.01  # an error up to this says that the model magnifies, and not that it jumps


class Jittered:
    def __init__(
        self,
        behind: Sequence[Node],
        expected: Tensor,
        actual: Tensor,
        tolerance: Tolerance,
        wrong: Tensor,
    ) -> None:
        """`behind` has the nodes that the output depends on."""
        self._expected, self._actual, self._tolerance, self.wrong = (
            expected,
            actual,
            tolerance,
            wrong,
        )
        inexact = [node for node in behind if not is_exact(node)]
        kinds = [kind for node in inexact for kind in [node.type, *node.inner]]
        self._jumps = any(word in kind for kind in kinds for word in JUMPS)
        # After a jump in a loop anything may follow. Elsewhere the backend must land as Paddle can.
        self._may_drift = not self._jumps or any(kind in LOOPS for kind in kinds)
        # With no rounding before it, a lone comparison or argmax has but one right answer.
        self._rounds = len(kinds) > self._jumps
        self._errors = errors_in(expected, actual, tolerance.absolute)
        self._spread = np.zeros(expected.shape)

    def is_open(self, trial: int) -> bool:
        is_unsteady = self._jumps or (self._spread > self._tolerance.relative).any()
        return bool(self._rounds and self.wrong.any() and (trial <= FEW_TRIALS or is_unsteady))

    def take(self, result: Tensor) -> None:
        if not (self._rounds and self.wrong.any()) or result.shape != self._expected.shape:
            return
        relative, absolute = self._tolerance
        self._spread = np.maximum(self._spread, errors_in(self._expected, result, absolute))
        slight = self._spread[self._spread <= SLIGHT].max(initial=0)
        allowed = np.maximum(
            min(MARGIN * slight, SLIGHT), MARGIN * self._spread if self._may_drift else 0
        )
        is_reached = errors_in(result, self._actual, absolute) <= relative
        self.wrong = self.wrong & ~is_reached & ~(self._errors <= allowed)

    @property
    def is_mostly_noise(self) -> bool:
        return bool(self._may_drift and 2 * (self._spread > SLIGHT).sum() > self._spread.size)
