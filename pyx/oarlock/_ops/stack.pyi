# `python -m tools.derive` writes this file from the reference's records.

from collections.abc import Sequence
from typing import Any, overload

from numpy.typing import ArrayLike, NDArray

from oarlock._values import Integer, LoDTensor

@overload
def stack(
    xs: Sequence[LoDTensor],
    axis: Integer = 0,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> Any: ...
@overload
def stack(
    xs: Sequence[ArrayLike],
    axis: Integer = 0,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
def stack_grad(
    xs: Sequence[ArrayLike], out_grad: ArrayLike, axis: Integer = 0, *, profile: str = "original"
) -> list[NDArray[Any]]: ...
