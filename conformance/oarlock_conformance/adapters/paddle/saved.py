"""A saved model in Paddle's plain executor, which rewrites and fuses nothing."""

from __future__ import annotations

from typing import Any

import numpy as np
import paddle

from oarlock_conformance.adapters.arrays import as_bfloat16, as_bits
from oarlock_conformance.adapters.paddle.graph import static_mode
from oarlock_conformance.adapters.paddle.tensors import dtype_name


class SavedModel:
    def __init__(self, model: str, place: Any) -> None:
        prefix, _, suffix = model.rpartition(".")
        self.is_pir = suffix == "json"
        with static_mode(self.is_pir):
            self.scope, self.executor = paddle.static.Scope(), paddle.static.Executor(place)
            with paddle.static.scope_guard(self.scope):
                self.program, _, self.outputs = paddle.static.load_inference_model(
                    prefix, self.executor
                )

    def run(self, feed: dict[str, Any]) -> list[Any]:
        # The executor may work in place on what it is fed.
        arrays = {name: np.array(as_bits(array)) for name, array in feed.items()}
        with static_mode(self.is_pir), paddle.static.scope_guard(self.scope):
            # It would refuse to make an array of a tensor with a LoD, such as a detector's.
            tensors = self.executor.run(self.program, arrays, self.outputs, return_numpy=False)
        self.shapes: list[list[int]] = [
            tensor.shape() if tensor is not None else [] for tensor in tensors
        ]
        return [*map(_array_of, tensors)]

    def run_with_empties(self, feed: dict[str, Any]) -> list[Any]:
        """Paddle may leave an empty output unwritten, as when a detector finds nothing."""
        outputs = self.run(feed)
        for number, (declared, shape) in enumerate(zip(self.outputs, self.shapes)):
            if outputs[number] is None and 0 in shape:
                outputs[number] = np.zeros(shape, dtype_name(declared.dtype))
        return outputs


def _array_of(tensor: Any) -> Any:
    """None for an output that Paddle never writes."""
    if tensor is None or not tensor._is_initialized():
        return None
    array = np.array(tensor)
    return as_bfloat16(array) if array.dtype == np.uint16 else array
