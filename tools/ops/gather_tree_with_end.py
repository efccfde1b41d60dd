from functools import partial
from typing import Any

import numpy as np

from oarlock import gather_tree
from oarlock import gather_tree_with_end as trace
from tools.ops import Function, Notes, refusing

ABSENT = -77  # an end token that no case holds


def steps_of(ids: Any) -> Any:
    return np.arange(len(ids))[:, None, None]


def masking_afterwards(ids: Any, parents: Any, lengths: Any, end_token: int) -> Any:
    trace(ids, parents, lengths, end_token)
    paths = gather_tree(ids, parents % max(ids.shape[2], 1), profile="paddle-3.3")
    paths[((paths == end_token).cumsum(0) > 0) | (steps_of(ids) >= lengths[:, None])] = end_token
    return paths


def ending(has_ended: Function, ids: Any, parents: Any, lengths: Any, end_token: int) -> Any:
    """With another way to find the steps after an end, from the paths and the ids."""
    trace(ids, parents, lengths, end_token)
    paths = trace(ids, parents, lengths, ABSENT)
    paths[has_ended(paths, ids, end_token) | (paths == ABSENT)] = end_token
    return paths


def after_the_last_end(paths: Any, _: Any, token: int) -> Any:
    ends = (paths == token).cumsum(0)
    return (ends > 0) & (ends == ends[-1:])


def with_lengths(change: Function, lengths: Any, **args: Any) -> Any:
    trace(lengths=lengths, **args)
    return trace(lengths=change(lengths).astype(lengths.dtype), **args)


def zeros_past_the_length(ids: Any, parents: Any, lengths: Any, end_token: int) -> Any:
    result = trace(ids, parents, lengths, end_token)
    return result * (steps_of(ids) < lengths[:, None])


def is_bad(parents: Any) -> Any:
    return (parents < 0) | (parents >= parents.shape[2])


refuses = partial(refusing, trace)
NOTES = Notes(
    races={
        "parents": lambda x: trace(x.reshape(64, -1, 4), x.reshape(64, -1, 4), [63] * 256, 1),
        "lengths": lambda x: trace(zeros := np.zeros((2, len(x), 1), int), zeros, x, 1),
    },
    misreadings={
        "masks gather_tree afterwards": masking_afterwards,
        "goes on after an end": partial(ending, lambda paths, _, token: paths == token),
        "ends by the column of ids": partial(
            ending, lambda _, ids, token: (ids == token).cumsum(0) > 0
        ),
        "ends every beam at once": partial(
            ending, lambda paths, _, token: (paths == token).any(2, keepdims=True).cumsum(0) > 0
        ),
        "ends at the last end": partial(ending, after_the_last_end),
        "compares as float32": partial(
            ending, lambda paths, _, token: (paths.astype("f4") == np.float32(token)).cumsum(0) > 0
        ),
        "zeros past the length": zeros_past_the_length,
        "the length is the last step": partial(with_lengths, lambda n: np.minimum(n, 2**20) + 1),
        "length 0 counts as 1": partial(with_lengths, lambda n: np.maximum(n, 1)),
        "the longest length for all": partial(with_lengths, lambda n: n * 0 + n.max(initial=0)),
        "wraps negative parents": lambda parents, **args: trace(
            parents=parents + (parents == -1).astype(parents.dtype) * parents.shape[-1], **args
        ),
        "refuses a long length": refuses(lambda ids, lengths, **_: (lengths > len(ids)).any()),
        "refuses a negative token": refuses(lambda end_token, **_: end_token < 0),
        "checks step 0": refuses(lambda parents, **_: is_bad(parents)[:1].any()),
        "checks past the length": refuses(
            lambda parents, lengths, **_: (
                is_bad(parents) & (steps_of(parents) >= lengths[:, None])
            ).any()
        ),
        "checks unreached parents": refuses(
            lambda parents, lengths, **_: (
                is_bad(parents) & (steps_of(parents) < lengths[:, None])
            )[1:].any()
        ),
    },
    equivalent={
        "A path of no steps writes nothing.": [
            "gather_tree_with_end: width if length else 0 -> width if length else -1",
            "gather_tree_with_end: width if length else 0 -> width if length else 1",
        ],
        "A step is never negative, so `>` is `!=`.": ["_path: step > 0 -> step != 0"],
    },
)
