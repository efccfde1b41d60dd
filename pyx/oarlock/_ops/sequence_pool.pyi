from typing import Any

from numpy.typing import ArrayLike, NDArray

from oarlock._core.records import Operator
from oarlock._values import Ragged

OPERATOR: Operator

# The result is an ndarray, or with two levels a LoDTensor.
def sequence_pool(
    x: Ragged,
    pool_type: str,
    pad_value: ArrayLike = 0.0,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> Any: ...
