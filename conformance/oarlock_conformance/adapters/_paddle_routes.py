"""The three ways to a Paddle kernel: an eager call, autograd and a static program.

Each makes a backend's function from an operator's record, and takes these options:

- `rules`: words of Paddle's messages, each with the name of the rule that they state.
- `keyed_by`: the arguments whose dtype chooses the kernel. By default, every required tensor.
- `kernel`: the eager kernel's name, where that is not the one that the graph type leads to.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple

import paddle
from paddle.base import core

from oarlock_conformance.adapters import _paddle_device as device
from oarlock_conformance.adapters._arrays import arrays_in
from oarlock_conformance.adapters._paddle_errors import RULES, PaddleRefusalError, translated
from oarlock_conformance.adapters._paddle_graph import PROFILE, as_list, new_graph
from oarlock_conformance.adapters._paddle_slots import (
    Named,
    Node,
    has_fed_sizes,
    node_for,
    node_of_type,
    op_of,
    returned_outputs,
)
from oarlock_conformance.adapters._paddle_tensors import Tensors, value_of
from oarlock_conformance.worker.load import RECORDS

Function = Callable[..., Any]
NEVER_PADDLES = ("gather_tree_with_end",)  # though every profile has them


class Kernel(NamedTuple):
    keyed_by: tuple[str, ...] = ()
    kernel: str | None = None


KERNELS: dict[str, Kernel] = {}


def static(op: str, **options: Any) -> Function:
    _register(op, **options)
    return lambda **arguments: _through_graph(op, node_for(op, arguments))


def eager(**options: Any) -> Callable[[Function], Function]:
    """For a function of Paddle's tensors. Sizes that come as tensors go through their slots."""

    def run(op: str, function: Function, arguments: Named) -> Any:
        if has_fed_sizes(op, arguments):
            return _through_graph(op, node_for(op, arguments))
        tensors = _prepare_eager(op, arguments)
        with translated(op):
            result = function(**{name: tensors.eager(value) for name, value in arguments.items()})
        tensors.show_changes()
        return value_of(result)

    return _decorator(run, options)


def gradient(**options: Any) -> Callable[[Function], Function]:
    """For a function that runs the forward pass, from the arguments of its gradient."""
    return _decorator(_gradient, options)


def run_op(type: str, inputs: Any, attrs: Any = None, outputs: Any = None) -> Named:
    op, node = op_of(type), node_of_type(type, inputs, attrs or {}, outputs)
    if op is None:
        device.require_kernel(type, [])
        return _run_node(type, node, list(node.outputs))
    _require_graph_kernel(op, node)
    return _run_node(op, node, returned_outputs(op) if outputs is None else outputs)


def require_operator(op: str, arguments: Named, kernel: str | None = None) -> None:
    """It is unsupported unless this release has the operator, and the device its kernel."""
    record = RECORDS[op]
    if PROFILE not in record["profiles"] or op in NEVER_PADDLES:
        raise NotImplementedError(f"Paddle {paddle.__version__} does not have this operator")
    required = [slot["argument"] for slot in record["inputs"] if slot["required"]]
    keys = [arguments.get(name) for name in KERNELS.get(op, Kernel()).keyed_by or required]
    device.require_kernel(
        kernel or core._get_phi_kernel_name(record["graph_type"]), arrays_in(keys)
    )


def _register(op: str, rules: dict[str, str] | None = None, **options: Any) -> None:
    RULES[op], KERNELS[op] = rules or {}, Kernel(**options)


def _decorator(run: Function, options: Named) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        _register(function.__name__, **options)

        @wraps(function)
        def call(**given: Any) -> Any:
            bound = inspect.signature(function).bind(**given)
            bound.apply_defaults()
            return run(function.__name__, function, dict(bound.arguments))

        return call

    return decorate


