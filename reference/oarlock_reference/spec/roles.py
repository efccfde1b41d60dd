"""What each argument is for. An operator's signature says so, with these as its annotations."""

from typing import Annotated, Any, Literal, NamedTuple

# data: items that are moved or computed with. index: places in a tensor. mask: which items count.
# sizes: shapes, counts and bounds. axis: one or more axes. scalar: any other number or choice.
Role = Literal["data", "index", "mask", "sizes", "axis", "scalar"]


class Argument(NamedTuple):
    role: Role
    stub: str  # its type in the kernels' stubs
    meaning: Literal["start", "end", "shift", "padding", "fill", "word", "dtype"] | None = None
    takes_lod: bool = False  # a dense operator's argument that may be a LoDTensor


Data = Annotated[Any, Argument("data", "ArrayLike")]
DataList = Annotated[Any, Argument("data", "Sequence[ArrayLike]")]
RaggedData = Annotated[Any, Argument("data", "Ragged")]
Index = Annotated[Any, Argument("index", "ArrayLike")]
Rows = Annotated[Any, Argument("data", "ArrayLike", takes_lod=True)]
RowsList = Annotated[Any, Argument("data", "Sequence[ArrayLike]", takes_lod=True)]
Ids = Annotated[Any, Argument("index", "ArrayLike", takes_lod=True)]
IndexList = Annotated[Any, Argument("index", "Sequence[ArrayLike]")]
RaggedIndex = Annotated[Any, Argument("index", "Ragged")]
Mask = Annotated[Any, Argument("mask", "ArrayLike")]

Size = Annotated[Any, Argument("sizes", "Integer")]
Sizes = Annotated[Any, Argument("sizes", "Integers")]
OptionalSizes = Annotated[Any, Argument("sizes", "Integers | None")]
Starts = Annotated[Any, Argument("sizes", "Integers", "start")]
Ends = Annotated[Any, Argument("sizes", "Integers", "end")]
Shifts = Annotated[Any, Argument("sizes", "Integers", "shift")]
Descriptions = Annotated[Any, Argument("sizes", "Sequence[tuple[Sequence[Integer], str, str]]")]

Axis = Annotated[Any, Argument("axis", "Integer")]
Axes = Annotated[Any, Argument("axis", "Integers")]
OptionalAxis = Annotated[Any, Argument("axis", "Integer | None")]
OptionalAxes = Annotated[Any, Argument("axis", "Integers | None")]

Integer = Annotated[Any, Argument("scalar", "Integer")]
Integers = Annotated[Any, Argument("scalar", "Integers")]
Number = Annotated[Any, Argument("scalar", "ArrayLike")]
Fill = Annotated[Any, Argument("scalar", "ArrayLike", "fill")]
OptionalNumbers = Annotated[Any, Argument("scalar", "ArrayLike | None")]
Flag = Annotated[Any, Argument("scalar", "bool")]
Choice = Annotated[Any, Argument("scalar", "str", "word")]
Dtype = Annotated[Any, Argument("scalar", "DTypeLike", "dtype")]
OptionalDtype = Annotated[Any, Argument("scalar", "DTypeLike | None", "dtype")]
Padding = Annotated[Any, Argument("scalar", "Integer | None", "padding")]  # an index, or -1
