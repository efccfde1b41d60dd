import numpy as np

import oarlock
from tools.ops import Notes, refusing

ROWS = np.zeros((2, 2), np.float32)

NOTES = Notes(
    bounded=["last axis of ids"],
    races={
        "ids": lambda ids: oarlock.fused_embedding_seq_pool(
            (ids[:, None], [[0, 9, len(ids)]]), ROWS, 1
        )
    },
    misreadings={
        "ignores padding": lambda padding_idx=-1, **args: oarlock.fused_embedding_seq_pool(**args),
        "0 means no padding": lambda padding_idx=-1, **args: oarlock.fused_embedding_seq_pool(
            padding_idx=padding_idx or -1, **args
        ),
        "refuses an empty sequence": refusing(
            oarlock.fused_embedding_seq_pool, lambda ids, **_: 0 in np.diff(ids[1][0])
        ),
    },
    equivalent={
        "There is one level, so first is last.": [
            "fused_embedding_seq_pool: check_offsets(OFFSETS_VALID, lod, 0)"
            " -> check_offsets(OFFSETS_VALID, lod, -1)",
            "fused_embedding_seq_pool: check_rows(ROWS_MATCH_LOD, ids, lod, 0)"
            " -> check_rows(ROWS_MATCH_LOD, ids, lod, -1)",
        ],
        "Its two tensors have no dtype in common.": [
            "one tensor as two arguments is refused",
            "one tensor as two arguments is read once",
            "refuses tensors that overlap",
        ],
        "An id that float64 rounds is out of range either way.": ["int64 through float64"],
        "It takes no float of 16 bits.": ["bfloat16 taken for float16", "bfloat16 through float16"],
    },
)
