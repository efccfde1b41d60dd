"""How far a float output is from the right one. A reproducer carries this as it is."""

from typing import Any, NamedTuple

import numpy as np

from oarlock_conformance.worker.wire import Tensor

# About a thousand roundings in float32, and ten in the narrower types.
TOLERANCES = {
    "float16": 1e-2,
    "bfloat16": 5e-2,
    "float32": 1e-4,
    "float64": 1e-9,
    "complex64": 1e-4,
    "complex128": 1e-9,
}
MASK = 1e4  # one value of this size or more, over and over, is a mask and sets no scale


class Tolerance(NamedTuple):
    relative: float = 0.0
    absolute: float = 0.0


def errors_in(expected: Tensor, actual: Tensor, absolute: float = 0.0) -> Tensor:
    """Each item's, as a share of its own size plus the output's scale. NaN is right for NaN."""
    if expected.dtype.kind in "biu":
        return np.where(expected == actual, 0.0, np.inf)
    wide = np.complex128 if expected.dtype.kind == "c" else np.float64
    right, found = np.asarray(expected, wide), np.asarray(actual, wide)
    with np.errstate(all="ignore"):
        gap = np.maximum(np.abs(right - found) - absolute, 0)
        errors = np.where(gap == 0, 0.0, gap / (np.abs(right) + scale_of(right)))
    is_same = (right == found) | (np.isnan(right) & np.isnan(found))
    return np.where(is_same, 0.0, np.nan_to_num(errors, nan=np.inf, posinf=np.inf))


def scale_of(tensor: Tensor) -> float:
    sizes = abs(tensor[np.isfinite(tensor)])
    large = sizes[sizes >= MASK]
    if 1 < large.size < sizes.size and large.min() > 0.99 * large.max():
        sizes = sizes[sizes < MASK]
    peak = float(sizes.max(initial=0))
    return peak and peak * float(np.sqrt(np.mean((sizes / peak) ** 2)))


def assert_close(expected: list[Tensor], actual: Any, tolerances: list[Any]) -> None:
    assert len(actual) == len(expected), f"there are {len(actual)} outputs, not {len(expected)}"
    for number, (right, (relative, absolute)) in enumerate(zip(expected, tolerances)):
        found = np.asarray(actual[number])
        kinds = [f"{each.dtype}{list(each.shape)}" for each in (found, right)]
        assert kinds[0] == kinds[1], f"output {number} is {kinds[0]}, not {kinds[1]}"
        wrong = errors_in(right, found, absolute) > relative
        assert not wrong.any(), f"output {number} has {found[wrong]}, not {right[wrong]}"
