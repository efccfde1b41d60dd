# `python -m tools.derive` writes this file from the reference's records.

from typing import Any, overload

from numpy.typing import ArrayLike, NDArray

from oarlock._values import Integers, LoDTensor

@overload
def expand_v2(
    x: LoDTensor, shape: Integers, *, out: NDArray[Any] | None = None, profile: str = "original"
) -> Any: ...
@overload
def expand_v2(
    x: ArrayLike, shape: Integers, *, out: NDArray[Any] | None = None, profile: str = "original"
) -> NDArray[Any]: ...
