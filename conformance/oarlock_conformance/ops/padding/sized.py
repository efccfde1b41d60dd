"""A valid call of each member for any shape and axis."""

from oarlock_conformance.cases.sizing import data
from oarlock_conformance.worker.slots import Named

RANKS = {"pad3d": (5,)}
MODES = ("constant", "reflect", "replicate", "circular", "constant")


def _pad(shape: list[int], axis: int) -> Named:
    pairs = [[2, 1] if each == axis % len(shape) else [0, 0] for each in range(len(shape))]
    return {
        "x": data(shape),
        "paddings": [width for pair in pairs for width in pair],
        "pad_value": 1.0,
    }


def _pad3d(shape: list[int], axis: int) -> Named:
    """The axis chooses the mode."""
    widths = [min(width, size - 1) for size in shape[:1:-1] for width in (2, 1)]
    return {"x": data(shape), "paddings": widths, "mode": MODES[axis], "pad_value": 1.0}


call = {"pad": _pad, "pad3d": _pad3d}
