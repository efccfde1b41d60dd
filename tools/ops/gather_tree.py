from functools import partial

import numpy as np

from oarlock import gather_tree
from oarlock_conformance.worker.wire import Tensor
from tools.ops import Notes, refusing, shortcut


def to_end_token(token: int, ids: Tensor, parents: Tensor) -> Tensor:
    result = gather_tree(ids, parents)
    return np.where((result == token).cumsum(0) > 0, token, result).astype(result.dtype)


def own_parents(ids: Tensor, parents: Tensor) -> Tensor:
    result = gather_tree(ids, parents)
    result[:-1] = np.take_along_axis(ids[:-1], parents[1:] % ids.shape[2], 2)
    return result


def wrapped_parents(ids: Tensor, parents: Tensor) -> Tensor:
    wrapped = np.where(parents == -1, ids.shape[-1] - 1, parents)
    return gather_tree(ids, wrapped.astype(parents.dtype))


def parents_of_batch_0(ids: Tensor, parents: Tensor) -> Tensor:
    gather_tree(ids, parents)
    return gather_tree(ids, parents[:, :1].repeat(ids.shape[1], 1))


refuses = partial(refusing, gather_tree)
NOTES = Notes(
    races={"parents": lambda x: gather_tree(x.reshape(64, -1, 4), x.reshape(64, -1, 4))},
    misreadings={
        **{f"{token} ends a sequence": partial(to_end_token, token) for token in (-1, 0, 1, 2)},
        "reads each beam's own parent": own_parents,
        "wraps negative parents": wrapped_parents,
        "parents of batch 0 for all": parents_of_batch_0,
        "checks step 0": refuses(lambda ids, parents: (parents[0] >= ids.shape[2]).any()),
        "checks every parent": refuses(lambda ids, parents: (parents[1:] >= ids.shape[2]).any()),
        "refuses any negative parent": refuses(lambda ids, parents: (parents[1:] < 0).any()),
        "refuses negative ids": refuses(lambda ids, parents: (ids < 0).any()),
        "shortcut for one beam": shortcut(
            gather_tree,
            lambda ids, parents: ids.shape[2:] == (1,) and ids.shape == parents.shape,
            lambda ids, parents: ids,
        ),
    },
    equivalent={
        "No value breaks both checks, so their order cannot show.": [
            "gather_tree: if parent < 0, before if parent >= width"
        ],
        "Either range is empty.": ["gather_tree: [0] -> [-1]"],
        "A step is never negative, so `>` is `!=`.": ["gather_tree: step > 0 -> step != 0"],
    },
)
