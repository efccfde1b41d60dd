"""Watches a call on a torch device, to tell that device's work from torch's and the CPU's."""

from __future__ import annotations

from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from oarlock_conformance.adapters.errors import DeviceError

# Every device has kernels for these, which allocate or describe memory and move no item.
BOOKKEEPING = ("empty", "new_empty", "resize", "_resize", "set_", "_unsafe_view", "record_stream")
FALLBACK = "_to_cpu"  # how torch's own fallback takes the arguments to the CPU


class Watch(TorchDispatchMode):  # type: ignore[misc]
    """Sees each of torch's operators that runs, and those that it calls in turn."""

    def __init__(self, device: Any) -> None:
        super().__init__()
        self._type = device.type
        self._key = torch._C._dispatch_key_for_device(device.type)
        self._keys = torch._C.DispatchKeySet(getattr(torch._C.DispatchKey, self._key))
        self._calls = 0
        self._running = ""  # the operator on the device that started last
        self._has_worked = self._has_refused = False
        self._left_to_cpu: list[str] = []

    def __torch_dispatch__(self, op: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs, name = kwargs or {}, op.overloadpacket.__name__
        self._calls += 1
        places = _places_in((args, kwargs))
        if name == FALLBACK:
            self._left_to_cpu.append(self._running)
        takes_tensors = self._type in _places_in(args)  # or else it only makes one
        if not takes_tensors or name == FALLBACK or name.startswith(BOOKKEEPING):
            return op(*args, **kwargs)
        self._running, is_own = op.name(), self._has_kernel(op, self._key)
        if not (is_own or self._is_torchs(op)):
            self._left_to_cpu.append(op.name())
        if op.is_view:
            return op(*args, **kwargs)

        is_work = not ("copy" in name and "cpu" in places)  # which is a transfer
        calls = self._calls
        try:
            with self:
                result = op.redispatch(self._keys, *args, **kwargs)
        except Exception:
            self._has_refused |= is_own and is_work
            raise
        # A device that is built into torch copies with a kernel that the dispatcher does not list.
        has_copied = name == "copy_" and calls == self._calls and args[0].numel() > 0
        self._has_worked |= is_work and (is_own or has_copied) and self._type in _places_in(result)
        return result

    def require_own_result(self) -> None:
        self._require_no_fallback()
        if not self._has_worked:
            raise NotImplementedError(f"torch gives the result with no kernel of {self._type}")

    def require_own_error(self, error: Exception) -> None:
        self._require_no_fallback()
        if not self._has_refused:
            reason = f"torch refuses it before a kernel of {self._type} runs: {error}"
            raise NotImplementedError(reason) from None

    def _require_no_fallback(self) -> None:
        if self._left_to_cpu:
            reason = f"{self._type} has no kernel of its own for {self._left_to_cpu[0]}"
            raise NotImplementedError(reason) from None

    def _is_torchs(self, op: Any) -> bool:
        """Whether torch computes it from other operators, on any device."""
        kinds = "ExplicitAutograd", "ExplicitAutogradNonFunctional", "ImplicitAutograd"
        return any(self._has_kernel(op, f"Composite{kind}") for kind in kinds)

    def _has_kernel(self, op: Any, key: str) -> bool:
        return bool(torch._C._dispatch_has_kernel_for_dispatch_key(op.name(), key))


def _places_in(values: Any) -> set[str]:
    """The kinds of device that its tensors lie on, or that it names."""
    devices = [
        leaf.device if isinstance(leaf, torch.Tensor) else leaf for leaf in tree_leaves(values)
    ]
    return {device.type for device in devices if isinstance(device, torch.device)}


def require_alive(device: Any, cause: Exception) -> None:
    """Each device has its own words for its death, so after any error it is simply tried."""
    items = torch.tensor([1, 2, 3], dtype=torch.float32, device="cpu")
    try:
        returned = items.to(device).cpu()
    except Exception:
        raise DeviceError(str(cause)) from None
    if not torch.equal(returned, items):
        raise DeviceError(str(cause)) from None
