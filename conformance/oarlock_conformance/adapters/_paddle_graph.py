"""One operator in a static Paddle program, by its type and slot names."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np
import paddle

from oarlock_conformance.adapters._shapes import is_constant

IS_PADDLE_3 = int(paddle.__version__.split(".")[0]) >= 3
PROFILE = "paddle-3.3" if IS_PADDLE_3 else "paddle-2.6"
PADDLE_DTYPES = (
    *("bool", "int8", "int16", "int32", "int64", "uint8"),
    *("float16", "float32", "float64", "complex64", "complex128"),
)


def check_reachable(array: Any) -> Any:
    if array.dtype.name not in PADDLE_DTYPES:  # it would take uint16 for bfloat16
        raise NotImplementedError(f"Paddle has no {array.dtype} tensors")
    return array


class Graph:
    def __init__(self) -> None:
        self.program = paddle.static.Program()
        self.block = self.program.global_block()
        self.feed: dict[str, Any] = {}

    def add(
        self, op_type: str, inputs: dict[str, Any], attrs: dict[str, Any], outputs: dict[str, int]
    ) -> dict[str, list[Any]]:
        """Inputs are arrays or variables. `outputs` gives the number of variables in each slot."""
        slots = {
            slot: [self._variable(each) for each in (held if isinstance(held, list) else [held])]
            for slot, held in inputs.items()
        }
        results = {
            slot: [self.block.create_var(name=f"out{len(self.block.vars)}") for _ in range(count)]
            for slot, count in outputs.items()
        }
        # Through the description itself, since append_op would stop a missing slot in Python.
        desc = self.block.desc.append_op()
        desc.set_type(op_type)
        for slot, variables in slots.items():
            desc.set_input(slot, [variable.name for variable in variables])
        for slot, variables in results.items():
            desc.set_output(slot, [variable.name for variable in variables])
        for name, value in attrs.items():
            if op_type == "concat_p":
                desc._set_int64_attr(name, value)
            else:
                desc._set_attr(name, value)
        desc.check_attrs()
        desc.infer_var_type(self.block.desc)
        desc.infer_shape(self.block.desc)
        self.block._sync_with_cpp()
        return results

    def _variable(self, value: Any) -> Any:
        if not isinstance(value, (np.ndarray, tuple)):
            return value
        data, lod = value if isinstance(value, tuple) else (value, [])
        name = f"in{len(self.feed)}"
        self.feed[name] = value
        return self.block.create_var(
            name=name, shape=data.shape, dtype=check_reachable(data).dtype, lod_level=len(lod)
        )


@contextmanager
def new_graph() -> Iterator[Graph]:
    paddle.enable_static()
    try:
        with paddle.pir_utils.OldIrGuard() if IS_PADDLE_3 else nullcontext():
            graph = Graph()
            with paddle.static.program_guard(graph.program):
                yield graph
    finally:
        paddle.disable_static()


def expand_slots(x: Any, shape: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """The inputs and attributes that Paddle's own `expand` would put in a graph."""
    if is_constant(shape):
        return {"X": x}, {"shape": shape}
    if isinstance(shape, np.ndarray):
        return {"X": x, "Shape": shape}, {}
    fed = [isinstance(size, np.ndarray) for size in shape]
    sizes = [size if is_fed else np.array([size], np.int32) for size, is_fed in zip(shape, fed)]
    known = [-2 if is_fed else size for size, is_fed in zip(shape, fed)]  # -2: not yet known
    return {"X": x, "expand_shapes_tensor": sizes}, {"shape": known}
