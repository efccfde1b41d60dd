"""How case tables write values, and their translation to and from the wire. See docs/cases.md."""

import math
from dataclasses import dataclass, field, replace
from typing import Annotated, Any

import msgspec
import numpy as np

from oarlock_conformance.cases.budget import COPY_COST, VALUE_COST, Budget, check_sendable
from oarlock_conformance.cases.items import Natural, TensorFields, items_of
from oarlock_conformance.files import Strict, UsageError, at
from oarlock_conformance.worker.layouts import LAYOUTS
from oarlock_conformance.worker.wire import (
    DTYPES,
    NARROW_FLOATS,
    cycled,
    decode,
    dtype_named,
    encode,
    tensors_in,
)

PERIOD = 251  # of the long tensors that the fuzzer makes, which are then short to write


class DescFields(Strict):
    desc: list[Any]
    dtype: str | None = None
    var_type: str = "lod_tensor"


class ManyFields(Strict):
    many: Natural
    of: Any
    odd: Any = None


class TagFields(Strict):
    none: bool | None = None
    integer: Annotated[str, msgspec.Meta(pattern="^-?[0-9]{1,99}$")] | None = msgspec.field(
        default=None, name="int"
    )
    entries: list[Any] | None = msgspec.field(default=None, name="tuple")
    mapping: dict[str, Any] | None = msgspec.field(default=None, name="map")


