"""Runs a saved model in Paddle, and records what its nodes take and give. It needs no Oarlock.

Each request is a line of JSON that names a step, so that a crash can be laid to the right file.
Tensors travel as .npy files. `harvest/trace.py` is the other end.
"""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

Named = dict[str, Any]
NOT_A_TENSOR = "it works on an array of tensors, or on a sparse one"


class Tracer:
    """The steps, in their order. Paddle is imported late, once it cannot print into a reply."""

    def __init__(self, contexts: ExitStack) -> None:
        self._contexts = contexts

    def start(self) -> str:
        import paddle

        paddle.disable_signal_handler()  # so that a crash is reported with its own signal
        paddle.enable_static()
        self._paddle, self._executor = paddle, paddle.static.Executor(paddle.CPUPlace())
        return str(paddle.__version__)

    def read(self, model: str) -> bool:
        """Whether the model has parameters."""
        self._format = (Pir if model.endswith(".json") else Pdmodel)(self._paddle)
        return self._format.read(Path(model), self._contexts)

    def load(self, prefix: str) -> list[Named]:
        """The model's inputs."""
        self._program, names, _ = self._paddle.static.load_inference_model(prefix, self._executor)
        self._check_parameters(Path(f"{prefix}.pdiparams"))
        dtype_name = self._paddle.base.data_feeder.convert_dtype
        variables = self._format.inputs(self._program, names)
        return [
            {"name": name, "shape": list(each.shape), "dtype": dtype_name(each.dtype)}
            for name, each in variables.items()
        ]

    def run(self, feed: dict[str, str], types: list[str], folder: str) -> list[Named]:
        """Every node, and for those of these types their attributes and tensors too."""
        nodes = self._format.instrument(self._program, types)
        if self._format.copies:
            arrays = {name: np.load(file) for name, file in feed.items()}
            # Paddle would refuse to make an array of a tensor with a LoD, such as a detector's.
            fetched = self._executor.run(
                self._program, arrays, self._format.copies, return_numpy=False
            )
            for number, tensor in enumerate(fetched):
                np.save(Path(folder, f"{number}.npy"), np.array(tensor))
        return nodes

    def _check_parameters(self, file: Path) -> None:
        """Paddle loads tensors of any shape, and does not notice that the last is cut short."""
        shapes, scope = (
            dict(self._format.parameters(self._program)),
            self._paddle.static.global_scope(),
        )
        for name, declared in shapes.items():
            found = scope.find_var(name).get_tensor().shape()
            if -1 not in declared and np.prod(found) != np.prod(declared):
                raise ValueError(f"{name} has shape {found}, where the model has {list(declared)}")
        if shapes:
            last = np.array(scope.find_var(max(shapes)).get_tensor()).tobytes()
            if (
                np.fromfile(file, "u1", offset=max(file.stat().st_size - len(last), 0)).tobytes()
                != last
            ):
                raise ValueError("it is cut short")


class Format:
    """A variable may be overwritten, so each tensor is copied right beside its node."""

    def __init__(self, paddle: Any) -> None:
        self.paddle = paddle
        self.copies: list[Any] = []

    def fetch(self, copy: Any, variable: str, shape: Any, is_constant: bool) -> Named:
        self.copies.append(copy)
        recorded = {"number": len(self.copies) - 1, "variable": variable, "shape": list(shape)}
        return {**recorded, "is_constant": is_constant}


