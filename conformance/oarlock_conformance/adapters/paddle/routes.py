"""The ways to a Paddle kernel: an eager call, autograd, a legacy program and a PIR program."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import paddle

from oarlock_conformance.adapters.arrays import require_dense
from oarlock_conformance.adapters.errors import DeviceError
from oarlock_conformance.adapters.paddle import device
from oarlock_conformance.adapters.paddle.calls import Autograd, call_eagerly, one_or_all, run_node
from oarlock_conformance.adapters.paddle.errors import (
    BeforeKernelError,
    PaddleRefusalError,
    translated,
)
from oarlock_conformance.adapters.paddle.graph import PROFILE
from oarlock_conformance.adapters.paddle.slots import (
    Node,
    has_fed_sizes,
    node_for,
    node_of_type,
)
from oarlock_conformance.adapters.paddle.spelling import Named, Spelling
from oarlock_conformance.worker.load import RECORDS
from oarlock_conformance.worker.slots import as_list, having, is_overfull, returned_outputs
from oarlock_conformance.worker.wire import arrays_in


class Route:
    """With no form, as on the CPU, a call is eager where it can be, and else a legacy program."""

    def __init__(self, form: str | None = None) -> None:
        self.form = form

    def call(self, spelling: Spelling, /, **given: Any) -> Any:
        bound = inspect.signature(spelling.eager).bind(**given)
        bound.apply_defaults()
        require_operator(spelling, bound.arguments)
        return _as_own_work(spelling.op, lambda: self._call(spelling, dict(bound.arguments)))

    def run_op(self, spelling: Spelling, type: str, inputs: Any, attrs: Any, outputs: Any) -> Any:
        _require_program(spelling)
        node = node_of_type(spelling, type, inputs, attrs, outputs)
        if spelling.op not in RECORDS:
            device.require_kernel(type, [])
            return self._in_program(spelling, node, list(node.outputs))
        _require_node(spelling, node)
        returned = returned_outputs(RECORDS[spelling.op], type) if outputs is None else outputs
        return _as_own_work(spelling.op, lambda: self._in_program(spelling, node, returned))

    def _call(self, spelling: Spelling, arguments: Named) -> Any:
        if RECORDS[spelling.op]["gradient_of"]:
            return self._gradient(spelling, arguments)
        if spelling.views_x:
            require_dense(arguments["x"], "Paddle's as_strided")
        needs_slots = has_fed_sizes(spelling.op, arguments) and not spelling.takes_sizes_eagerly
        if needs_slots or spelling.only == "in a program" or self.form in ("pir", "legacy"):
            return self._through_graph(spelling, node_for(spelling, arguments))
        return self._eagerly(spelling, arguments)

    def _gradient(self, spelling: Spelling, arguments: Named) -> Any:
        record, no_grad = RECORDS[spelling.op], arguments.pop("no_grad", ())
        data = [name for name in having(record, "data") if name != "out_grad"]
        names = dict(zip(returned_outputs(record), data))
        positions = range(sum(len(as_list(arguments[name])) for name in names.values()))
        wanted = [position not in no_grad for position in positions]
        if no_grad and not (any(wanted) and set(no_grad) <= set(positions)):
            raise NotImplementedError(
                "autograd needs no_grad to name some of the inputs, and not all"
            )

        needs_slots = has_fed_sizes(spelling.op, arguments) and not spelling.takes_sizes_eagerly
        if self.form in (None, "eager") and not needs_slots:
            autograd = Autograd(arguments, [*names.values()], wanted, partial(translated, spelling))
            try:
                self._forward(spelling, autograd)
            except (PaddleRefusalError, NotImplementedError):
                pass  # that says nothing of the gradient's kernel
            else:
                return self._backward(spelling, autograd, [*names.values()], wanted)
        node, flags = node_for(spelling, arguments), iter(wanted)
        for slot, name in names.items():
            own = [next(flags) for _ in as_list(arguments[name])]
            node.outputs[slot] = None if node.outputs[slot] is None else own
        return self._through_graph(spelling, node)

    def _through_graph(self, spelling: Spelling, node: Node) -> Any:
        if RECORDS[spelling.op]["graph_profile"] and PROFILE != "paddle-2.6":
            raise NotImplementedError("a program's node of this operator follows older rules")
        _require_program(spelling)
        _require_node(spelling, node)
        return one_or_all(
            self._in_program(spelling, node, returned_outputs(RECORDS[spelling.op])).values()
        )

    def _eagerly(self, spelling: Spelling, arguments: Named) -> Any:
        return call_eagerly(spelling.eager, arguments, partial(translated, spelling))

    def _forward(self, spelling: Spelling, autograd: Autograd) -> None:
        autograd.forward(spelling.eager)

    def _backward(self, spelling: Spelling, autograd: Autograd, *_: Any) -> Any:
        return autograd.backward()

    def _in_program(self, spelling: Spelling, node: Node, returned: list[str]) -> Named:
        if self.form == "eager":
            raise NotImplementedError("only a program can make this call")
        return run_node(node, returned, self.form == "pir", partial(translated, spelling))


class Recipe(BaseException):
    """The way that a call would take. It passes whatever would judge an error."""


class Recipes(Route):
    """Raises how it would make each call, for a reproducer."""

    def __init__(self, form: str | None, dies_forward: bool) -> None:
        super().__init__(form)
        self._dies_forward = dies_forward

    def _forward(self, spelling: Spelling, autograd: Autograd) -> None:
        try:
            if not self._dies_forward:
                super()._forward(spelling, autograd)
        except (PaddleRefusalError, NotImplementedError):
            raise
        except Exception:
            return  # the fault is in the forward pass, which the script will repeat

    def _eagerly(self, spelling: Spelling, arguments: Named) -> Any:
        raise Recipe({"way": "eager", "module": spelling.eager.__module__})

    def _backward(self, spelling: Spelling, autograd: Autograd, *leaves: Any) -> Any:
        raise Recipe({"way": "autograd", "module": spelling.eager.__module__, "leaves": leaves})

    def _in_program(self, spelling: Spelling, node: Node, returned: list[str]) -> Named:
        raise Recipe({"way": "program", "node": node._asdict(), "returned": returned})


def require_operator(spelling: Spelling, arguments: Named) -> None:
    """It is unsupported unless this release has the operator, and the device a kernel for it."""
    record = RECORDS[spelling.op]
    if PROFILE not in record["profiles"]:
        raise lacking_operator()
    keys = having(record, "data") or having(record, "index")  # their dtypes choose the kernel
    tensors = arrays_in([arguments.get(name) for name in keys])
    device.require_kernel(
        spelling.op, tensors, needs_tensors=bool({*keys} & {*record["functions"][spelling.op]})
    )


def lacking_operator() -> NotImplementedError:
    return NotImplementedError(f"Paddle {paddle.__version__} does not have this operator")


def _require_program(spelling: Spelling) -> None:
    if spelling.only == "eagerly":
        raise NotImplementedError("Paddle runs this kernel only eagerly")


def _require_node(spelling: Spelling, node: Node) -> None:
    record = RECORDS[spelling.op]
    required = [slot for slot in record["inputs"] if slot["required"]]
    require_operator(spelling, {s["argument"]: node.inputs.get(s["name"]) for s in required})
    lacks_output = not set(returned_outputs(record, node.type)) <= set(node.outputs)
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
