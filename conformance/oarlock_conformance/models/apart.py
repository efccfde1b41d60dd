"""Keeps Paddle's crashes out of the process that answers."""

from __future__ import annotations

import multiprocessing
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import suppress
from functools import cache
from typing import Any


def apart(function: Callable[..., Any], *arguments: Any) -> Any:
    """Calls it in a fork, which is soon replaced when Paddle crashes, as it does on many cases."""
    for _ in range(2):  # the first death may be owed to an earlier call
        with suppress(BrokenProcessPool):
            return _fork().submit(function, *arguments).result()
        _fork.cache_clear()
    raise NotImplementedError("Paddle crashes on the model")


@cache
def _fork() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("fork"))
