"""What the faulty ports need to know of an operator, from its record and its valid cases."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import oarlock
from oarlock_conformance.cases.calls import each_tensor
from oarlock_conformance.cases.case import Case
from oarlock_conformance.worker.wire import Tensor, arrays_in, decode
from oarlock_reference.catalogue import OPERATORS
from tools.ops import Function, notes_of

RESULT = "the result"  # stands where an argument's name may


class Fault(NamedTuple):
    name: str
    function: Function
    hint: str = ""  # to save time, cases with this in their id are tried first
    large: bool = False  # only a large case can catch it
    on_valid_input: bool = False  # so that a huge size which is refused does not stand for a ladder
    state: dict[Any, Any] = {}  # what it keeps between calls, and loses between cases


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
        # What each argument and the result hold in valid calls, and in those that are required.
        self.values: dict[str, list[Any]] = defaultdict(list)
        self.required: dict[str, list[Any]] = defaultdict(list)
        for case in plain_cases(op, tables):
            expected = case.expect[self.operator.profiles[0]]
            if not expected.outcomes[0].error and not case.large:
                call = decode({"map": case.args | {RESULT: expected.outcomes[0].result}})
                for name, value in call.items():
                    self.values[name].append(value)
                    self.required[name] += [value] * (expected.level == "required")

        self.arguments = [name for name in self.values if name != RESULT]
        # Sizes and axes may come in a tensor too, but an attribute can feed those.
        sizes = [attribute.argument for attribute in self.operator.attributes]
        sizes += [slot.argument for slot in self.operator.inputs if slot.form == "number"]
        self.tensors = [name for name in self.arguments if name not in sizes and self.held(name)]
        # Tensors that have several items, whose values matter.
        self.data = [
            name
            for name in self.tensors
            if name not in self.notes.unread and any(each.size > 1 for each in self.held(name))
        ]

    def held(self, *names: str) -> list[Tensor]:
        return arrays_in([self.values[name] for name in names], with_lod=False)

    def is_list(self, name: str) -> bool:
        return any(isinstance(value, list) for value in self.values[name])

    def changing(self, name: str, change: Function) -> Function:
        """The kernel, with this argument or the result changed."""
        if name == RESULT:
            return lambda **args: change(self.kernel(**args))
        return lambda **args: self.kernel(
            **{key: change(value) if key == name else value for key, value in args.items()}
        )

    def changing_tensors(self, name: str, change: Callable[[Tensor], Tensor]) -> Function:
        return self.changing(name, lambda value: each_tensor(change, value))
