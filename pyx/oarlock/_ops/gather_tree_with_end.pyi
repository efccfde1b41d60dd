from typing import Any

from numpy.typing import ArrayLike, NDArray

from oarlock._core.records import Operator
from oarlock._values import Integer

OPERATOR: Operator

def gather_tree_with_end(
    ids: ArrayLike,
    parents: ArrayLike,
    lengths: ArrayLike,
    end_token: Integer,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
