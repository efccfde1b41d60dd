# `python -m tools.derive` writes this file from the reference's records.

from typing import Any, overload

from numpy.typing import ArrayLike, NDArray

from oarlock._values import Integer, Integers, LoDTensor

@overload
def split(
    x: LoDTensor, num_or_sections: Integers, axis: Integer = 0, *, profile: str = "original"
) -> Any: ...
@overload
def split(
    x: ArrayLike, num_or_sections: Integers, axis: Integer = 0, *, profile: str = "original"
) -> list[NDArray[Any]]: ...