def _prepare_eager(op: str, arguments: Named) -> Tensors:
    require_operator(op, arguments, KERNELS[op].kernel)
    if device.on_device():
        # Paddle's own view kernels would take the place of the device's, but views need the flag.
        has_views = not all(each.flags.c_contiguous for each in arrays_in([*arguments.values()]))
        kernel = KERNELS[op].kernel or core._get_phi_kernel_name(RECORDS[op]["graph_type"])
        if has_views and device.has_view_kernel(kernel):
            raise NotImplementedError("Paddle's own view kernel would do this call's work")
        paddle.set_flags({"FLAGS_use_stride_kernel": has_views})
    return Tensors()


def _gradient(op: str, forward: Function, arguments: Named) -> Any:
    record = RECORDS[op]
    (output,) = record["outputs"]
    name = next(s["argument"] for s in record["inputs"] if f"{s['name']}@GRAD" == output["name"])
    positions, no_grad = range(len(as_list(arguments[name]))), arguments.pop("no_grad", ())
    wanted = [position not in no_grad for position in positions]
    if no_grad and not (any(wanted) and set(no_grad) <= set(positions)):
        raise NotImplementedError("autograd needs no_grad to name some of the inputs, and not all")

    tensors = _prepare_eager(op, arguments)
    with translated(op):
        given = {key: tensors.eager(value) for key, value in arguments.items()}
        # Autograd would add up the pieces of a tensor given twice, so each place gets an alias.
        leaves = [tensor.detach() for tensor in as_list(given[name])]
        for leaf, is_wanted in zip(leaves, wanted):
            leaf.stop_gradient = not is_wanted
        given[name] = leaves if output["form"] == "list" else leaves[0]

    out, out_grad = _forward_pass(op, forward, given), given["out_grad"]
    if out is None or (out.shape, out.dtype) != (out_grad.shape, out_grad.dtype):
        # No forward pass leads to this call, so only a graph can put it to the kernel.
        node = node_for(op, arguments)
        if output["form"] == "list":
            node.outputs[output["name"]] = wanted
        return _through_graph(op, node)

    with translated(op):
        asked = [leaf for leaf in leaves if not leaf.stop_gradient]
        grads = iter(paddle.grad([out], asked, [out_grad], allow_unused=True))
    tensors.show_changes()
    pieces = [value_of(next(grads)) if is_wanted else None for is_wanted in wanted]
    return pieces if output["form"] == "list" else pieces[0]


def _forward_pass(op: str, forward: Function, given: Named) -> Any:
    """None if it is refused or has no kernel, which says nothing of the gradient's kernel."""
    try:
        with translated(op):
            return forward(**given)
    except (PaddleRefusalError, NotImplementedError):
        return None


def _through_graph(op: str, node: Node) -> Any:
    _require_graph_kernel(op, node)
    results = tuple(_run_node(op, node, returned_outputs(op)).values())
    return results if len(results) > 1 else results[0]


def _require_graph_kernel(op: str, node: Node) -> None:
    slots = RECORDS[op]["inputs"]
    require_operator(
        op, {s["argument"]: node.inputs.get(s["name"]) for s in slots if s["required"]}
    )
    for_one = [node.inputs.get(slot["name"]) for slot in slots if slot["form"] != "list"]
    is_overfull = any(len(as_list(held)) > 1 for held in for_one)
    if device.on_device() and (is_overfull or not set(returned_outputs(op)) <= set(node.outputs)):
        raise NotImplementedError("a malformed node is a matter for Paddle's own code")


def _run_node(op: str, node: Node, returned: list[str]) -> Named:
    # Tensors go in and out by the scope, since to feed and fetch would need kernels of their own.
    scope, tensors = paddle.static.Scope(), Tensors()
    with translated(op), new_graph() as graph:
        results = graph.add(node)
        for variable in graph.block.vars.values():
            variable.persistable = True
        for name, held in graph.feed.items():
            tensors.fill(scope.var(name).get_tensor(), held)
        paddle.static.Executor(device.place()).run(graph.program, scope=scope)
    tensors.show_changes()

    def value(held: Any) -> Any:
        if isinstance(held, list):
            return [value(each) for each in held]
        return None if held is None else value_of(scope.find_var(held.name).get_tensor())

    return {slot: value(results[slot]) for slot in returned}
