"""What the benchmarks of slice, strided_slice and set_value share."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from oarlock_conformance.bench.record import OnnxNode


def key_for(axes: Sequence[int], *bounds: Sequence[int], decrease: Sequence[int] = ()) -> Any:
    """The subscript that NumPy and torch take for these starts, ends and any steps."""
    key: list[Any] = [slice(None)] * (max(axes) + 1)
    for axis, start, *rest in zip(axes, *bounds):
        key[axis] = start if axis in decrease else slice(start, *rest)
    return *key, ...  # with which one item is still an array


def onnx_slice(x: Any, axes: Any, starts: Any, ends: Any, steps: Any) -> OnnxNode:
    bounds = {"starts": starts, "ends": ends, "axes": axes, "steps": steps}
    return OnnxNode("Slice", {"x": x}, {name: np.array(each) for name, each in bounds.items()})
