from functools import partial
from typing import Any

import numpy as np

from oarlock import sequence_erase as erase
from tools.ops import Function, Notes, refusing, shortcut
from tools.ops._ragged import last_level_only, with_lod, without_empty_sequences


def keeping(is_kept: Function, x: Any, tokens: Any) -> Any:
    """With another way to choose the ids that stay."""
    erase(x, tokens)
    kept = is_kept(x[0][:, 0], np.array(tokens, np.int64))
    return x[0][kept], [*x[1][:-1], np.append(0, kept.cumsum())[x[1][-1]].tolist()]


def by_bisection(ids: Any, tokens: Any) -> Any:
    return np.append(tokens, 2**40)[np.searchsorted(tokens, ids)] != ids


def all_but_first_occurrences(ids: Any, tokens: Any) -> Any:
    is_first = np.isin(np.arange(len(ids)), np.unique(ids, return_index=True)[1])
    return ~(np.isin(ids, tokens) & is_first)


def compared_as(dtype: str, ids: Any, tokens: Any) -> Any:
    return ~np.isin(ids.astype(dtype), tokens.astype(dtype))


def with_few_tokens(limit: int, x: Any, tokens: Any) -> Any:
    return erase(x, tokens[:limit])


def dropping_emptied(x: Any, tokens: Any) -> Any:
    data, lod = erase(x, tokens)
    return data, without_empty_sequences([level.tolist() for level in lod])


NOTES = Notes(
    races={
        "lod": lambda x: erase((x[:0, None], [x]), [0]),
        "ids": lambda x: erase((x[:, None], [[0, len(x) // 2, len(x)]]), [0]),
        "tokens": lambda x: erase((x[:, None], [[0, len(x)]]), x),
    },
    # Long lists are slow to load, so the tokens' ladder is an array, for the ports below.
    bounded=["last axis of x", "last axis of the result", "length of tokens"],
    misreadings={
        **{f"only {n:,} tokens": partial(with_few_tokens, n) for n in (8, 16, 256, 1024, 4096)},
        **{
            f"compares as {dtype}": partial(keeping, partial(compared_as, dtype))
            for dtype in ("uint8", "uint16", "int32", "float32")
        },
        "takes the tokens as sorted": partial(keeping, by_bisection),
        "erases only first occurrences": partial(keeping, all_but_first_occurrences),
        "erases 0 too": partial(keeping, lambda ids, tokens: ~np.isin(ids, [0, *tokens])),
        "merges repeats": partial(
            keeping, lambda ids, tokens: ~np.isin(ids, tokens) & (np.diff(ids, prepend=-9) != 0)
        ),
        "keeps the old offsets": lambda x, tokens: (erase(x, tokens).data, x[1]),
        "keeps only the last level": with_lod(erase, last_level_only),
        "drops empty sequences": with_lod(erase, without_empty_sequences),
        "drops emptied sequences": dropping_emptied,
        "refuses to erase everything": refusing(erase, lambda **args: not len(erase(**args).data)),
        "refuses a negative token": refusing(erase, lambda tokens, **_: min(tokens, default=0) < 0),
        "shortcut for no tokens": shortcut(
            erase, lambda tokens, **_: not len(tokens), lambda x, **_: x
        ),
    },
    equivalent={
        "The axis has one entry, so first is last.": [
            "sequence_erase: (:, 0) -> (:, -1)",
            "sequence_erase: (:, 0) -> (:, -1) #2",
        ],
        "The arguments differ in rank, so they are never one tensor.": [
            "one tensor as two arguments is refused",
            "one tensor as two arguments is read once",
        ],
    },
)
