from typing import Any

from numpy.typing import ArrayLike, NDArray

from oarlock._core.records import Operator

OPERATOR: Operator

def random_routing(
    topk_idx: ArrayLike,
    topk_value: ArrayLike,
    prob: ArrayLike,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
