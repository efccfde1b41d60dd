"""What the faulty ports need to know of an operator, from its record and its valid cases."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import oarlock
from oarlock_conformance.bench.contenders import arrays_in
from oarlock_conformance.cases.case import Case
from oarlock_conformance.worker.wire import Tensor, decode
from oarlock_reference.catalogue import OPERATORS
from tools.ops import Function, notes_of

Change = Callable[[Tensor], Tensor]


def each_tensor(change: Change, value: Any) -> Any:
    """The value with its tensors changed. A LoD stays as it is."""
    if is_ragged(value):
        return change(value[0]), value[1]
    if isinstance(value, list | tuple):
        return type(value)(each_tensor(change, entry) for entry in value)
    return change(value) if isinstance(value, np.ndarray) else value


def is_ragged(value: Any) -> bool:
    is_pair = isinstance(value, tuple) and len(value) == 2
    return is_pair and isinstance(value[0], np.ndarray) and isinstance(value[1], list | tuple)


def function_name(op: str) -> str:
    """An operator that cannot run has a last function that infers its result."""
    return OPERATORS[op].functions[-1].__name__


def plain_cases(op: str, tables: Sequence[Case]) -> list[Case]:
    """Those that any port of the operator faces."""
    return [case for case in tables if case.call == function_name(op) and not case.own_api]


class Subject:
    def __init__(self, op: str, tables: Sequence[Case]) -> None:
        self.operator, self.notes = OPERATORS[op], notes_of(op)
        self.kernel: Function = getattr(oarlock, function_name(op))
        # For each argument, and for "result", the values that it has in valid calls.
        self.values: dict[str, list[Any]] = {}
        for case in plain_cases(op, tables):
            outcome = case.expect[self.operator.profiles[0]].outcomes[0]
            if not outcome.error and not case.large:
                for name, value in [
                    *decode({"map": case.args}).items(),
                    ("result", decode(outcome.result)),
                ]:
                    self.values.setdefault(name, []).append(value)
        # A size may come as a tensor, but then it can also come as an attribute.
        others = {"result", *(attribute.argument for attribute in self.operator.attributes)}
        self.tensors = [
            name for name in self.values if name not in others and self.tensors_in(name)
        ]
        self.read_tensors = [
            name
            for name in self.tensors
            if name not in self.notes.unread and max(t.size for t in self.tensors_in(name)) > 1
        ]

    def tensors_in(self, *names: str) -> list[Tensor]:
        values = [value for name in names for value in self.values[name]]
        return arrays_in([value[0] if is_ragged(value) else value for value in values])

    def with_inputs(self, names: Sequence[str], change: Change) -> Function:
        """The kernel, but it sees the tensors of these arguments changed."""
        return lambda **args: self.kernel(
            **args | {name: each_tensor(change, args[name]) for name in names if name in args}
        )

    def with_result(self, change: Change) -> Function:
        return lambda **args: each_tensor(change, self.kernel(**args))
