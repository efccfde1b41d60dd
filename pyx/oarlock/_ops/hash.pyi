from typing import Any, overload

from numpy.typing import NDArray

from oarlock._core.records import Operator
from oarlock._values import Integer, LoDTensor, Ragged

OPERATOR: Operator

@overload
def hash(
    x: LoDTensor,
    num_hash: Integer,
    mod_by: Integer,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> LoDTensor: ...
@overload
def hash(
    x: Ragged,
    num_hash: Integer,
    mod_by: Integer,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> Any: ...
