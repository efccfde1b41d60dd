"""A saved model in Paddle's plain executor, which rewrites and fuses nothing."""

from __future__ import annotations

from typing import Any

import numpy as np
import paddle

from oarlock_conformance.adapters.arrays import as_bfloat16, as_bits
from oarlock_conformance.adapters.paddle.graph import static_mode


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
        if not all(
            (tensor is not None and tensor._is_initialized()) or _is_empty(tensor)
            for tensor in tensors
        ):
            raise NotImplementedError("Paddle never writes the model's output")
        outputs = [np.array(tensor) for tensor in tensors]
        return [as_bfloat16(each) if each.dtype == np.uint16 else each for each in outputs]


def _is_empty(tensor: Any) -> bool:
    return tensor is not None and 0 in tensor.shape()
