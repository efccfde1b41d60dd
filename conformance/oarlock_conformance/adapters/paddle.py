"""PaddlePaddle 2.6 and 3.3. `paddle:gpu:0`, or a plug-in's name, runs it on that device."""

from __future__ import annotations

from typing import Any

import numpy as np
import paddle
from paddle import _C_ops, _legacy_C_ops
from paddle.base import core

from oarlock_conformance.adapters import _paddle_graph
from oarlock_conformance.adapters._paddle_errors import PaddleRefusalError, translated
from oarlock_conformance.adapters._paddle_graph import check_reachable, expand_slots, new_graph
from oarlock_conformance.adapters._shapes import is_constant

__version__ = paddle.__version__
PROFILE = _paddle_graph.PROFILE
REFUSALS = (PaddleRefusalError,)
VAR_TYPES = {
    "lod_tensor": "LOD_TENSOR",
    "selected_rows": "SELECTED_ROWS",
    "lod_tensor_array": "LOD_TENSOR_ARRAY",
}

paddle.set_device("cpu")
paddle.disable_signal_handler()  # so that a crash is reported with its own signal


def use_device(name: str) -> None:
    paddle.set_device(name)


def assign_pos(x: Any, cum_count: Any, eff_num_len: Any) -> Any:
    with translated("assign_pos"):
        counts = _tensor(cum_count)
        result = _legacy_C_ops.assign_pos(_tensor(x), counts, _tensor(eff_num_len))
        _write_back(counts, cum_count)
        return result.numpy()


def gather_tree(ids: Any, parents: Any) -> Any:
    with translated("gather_tree"):
        return paddle.nn.functional.gather_tree(_tensor(ids), _tensor(parents)).numpy()


def expand_v2(x: Any, shape: Any) -> Any:
    if not is_constant(shape):
        return run_op("expand_v2", *expand_slots(x, shape))["Out"]
    with translated("expand_v2"):
        return _legacy_C_ops.expand_v2(_tensor(x), "shape", shape).numpy()


def concat(xs: Any, axis: int = 0) -> Any:
    with translated("concat"):
        return _C_ops.concat([_tensor(x) for x in xs], axis).numpy()


def run_op(type: str, inputs: Any, attrs: Any = None, outputs: Any = None) -> dict[str, Any]:
    slots = dict.fromkeys(["Out"] if outputs is None else outputs, 1)
    with translated(type), new_graph() as graph:
        results = graph.add(type, inputs, attrs or {}, slots)
        fetched = paddle.static.Executor(paddle.framework._current_expected_place()).run(
            graph.program,
            feed={name: _dense_tensor(value) for name, value in graph.feed.items()},
            fetch_list=[variables[0] for variables in results.values()],
            return_numpy=False,
        )
        return {slot: _value(tensor) for slot, tensor in zip(results, fetched)}


if not _paddle_graph.IS_PADDLE_3:

    def sequence_enumerate(x: Any, win_size: int, pad_value: int = 0) -> Any:
        with translated("sequence_enumerate"):
            tensor = _tensor(x[0])
            if x[1]:
                tensor.get_tensor().set_lod(x[1])
            attrs = "win_size", win_size, "pad_value", pad_value
            result = _legacy_C_ops.sequence_enumerate(tensor, *attrs)
            return result.numpy(), result.get_tensor().lod()

    def concat_p(xs: Any, axis: int) -> Any:
        return run_op("concat_p", {"XS": xs}, {"axis": axis}, ["Y"])["Y"]

    def infer_concat_p(xs: Any, axis: int) -> Any:
        types = {name: getattr(core.VarDesc.VarType, own) for name, own in VAR_TYPES.items()}
        with translated("concat_p"), new_graph() as graph:
            variables = [
                graph.block.create_var(name=f"x{i}", shape=shape, dtype=dtype, type=types[var_type])
                for i, (shape, dtype, var_type) in enumerate(xs)
            ]
            (y,) = graph.add("concat_p", {"XS": variables}, {"axis": axis}, {"Y": 1})["Y"]
            dtype = paddle.base.data_feeder.convert_dtype(y.dtype).replace("uint16", "bfloat16")
            return y.shape, dtype, next(name for name in types if types[name] == y.type)


def _tensor(array: Any) -> Any:
    return paddle.to_tensor(check_reachable(array))


def _write_back(tensor: Any, array: Any) -> None:
    """Paddle works on a copy, so a change to it would otherwise go unseen."""
    if array.flags.writeable:
        array[...] = tensor.numpy()


def _dense_tensor(value: Any) -> Any:
    data, lod = value if isinstance(value, tuple) else (value, [])
    tensor = core.DenseTensor() if _paddle_graph.IS_PADDLE_3 else core.LoDTensor()
    tensor.set(data, paddle.framework._current_expected_place())
    if lod:
        tensor.set_lod(lod)
    return tensor


def _value(tensor: Any) -> Any:
    return (np.array(tensor), tensor.lod()) if tensor.lod() else np.array(tensor)
