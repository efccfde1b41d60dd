# `python -m tools.derive` writes this file from the reference's records.

from typing import Any

from numpy.typing import ArrayLike, NDArray

from oarlock._values import Integer, Integers

def gather_tree_with_end(
    ids: ArrayLike,
    parents: ArrayLike,
    lengths: Integers,
    end_token: Integer,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