@dataclass(frozen=True)
class Reader:
    """Reads values for one variant of a row, whose dtype and layout are the defaults."""

    budget: Budget
    dtype: str | None = None
    layout: str | None = None
    place: str | None = None  # of the odd one among `many`
    is_large: bool = False  # so that a cycle travels as it is written
    copy: int = 0  # the number of this copy within `many`
    objects: dict[int, Any] = field(default_factory=dict)

    def read(self, value: Any) -> Any:
        self.budget.spend(VALUE_COST if isinstance(value, list | dict) else 1)
        if isinstance(value, list):
            return [self.read(entry) for entry in value]
        if not isinstance(value, dict):
            if not isinstance(value, int | str | float) or value in (math.inf, -math.inf):
                raise UsageError(f"{value} is not a value")
            if value != value:
                raise UsageError("nan is a value only inside a tensor")
            return encode(value)
        if "desc" in value:
            desc = msgspec.convert(value, DescFields)
            shape = {"tuple": self.read(desc.desc)}
            return {"tuple": [shape, self._dtype(desc.dtype), desc.var_type]}
        if "many" in value:
            return self._many(msgspec.convert(value, ManyFields))
        if len(value) == 1 and value.keys() & {"none", "int", "tuple", "map"}:
            return self._tagged(msgspec.convert(value, TagFields))
        return self._tensor(msgspec.convert(value, TensorFields))

    def _many(self, many: ManyFields) -> list[Any]:
        self.budget.spend(many.many)
        self.budget.spend_on_copies(many.many * len(repr(many.of)))
        copies = self._copies(many.of, many.many)
        if many.odd is not None:
            if not self.place or many.many < 3:
                raise UsageError("`odd` needs `places = true` in its row, and 3 or more copies")
            index = {"first": 0, "middle": many.many // 2, "last": -1}[self.place]
            copies[index] = self.read(many.odd)
        return copies

    def _copies(self, of: Any, count: int) -> list[Any]:
        """Thousands of inputs must load quickly, so the plain kinds are made all at once."""
        if isinstance(of, int | str | float):
            self.budget.spend(count)
            return [self.read(of)] * count
        keys = set(of) if isinstance(of, dict) and count else set()
        if "start" in keys and keys <= {"dtype", "shape", "start", "step", "modulo"}:
            first = replace(self, copy=0).read(of)
            self.budget.spend((COPY_COST - 1) * count)
            whole = replace(self, copy=0).read(of | {"shape": [count * math.prod(of["shape"])]})
            text, width = whole["hex"], len(first["hex"])
            return [first | {"hex": text[i * width : (i + 1) * width]} for i in range(count)]
        if "desc" in keys:
            before = self.budget.case
            first = self.read(of)
            self.budget.spend(max(COPY_COST, self.budget.case - before - 2 * VALUE_COST) * count)
            return [first] * count
        return [replace(self, copy=copy).read(of) for copy in range(count)]

    def _tagged(self, tag: TagFields) -> Any:
        if tag.integer is not None:
            return encode(int(tag.integer))
        if tag.entries is not None:
            return {"tuple": self.read(tag.entries)}
        if tag.mapping is not None:
            return {"map": self.read_named(tag.mapping)}
        if not tag.none:
            raise UsageError("`none` can only be true")
        return None

    def read_named(self, values: dict[str, Any], prefix: str = "") -> dict[str, Any]:
        named = {}
        for name, value in values.items():
            with at(prefix + name):
                named[name] = self.read(value)
        return named

    def _dtype(self, own: str | None) -> str:
        dtype = own or self.dtype
        if dtype is None:
            raise UsageError("`dtype` is missing, and the case has no `dtypes`")
        return dtype

    def _tensor(self, fields: TensorFields) -> Any:
        dtype, layout = self._dtype(fields.dtype), fields.layout or self.layout
        if dtype not in DTYPES:
            raise UsageError(f"`dtype` is {dtype!r}; choose from {', '.join(DTYPES)}")
        if layout and layout not in LAYOUTS:
            raise UsageError(f"`layout` is {layout!r}; choose from {', '.join(LAYOUTS)}")
        tensor = self._shaped(fields, dtype_named(dtype)) | ({"layout": layout} if layout else {})
        if within := fields.within:
            self.budget.spend(within.size)
            if layout not in (None, "contiguous") or "cycle" in tensor:
                raise UsageError("a tensor `within` a buffer is dense, and whole")
            if within.offset + math.prod(decode(tensor["shape"])) > within.size:
                raise UsageError("it ends past the `size` of its buffer")
            tensor["within"] = msgspec.structs.asdict(within)
        if fields.object is not None:
            tensor["object"] = fields.object
            if self.objects.setdefault(fields.object, tensor) != tensor:
                raise UsageError(f"it differs from another tensor with `object = {fields.object}`")
        if fields.lod is None:
            return tensor
        with at("lod"):
            return {"tuple": [tensor, [self._level(level) for level in fields.lod]]}

    def _shaped(self, fields: TensorFields, dtype: np.dtype[Any]) -> Any:
        items, shape = items_of(fields, dtype, self.copy, self.budget), fields.shape
        if fields.cycle:
            if shape is None or items.ndim != 1 or not items.size:
                raise UsageError("`cycle` needs `shape`, and a flat list of one or more items")
            if self.is_large:
                self.budget.spend_in_backend(
                    math.prod(size or 1 for size in shape) * items.itemsize
                )
                return encode(items) | {"shape": encode(shape), "cycle": True}
            self.budget.spend(math.prod(shape))
            items = cycled(items, math.prod(shape))
        if shape is not None and items.ndim > 1 and list(items.shape) != shape:
            raise UsageError(f"`data` has shape {list(items.shape)}, not {shape}")
        check_sendable(items)
        return encode(items if shape is None else items.reshape(shape))

    def _level(self, written: Any) -> Any:
        level = decode(replace(self, is_large=False).read(written))
        if isinstance(level, np.ndarray):
            if not level.size:  # it has no items, but may have any number of empty lists
                self.budget.spend(math.prod(size or 1 for size in level.shape))
            level = level.tolist()
        return encode(level)


def check_overlaps(args: dict[str, Any]) -> None:
    """Tensors in one buffer must agree on what it is, and on the items that they share."""
    tensors = [each for each in tensors_in(args) if "within" in each]
    kinds = {(each["within"]["buffer"], each["within"]["size"], each["dtype"]) for each in tensors}
    if len(kinds) > len({buffer for buffer, _, _ in kinds}):
        raise UsageError("the tensors `within` one buffer need the same `size` and `dtype`")
    if any(encode(array)["hex"] != each["hex"] for each, array in zip(tensors, decode(tensors))):
        raise UsageError("two tensors `within` one buffer differ where they overlap")


def as_written(value: Any) -> Any:
    """A value on the wire, as a table writes it."""
    if value is None:
        return {"none": True}
    if isinstance(value, list):
        return [as_written(entry) for entry in value]
    if not isinstance(value, dict):
        return value
    if "int" in value:
        return int(value["int"]) if abs(int(value["int"])) < 2**63 else value
    if "map" in value:
        return {"map": {name: as_written(entry) for name, entry in value["map"].items()}}
    if "tuple" in value:
        return {"tuple": as_written(value["tuple"])}
    tensor = decode({**value, "layout": "contiguous", "within": None})
    keys = [key for key in ("dtype", "shape", "layout", "object") if key in value]
    fields = {key: as_written(value[key]) for key in keys}
    fields |= {"within": value["within"]} if "within" in value else {}
    if tensor.size == 0:
        return fields
    period = tensor.reshape(-1)[:PERIOD]
    if tensor.size > PERIOD and cycled(period, tensor.size).tobytes() == tensor.tobytes():
        tensor, fields["cycle"] = period, True
    if (
        tensor.dtype.kind == "c"
        or value["dtype"] in NARROW_FLOATS
        or tensor.dtype == np.uint64
        or np.isnan(tensor).any()
    ):
        words = [int.from_bytes(item.tobytes(), "little") for item in tensor.reshape(-1, 1)]
        return fields | {"bits": [hex(word) for word in words]}
    if "cycle" not in fields:
        del fields["shape"]
    return fields | {"data": tensor.tolist()}
