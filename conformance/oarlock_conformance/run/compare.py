"""Finds the first difference between two values."""

import warnings
from collections.abc import Callable, Sequence, Sized
from typing import Any, Literal, NamedTuple

import numpy as np

from oarlock_conformance.describe import describe
from oarlock_conformance.run.excerpt import Row, excerpt
from oarlock_conformance.worker.wire import Tensor, is_ragged

Allowance = Callable[[Any, Any], bool]  # of two results that differ only in their values
Aspect = Literal["structure", "dtype", "shape", "values"]


class Difference(NamedTuple):
    aspect: Aspect
    text: str
    items: str = ""  # those around it
    also_in_values: bool = False  # beside a wrong dtype or shape


def difference(expected: Any, actual: Any, allows: Allowance | None = None) -> Difference | None:
    """None if they agree: bit for bit, or as `allows` says. A list is as good as a tuple."""
    found = _difference(expected, actual, "result", in_values=True)
    if not (found and allows) or _difference(expected, actual, "result", in_values=False):
        return found
    return None if allows(expected, actual) else found


def _difference(expected: Any, actual: Any, where: str, in_values: bool) -> Difference | None:
    if isinstance(expected, np.ndarray):
        return _tensor_difference(expected, actual, where, in_values)
    if isinstance(expected, list | tuple) and _is_offsets(actual):
        # One axis at a time: an array with no items may still have billions of rows.
        if len(expected) != len(actual):
            return _length_difference(expected, actual, where)
        actual = actual.tolist() if actual.ndim == 1 else list(actual)
    if isinstance(expected, list | tuple) and isinstance(actual, list | tuple):
        if len(expected) != len(actual):
            return _length_difference(expected, actual, where)
        if set(map(type, [*expected, *actual])) == {int}:  # such as a long level of a LoD
            return _integers_difference(expected, actual, where)
        if is_ragged(expected):
            names = [f"{where}.data", f"{where}.lod"]
            expected = (expected[0], [_as_level(level) for level in expected[1]])
        else:
            names = [f"{where}[{i}]" for i in range(len(expected))]
        pairs = list(zip(expected, actual, names))
    elif isinstance(expected, dict) and isinstance(actual, dict):
        if expected.keys() != actual.keys():
            return Difference(
                "structure", f"{where} has the keys {list(actual)}, not {list(expected)}"
            )
        pairs = [(expected[key], actual[key], f"{where}[{key!r}]") for key in expected]
    elif type(expected) is type(actual) and expected == actual:
        return None
    else:
        return Difference("structure", f"{where} is {describe(actual)}, not {describe(expected)}")
    return next(filter(None, (_difference(*pair, in_values) for pair in pairs)), None)


def _length_difference(expected: Sized, actual: Sized, where: str) -> Difference:
    return Difference("structure", f"{where} has {len(actual)} entries, not {len(expected)}")


def _integers_difference(
    expected: Sequence[int], actual: Sequence[int], where: str
) -> Difference | None:
    if [*expected] == [*actual]:
        return None
    differs = np.array([right != wrong for right, wrong in zip(expected, actual)])
    first = int(differs.argmax())
    return Difference(
        "structure",
        f"{where}[{first}] is {actual[first]}, not {expected[first]}",
        excerpt(where, differs, lambda i: (f"[{i}]", str(expected[i]), str(actual[i]))),
    )


def _as_level(level: Any) -> Any:
    return level.tolist() if isinstance(level, np.ndarray) and level.ndim == 1 else level


def _is_offsets(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.ndim > 0 and value.dtype.kind in "iu"


def _tensor_difference(
    expected: Tensor, actual: Any, where: str, in_values: bool
) -> Difference | None:
    if not isinstance(actual, np.ndarray):
        return Difference("structure", f"{where} is {describe(actual)}, not a tensor")
    if actual.dtype != expected.dtype:
        text = f"{where} is {actual.dtype}, not {expected.dtype}"
        return Difference("dtype", text, also_in_values=_items_differ(expected, actual))
    if actual.shape != expected.shape:
        text = f"{where} has shape {actual.shape}, not {expected.shape}"
        return Difference("shape", text, also_in_values=_items_differ(expected, actual))
    if not in_values or expected.tobytes() == actual.tobytes():
        return None
    wanted, found = (
        np.frombuffer(tensor.tobytes(), f"V{tensor.itemsize}") for tensor in (expected, actual)
    )
    differs = wanted != found

    def row_at(position: int) -> Row:
        index = [int(i) for i in np.unravel_index(position, expected.shape)]
        right, wrong = f"{expected.flat[position]}", f"{actual.flat[position]}"
        if differs[position] and right == wrong:  # NaN payloads, for one, print alike
            right += f" (0x{wanted[position].tobytes()[::-1].hex()})"
            wrong += f" (0x{found[position].tobytes()[::-1].hex()})"
        return str(index), right, wrong

    index, right, wrong = row_at(int(differs.argmax()))
    text = f"first difference at {where}{index}: {wrong}, not {right}"
    return Difference("values", text, excerpt(where, differs, row_at))


def _items_differ(expected: Tensor, actual: Tensor) -> bool:
    """Whether `actual` has other items than the expected ones would be in its dtype."""
    with warnings.catch_warnings(action="ignore"):
        return not np.array_equal(
            expected.astype(actual.dtype).ravel(), actual.ravel(), equal_nan=True
        )
