"""The three ways to make Paddle run an operator. A reproducer carries these as they are.

`checked` surrounds the part in which an error is a refusal.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import paddle

from oarlock_conformance.adapters.arrays import owns_its_memory
from oarlock_conformance.adapters.paddle.device import on_device
from oarlock_conformance.adapters.paddle.graph import new_graph, run_program
from oarlock_conformance.adapters.paddle.slots import Node
from oarlock_conformance.adapters.paddle.spelling import Named
from oarlock_conformance.adapters.paddle.tensors import Tensors, value_of
from oarlock_conformance.worker.slots import as_list
from oarlock_conformance.worker.wire import arrays_in

Function = Callable[..., Any]


def call_eagerly(function: Function, arguments: Named, checked: Function = nullcontext) -> Any:
    tensors = _eager_tensors(arguments)
    with checked():
        result = function(**{name: tensors.eager(each) for name, each in arguments.items()})
    tensors.show_changes()
    return value_of(result)


def run_node(
    node: Node, returned: list[str], as_pir: bool, checked: Function = nullcontext
) -> Named:
    # Tensors go in and out by the scope, since feed and fetch would need kernels of their own.
    scope, tensors = paddle.static.Scope(), Tensors()
    with checked():
        with new_graph() as graph:
            results = graph.add(node)
        for variable in graph.block.vars.values():
            variable.persistable = True
        for name, held in graph.feed.items():
            tensors.fill(scope.var(name).get_tensor(), held)
        run_program(graph, scope, as_pir)
    tensors.show_changes()

    def value(held: Any) -> Any:
        if isinstance(held, list):
            return [value(each) for each in held]
        return None if held is None else value_of(scope.find_var(held.name).get_tensor())

    return {slot: value(results[slot]) for slot in returned}


class Autograd:
    """The gradients of the arguments in `names`. `wanted` has a flag for each of their tensors."""

    def __init__(
        self,
        arguments: Named,
        names: list[str],
        wanted: list[bool],
        checked: Function = nullcontext,
    ) -> None:
        self._names, self._checked, self._tensors = names, checked, _eager_tensors(arguments)
        with checked():
            self._given = {key: self._tensors.eager(value) for key, value in arguments.items()}
            # Autograd would add up the pieces of a tensor given twice, so each place gets an alias.
            self._leaves = [each.detach() for name in names for each in as_list(self._given[name])]
            for leaf, is_wanted in zip(self._leaves, wanted):
                leaf.stop_gradient = not is_wanted
            self._given.update(zip(names, self._by_argument(self._leaves)))

    def forward(self, function: Function) -> Autograd:
        with self._checked():
            self._out = function(**self._given)
        out_grad = self._given["out_grad"]
        if (self._out.shape, self._out.dtype) != (out_grad.shape, out_grad.dtype):
            raise NotImplementedError("no forward pass leads to this gradient")
        return self

    def backward(self) -> Any:
        with self._checked():
            asked = [leaf for leaf in self._leaves if not leaf.stop_gradient]
            grads = iter(
                paddle.grad([self._out], asked, [self._given["out_grad"]], allow_unused=True)
            )
        self._tensors.show_changes()
        values = [None if leaf.stop_gradient else value_of(next(grads)) for leaf in self._leaves]
        return one_or_all(self._by_argument(values))

    def _by_argument(self, entries: list[Any]) -> list[Any]:
        left, held = iter(entries), [self._given[name] for name in self._names]
        return [
            [next(left) for _ in each] if isinstance(each, list) else next(left) for each in held
        ]


def one_or_all(outputs: Any) -> Any:
    first, *others = outputs
    return (first, *others) if others else first


def _eager_tensors(arguments: Named) -> Tensors:
    if on_device():
        # Paddle's own view kernels would take the place of the device's, but views need the flag.
        has_views = not all(map(owns_its_memory, arrays_in(arguments)))
        paddle.set_flags({"FLAGS_use_stride_kernel": has_views})
    return Tensors()
