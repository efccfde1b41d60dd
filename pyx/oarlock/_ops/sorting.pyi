# `python -m tools.derive` writes this file from the reference's records.

from typing import Any

from numpy.typing import ArrayLike, NDArray

from oarlock._values import Integer

def argsort(
    x: ArrayLike,
    axis: Integer = -1,
    descending: bool = False,
    stable: bool = False,
    *,
    profile: str = "original",
) -> tuple[NDArray[Any], NDArray[Any]]: ...
def topk(
    x: ArrayLike,
    k: Integer,
    axis: Integer = -1,
    largest: bool = True,
    sorted: bool = True,
    *,
    profile: str = "original",
) -> tuple[NDArray[Any], NDArray[Any]]: ...
