from collections.abc import Sequence
from typing import Any, overload

from numpy.typing import ArrayLike, NDArray

from oarlock._core.records import Operator
from oarlock._values import Integer

OPERATOR: Operator

@overload
def concat_grad(
    xs: Sequence[ArrayLike], out_grad: ArrayLike, axis: Integer = 0, *, profile: str = "original"
) -> list[NDArray[Any]]: ...
@overload
def concat_grad(
    xs: Sequence[ArrayLike],
    out_grad: ArrayLike,
    axis: Integer = 0,
    no_grad: Sequence[Integer] = (),
    *,
    profile: str = "original",
) -> list[NDArray[Any] | None]: ...
