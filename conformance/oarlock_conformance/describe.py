"""Values and backends' messages as short, safe text."""

import os
import shlex
from collections.abc import Iterable
from typing import Any

import numpy as np

from oarlock_conformance.worker.layouts import buffer_of, offset_of

MAX_ENTRIES = 12
MAX_NAMES = 5
MAX_TEXT = 4000


def describe(value: Any) -> str:
    if isinstance(value, np.ndarray):
        layout = "" if value.flags.c_contiguous else f" with strides {value.strides}"
        if (buffer := buffer_of(value)) is not None:
            layout += f" from item {offset_of(value, buffer) // value.itemsize} of a buffer"
        if value.size == 0:
            return f"{value.dtype}{list(value.shape)}"
        shown = value if value.size <= 64 or value.ndim <= 3 else value.reshape(-1)
        items = np.array2string(shown, separator=", ", threshold=64, edgeitems=2)
        items = " ".join(items.split()).replace("[ ", "[")
        return f"{value.dtype}{list(value.shape)}{layout} {items}"
    if isinstance(value, dict):
        return (
            "{" + _joined([*value.items()], lambda pair: f"{pair[0]!r}: {describe(pair[1])}") + "}"
        )
    if isinstance(value, list):
        return f"[{_joined(value, describe)}]"
    if isinstance(value, tuple):
        return f"({_joined(value, describe)}{',' * (len(value) == 1)})"
    return repr(value)


def _joined(entries: Any, show: Any) -> str:
    more = [f"... {len(entries)} in all"] if len(entries) > MAX_ENTRIES else []
    return ", ".join([*map(show, entries[:MAX_ENTRIES]), *more])


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def listing(names: list[str], most: int = MAX_NAMES) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most} more" * (len(names) > most)


def printable(text: str) -> str:
    """Bounded text, with nothing that a terminal would obey or XML would reject."""
    if len(text) > MAX_TEXT:
        text = f"{text[: MAX_TEXT // 2]}\n...\n{text[-MAX_TEXT // 2 :]}"
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def one_line(text: str) -> str:
    """For a name, in which a line break could pass for a line of the report."""
    return printable(text).replace("\n", "\\n")


def command_line(words: Iterable[str]) -> str:
    """Printable, and yet a shell reads the very words from it."""
    return " ".join(shlex.quote(word) if word.isprintable() else _escaped(word) for word in words)


def _escaped(word: str) -> str:
    plain = set(range(32, 127)) - set(b"'\\")
    text = "".join(chr(byte) if byte in plain else f"\\{byte:03o}" for byte in os.fsencode(word))
    return f"$'{text}'"