class Pdmodel(Format):
    def read(self, model: Path, contexts: ExitStack) -> bool:
        from paddle.base.proto.framework_pb2 import ProgramDesc

        if not self.paddle.__version__.startswith("2."):
            contexts.enter_context(self.paddle.pir_utils.OldIrGuard())
        content = model.read_bytes()
        blocks = ProgramDesc.FromString(content).blocks
        if not blocks or not blocks[0].ops:
            raise ValueError("it holds no operators")
        # Paddle renames an old set_value's constant as it loads, but a converter sees the old name.
        self._constant_names = (
            next((each.name for each in op.attrs if _is_older_constant(each)), "values")
            for op in blocks[0].ops
            if op.type == "set_value"
        )
        return any(self.parameters(self.paddle.static.deserialize_program(content)))

    def parameters(self, program: Any) -> Iterator[tuple[str, Any]]:
        for variable in program.list_vars():
            if variable.persistable and self._is_dense(variable):
                yield variable.name, variable.shape

    def inputs(self, program: Any, names: list[str]) -> Named:
        return {name: program.global_block().var(name) for name in names}

    def instrument(self, program: Any, types: list[str]) -> list[Named]:
        block = program.global_block()
        for index, op in reversed(list(enumerate(block.ops))):
            if op.type == "fetch":
                block._remove_op(index, sync=False)
        ops = [op for each in program.blocks for op in each.ops]
        writes = Counter(name for op in ops for name in op.output_arg_names)
        self._constants = {
            name
            for op in ops
            for name in op.output_arg_names
            if op.type == "fill_constant" and not op.input_arg_names and writes[name] == 1
        }
        nodes = []
        for op, within in list(self._walk(block)):
            node = {"type": op.type, "name": _first_output(op), "within": within}
            if op.type in types and not within:
                node.update(self._record(block, op))
            nodes.append(node)
        return [node for node in nodes if node["type"] != "feed"]

    def _walk(self, block: Any, within: str = "") -> Iterator[tuple[Any, str]]:
        for op in block.ops:
            yield op, within
            if op.has_attr("sub_block"):
                inner = block.program.block(op._block_attr_id("sub_block"))
                yield from self._walk(inner, within or op.type)

    def _record(self, block: Any, op: Any) -> Named:
        attrs = {name: op.desc.attr(name) for name in op.desc.attr_names()}
        if op.type == "set_value":
            numbers = [scalar.value() for scalar in attrs.pop("values", [])]
            attrs[next(self._constant_names)] = numbers
        outputs = {slot: op.output(slot) for slot in op.output_names if slot != "XShape"}
        names = [*op.input_arg_names, *(name for held in outputs.values() for name in held)]
        if not all(self._is_dense(block.var(name)) for name in names):
            return {"obstacle": NOT_A_TENSOR}

        def copies(slots: Named, offset: int) -> Named:
            return {
                slot: [self._copy(block, block.ops.index(op) + offset, name) for name in held]
                for slot, held in slots.items()
            }

        inputs = {slot: op.input(slot) for slot in op.input_names}
        return {"attrs": attrs, "inputs": copies(inputs, 0), "outputs": copies(outputs, 1)}

    def _copy(self, block: Any, index: int, name: str) -> Named:
        variable = block.var(name)
        copy = block.create_var(name=f"oarlock@{len(self.copies)}", dtype=variable.dtype)
        block._insert_op_without_sync(
            index, type="assign", inputs={"X": variable}, outputs={"Out": copy}
        )
        return self.fetch(copy, name, variable.shape, name in self._constants)

    def _is_dense(self, variable: Any) -> bool:
        return variable.type.name in ("LOD_TENSOR", "DENSE_TENSOR")  # Paddle 3 renamed it


def _is_older_constant(attribute: Any) -> bool:
    lists = (attribute.ints, attribute.longs, attribute.floats, attribute.float64s)
    return attribute.name.endswith("_values") and any(lists)


def _first_output(op: Any) -> str:
    """The name under which viewers and converters show a node."""
    names = [name for slot in op.output_names if slot != "XShape" for name in op.output(slot)]
    return str(names[0] if names else op.type)


