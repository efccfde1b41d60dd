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
    return _eager("assign_pos", x, cum_count, eff_num_len).numpy()


def gather_tree(ids: Any, parents: Any) -> Any:
    with translated("gather_tree"):
        return paddle.nn.functional.gather_tree(_tensor(ids), _tensor(parents)).numpy()


def expand_v2(x: Any, shape: Any) -> Any:
    if not is_constant(shape):
        return run_op("expand_v2", *expand_slots(x, shape))["Out"]
    return _eager("expand_v2", x, shape=shape).numpy()


def concat(xs: Any, axis: int = 0) -> Any:
    with translated("concat"):
        return _C_ops.concat([_tensor(x) for x in xs], axis).numpy()


def expand_v2_grad(x: Any, out_grad: Any) -> Any:
    inputs, attrs = {"X": x, "Out@GRAD": out_grad}, {"shape": list(out_grad.shape)}
    return run_op("expand_v2_grad", inputs, attrs, ["X@GRAD"])["X@GRAD"]


def concat_grad(xs: Any, out_grad: Any, axis: int = 0) -> Any:
    inputs = {"X": xs, "Out@GRAD": out_grad}
    return run_op("concat_grad", inputs, {"axis": axis}, ["X@GRAD"])["X@GRAD"]


def number_count(numbers: Any, upper_range: int) -> Any:
    return _eager("number_count", numbers, upper_range=upper_range).numpy()


def limit_by_capacity(expert_count: Any, capacity: Any, n_worker: int) -> Any:
    return _eager("limit_by_capacity", expert_count, capacity, n_worker=n_worker).numpy()


def prune_gate_by_capacity(gate_idx: Any, expert_count: Any, n_expert: int, n_worker: int) -> Any:
    attrs = {"n_expert": n_expert, "n_worker": n_worker}
    return _eager("prune_gate_by_capacity", gate_idx, expert_count, **attrs).numpy()


def random_routing(topk_idx: Any, topk_value: Any, prob: Any) -> Any:
    return _eager("random_routing", prob, topk_value, topk_idx).numpy()


def run_op(type: str, inputs: Any, attrs: Any = None, outputs: Any = None) -> dict[str, Any]:
    is_list = type == "concat_grad"  # one gradient for each input
    slots = dict.fromkeys(
        ["Out"] if outputs is None else outputs, len(inputs["X"]) if is_list else 1
    )
    with translated(type), new_graph() as graph:
        results = graph.add(type, inputs, attrs or {}, slots)
        fetched = paddle.static.Executor(paddle.framework._current_expected_place()).run(
            graph.program,
            feed={name: _dense_tensor(value) for name, value in graph.feed.items()},
            fetch_list=[variable for variables in results.values() for variable in variables],
            return_numpy=False,
        )
        values = [_value(tensor) for tensor in fetched]
        return dict(zip(results, [values] if is_list else values))


if not _paddle_graph.IS_PADDLE_3:

    def sequence_enumerate(x: Any, win_size: int, pad_value: int = 0) -> Any:
        result = _eager("sequence_enumerate", x, win_size=win_size, pad_value=pad_value)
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


def _eager(op_type: str, *inputs: Any, **attrs: Any) -> Any:
    with translated(op_type):
        tensors = [_tensor(value) for value in inputs]
        names_and_values = [entry for attr in attrs.items() for entry in attr]
        result = getattr(_legacy_C_ops, op_type)(*tensors, *names_and_values)
        for value, tensor in zip(inputs, tensors):
            if isinstance(value, np.ndarray) and value.size and value.flags.writeable:
                value[...] = tensor.numpy()  # Paddle has a copy: show any change that it made
        return result


def _tensor(value: Any) -> Any:
    data, lod = value if isinstance(value, tuple) else (value, [])
    tensor = paddle.to_tensor(check_reachable(data))
    if lod:
        tensor.get_tensor().set_lod(lod)
    return tensor


def _dense_tensor(value: Any) -> Any:
    data, lod = value if isinstance(value, tuple) else (value, [])
    tensor = core.DenseTensor() if _paddle_graph.IS_PADDLE_3 else core.LoDTensor()
    tensor.set(data, paddle.framework._current_expected_place())
    if lod:
        tensor.set_lod(lod)
    return tensor


def _value(tensor: Any) -> Any:
    return (np.array(tensor), tensor.lod()) if tensor.lod() else np.array(tensor)
