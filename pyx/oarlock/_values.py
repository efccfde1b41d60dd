"""The operators' composite values. They validate nothing, so that the operators' rules fire."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

from numpy.typing import ArrayLike, NDArray

from oarlock import _ragged

# Sizes, bounds or axes, as a graph may give them.
Integers: TypeAlias = Sequence[int | NDArray[Any]] | ArrayLike


class LoDTensor(NamedTuple):
    """A batch of sequences: their rows end to end, and levels of offsets that divide them."""

    data: Any
    lod: Sequence[Any]

    @classmethod
    def from_sequences(cls, sequences: Iterable[ArrayLike]) -> "LoDTensor":
        """Join sequences of one dtype. A sequence of numbers becomes rows of one item.

        >>> batch = LoDTensor.from_sequences([[1, 2], [], [3]])
        >>> batch.data.tolist(), batch.lod[0].tolist()
        ([[1], [2], [3]], [0, 2, 2, 3])
        """
        return cls(*_ragged.from_sequences(sequences))

    @classmethod
    def from_lengths(cls, values: ArrayLike, lengths: ArrayLike) -> "LoDTensor":
        """Divide `values`, which are not copied, into sequences of these lengths.

        >>> LoDTensor.from_lengths([1, 2, 3], [2, 1]).to_lists()
        [[1, 2], [3]]
        """
        return cls(*_ragged.from_lengths(values, lengths))

    @classmethod
    def from_arrow(cls, array: Any) -> "LoDTensor":
        """Read a PyArrow list array without nulls. Only several chunks need a copy."""
        return cls(*_ragged.from_arrow(array))

    def to_lists(self) -> list[list[Any]]:
        """The sequences of level 0. A row of one item becomes a number, and a wider one a list."""
        return _ragged.to_lists(self.data, self.lod)

    def to_arrow(self) -> Any:
        """As `to_lists`, but a PyArrow large-list array that shares the data's memory."""
        return _ragged.to_arrow(self.data, self.lod)


class VarDesc(NamedTuple):
    """A variable as a graph describes it. A size of -1 is unknown."""

    shape: Sequence[int]
    dtype: str
    var_type: str = "lod_tensor"