class Pir(Format):
    CONSTANTS = ("pd_op.full", "pd_op.full_int_array")
    # These only hold the graph together, or stand for what a .pdmodel has as attributes.
    NOT_NODES = ("builtin.", "cf.", "pd_op.data", "pd_op.feed", "pd_op.full_int_array")

    def read(self, model: Path, _: ExitStack) -> bool:
        document = json.loads(model.read_bytes())
        if not (isinstance(document, dict) and {"base_code", "program"} <= document.keys()):
            raise ValueError("it is JSON, but holds no Paddle program")
        if self.paddle.__version__.startswith("2."):
            raise ValueError(f"it needs Paddle 3, and this is {self.paddle.__version__}")
        program = self.paddle.static.Program()
        self.paddle.base.core.deserialize_pir_program(str(model), program)
        return any(self.parameters(program))

    def parameters(self, program: Any) -> Iterator[tuple[str, Any]]:
        for op in program.global_block().ops:
            if op.name() == "builtin.parameter":
                yield op.attrs()["parameter_name"], op.result(0).shape

    def inputs(self, program: Any, names: list[str]) -> Named:
        fed = [op for op in program.global_block().ops if op.name() in ("pd_op.data", "pd_op.feed")]
        return {op.attrs()["name"]: op.result(0) for op in fed if op.attrs()["name"] in names}

    def instrument(self, program: Any, types: list[str]) -> list[Named]:
        block = program.global_block()
        for op in block.ops:
            if op.name() == "pd_op.fetch":
                block.remove_op(op)
        nodes, counts = [], Counter[str]()
        with self.paddle.static.program_guard(program):
            for op, within in list(self._walk(block)):
                name = op.name()
                if not name.startswith(self.NOT_NODES):
                    node = {"type": name, "name": f"{name}.{counts[name]}", "within": within}
                    counts[name] += 1
                    if name in types:
                        node["layer"] = op.attrs().get("struct_name", "")
                        node.update({} if within else self._record(op))
                    nodes.append(node)
        return nodes

    def _walk(self, block: Any, within: str = "") -> Iterator[tuple[Any, str]]:
        for op in block.ops:
            yield op, within
            for inner in op.blocks():
                yield from self._walk(inner, within or op.name())

    def _record(self, op: Any) -> Named:
        named = zip(op.get_input_names(), op.operands_source())
        operands = {
            name: value for name, value in named if value.initialized()
        }  # some are optional
        only_for_gradients = op.get_output_intermediate_status()
        results = [each for each, skip in zip(op.results(), only_for_gradients) if not skip]
        values = [*operands.values(), *results]
        if not all(each.is_dense_tensor_type() or each.type().as_vec_type() for each in values):
            return {"obstacle": NOT_A_TENSOR}
        self.paddle.pir.set_insertion_point(op)
        inputs = {name: self._copies(value) for name, value in operands.items()}
        self.paddle.pir.set_insertion_point_after(op)
        outputs = {str(position): self._copies(each) for position, each in enumerate(results)}
        return {"attrs": op.attrs(), "inputs": inputs, "outputs": outputs}

    def _copies(self, value: Any) -> Named | list[Named]:
        maker = value.get_defining_op()
        if maker.name() == "builtin.combine":
            return [self._copy(each) for each in maker.operands_source()]
        if value.type().as_vec_type():
            return [self._copy(each) for each in self.paddle._C_ops.builtin_split(value)]
        return self._copy(value)

    def _copy(self, value: Any) -> Named:
        is_constant = value.get_defining_op().name() in self.CONSTANTS
        return self.fetch(self.paddle._C_ops.assign(value), str(value.id), value.shape, is_constant)


def as_json(value: Any) -> Any:
    """Of the attributes that JSON lacks, only constants and PIR's dtypes are ever read."""
    if type(value).__name__ == "Scalar":
        return value.value()
    if type(value).__name__ == "DataType":
        return value.name.lower()
    return {"complex": [value.real, value.imag]} if isinstance(value, complex) else None


def main() -> None:
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    with ExitStack() as contexts:
        tracer = Tracer(contexts)
        for line in requests:
            request = json.loads(line)
            try:
                reply = {"value": getattr(tracer, request.pop("step"))(**request)}
            except Exception as error:
                reply = {"error": str(error) or type(error).__name__}
            print(json.dumps(reply, default=as_json), file=replies, flush=True)


if __name__ == "__main__":
    main()
