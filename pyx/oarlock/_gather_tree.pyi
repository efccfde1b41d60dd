from typing import Any

from numpy.typing import ArrayLike, NDArray

def gather_tree(
    ids: ArrayLike, parents: ArrayLike, *, out: NDArray[Any] | None = None
) -> NDArray[Any]: ...
