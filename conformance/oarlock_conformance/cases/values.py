"""How case tables write values, and their translation to the wire. See docs/cases.md."""

import math
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from oarlock_conformance.files import Strict, UsageError, at
from oarlock_conformance.worker.wire import DTYPES, LAYOUTS, Tensor, decode, encode

MAX_CASE_ITEMS = 2**20
MAX_FILE_ITEMS = 2**23
VALUE_COST = 64  # any value counts as this many items, so that tiny ones cannot pile up unseen

Natural = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]


class TensorFields(Strict):
    dtype: str | None = None
    shape: Annotated[list[Natural], msgspec.Meta(max_length=32)] | None = None
    layout: str | None = None
    lod: list[Any] | None = None
    data: Any = None
    bits: list[Annotated[str, msgspec.Meta(pattern="^0x[0-9a-fA-F]+$")]] | None = None
    seed: Natural | None = None
    low: int | None = None
    high: int | None = None
    start: int | None = None
    step: int | None = None
    modulo: Annotated[int, msgspec.Meta(ge=1)] | None = None


class DescFields(Strict):
    desc: list[Any]
    dtype: str | None = None
    var_type: str = "lod_tensor"


class ManyFields(Strict):
    many: Natural
    of: Any


class TagFields(Strict):
    none: Literal[True] | None = None
    integer: Annotated[str, msgspec.Meta(pattern="^-?[0-9]{1,99}$")] | None = msgspec.field(
        default=None, name="int"
    )
    entries: list[Any] | None = msgspec.field(default=None, name="tuple")
    mapping: dict[str, Any] | None = msgspec.field(default=None, name="map")


class Budget:
    """Counts items before they are made, so that a short file cannot ask for a huge job."""

    def __init__(self) -> None:
        self.case = self.file = 0

    def spend(self, items: int) -> None:
        self.case += items
        self.file += items
        if self.case > MAX_CASE_ITEMS:
            raise UsageError(f"a case may hold {MAX_CASE_ITEMS} items at most")
        if self.file > MAX_FILE_ITEMS:
            raise UsageError(f"a file's cases may hold {MAX_FILE_ITEMS} items at most")


@dataclass(frozen=True)
class Reader:
    """Reads values for one variant of a row, whose dtype and layout are the defaults."""

    budget: Budget
    dtype: str | None = None
    layout: str | None = None
    copy: int = 0  # the number of this copy within `many`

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
            many = msgspec.convert(value, ManyFields)
            self.budget.spend(many.many)
            return [replace(self, copy=copy).read(many.of) for copy in range(many.many)]
        if len(value) == 1 and value.keys() & {"none", "int", "tuple", "map"}:
            return self._tagged(msgspec.convert(value, TagFields))
        return self._tensor(msgspec.convert(value, TensorFields))

    def _tagged(self, tag: TagFields) -> Any:
        if tag.integer is not None:
            return encode(int(tag.integer))
        if tag.entries is not None:
            return {"tuple": self.read(tag.entries)}
        if tag.mapping is not None:
            return {"map": self.read_named(tag.mapping)}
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
        items = self._items(fields, np.dtype(dtype))
        if fields.shape is not None:
            if items.ndim > 1 and list(items.shape) != fields.shape:
                raise UsageError(f"`data` has shape {list(items.shape)}, not {fields.shape}")
            items = items.reshape(fields.shape)
        tensor = encode(items) | ({"layout": layout} if layout else {})
        if fields.lod is None:
            return tensor
        with at("lod"):
            levels = [decode(self.read(level)) for level in fields.lod]
        lod = [level.tolist() if isinstance(level, np.ndarray) else level for level in levels]
        return {"tuple": [tensor, encode(lod)]}

    def _items(self, fields: TensorFields, dtype: np.dtype[Any]) -> Tensor:
        keys = set(msgspec.to_builtins(fields)) - {"dtype", "shape", "layout", "lod"}
        if keys == {"data"}:
            nested = np.array(fields.data, dtype=object)
            self.budget.spend(nested.size)
            return _cast(nested.reshape(-1).tolist(), dtype).reshape(nested.shape)
        if fields.bits is not None and keys == {"bits"}:
            self.budget.spend(len(fields.bits))
            words = [int(word, 16).to_bytes(dtype.itemsize, "little") for word in fields.bits]
            return np.frombuffer(b"".join(words), dtype.newbyteorder("<"))
        if fields.shape is not None:
            count = math.prod(fields.shape)
            self.budget.spend(count)
            if count == 0 and not keys:
                return np.empty(0, dtype)
            if keys == {"seed", "low", "high"}:
                return _cast(_seeded(fields, self.copy, count), dtype)
            if "start" in keys and keys <= {"start", "step", "modulo"}:
                return _cast(_ramp(fields, self.copy, count), dtype)
        raise UsageError(
            "a tensor takes `data`, or `bits`, or `shape` with `seed`, `low` and `high`, or "
            f"`shape` with `start`; this one has {', '.join(sorted(keys)) or 'none of them'}"
        )


def _seeded(fields: TensorFields, copy: int, count: int) -> list[int]:
    """SplitMix64's outputs, reduced to the range from `low` up to `high`."""
    seed, low, high = (fields.seed or 0) + copy, fields.low or 0, fields.high or 0
    if not -(2**63) <= low < high <= 2**64:
        raise UsageError("`low` must be below `high`, and both within 64 bits")
    state = np.uint64(seed) + np.arange(1, count + 1, dtype=np.uint64) * np.uint64(
        0x9E3779B97F4A7C15
    )
    for shift, factor in [(30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)]:
        state = (state ^ (state >> np.uint64(shift))) * np.uint64(factor)
    return [low + word % (high - low) for word in state.tolist()]


def _ramp(fields: TensorFields, copy: int, count: int) -> list[int]:
    start, step = fields.start or 0, 1 if fields.step is None else fields.step
    if max(abs(start), abs(step), fields.modulo or 0) > 2**64:
        raise UsageError("`start`, `step` and `modulo` must be within 64 bits")
    values = [start + step * i for i in range(copy * count, (copy + 1) * count)]
    return [value % fields.modulo for value in values] if fields.modulo else values


def _cast(values: list[Any], dtype: np.dtype[Any]) -> Tensor:
    """Numbers in a dtype that holds them. Floats may round; nothing else may change."""
    kinds: dict[str, set[type]] = {"b": {bool, int}, "i": {int}, "u": {int}}
    types = kinds.get(dtype.kind, {int, float})
    for value in values:
        if type(value) not in types:
            fault = "is ragged" if isinstance(value, list) else f"holds {value!r}"
            raise UsageError(f"a tensor of {dtype} {fault}")
    if values and dtype.kind in "biu":
        low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        for value in (min(values), max(values)):
            if not low <= value <= high:
                raise UsageError(f"{value} does not fit {dtype}")
    try:
        with np.errstate(over="raise"):
            return np.array(values, dtype)
    except FloatingPointError:
        raise UsageError(f"a value does not fit {dtype}") from None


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
    tensor = decode({**value, "layout": "contiguous"})
    fields = {key: as_written(value[key]) for key in ("dtype", "shape", "layout") if key in value}
    if tensor.size == 0:
        return fields
    if tensor.dtype.kind == "c" or tensor.dtype == np.uint64 or np.isnan(tensor).any():
        words = [int.from_bytes(item.tobytes(), "little") for item in tensor.flat]
        return fields | {"bits": [hex(word) for word in words]}
    del fields["shape"]
    return fields | {"data": tensor.tolist()}
