"""The operators' composite values. They validate nothing, so that the operators' rules fire."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, SupportsIndex, TypeAlias

from numpy.typing import ArrayLike, DTypeLike, NDArray

from oarlock import _ragged
from oarlock._core.arguments import as_tensor

# An int, a NumPy integer, or an integer tensor of one item.
Integer: TypeAlias = SupportsIndex | NDArray[Any]
# Sizes, bounds or axes, as a graph may give them.
Integers: TypeAlias = Sequence[Integer] | Integer | ArrayLike
# A LoDTensor, a plain pair of data and LoD, or one of Paddle's tensors with its LoD.
Ragged: TypeAlias = tuple[ArrayLike, Sequence[ArrayLike]] | ArrayLike


class LoDTensor(NamedTuple):
    """A batch of sequences: their rows end to end, and levels of offsets that divide them."""

    data: Any
    lod: Sequence[Any]

    @classmethod
    def from_sequences(cls, sequences: Iterable[Any], *, levels: int = 1) -> "LoDTensor":
        """Join sequences of one dtype. A sequence of numbers becomes rows of one item.

        With `levels=2` each entry is a list of sequences, such as a document's sentences.

        >>> batch = LoDTensor.from_sequences([[1, 2], [], [3]])
        >>> batch.data.tolist(), batch.lod[0].tolist()
        ([[1], [2], [3]], [0, 2, 2, 3])
        """
        return cls(*_ragged.from_sequences(sequences, levels))

    @classmethod
    def from_lengths(cls, values: ArrayLike, lengths: ArrayLike) -> "LoDTensor":
        """Divide `values`, which are not copied, into sequences of these lengths.

        >>> LoDTensor.from_lengths([1, 2, 3], [2, 1]).to_lists()
        [[1, 2], [3]]
        """
        return cls(*_ragged.from_lengths(values, lengths))

    @classmethod
    def from_arrow(cls, array: Any) -> "LoDTensor":
        """Read a column of lists without nulls, from PyArrow, Polars, pandas or awkward.

        Anything else with Arrow's C interface will do. Lists of lists give a level each.
        """
        from oarlock import _arrow

        return cls(*_arrow.from_arrow(array))

    def astype(self, dtype: DTypeLike) -> "LoDTensor":
        """The same sequences in another dtype. The data is copied only if it has to change."""
        data = as_tensor("LoDTensor", "data", self.data)
        return self._replace(data=data.astype(dtype, copy=False))

    def to_lists(self) -> list[list[Any]]:
        """Lists, nested once for each level. A row of one item becomes a number."""
        return _ragged.to_lists(self.data, self.lod)

    def to_arrow(self) -> Any:
        """As `to_lists`, but a PyArrow large-list array that shares the data's memory."""
        from oarlock import _arrow

        return _arrow.to_arrow(*_ragged.divided(self.data, self.lod))


class VarDesc(NamedTuple):
    """A variable as a graph describes it. A size of -1 is unknown."""

    shape: Sequence[int]
    dtype: str
    var_type: str = "lod_tensor"
