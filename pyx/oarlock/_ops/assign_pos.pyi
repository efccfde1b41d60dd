from typing import Any

from numpy.typing import ArrayLike, NDArray

from oarlock._core.records import Operator
from oarlock._values import Integer

OPERATOR: Operator

def assign_pos(
    x: ArrayLike,
    cum_count: ArrayLike,
    eff_num_len: Integer | ArrayLike,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
