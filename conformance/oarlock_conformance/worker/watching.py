"""Sees a call change what is not its own: the memory around an input, or an earlier call's."""

from __future__ import annotations

from typing import Any

import numpy as np

from oarlock_conformance.worker.layouts import buffer_of, offset_of
from oarlock_conformance.worker.wire import arrays_in, encode


class _Watched:
    def __init__(self, words: str, held: dict[str, Any]) -> None:
        self._words, self._held = words, held
        self._before = self._read()

    def changed(self) -> list[str]:
        now = self._read()
        return [f"{self._words} {name}" for name in now if now[name] != self._before[name]]

    def _read(self) -> dict[str, Any]:
        raise NotImplementedError


class Surroundings(_Watched):
    """What lies around and between the items of a call's arguments."""

    def __init__(self, args: dict[str, Any]) -> None:
        super().__init__("the memory around", args)

    def _read(self) -> dict[str, bytes]:
        copies: dict[int, tuple[str, Any]] = {}
        for name, value in self._held.items():
            for array in arrays_in(value):
                if (buffer := buffer_of(array)) is not None and array.size:
                    _, copy = copies.setdefault(id(buffer), (name, np.array(buffer)))
                    np.ndarray(
                        array.shape, array.dtype, copy, offset_of(array, buffer), array.strides
                    )[...] = 0
        contents: dict[str, bytes] = {}
        for name, copy in copies.values():
            contents[name] = contents.get(name, b"") + copy.tobytes()
        return contents


class Kept(_Watched):
    """A call's arguments and its result, which the caller still holds."""

    def __init__(self, args: dict[str, Any], result: Any) -> None:
        super().__init__("the earlier call's", {**args, "result": result})

    def _read(self) -> dict[str, Any]:
        return {name: encode(_as_it_is_now(value)) for name, value in self._held.items()}


def _as_it_is_now(value: Any) -> Any:
    """An adapter's result is a copy of the framework's tensor, and can be read again from that."""
    if isinstance(value, dict):
        value = [*value.values()]
    if isinstance(value, (list, tuple)):
        return [*map(_as_it_is_now, value)]
    return value.read_again() if hasattr(value, "read_again") else value
