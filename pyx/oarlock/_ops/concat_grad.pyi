# `python -m tools.derive` writes this file from the reference's records.

from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike

from oarlock._values import Integer, Integers

def concat_grad(
    xs: Sequence[ArrayLike],
    out_grad: ArrayLike,
    axis: Integer = 0,
    no_grad: Integers = (),
    *,
    profile: str = "original",
) -> list[Any]: ...
