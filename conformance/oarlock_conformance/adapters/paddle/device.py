"""The device that Paddle runs on, and the kernels that are its own."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import paddle
from paddle.base import core

from oarlock_conformance.adapters.errors import opening
from oarlock_conformance.adapters.paddle.kernel_log import Choice, KernelLog
from oarlock_conformance.worker.load import RECORDS

KERNEL_NAMES = {"as_strided": "contiguous"}  # the view itself is Paddle's work

_device = "cpu"


def select(name: str) -> None:
    global _device
    paddle.set_device(name)
    _device = paddle.get_device()


def reselect() -> None:
    """Paddle goes back to its default device whenever it enters or leaves static mode."""
    paddle.set_device(_device)


def open_device(name: str) -> None:
    with opening(name):
        select(name)
        chosen_kernels()  # which starts the log
        paddle.to_tensor(np.zeros(1, np.float32)).numpy()
    if on_device():
        # Only `_C_ops` obeys the first. The second shows whether an error came from a kernel.
        paddle.set_flags({"FLAGS_enable_api_kernel_fallback": False, "FLAGS_call_stack_level": 2})


def on_device() -> bool:
    """On the CPU all of Paddle is under test, and on a device only that device's kernels."""
    return _device != "cpu"


def place() -> Any:
    # The function without the last underscore names no place while a PIR program is built.
    return paddle.framework._current_expected_place_()


@contextmanager
def on_the_cpu() -> Iterator[None]:
    device = _device
    select("cpu")
    try:
        yield
    finally:
        select(device)


def require_kernel(op: str, arrays: Iterable[Any], needs_tensors: bool = True) -> None:
    """Spares a call that the device cannot serve, and whose kernel for the CPU might crash."""
    if not on_device():
        return
    needed = {array.dtype.name for array in arrays}
    own = {dtype for kernel in _kernels_of(op) for dtype in _dtypes(kernel)}
    if not own:
        raise NotImplementedError(f"{_name()} has no {op} kernel")
    if needs_tensors and not needed:
        raise NotImplementedError("Paddle chooses no kernel for a call without tensors")
    if needed - own:
        raise NotImplementedError(f"{_name()} has no {op} kernel for {min(needed - own)}")


def chosen_kernels() -> list[Choice]:
    """Those since the last call."""
    return _log().take() if on_device() else []


@cache
def _log() -> KernelLog:
    return KernelLog(paddle.base.libpaddle.__file__)


def why_not_its_work(op: str) -> str | None:
    """None if Paddle has just chosen a kernel for the operator, and only the device's own."""
    kernels = [choice for choice in chosen_kernels() if choice.name in _kernels_of(op)]
    for name, where, dtype, definition in kernels:
        if where is None:
            continue
        words = set(re.findall(r"\w+", definition.lower()))
        if not _is_device(where) or ("cpu" in words and not any(map(_is_device, words))):
            return f"Paddle runs its kernel {name} on the CPU"
        if "strided" in words:
            return "Paddle's own view kernel does this call's work"
        if "custom" in words or dtype not in _dtypes(name):
            return f"Paddle runs its own stand-in for the kernel {name}"
    return None if kernels else "Paddle runs no kernel of this operator"


def kernels_by_place() -> dict[str, list[str]]:
    """Those that Paddle has just chosen, as "own" or "cpu". It chooses once for each program."""
    kernels: dict[str, list[str]] = {}
    for choice in chosen_kernels():
        if choice.place and not re.match("feed|fetch|data|shadow|memcpy|load_combine", choice.name):
            is_own = _is_device(choice.place) and choice.dtype in _dtypes(choice.name)
            kernels.setdefault("own" if is_own else "cpu", []).append(choice.name)
    return kernels or ({"cpu": ["for all of it"]} if on_device() else {})


def _name() -> str:
    return _device.partition(":")[0]


def _is_device(backend: str) -> bool:
    return backend.lower() in (_name().lower(), f"{_name().lower()}dnn")


@cache
def _kernels_of(op: str) -> set[str]:
    """Those named after it, such as split_with_num, and after no other operator more closely."""

    def closeness(op: str, kernel: str) -> int:
        graph_type = RECORDS[op]["graph_type"] if op in RECORDS else op
        names = (
            {KERNEL_NAMES[op]}
            if op in KERNEL_NAMES
            else {op, core._get_phi_kernel_name(graph_type)}
        )
        is_alike = kernel.endswith("_grad") == op.endswith("_grad")
        matches = [name for name in names if re.fullmatch(rf"{re.escape(name)}(_\w+|\d+)?", kernel)]
        return max(map(len, matches), default=0) * is_alike

    return {
        kernel
        for kernel in _registered()
        if (own := closeness(op, kernel))
        and all(closeness(each, kernel) <= own for each in RECORDS)
    }


def _dtypes(kernel: str) -> set[str]:
    """Leaves out the backend CUSTOM, Paddle's stand-in for every plug-in, and view kernels."""
    keys = [key.strip("()").split(", ") for key in _registered().get(kernel, [])]
    return {dtype for backend, layout, dtype in keys if _is_device(backend) and layout != "STRIDED"}


@cache
def _registered() -> Any:
    return core._get_registered_phi_kernels("all")
