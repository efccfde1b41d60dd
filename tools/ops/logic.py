import numpy as np

from tools.ops import Notes
from tools.ops._values import TRUTH_SURVIVES, changing, in_numpy

OR_SURVIVES = {"x or 0 is x or x.": ["one tensor as two arguments is read once"]}


def _logical(op: str) -> Notes:
    bitwise = getattr(np, op.replace("logical", "bitwise"))
    return Notes(
        misreadings={
            "works on bits": in_numpy(op, lambda **args: bitwise(*args.values())),
            "cuts floats to integers": changing(op, np.trunc),
            "takes NaN for false": changing(op, np.nan_to_num),
        },
        equivalent=TRUTH_SURVIVES
        | (
            OR_SURVIVES | {"A bit of either is a bit of both.": ["works on bits"]}
            if op == "logical_or"
            else {}
        ),
    )


def _bitwise(op: str) -> Notes:
    logical = getattr(np, op.replace("bitwise", "logical"))
    return Notes(
        misreadings={"works on truths": in_numpy(op, lambda **args: logical(*args.values()))},
        equivalent=OR_SURVIVES if op == "bitwise_or" else {},
    )


NARROWINGS = [f"int32 through {each}" for each in ("int16", "float32")]
NARROWINGS += [f"int64 through {each}" for each in ("int32", "int16", "int8", "float64")]
NARROWINGS += ["float32 through float16", "float64 through float32", "bfloat16 through float16"]
NOTES = {
    **{f"logical_{how}": _logical(f"logical_{how}") for how in ("and", "or", "xor", "not")},
    **{f"bitwise_{how}": _bitwise(f"bitwise_{how}") for how in ("and", "or", "xor", "not")},
    "isnan": Notes(
        misreadings={"counts infinities": in_numpy("isnan", lambda x: ~np.isfinite(x))},
        equivalent={"No conversion makes a NaN, or loses one.": NARROWINGS},
    ),
}
