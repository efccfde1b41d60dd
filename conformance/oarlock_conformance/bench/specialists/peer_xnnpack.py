"""XNNPACK, as LiteRT runs a model of one float32 node, with its inputs set beforehand."""

from collections.abc import Callable, Sequence
from importlib.metadata import version
from typing import Any, NamedTuple

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

from oarlock_conformance.bench.contenders import Contender
from oarlock_conformance.bench.record import Args

VERSION = version("ai-edge-litert")


class Node(NamedTuple):
    type: str
    inputs: Sequence[Any]  # tensors, and lists of integers that are constants of the model
    options: str = ""
    fields: dict[str, Any] = {}


def slicing(x: Any, axes: Any, starts: Any, ends: Any, decrease_axis: Any) -> Node:
    if decrease_axis:
        raise NotImplementedError("that takes a second node")
    begin, size = np.zeros(x.ndim, int), np.array(x.shape)
    begin[axes], size[axes] = starts, np.subtract(ends, starts)
    return Node("SLICE", [x, begin.tolist(), size.tolist()])


NODES: dict[str, Callable[..., Node]] = {
    "transpose": lambda x, perm: Node("TRANSPOSE", [x, perm]),
    "concat": lambda xs, axis: Node("CONCATENATION", xs, "ConcatenationOptions", {"axis": axis}),
    "slice": slicing,
    "pad": lambda x, paddings: Node("PAD", [x, np.reshape(paddings, (-1, 2)).tolist()]),
    "max": lambda x, axis: Node("REDUCE_MAX", [x, axis], "ReducerOptions"),
    "min": lambda x, axis: Node("REDUCE_MIN", [x, axis], "ReducerOptions"),
}


def made(table: str, **fields: Any) -> Any:
    value = getattr(schema, f"{table}T")()
    vars(value).update(fields)
    return value


def model_of(node: Node) -> bytes:
    """Its output's shape is left to the runtime."""
    tensors, buffers, fed = [], [made("Buffer")], []
    for number, value in enumerate([*node.inputs, np.empty(1, np.float32)]):
        tensor = made("Tensor", shape=np.shape(value), name=str(number))
        if isinstance(value, list):
            tensor.type, tensor.buffer = schema.TensorType.INT32, len(buffers)
            buffers.append(made("Buffer", data=np.array(value, np.int32).ravel().view(np.uint8)))
        else:
            fed.append(number)
        tensors.append(tensor)
    output, code = fed.pop(), getattr(schema.BuiltinOperator, node.type)
    operator = made("Operator", inputs=[*range(output)], outputs=[output])
    if node.options:
        operator.builtinOptionsType = getattr(schema.BuiltinOptions, node.options)
        operator.builtinOptions = made(node.options, **node.fields)
    graph = made("SubGraph", tensors=tensors, inputs=fed, outputs=[output], operators=[operator])
    codes = [made("OperatorCode", builtinCode=code, deprecatedBuiltinCode=code)]
    model = made("Model", version=3, operatorCodes=codes, subgraphs=[graph], buffers=buffers)
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def ways(op: str) -> list[str]:
    return [op] * (op in NODES)


def contender(op: str, way: str, args: Args, threads: int) -> Contender:
    node = NODES[op](*args.values())
    inputs = [x for x in node.inputs if not isinstance(x, list)]
    if any(x.dtype != np.float32 for x in inputs):
        raise NotImplementedError("only float32 is raced")
    runtime = Interpreter(model_content=model_of(node), num_threads=threads)
    runtime.allocate_tensors()
    if runtime._get_ops_details()[-1]["op_name"] != "DELEGATE":
        raise NotImplementedError("LiteRT does not hand this node to XNNPACK")
    for details, x in zip(runtime.get_input_details(), inputs):
        runtime.set_tensor(details["index"], x)
    output = runtime.get_output_details()[0]["index"]
    return Contender("xnnpack", "specialist", runtime.invoke, lambda _: runtime.get_tensor(output))
