"""The operators' composite values. They validate nothing, so that the operators' rules fire."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class LoDTensor(NamedTuple):
    """A batch of sequences: their rows end to end, and levels of offsets that divide them."""

    data: Any
    lod: Sequence[Any]


class VarDesc(NamedTuple):
    """A variable as a graph describes it. A size of -1 is unknown."""

    shape: Sequence[int]
    dtype: str
    var_type: str = "lod_tensor"
