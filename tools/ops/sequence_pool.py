from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from oarlock import sequence_pool as pool
from tools.ops import Function, Notes, refusing
from tools.ops._ragged import last_level_only, with_lod, without_empty_sequences


def pooling(own: str, reduce: Function, x: Any, pool_type: str, pad_value: float = 0.0) -> Any:
    """With another function of a sequence's rows for one type."""
    result: Any = pool(x, pool_type, pad_value)
    data = result[0] if isinstance(result, tuple) else result
    for sequence, (start, end) in enumerate(pairwise(x[1][-1])):
        if pool_type == own and start < end:
            data[sequence] = reduce(x[0][start:end])
    return result


def padding(pad: Function, x: Any, pool_type: str, pad_value: float = 0.0) -> Any:
    result: Any = pool(x, pool_type, pad_value)
    data = result[0] if isinstance(result, tuple) else result
    data[np.diff(x[1][-1]) == 0] = pad(pool_type, pad_value)
    return result


def by_running_total(x: Any, pool_type: str, pad_value: float = 0.0) -> Any:
    result, offsets = pool(x, pool_type, pad_value), x[1][-1]
    if pool_type != "SUM" or len(x[1]) > 1 or not (len(x[0]) and np.diff(offsets).all()):
        return result
    return np.diff(np.insert(x[0].cumsum(0), 0, 0, 0)[offsets], axis=0)


def max_from(start: float) -> Function:
    return partial(pooling, "MAX", lambda rows: np.fmax.reduce(rows, initial=start))


def whole_vectors(rows: Any) -> Any:
    return rows[: len(rows) // 8 * 8 or None]


def pooling_by(offsets: Any) -> Any:
    """The offsets that are rewritten are every seventh, so the last can be set, and stays."""
    offsets[-2] = len(offsets)
    return pool((np.ones((len(offsets), 2)), [offsets[:-1]]), "SUM")


NOTES = Notes(
    races={"lod": pooling_by},
    misreadings={
        "MAX starts from 0": max_from(0),
        "MAX starts from the lowest float32": max_from(float(np.finfo("float32").min)),
        "MAX starts again after a NaN": partial(
            pooling, "MAX", lambda rows: np.where(np.isnan(rows[:-1]).any(0), rows[-1], rows.max(0))
        ),
        "MAX takes one whole row": partial(
            pooling, "MAX", lambda rows: rows[rows.reshape(len(rows), -1).sum(1).argmax()]
        ),
        "SUM in float32": partial(pooling, "SUM", lambda rows: rows.sum(0, "float32")),
        "SUM skips NaN": partial(pooling, "SUM", lambda rows: np.nansum(rows, 0)),
        "SUM from a running total": by_running_total,
        "SUM has no tail": partial(pooling, "SUM", lambda rows: whole_vectors(rows).sum(0)),
        "MAX has no tail": partial(pooling, "MAX", lambda rows: whole_vectors(rows).max(0)),
        "AVERAGE of the rows that are not 0": partial(
            pooling, "AVERAGE", lambda rows: rows.sum(0) / np.maximum((rows != 0).sum(0), 1)
        ),
        "AVERAGE by a float32 reciprocal": partial(
            pooling, "AVERAGE", lambda rows: rows.sum(0) * np.float32(1 / len(rows))
        ),
        "AVERAGE counts in 16 bits": partial(
            pooling, "AVERAGE", lambda rows: rows.sum(0) / (len(rows) % 2**16)
        ),
        "SQRT by a float32 root": partial(
            pooling, "SQRT", lambda rows: rows.sum(0) / np.sqrt(np.float32(len(rows)))
        ),
        "SQRT is the root of the sum": partial(pooling, "SQRT", lambda rows: rows.sum(0) ** 0.5),
        "FIRST is added to zeros": partial(pooling, "FIRST", lambda rows: rows[0] + 0),
        "LAST is added to zeros": partial(pooling, "LAST", lambda rows: rows[-1] + 0),
        **{
            f"{own} pads with 0": partial(
                padding, lambda name, pad, own=own: 0 if name == own else np.float32(pad)
            )
            for own in ("SUM", "AVERAGE", "SQRT", "MAX", "FIRST", "LAST")
        },
        "the pad has 64 bits": partial(padding, lambda _, pad: np.float64(pad)),
        "drops level 0": with_lod(pool, last_level_only),
        "skips empty sequences": with_lod(pool, without_empty_sequences),
        "refuses rank 1": refusing(pool, lambda x, **_: x[0].ndim == 1),
    },
    equivalent={
        "It only spares an empty result the walk.": [
            "sequence_pool: pairwise(offsets) if result.size else [] -> always true"
        ],
        "Offsets never fall there, so `<` is `!=`.": ["sequence_pool: start < end -> start != end"],
        "No LoD breaks both checks, so their order cannot show.": [
            "_check_lod: if len(lod) > 2, before if not lod"
        ],
        "Both dtypes are refused.": ["bfloat16 taken for float16", "bfloat16 through float16"],
    },
)
