from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from oarlock import split
from oarlock_conformance.worker.wire import Tensor
from tools.ops import Function, Notes, refusing


def plain_sections(value: Any) -> list[int]:
    """The sections, if they are a list of numbers, and otherwise none."""
    return value if isinstance(value, list) and all(type(each) is int for each in value) else []


def with_sections(change: Callable[[list[int], int], list[int]]) -> Function:
    """`change` gets the sections and the size of the axis."""

    def port(x: Tensor, num_or_sections: Any, axis: int = 0) -> list[Tensor]:
        sections = plain_sections(num_or_sections)
        return split(x, change(sections, x.shape[axis]) if sections else num_or_sections, axis)

    return port


def with_count(change: Callable[[int, int], Any]) -> Function:
    """`change` gets a positive count and the size of the axis."""

    def port(x: Tensor, num_or_sections: Any, axis: int = 0) -> list[Tensor]:
        if isinstance(num_or_sections, int) and num_or_sections > 0:
            num_or_sections = change(num_or_sections, x.shape[axis])
        return split(x, num_or_sections, axis)

    return port


def uneven(count: int, size: int) -> Any:
    return [size // count + (i < size % count) for i in range(count)] if count < size else count


def flat_runs(x: Tensor, num_or_sections: Any, axis: int = 0) -> list[Tensor]:
    pieces = split(x, num_or_sections, axis)
    runs = np.split(x.ravel(), np.cumsum([piece.size for piece in pieces]))
    return [run.reshape(piece.shape) for run, piece in zip(runs, pieces)]


refuses = partial(refusing, split)
NOTES = Notes(
    bounded=["axis"],
    misreadings={
        "sections are places to cut, as in NumPy": with_sections(
            lambda sections, size: np.diff([0, *sections, size]).tolist()
        ),
        "the count is a size, as in torch": with_count(lambda count, size: size // count or count),
        "pieces may be uneven": with_count(uneven),
        "the last section takes the rest": with_sections(
            lambda sections, size: sections if -1 in sections else [*sections[:-1], -1]
        ),
        "the rest comes last": with_sections(
            lambda sections, size: sorted(sections, key=lambda section: section == -1)
        ),
        "the rest may be 0": with_sections(
            lambda sections, size: [
                size - sum(sections) - 1 if each == -1 else each for each in sections
            ]
        ),
        "any negative section is the rest": with_sections(
            lambda sections, size: [max(each, -1) for each in sections]
        ),
        "drops empty pieces": with_sections(lambda sections, size: [*filter(None, sections)]),
        "cuts the flat items": flat_runs,
        "squeezes pieces of size 1": lambda x, num_or_sections, axis=0: [
            piece.squeeze(axis) if piece.shape[axis] == 1 else piece
            for piece in split(x, num_or_sections, axis)
        ],
        "gives 256 pieces at most": lambda **args: split(**args)[:256],
        "wraps the axis": lambda x, num_or_sections, axis=0: split(
            x, num_or_sections, axis % x.ndim
        ),
        "refuses a negative axis": refuses(lambda axis=0, **_: axis < 0),
        "refuses empty input": refuses(lambda x, **_: x.size == 0),
        "refuses sections at run time": refuses(
            lambda num_or_sections, **_: (
                not (isinstance(num_or_sections, int) or plain_sections(num_or_sections))
            )
        ),
    },
    equivalent={
        "No value breaks both checks, so their order cannot show.": [
            "_equal_sizes: if count < 0, before if count == 0",
            "_given_sizes: if not unknown and known != size, before if unknown and known >= size",
        ],
        "A count of 0 has been refused by now.": [
            "_equal_sizes: count < 0 -> count <= 0",
            "_equal_sizes: count < 0 -> count < 1",
        ],
    },
    beyond_the_tables={
        "It takes a result of 2^20 pieces, which is more than a case may hold.": [
            "_equal_sizes: x.size == 0 and count > MAX_EMPTY_PIECES -> count > MAX_EMPTY_PIECES",
            "_equal_sizes: count > MAX_EMPTY_PIECES -> count >= MAX_EMPTY_PIECES",
        ]
    },
)
