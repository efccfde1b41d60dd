"""The ways to a Paddle kernel: an eager call, autograd, a legacy program and a PIR program."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import paddle

from oarlock_conformance.adapters.errors import DeviceError
from oarlock_conformance.adapters.paddle import device
from oarlock_conformance.adapters.paddle.errors import (
    BeforeKernelError,
    PaddleRefusalError,
    translated,
)
from oarlock_conformance.adapters.paddle.graph import PROFILE, new_graph, run_program
from oarlock_conformance.adapters.paddle.slots import (
    Node,
    has_fed_sizes,
    node_for,
    node_of_type,
)
from oarlock_conformance.adapters.paddle.spelling import Named, Spelling
from oarlock_conformance.adapters.paddle.tensors import Tensors, value_of
from oarlock_conformance.worker.load import RECORDS
from oarlock_conformance.worker.slots import as_list, having, is_overfull, returned_outputs
from oarlock_conformance.worker.wire import arrays_in


class Route:
    """With no form, as on the CPU, a call is eager where it can be, and else a legacy program."""

    def __init__(self) -> None:
        self.form: str | None = None

    def call(self, spelling: Spelling, /, **given: Any) -> Any:
        bound = inspect.signature(spelling.eager).bind(**given)
        bound.apply_defaults()
        require_operator(spelling, bound.arguments)
        return _as_own_work(spelling.op, lambda: self._call(spelling, dict(bound.arguments)))

    def run_op(self, spelling: Spelling, type: str, inputs: Any, attrs: Any, outputs: Any) -> Any:
        node = node_of_type(spelling, type, inputs, attrs, outputs)
        if spelling.op not in RECORDS:
            device.require_kernel(type, [])
            return self._run_node(spelling, node, list(node.outputs))
        _require_node(spelling, node)
        returned = returned_outputs(RECORDS[spelling.op]) if outputs is None else outputs
        return _as_own_work(spelling.op, lambda: self._run_node(spelling, node, returned))

    def _call(self, spelling: Spelling, arguments: Named) -> Any:
        if RECORDS[spelling.op]["gradient_of"]:
            return self._gradient(spelling, arguments)
        needs_slots = has_fed_sizes(spelling.op, arguments) and not spelling.takes_sizes_eagerly
        if needs_slots or self.form in ("pir", "legacy"):
            return self._through_graph(spelling, node_for(spelling, arguments))
        tensors = _eager_tensors(arguments)
        with translated(spelling):
            result = spelling.eager(
                **{name: tensors.eager(each) for name, each in arguments.items()}
            )
        tensors.show_changes()
        return value_of(result)

    def _gradient(self, spelling: Spelling, arguments: Named) -> Any:
        record, no_grad = RECORDS[spelling.op], arguments.pop("no_grad", ())
        argument_of = {f"{slot['name']}@GRAD": slot["argument"] for slot in record["inputs"]}
        names = {slot: argument_of[slot] for slot in returned_outputs(record)}
        positions = range(sum(len(as_list(arguments[name])) for name in names.values()))
        wanted = [position not in no_grad for position in positions]
        if no_grad and not (any(wanted) and set(no_grad) <= set(positions)):
            raise NotImplementedError(
                "autograd needs no_grad to name some of the inputs, and not all"
            )

        if self.form in (None, "eager") and (
            grads := _autograd(spelling, arguments, list(names.values()), wanted)
        ):
            return grads if len(grads) > 1 else grads[0]
        node, flags = node_for(spelling, arguments), iter(wanted)
        for slot, name in names.items():
            own = [next(flags) for _ in as_list(arguments[name])]
            node.outputs[slot] = None if node.outputs[slot] is None else own
        return self._through_graph(spelling, node)

    def _through_graph(self, spelling: Spelling, node: Node) -> Any:
        if RECORDS[spelling.op]["graph_profile"] and PROFILE != "paddle-2.6":
            raise NotImplementedError("a program's node of this operator follows older rules")
        _require_node(spelling, node)
        results = tuple(
            self._run_node(spelling, node, returned_outputs(RECORDS[spelling.op])).values()
        )
        return results if len(results) > 1 else results[0]

    def _run_node(self, spelling: Spelling, node: Node, returned: list[str]) -> Named:
        if self.form == "eager":
            raise NotImplementedError("only a program can make this call")
        # Tensors go in and out by the scope, since feed and fetch would need kernels of their own.
        scope, tensors = paddle.static.Scope(), Tensors()
        with translated(spelling):
            with new_graph() as graph:
                results = graph.add(node)
            for variable in graph.block.vars.values():
                variable.persistable = True
            for name, held in graph.feed.items():
                tensors.fill(scope.var(name).get_tensor(), held)
            run_program(graph, scope, as_pir=self.form == "pir")
        tensors.show_changes()

        def value(held: Any) -> Any:
            if isinstance(held, list):
                return [value(each) for each in held]
            return None if held is None else value_of(scope.find_var(held.name).get_tensor())

        return {slot: value(results[slot]) for slot in returned}


def require_operator(spelling: Spelling, arguments: Named) -> None:
    """It is unsupported unless this release has the operator, and the device a kernel for it."""
    record = RECORDS[spelling.op]
    if PROFILE not in record["profiles"]:
        raise lacking_operator()
    keys = having(record, "data") or having(record, "index")  # their dtypes choose the kernel
    device.require_kernel(spelling.op, arrays_in([arguments.get(name) for name in keys]))


def lacking_operator() -> NotImplementedError:
    return NotImplementedError(f"Paddle {paddle.__version__} does not have this operator")


def _require_node(spelling: Spelling, node: Node) -> None:
    record = RECORDS[spelling.op]
    required = [slot for slot in record["inputs"] if slot["required"]]
    require_operator(spelling, {s["argument"]: node.inputs.get(s["name"]) for s in required})
    lacks_output = not set(returned_outputs(record)) <= set(node.outputs)
    if device.on_device() and (is_overfull(record, node.inputs) or lacks_output):
        raise NotImplementedError("a malformed node is a matter for Paddle's own code")


def _as_own_work(op: str, run: Callable[[], Any]) -> Any:
    """On a device, whatever a call gives or raises counts only if the device's kernel did it."""
    if not device.on_device():
        return run()
    device.chosen_kernels()
    try:
        result = run()
    except BeforeKernelError as error:
        if not device.why_not_its_work(op) and _works_on_the_cpu(run):
            misfit = "Paddle runs this on the CPU, and cannot run it with the device's kernel"
            raise RuntimeError(f"{misfit}: {error.args[0]}") from None
        raise
    except (NotImplementedError, DeviceError):
        raise
    except Exception:
        if reason := device.why_not_its_work(op):
            raise NotImplementedError(reason) from None
        raise
    if reason := device.why_not_its_work(op):
        raise NotImplementedError(reason)
    return result


