"""The best loops that we could write for numba. They run on one thread, and check nothing."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from oarlock_conformance.ops.hash.bench import P1, P2, P3, P4, P5

Loop = TypeVar("Loop", bound=Callable[..., Any])
U = np.uint64  # an unsigned index is not tested for counting from the end


def loop(function: Loop) -> Loop:
    return cast("Loop", numba.njit(function, error_model="numpy"))


@loop
def gather_tree(ids: Any, parents: Any) -> Any:
    steps, batches, width = ids.shape
    out, beams = np.empty_like(ids), np.empty((batches, width), np.uint64)
    beams[:] = np.arange(width)
    for step in range(steps - 1, -1, -1):
        for batch in range(batches):
            for beam in range(width):
                at = beams[batch, beam]
                out[step, batch, beam] = ids[step, batch, at]
                beams[batch, beam] = parents[step, batch, at]
    return out


@loop
def assign_pos(x: Any, cum_count: Any, eff_num_len: Any) -> Any:
    out, ends = np.empty(eff_num_len[0], np.int64), cum_count.astype(np.uint64)
    for slot, expert in enumerate(x.ravel()):
        if expert >= 0:
            ends[U(expert)] -= U(1)
            out[ends[U(expert)]] = slot
    return out


@loop
def number_count(numbers: Any, upper_range: int) -> Any:
    counts = np.zeros(upper_range + 1, np.int64)
    for number in numbers.ravel():
        counts[U(number + 1)] += 1
    return counts[1:]


@loop
def prune_gate(gate: Any, quotas: Any) -> Any:
    out, left = gate.ravel().copy(), np.append(0, quotas)
    for slot, expert in enumerate(out):
        left[U(expert + 1)] -= 1
        out[slot] = expert if left[U(expert + 1)] >= 0 else -1
    return out.reshape(gate.shape)


@loop
def sequence_enumerate(ids: Any, offsets: Any, window: int, pad: int) -> Any:
    out = np.empty((len(ids), window), ids.dtype)
    for sequence in range(len(offsets) - 1):
        end = offsets[sequence + 1]
        for row in range(offsets[sequence], end):
            for column in range(window):
                out[U(row), column] = ids[U(row + column)] if row + column < end else pad
    return out


@loop
def sequence_erase(ids: Any, offsets: Any, tokens: Any) -> Any:
    stays = np.ones(tokens.max() + 2, np.uint64)
    stays[tokens] = 0
    kept, bounds, count = np.empty(len(ids), ids.dtype), np.zeros_like(offsets), U(0)
    for sequence in range(1, len(offsets)):
        for token in ids[offsets[sequence - 1] : offsets[sequence]]:
            kept[count] = token
            count += stays[min(U(token), U(len(stays) - 1))]
        bounds[sequence] = count
    return kept[:count], bounds


@loop
def _rotated(word: Any, bits: int) -> Any:
    return word << U(bits) | word >> U(64 - bits)


@loop
def hash_rows(x: Any, num_hash: int, mod_by: int) -> Any:
    """XXH64, for rows of one to three int64."""
    out, words = np.empty((len(x), num_hash, 1), np.int64), np.empty(x.shape[1], np.uint64)
    for row in range(len(x)):
        for i in range(len(words)):
            words[i] = _rotated(U(x[row, i]) * P2, 31) * P1
        for seed in range(num_hash):
            state = U(seed + 8 * len(words)) + P5
            for word in words:
                state = _rotated(state ^ word, 27) * P1 + P4
            state = (state ^ state >> U(33)) * P2
            state = (state ^ state >> U(29)) * P3
            out[row, seed, 0] = (state ^ state >> U(32)) % U(mod_by)
    return out


@loop
def take_rows(x: Any, index: Any) -> Any:
    out = np.empty((len(index), x.shape[1]), x.dtype)
    for row, at in enumerate(index):
        for column in range(x.shape[1]):
            out[row, column] = x[U(at), column]
    return out


@loop
def take_items(x: Any, index: Any) -> Any:
    """From each row of `x`."""
    out = np.empty((len(x), len(index)), x.dtype)
    for row in range(len(x)):
        for column, at in enumerate(index):
            out[row, column] = x[row, U(at)]
    return out


@loop
def put_rows(target: Any, index: Any, rows: Any) -> Any:
    for row, at in enumerate(index):
        for column in range(rows.shape[1]):
            target[U(at), column] = rows[row, column]
    return target


@loop
def add_rows(target: Any, index: Any, rows: Any) -> Any:
    """Each of `rows` is added at every place in its row of `index`."""
    for row in range(len(rows)):
        for at in index[row]:
            for column in range(rows.shape[1]):
                target[U(at), column] += rows[row, column]
    return target


@loop
def take_along_rows(x: Any, index: Any) -> Any:
    out = np.empty(index.shape, x.dtype)
    for row in range(len(x)):
        for column in range(index.shape[1]):
            out[row, column] = x[row, U(index[row, column])]
    return out


@loop
def put_along_rows(target: Any, index: Any, values: Any, adds: bool) -> Any:
    for row in range(len(target)):
        for column in range(index.shape[1]):
            if adds:
                target[row, U(index[row, column])] += values[row, column]
            else:
                target[row, U(index[row, column])] = values[row, column]
    return target


@loop
def sum_bags(ids: Any, offsets: Any, table: Any) -> Any:
    """`ids` is [count, slots], and each slot has a sum of its own."""
    sums = np.zeros((len(offsets) - 1, ids.shape[1], table.shape[1]), table.dtype)
    for bag in range(len(sums)):
        for step in ids[offsets[bag] : offsets[bag + 1]]:
            for slot, at in enumerate(step):
                for column in range(table.shape[1]):
                    sums[bag, slot, column] += table[U(at), column]
    return sums.reshape(len(sums), -1)


@loop
def where(condition: Any, x: Any, y: Any) -> Any:
    out = np.empty_like(x)
    for row in range(len(x)):
        for i in range(x.shape[1]):
            one, other = x[row, i], y[row, i]
            out[row, i] = one if condition[row, i] else other
    return out


@loop
def _count_set(mask: Any) -> int:
    count = 0
    for i in range(len(mask)):
        count += mask[i]
    return count


@loop
def masked_select(x: Any, mask: Any, is_sparse: bool) -> Any:
    """Unless few are set, each item is written, and kept by moving on."""
    items, flags, count = x.ravel(), mask.ravel(), U(0)
    out = np.empty(_count_set(flags) + 1, x.dtype)
    for i in range(len(flags)):
        if not is_sparse or flags[i]:
            out[count] = items[i]
            count += U(flags[i])
    return out[:-1]


@loop
def nonzero(mask: Any, is_sparse: bool) -> Any:
    out, count = np.empty((_count_set(mask.ravel()) + 1, 2), np.int64), U(0)
    for row in range(len(mask)):
        for column in range(mask.shape[1]):
            if not is_sparse or mask[row, column]:
                out[count, 0], out[count, 1] = row, column
                count += U(mask[row, column])
    return out[:-1]


@loop
def topk(x: Any, k: int) -> Any:
    """An item that beats the k-th so far is inserted among them."""
    values, places = np.full((len(x), k), -np.inf, x.dtype), np.empty((len(x), k), np.int64)
    for row in range(len(x)):
        best, found = values[row], places[row]
        bar = best[0]
        for column in range(x.shape[1]):
            item = x[row, column]
            if item > bar:
                at = k - 1
                while at > 0 and best[U(at - 1)] < item:
                    best[U(at)] = best[U(at - 1)]
                    found[U(at)] = found[U(at - 1)]
                    at -= 1
                best[U(at)], found[U(at)] = item, column
                bar = best[U(k - 1)]
    return values, places


@loop
def best_of_rows(x: Any, sign: Any) -> Any:
    """The first largest of each row times `sign`, which is 1 or -1, and its place."""
    values, places = np.empty(len(x), x.dtype), np.zeros(len(x), np.int64)
    for row in range(len(x)):
        best = x[row, 0] * sign
        for column in range(1, x.shape[1]):
            if x[row, column] * sign > best:
                best, places[row] = x[row, column] * sign, column
        values[row] = best * sign
    return values, places


@loop
def rows_above(x: Any, limit: Any) -> Any:
    """Those with an item above it, found without their largest."""
    rows, count = np.empty(len(x), np.int64), U(0)
    for row in range(len(x)):
        is_above = False
        for column in range(x.shape[1]):
            is_above |= x[row, column] > limit
        rows[count] = row
        count += U(is_above)
    return rows[:count]
