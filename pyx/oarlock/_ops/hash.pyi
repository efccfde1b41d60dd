# `python -m tools.derive` writes this file from the reference's records.

from typing import Any

from numpy.typing import NDArray

from oarlock._values import Integer, Ragged

def hash(
    x: Ragged,
    num_hash: Integer,
    mod_by: Integer,
    *,
    out: NDArray[Any] | None = None,
    profile: str = "original",
) -> Any: ...