def _works_on_the_cpu(run: Callable[[], Any]) -> bool:
    with device.on_the_cpu(), suppress(Exception):
        run()
        return True
    return False


def _eager_tensors(arguments: Named) -> Tensors:
    if device.on_device():
        # Paddle's own view kernels would take the place of the device's, but views need the flag.
        has_views = not all(each.flags.c_contiguous for each in arrays_in([*arguments.values()]))
        paddle.set_flags({"FLAGS_use_stride_kernel": has_views})
    return Tensors()


def _autograd(
    spelling: Spelling, arguments: Named, names: list[str], wanted: list[bool]
) -> tuple[Any, ...]:
    """The gradient of each of these arguments. Empty if no forward pass leads there."""

    def shaped_like(name: str, entries: Iterator[Any]) -> Any:
        held = arguments[name]
        return [next(entries) for _ in held] if isinstance(held, list) else next(entries)

    tensors = _eager_tensors(arguments)
    with translated(spelling):
        given = {key: tensors.eager(value) for key, value in arguments.items()}
        # Autograd would add up the pieces of a tensor given twice, so each place gets an alias.
        leaves = [tensor.detach() for name in names for tensor in as_list(given[name])]
        for leaf, is_wanted in zip(leaves, wanted):
            leaf.stop_gradient = not is_wanted
        aliases = iter(leaves)
        given |= {name: shaped_like(name, aliases) for name in names}
    try:
        with translated(spelling):
            out, out_grad = spelling.eager(**given), given["out_grad"]
    except (PaddleRefusalError, NotImplementedError):  # that says nothing of the gradient's kernel
        return ()
    if (out.shape, out.dtype) != (out_grad.shape, out_grad.dtype):
        return ()
    with translated(spelling):
        asked = [leaf for leaf in leaves if not leaf.stop_gradient]
        grads = iter(paddle.grad([out], asked, [out_grad], allow_unused=True))
    tensors.show_changes()
    values = (value_of(next(grads)) if is_wanted else None for is_wanted in wanted)
    return tuple(shaped_like(name, values) for name in names)
