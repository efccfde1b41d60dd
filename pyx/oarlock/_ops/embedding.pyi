# `python -m tools.derive` writes this file from the reference's records.

from typing import Any, overload

from numpy.typing import ArrayLike, NDArray

from oarlock._values import Integer, LoDTensor

@overload
def embedding(
    ids: LoDTensor,
    weight: ArrayLike,
    padding_idx: Integer | None = -1,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> Any: ...
@overload
def embedding(
    ids: ArrayLike,
    weight: ArrayLike,
    padding_idx: Integer | None = -1,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
def embedding_grad(
    ids: ArrayLike,
    weight: ArrayLike,
    out_grad: ArrayLike,
    padding_idx: Integer | None = -1,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> NDArray[Any]: ...
