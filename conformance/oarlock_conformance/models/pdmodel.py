"""Reads and cuts a model of the older format. Each kept node stays as it is in the file."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from paddle.base.proto.framework_pb2 import AttrType, OpDesc, ProgramDesc

from oarlock_conformance.models.parameters import DTYPE_NAMES
from oarlock_conformance.models.wiring import CHOOSERS, Cut, Node, Value, Wiring, choice_of

DENSE, FEED, FETCH = 7, 9, 10  # kinds of variable, whose names differ between releases
SCALARS = {AttrType.INT: "i", AttrType.LONG: "l", AttrType.FLOAT: "f", AttrType.BOOLEAN: "b"}
PRIVATE = ("op_callstack",)  # it names the files of whoever saved the model


class Pdmodel:
    def __init__(self, path: Path) -> None:
        self._program = ProgramDesc.FromString(path.read_bytes())
        blocks = self._program.blocks
        if not blocks or not blocks[0].ops:
            raise ValueError("it holds no operators")
        self._variables = {each.name: each for each in blocks[0].vars}
        self._ops: list[Any] = []
        self._current: dict[str, int] = {}
        self.wiring = Wiring()
        stored = {v.name: v for block in reversed(blocks) for v in block.vars if _is_stored(v)}
        self._variables = {**stored, **self._variables}
        self.wiring.parameters = [*map(self._written, stored)]
        for op in sorted((op for op in blocks[0].ops if op.type == "feed"), key=_column):
            self.wiring.inputs.append(self._written(_names(op.outputs)[0]))
        fetched = []
        for op in blocks[0].ops:
            if op.type == "fetch":
                fetched.append((_column(op), self._current[_names(op.inputs)[0]]))
            elif op.type != "feed":
                self._add(op)
        self.wiring.outputs = [value for _, value in sorted(fetched)]

    def _written(self, name: str, is_sure: bool = True) -> int:
        kind = self._variables[name].type
        tensor = _tensor_of(self._variables[name])
        dtype = DTYPE_NAMES.get(tensor.data_type, "") if kind.type == DENSE and is_sure else ""
        self._current[name] = self.wiring.add(Value(name, dtype, list(tensor.dims)))
        return self._current[name]

    def _add(self, op: Any) -> None:
        inner = list(self._within(op))
        read = [name for each in [op, *inner] for name in _names(each.inputs)]
        written = [name for each in [op, *inner] for name in _names(each.outputs)]
        written = [name for name in dict.fromkeys(written) if name in self._variables]
        # A loop or a branch may leave a variable as it was, and an array keeps its other entries.
        kept = [n for n in written if inner or self._variables[n].type.type != DENSE]
        inputs = [self._current[n] for n in dict.fromkeys([*read, *kept]) if n in self._current]
        overwrites = [self._current[name] for name in written if name in self._current]
        source = self._current.get(next(iter(_slot(op.inputs, "X")), ""))
        is_sure = not op.type.startswith("conditional_block")
        outputs = [self._written(name, is_sure) for name in written]
        named = [
            n
            for slot in sorted(op.outputs, key=lambda s: s.parameter)
            if slot.parameter != "XShape"
            for n in slot.arguments
        ]
        node = Node(op.type, named[0] if named else op.type, inputs, outputs, overwrites=overwrites)
        node.inner = [each.type for each in inner]
        attrs = {a.name: getattr(a, SCALARS[a.type]) for a in op.attrs if a.type in SCALARS}
        if op.type in ("fill_constant", "assign_value") and not inputs:
            value = self.wiring.values[outputs[0]]
            node.holds_data = op.type == "assign_value" and value.may_be_weights
            node.is_glue = not node.holds_data
        is_unscaled = op.type == "scale" and (attrs.get("scale"), attrs.get("bias")) == (1, 0)
        node.is_identity = op.type == "assign" or (is_unscaled and len(inputs) == 1)
        if op.type in CHOOSERS and source is not None:
            results = [self._current[n] for s in ("Out", "Indices") for n in _slot(op.outputs, s)]
            node.choice = choice_of(op.type, source, results, attrs)
        self.wiring.nodes.append(node)
        self._ops.append(op)

    def _within(self, op: Any) -> Iterator[Any]:
        for attribute in op.attrs:
            if attribute.type == AttrType.BLOCK:
                for inner in self._program.blocks[attribute.block_idx].ops:
                    yield inner
                    yield from self._within(inner)

    def write(self, cut: Cut, path: Path) -> None:
        values, nodes = self.wiring.values, self.wiring.nodes
        program = ProgramDesc()
        program.CopyFrom(self._program)
        del program.blocks[:]
        block = program.blocks.add(idx=0, parent_idx=-1)
        variables = dict(self._variables)

        def twin(name: str, ending: str) -> str:
            variables[name + ending] = variables[name]
            return name + ending

        fetched = {}
        for column, value in enumerate(cut.fed):
            block.ops.append(_op("feed", "feed", values[value].name, column))
        last = {values[v].name: v for number in cut.nodes for v in nodes[number].outputs}
        for number in cut.nodes:
            op = self._copied(self._ops[number], block, program)
            for value in nodes[number].outputs:
                name = values[value].name
                if value in cut.fed:
                    for slot in op.outputs:
                        slot.arguments[:] = [
                            twin(n, "_own") if n == name else n for n in slot.arguments
                        ]
                elif value in cut.outputs and last[name] != value:  # it will be overwritten
                    fetched[value] = twin(name, f"_copy_{value}")
                    block.ops.append(_op("assign", name, fetched[value]))
        for column, value in enumerate(cut.outputs):
            block.ops.append(_op("fetch", fetched.get(value, values[value].name), "fetch", column))

        used = {
            n for b in program.blocks for op in b.ops for n in _names([*op.inputs, *op.outputs])
        }
        stored = {values[value].name for value in cut.parameters}
        shapes = {values[int(value)].name: shape for value, shape in cut.shapes.items()}
        for name, kind in [("feed", FEED), ("fetch", FETCH)]:
            block.vars.add(name=name, persistable=True).type.type = kind
        for name in sorted((used & variables.keys()) - {"feed", "fetch"} | stored):
            variable = block.vars.add()
            variable.CopyFrom(variables[name])
            variable.name, variable.persistable = name, name in stored
            if name in shapes:
                _tensor_of(variable).dims[:] = shapes[name]
        for variable in (each for inner in program.blocks[1:] for each in inner.vars):
            variable.persistable &= variable.name in stored
        path.write_bytes(program.SerializeToString())

    def _copied(self, op: Any, block: Any, program: Any) -> Any:
        """Adds it to the block, and its own blocks to the program."""
        copy = block.ops.add()
        copy.CopyFrom(op)
        for position in reversed(range(len(copy.attrs))):
            attribute = copy.attrs[position]
            if attribute.name in PRIVATE:
                del copy.attrs[position]
            elif attribute.type == AttrType.BLOCK:
                original = self._program.blocks[attribute.block_idx]
                inner = program.blocks.add(idx=len(program.blocks), parent_idx=block.idx)
                attribute.block_idx = inner.idx
                inner.vars.extend(original.vars)
                for each in original.ops:
                    self._copied(each, inner, program)
        return copy


def _is_stored(variable: Any) -> bool:
    return bool(variable.persistable and variable.type.type == DENSE)


def _tensor_of(variable: Any) -> Any:
    kind = variable.type  # Paddle 3 renamed the field
    return (kind.dense_tensor if hasattr(kind, "dense_tensor") else kind.lod_tensor).tensor


def _names(slots: Any) -> list[str]:
    return [name for slot in slots for name in slot.arguments]


def _slot(slots: Any, name: str) -> list[str]:
    return _names(slot for slot in slots if slot.parameter == name)


def _column(op: Any) -> int:
    return int(next(attribute.i for attribute in op.attrs if attribute.name == "col"))


def _op(kind: str, source: str, target: str, column: int | None = None) -> Any:
    op = OpDesc(type=kind)
    op.inputs.add(parameter="X", arguments=[source])
    op.outputs.add(parameter="Out", arguments=[target])
    if column is not None:
        op.attrs.add(name="col", type=AttrType.INT, i=column)
    return op
