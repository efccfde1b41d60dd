"""Mistakes with a LoD, which the ports of several sequence operators can make."""

from typing import Any

from tools.ops import Function


def with_lod(kernel: Function, change: Function) -> Function:
    """A port that checks the LoD, and then reads another."""

    def port(x: Any, **args: Any) -> Any:
        kernel(x, **args)
        return kernel((x[0], change(x[1])), **args)

    return port


def without_empty_sequences(lod: list[list[int]]) -> list[list[int]]:
    return [*lod[:-1], sorted(set(lod[-1]))]


def last_level_only(lod: list[list[int]]) -> list[list[int]]:
    return lod[-1:]
