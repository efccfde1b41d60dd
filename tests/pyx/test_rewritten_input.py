"""Another thread rewrites the indices in mid-call. A kernel may refuse, but never misuses one."""

import numpy as np
import pytest

import oarlock
from tools.racing import EVERY, VALUES, race

SLOTS = 2**16
STEADY = SLOTS - len(range(0, SLOTS, EVERY))  # the indices that always hold 0


def gather_tree(indices):
    ids = np.arange(SLOTS).reshape(64, -1, 4) // 4  # the beams of one step and batch agree
    return np.array_equal(oarlock.gather_tree(ids, indices.reshape(ids.shape)), ids)


def assign_pos(indices):
    return np.array_equal(oarlock.assign_pos(indices, [SLOTS] * 2, SLOTS), np.arange(SLOTS)[::-1])


def assign_pos_counts(indices):
    return oarlock.assign_pos([-1], indices, 0).size == 0


def sequence_enumerate(indices):
    windows = oarlock.sequence_enumerate((np.zeros((0, 1), int), [indices]), 2)
    return not windows.lod[0].any()


def gather_tree_with_end(indices):
    ids = np.arange(SLOTS).reshape(64, -1, 4) // 4
    lengths = indices[: ids.shape[1]]
    paths = oarlock.gather_tree_with_end(ids, indices.reshape(ids.shape), lengths, -1)
    return ((paths == ids) | (paths == -1)).all()


def sequence_erase(indices):
    kept, (offsets,) = oarlock.sequence_erase((indices[:, None], [[0, SLOTS]]), [0])
    return offsets[1] == len(kept) <= SLOTS - STEADY and {*np.unique(kept)} <= {*VALUES}


def sequence_unpad(indices):
    rows, (offsets,) = oarlock.sequence_unpad(np.ones((SLOTS, 2), "int8"), indices)
    return rows.sum() == len(rows) == offsets[-1]


def number_count(indices):
    zeros, ones, *others = oarlock.number_count(indices, 4)
    return STEADY <= zeros <= SLOTS - ones and others == [0, 0]


def limit_by_capacity(indices):
    served = oarlock.limit_by_capacity(indices, [9] * 4, SLOTS // 4).reshape(-1, 4)
    return served.min() == 0 and served.sum(0).max() <= 9


def prune_gate_by_capacity(indices):
    kept = oarlock.prune_gate_by_capacity(indices, [9] * 4, 4, 1)
    return kept.max() <= 1 and (kept == 0).sum() == 9 >= (kept == 1).sum()


@pytest.mark.parametrize(
    "is_sound",
    [
        gather_tree,
        assign_pos,
        assign_pos_counts,
        gather_tree_with_end,
        sequence_enumerate,
        sequence_erase,
        sequence_unpad,
        number_count,
        limit_by_capacity,
        prune_gate_by_capacity,
    ],
)
def test_input_rewritten_in_mid_call_gives_a_sound_result_or_a_refusal(is_sound, path):
    race(is_sound, SLOTS)
