"""How a table writes a tensor's items: one by one, as bits, as a ramp or from a seed."""

import math
from typing import Annotated, Any

import msgspec
import numpy as np

from oarlock_conformance.cases.budget import Budget
from oarlock_conformance.files import Strict, UsageError
from oarlock_conformance.worker.wire import Tensor

Natural = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]
NOT_ITEMS = {"dtype", "shape", "layout", "lod", "object", "within", "cycle"}


class Within(Strict):
    """A place in a buffer that several tensors share, counted in items."""

    buffer: Natural
    size: Natural
    offset: Natural


class TensorFields(Strict):
    dtype: str | None = None
    shape: Annotated[list[Natural], msgspec.Meta(max_length=32)] | None = None
    layout: str | None = None
    lod: list[Any] | None = None
    object: Natural | None = None
    within: Within | None = None
    cycle: bool = False
    data: Any = None
    bits: list[Annotated[str, msgspec.Meta(pattern="^0x[0-9a-fA-F]+$")]] | None = None
    seed: Natural | None = None
    low: int | None = None
    high: int | None = None
    start: int | None = None
    step: int | None = None
    modulo: Annotated[int, msgspec.Meta(ge=1)] | None = None


def items_of(fields: TensorFields, dtype: np.dtype[Any], copy: int, budget: Budget) -> Tensor:
    """`copy` is the number of this tensor within `many`."""
    keys = set(msgspec.to_builtins(fields)) - NOT_ITEMS
    if keys == {"data"}:
        nested = np.array(fields.data, dtype=object)
        budget.spend(nested.size)
        _check_numbers(nested.reshape(-1), dtype)
        return _cast(nested.reshape(-1), dtype).reshape(nested.shape)
    if fields.bits is not None and keys == {"bits"}:
        budget.spend(len(fields.bits))
        words = [int(word, 16).to_bytes(dtype.itemsize, "little") for word in fields.bits]
        return np.frombuffer(b"".join(words), dtype.newbyteorder("<"))
    if fields.shape is not None and not fields.cycle:
        count = math.prod(fields.shape)
        budget.spend(count)
        if count == 0 and not keys:
            return np.empty(0, dtype)
        if keys == {"seed", "low", "high"}:
            return _cast(_seeded(fields, copy, count), dtype)
        if "start" in keys and keys <= {"start", "step", "modulo"}:
            return _cast(_ramp(fields, copy, count), dtype)
    raise UsageError(
        "a tensor takes `data` or `bits`, which may `cycle`, or `shape` with `seed`, `low` and "
        f"`high`, or `shape` with `start`; this one has {', '.join(sorted(keys)) or 'none of them'}"
    )


def _seeded(fields: TensorFields, copy: int, count: int) -> Tensor:
    """SplitMix64's outputs, reduced to the range from `low` up to `high`."""
    seed, low, high = (fields.seed or 0) + copy, fields.low or 0, fields.high or 0
    if not -(2**63) <= low < high <= 2**64:
        raise UsageError("`low` must be below `high`, and both within 64 bits")
    state = np.uint64(seed) + np.arange(1, count + 1, dtype=np.uint64) * np.uint64(
        0x9E3779B97F4A7C15
    )
    for shift, factor in [(30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)]:
        state = (state ^ (state >> np.uint64(shift))) * np.uint64(factor)
    values: Tensor = low + state.astype(object) % (high - low)
    return values


def _ramp(fields: TensorFields, copy: int, count: int) -> Tensor:
    start, step = fields.start or 0, 1 if fields.step is None else fields.step
    if max(abs(start), abs(step), fields.modulo or 0) > 2**64:
        raise UsageError("`start`, `step` and `modulo` must be within 64 bits")
    widest = max(abs(start) + abs(step) * ((copy + 1) * count + 1), fields.modulo or 0)
    steps = np.arange(copy * count, (copy + 1) * count, dtype="int64" if widest < 2**63 else object)
    values: Tensor = start + step * steps
    return values % fields.modulo if fields.modulo else values


def _check_numbers(values: Tensor, dtype: np.dtype[Any]) -> None:
    kinds: dict[str, set[type]] = {"b": {bool, int}, "i": {int}, "u": {int}}
    types = kinds.get(dtype.kind, {int, float})
    for value in values:
        if type(value) not in types:
            fault = "is ragged" if isinstance(value, list) else f"holds {value!r}"
            raise UsageError(f"a tensor of {dtype} {fault}")


def _cast(values: Tensor, dtype: np.dtype[Any]) -> Tensor:
    """Numbers in a dtype that holds them. Floats may round; nothing else may change."""
    if dtype.kind in "biu":
        low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        for value in map(int, (values.min(initial=0), values.max(initial=0))):
            if not low <= value <= high:
                raise UsageError(f"{value} does not fit {dtype}")
        return values.astype(dtype)
    exact = values.astype(np.float64)
    with np.errstate(all="ignore"):
        items: Tensor = exact.astype(dtype)
    if (np.isinf(items) != np.isinf(exact)).any():
        raise UsageError(f"a value does not fit {dtype}")
    return items
