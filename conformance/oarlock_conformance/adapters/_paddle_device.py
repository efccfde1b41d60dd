"""The device that Paddle runs on, and the kernels that are its own."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
import paddle
from paddle.base import core

from oarlock_conformance.adapters._errors import opening


def use_device(name: str) -> None:
    with opening(name):
        paddle.set_device(name)
        paddle.to_tensor(np.zeros(1, np.float32)).numpy()
    if on_device():
        # Only `_C_ops` obeys the first. The second shows whether an error came from a kernel.
        paddle.set_flags({"FLAGS_enable_api_kernel_fallback": False, "FLAGS_call_stack_level": 2})


def on_device() -> bool:
    """On the CPU all of Paddle is under test, and on a device only that device's kernels."""
    return bool(paddle.get_device() != "cpu")


def place() -> Any:
    return paddle.framework._current_expected_place()


def require_kernel(kernel: str, arrays: Iterable[Any]) -> None:
    """Paddle would run a kernel that the device lacks on the CPU, and not say so."""
    if not on_device():
        return
    device = paddle.get_device().partition(":")[0]
    needed, own = {array.dtype.name for array in arrays}, _dtypes(kernel, device)
    if not own:
        raise NotImplementedError(f"{device} has no {kernel} kernel")
    if not needed:
        raise NotImplementedError("Paddle chooses no kernel for a call without tensors")
    if needed - own:
        raise NotImplementedError(f"{device} has no {kernel} kernel for {min(needed - own)}")


def has_view_kernel(kernel: str) -> bool:
    """Paddle has one of its own for every device, which runs when views are switched on."""
    return any("STRIDED" in key for key in _registered().get(kernel, []))


@cache
def _dtypes(kernel: str, device: str) -> set[str]:
    """Leaves out the backend CUSTOM: those are Paddle's stand-ins for every plug-in."""
    keys = [key.strip("()").split(", ") for key in _registered().get(kernel, [])]
    return {dtype for backend, _, dtype in keys if backend.lower() == device.lower()}


@cache
def _registered() -> Any:
    return core._get_registered_phi_kernels("all")
