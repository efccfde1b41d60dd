"""What an index must be: the rules of the operators that take or write by one."""

import itertools
from collections.abc import Sequence

import numpy as np

from oarlock_reference.spec.arguments import Tensor, dtype_of
from oarlock_reference.spec.errors import OperatorError
from oarlock_reference.spec.profiles import PADDLE_3_3, Profile
from oarlock_reference.spec.rules import Origin, Rule


class IndexRules:
    """`error` is for an index out of range. `if_empty` is that check's origin before Paddle 3.3,
    in a call whose result is empty."""

    def __init__(self, op: str, error: type[OperatorError], if_empty: Origin = "guard") -> None:
        self.dtype = Rule(f"{op}.index_dtype", "source", "`index` is int32 or int64.")
        self.in_range = Rule(
            f"{op}.index_in_range",
            "source",
            "If the result has items, each index is below the size of its axis, and at least 0. "
            "From paddle-3.3 it may be as low as -size.",
            error,
        )
        self.unused_in_range = Rule(
            f"{op}.unused_index_in_range",
            if_empty,
            "If the result is empty, each index is in that range all the same.",
            error,
            origin_from={} if if_empty == "guard" else {PADDLE_3_3: "guard"},
        )
        self.in_order = self.dtype, self.in_range, self.unused_in_range

    def check_dtype(self, index: Tensor) -> None:
        check_index_dtype(self.dtype, index)

    def read(
        self, index: Tensor, sizes: Sequence[int], result: Tensor, profile: Profile
    ) -> list[int]:
        """The indices in C order, counted from the start. They take the `sizes` in turn."""
        rule = self.in_range if result.size else self.unused_in_range
        return places_in(rule, "index", index, sizes, profile >= PADDLE_3_3, PADDLE_3_3)


def places_in(
    rule: Rule,
    name: str,
    index: Tensor,
    sizes: Sequence[int],
    wraps: bool,
    wraps_from: Profile | None = None,
) -> list[int]:
    """As `IndexRules.read`. `wraps_from` is a later profile that counts from the end."""
    places = []
    for n, (value, size) in enumerate(zip(index.ravel().tolist(), itertools.cycle(sizes))):
        if not (-size if wraps else 0) <= value < size:
            where = [int(i) for i in np.unravel_index(n, index.shape)]
            raise rule.broken(
                f"{name}{where} is {value}, on an axis of size {size}",
                allowed_by=wraps_from if -size <= value < 0 else None,
            )
        places.append(value % size)
    return places


def check_index_dtype(rule: Rule, index: Tensor) -> None:
    if dtype_of(index) not in (np.int32, np.int64):
        raise rule.broken(f"index is {index.dtype}, not int32 or int64")
