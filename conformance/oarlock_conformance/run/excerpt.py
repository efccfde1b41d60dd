"""The items around the first difference, which an abbreviated value would hide."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

MARGIN = 3  # items on each side
MARK = "<- differs"  # reports/page.js looks for it

Row = tuple[str, str, str]  # an index, the expected item and the actual one


def excerpt(where: str, differs: NDArray[np.bool_], row_at: Callable[[int], Row]) -> str:
    """A small table. `differs` has a flag for each flat position."""
    first = int(differs.argmax())
    positions = range(max(first - MARGIN, 0), min(first + MARGIN + 1, len(differs)))
    rows = [("index", "expected", "actual", "")]
    rows += [(*row_at(position), MARK if differs[position] else "") for position in positions]
    widths = [max(map(len, column)) for column in zip(*rows)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    count = f"{where} differs in {np.count_nonzero(differs)} of {len(differs)}"
    return "\n".join([count, *lines])
