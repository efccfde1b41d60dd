from functools import partial
from typing import Any

import numpy as np

from oarlock import hash as buckets
from oarlock_reference.ops.hash import xxh64
from tools.ops import Function, Notes, refusing


def hashing(bucket: Function, x: Any, num_hash: int, mod_by: int) -> Any:
    """With another way from a row, a seed and the modulus to a bucket."""
    result: Any = buckets(x, num_hash, mod_by)
    rows, data = (x[0], result[0]) if isinstance(x, tuple) else (x, result)
    for row, seed, _ in np.ndindex(data.shape if data.size else 0):
        data[row, seed] = bucket(rows[row], seed, mod_by)
    return result


def of_message(message: Function) -> Function:
    return partial(hashing, lambda row, seed, mod_by: xxh64(message(row), seed) % mod_by)


def of_hash(bucket: Function) -> Function:
    return partial(hashing, lambda row, seed, mod_by: bucket(xxh64(row.tobytes(), seed), mod_by))


def of_seed(change: Function) -> Function:
    return partial(hashing, lambda row, seed, mod_by: xxh64(row.tobytes(), change(seed)) % mod_by)


def wrong_at(size: int) -> Function:
    """A slip in one branch of XXH64 shows only for some sizes of a row, in bytes."""
    return of_message(lambda row: row.tobytes() + bytes(4 * (row.nbytes == size)))


NOTES = Notes(
    bounded=["last axis of the result"],
    misreadings={
        "widens ids to int64": of_message(lambda row: row.astype("<i8").tobytes()),
        "takes 4 bytes for each id": of_message(lambda row: row.tobytes()[: 4 * len(row)]),
        "reads big-endian bytes": of_message(lambda row: row.byteswap().tobytes()),
        "leaves out the padding": of_message(lambda row: np.trim_zeros(row, "b").tobytes()),
        **{f"wrong for {size} bytes": wrong_at(size) for size in (0, 4, 12, 28, 32, 36, 60, 64)},
        "seeds from 1": of_seed(lambda seed: seed + 1),
        "a seed of one byte": of_seed(lambda seed: seed % 256),
        "takes the hash as signed": of_hash(lambda value, m: (value - (value >> 63 << 64)) % m),
        "cuts the hash to 32 bits": of_hash(lambda value, m: value % 2**32 % m),
        "cuts the modulus to 32 bits": of_hash(lambda value, m: value % (m % 2**32)),
        "masks for a modulus": of_hash(lambda value, m: value & m - 1),
        "drops the LoD": lambda x, **args: buckets(x[0] if isinstance(x, tuple) else x, **args),
        "refuses a bare array": refusing(buckets, lambda x, **_: not isinstance(x, tuple)),
    },
    equivalent={
        "The axis has one entry, so first is last.": ["hash: (row, seed, 0) -> (row, seed, -1)"],
        "The first is never the greater, so `<` is `!=`.": [
            "xxh64: paired < size -> paired != size"
        ],
    },
    beyond_the_tables={
        "The LoD is only copied, and a second case of so many rows would be slow.": [
            "sequence count of x past 65,535"
        ],
        "So many seeds are slow, and only a large case has them.": [
            "middle axis of the result past 65,535"
        ],
    },
)
