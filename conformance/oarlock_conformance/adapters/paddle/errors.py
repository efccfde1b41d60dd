"""Reads from Paddle's errors the category, who raised it, and where it can the rule."""

from __future__ import annotations

import re
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from oarlock_conformance.adapters.errors import DeviceError, memory_errors
from oarlock_conformance.adapters.paddle.device import on_device
from oarlock_conformance.adapters.paddle.spelling import Spelling

# Any category, in its short form `(NotFound) ` or, under a C++ stack, as `NotFoundError: `.
CATEGORY = re.compile(r"^\s*(?:\((\w*)\) |(\w*)Error: )", re.MULTILINE)
NOT_REGISTERED = re.compile(r"kernel `\w+` is not registered")
# Some operators run their checks on a CPU, and only then say that they cannot compute there.
NO_KERNEL = re.compile(r"for cpu kernel|not supported on CPU|no kernels which are registered")
KERNEL_FRAME = re.compile(
    r"^\s*\d+ +.*(Kernel<|phi::capi::|phi::CustomContext const&)", re.MULTILINE
)
PADDLE_SOURCE = re.compile(r"paddle/(common|fluid|phi|pir|utils)/")
SOURCE_LINE = re.compile(r"(?:\(at |\[)(\S+):\d+[)\]]")
BINDING = re.compile(r"incompatible function arguments|Unable to cast Python instance")


class BeforeKernelError(NotImplementedError):
    """On a device, Paddle's own code has refused the call."""

    def __str__(self) -> str:
        return f"Paddle refuses it before the device's kernel runs: {self.args[0]}"


class PaddleRefusalError(ValueError):
    def __init__(self, message: str, category: str | None, rule: str | None) -> None:
        super().__init__(message)
        self.category, self.rule = category, rule


@contextmanager
def translated(spelling: Spelling | None = None) -> Iterator[None]:
    try:
        with memory_errors():
            yield
    except MemoryError:
        raise
    except Exception as error:
        raise _translation(spelling, error) from None


@contextmanager
def reading_results() -> Iterator[None]:
    """A device may report its error only now. No other is a refusal: the operator has returned."""
    try:
        yield
    except Exception as error:
        translation = _translation(None, error)
        if isinstance(translation, DeviceError):
            raise translation from None
        raise


def _translation(spelling: Spelling | None, error: Exception) -> Exception:
    text = str(error)
    found = CATEGORY.search(text)
    start = found.start() if found else 0
    stack, message = text[:start], " ".join(text[start:].split())
    category = (found[1] or found[2]) if found else None
    source = SOURCE_LINE.search(message)
    if not (found or source or _is_check_in_python(error)):
        return error
    if category == "External":
        return DeviceError(message)
    if category == "ResourceExhausted":
        return MemoryError(message)
    op, wordings = (spelling.op, spelling.rules) if spelling else ("", {})
    rules = [name for words, name in wordings.items() if re.search(words, message)]
    # On the CPU, the dtypes that have a kernel can be a rule of the operator.
    if NO_KERNEL.search(message) or (NOT_REGISTERED.search(message) and (on_device() or not rules)):
        return NotImplementedError(f"Paddle has no kernel for this device and dtype\n{message}")
    in_kernel = KERNEL_FRAME.search(stack) or (source and not PADDLE_SOURCE.search(source[1]))
    if on_device() and not in_kernel:
        return BeforeKernelError(message)
    return PaddleRefusalError(message, category, f"{op}.{rules[0]}" if rules else None)


def _is_check_in_python(error: Exception) -> bool:
    """Those of Paddle's Python code and bindings have the classes of the adapter's own mistakes."""
    *_, (raiser, _) = traceback.walk_tb(error.__traceback__)
    package = raiser.f_globals.get("__name__", "").partition(".")[0]
    is_paddles = package == "paddle" or BINDING.search(str(error))
    return bool(is_paddles) and type(error) in (ValueError, RuntimeError, TypeError)
