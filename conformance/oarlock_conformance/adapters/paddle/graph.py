"""One operator in a static Paddle program."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np
import paddle
from paddle.base import core
from paddle.base.proto.framework_pb2 import AttrType, ProgramDesc

from oarlock_conformance.adapters.arrays import once_each
from oarlock_conformance.adapters.paddle.device import place, reselect
from oarlock_conformance.adapters.paddle.release import profiles_of
from oarlock_conformance.adapters.paddle.slots import Node
from oarlock_conformance.adapters.paddle.tensors import data_and_lod, is_tensor
from oarlock_conformance.worker.attributes import DTYPE_NAMES
from oarlock_conformance.worker.slots import as_list

PROFILE, EARLIER_PROFILE = profiles_of(paddle.__version__)
IS_PADDLE_3 = not paddle.__version__.startswith("2.")
# The attributes in which set_value held a constant up to its version 3, each with its field.
OLDER_VALUES = {
    "bool_values": "ints",
    "int32_values": "ints",
    "int64_values": "longs",
    "fp16_values": "floats",
    "fp32_values": "floats",
    "fp64_values": "float64s",
}


class Graph:
    def __init__(self) -> None:
        self.program = paddle.static.Program()
        self.block = self.program.global_block()
        self.feed: dict[str, Any] = {}
        self._variable = once_each(self._new_variable)

    def add(self, node: Node) -> dict[str, Any]:
        """Inputs are arrays or variables. Gives each output's variable, or list of them."""
        # Through the description itself, since append_op would stop a missing slot in Python.
        desc = self.block.desc.append_op()
        desc.set_type(node.type)
        for slot, held in node.inputs.items():
            desc.set_input(slot, [self._variable(each).name for each in as_list(held)])
        results = {
            slot: self._output() if wanted is None else [self._output(each) for each in wanted]
            for slot, wanted in node.outputs.items()
        }
        for slot, held in results.items():
            names = [core.kEmptyVarName() if each is None else each.name for each in as_list(held)]
            desc.set_output(slot, names)
        _set_attributes(desc, node.attrs)
        desc.check_attrs()
        desc.infer_var_type(self.block.desc)
        desc.infer_shape(self.block.desc)
        self.block._sync_with_cpp()
        return results

    def _output(self, is_wanted: bool = True) -> Any:
        return self.block.create_var(name=f"out{len(self.block.vars)}") if is_wanted else None

    def _new_variable(self, value: Any) -> Any:
        if not is_tensor(value):
            return value
        data, lod = data_and_lod(value)
        name = f"in{len(self.feed)}"
        self.feed[name] = value
        return self.block.create_var(
            name=name, shape=data.shape, dtype=data.dtype.name, lod_level=len(lod)
        )


@contextmanager
def new_graph() -> Iterator[Graph]:
    with static_mode(is_pir=False):
        graph = Graph()
        with paddle.static.program_guard(graph.program):
            yield graph


def run_program(graph: Graph, scope: Any, as_pir: bool) -> None:
    """In PIR it is translated first, as Paddle 3 translates a model of the older format."""
    with static_mode(as_pir):
        program = paddle.pir.translate_to_pir(graph.program.desc) if as_pir else graph.program
        paddle.static.Executor(place()).run(program, scope=scope)


@contextmanager
def static_mode(is_pir: bool) -> Iterator[None]:
    paddle.enable_static()
    try:
        with paddle.pir_utils.OldIrGuard() if IS_PADDLE_3 and not is_pir else nullcontext():
            reselect()
            yield
    finally:
        paddle.disable_static()
        reselect()


def _set_attributes(desc: Any, attrs: dict[str, Any]) -> None:
    protos = paddle.base.framework.OpProtoHolder.instance().op_proto_map
    proto = protos.get(desc.type().removesuffix("_grad"))
    types = {each.name: each.type for each in proto.attrs} if proto else {}
    if desc.type().endswith("_grad"):  # a backward pass copies all of its forward node's
        forward = desc.type().removesuffix("_grad")
        attrs = (
            core.get_op_extra_attrs(forward)
            | core.get_op_attrs_default_value(forward.encode())
            | attrs
        )
        # Empty, it would be typed as integers, and Paddle's trouble with that would hide any error.
        attrs.pop("op_callstack", None)
    if desc.type() == "set_value" and attrs.keys() & OLDER_VALUES:
        attrs = _upgraded(attrs)
    if desc.type() == "assign_value":
        attrs = _listed_as_this_release_does(attrs)
    for name, value in attrs.items():
        if types.get(name) == AttrType.FLOAT and isinstance(value, int):
            desc._set_attr(name, float(value))
        elif types.get(name) == AttrType.FLOATS:
            desc._set_attr(name, [float(item) for item in _numbers(value)])
        elif types.get(name) == AttrType.LONG:
            desc._set_int64_attr(name, value)
        elif types.get(name) == AttrType.SCALARS:
            desc._set_scalars_attr(name, [core.Scalar(item) for item in _numbers(value)])
        else:
            desc._set_attr(name, value)


def _listed_as_this_release_does(attrs: dict[str, Any]) -> dict[str, Any]:
    """Paddle 2 has an attribute for each dtype, and Paddle 3 makes `values` of it as it loads."""
    lists = [name for name in attrs if name.endswith("values")]
    older = f"{DTYPE_NAMES.get(attrs.get('dtype', -1))}_values".replace("float", "fp")
    values = [item for name in lists for item in _numbers(attrs[name])]
    if not IS_PADDLE_3 and older.startswith(("int", "bool")):
        values = [*map(int, values)]
    others = {name: value for name, value in attrs.items() if name not in lists}
    return others | {"values" if IS_PADDLE_3 else older: values}


def _upgraded(attrs: dict[str, Any]) -> dict[str, Any]:
    """An old set_value's attributes as Paddle reads them, which it does only from a file."""
    program = ProgramDesc()
    program.op_version_map.pair.add(op_name="set_value", op_version={"version": 3})
    node = program.blocks.add(idx=0, parent_idx=-1).ops.add(type="set_value")
    for name, field in OLDER_VALUES.items():
        numbers = [+number for number in _numbers(attrs.get(name, []))]  # protobuf refuses bools
        node.attrs.add(name=name, type=AttrType.Value(field.upper()), **{field: numbers})
    loaded = core.ProgramDesc(program.SerializeToString())
    values = [scalar.value() for scalar in loaded.block(0).op(0).attr("values")]
    return {"values": values} | {name: attrs[name] for name in attrs if name not in OLDER_VALUES}


def _numbers(values: Any) -> Any:
    return values.tolist() if isinstance(values, np.ndarray) else values
