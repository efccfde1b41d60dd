"""hash puts each row of ids into a bucket, once for each of several seeds."""

import struct

import numpy as np

from oarlock_reference.spec import (
    Attribute,
    Input,
    Job,
    Operator,
    Rule,
    Tensor,
    as_indices,
    as_integer,
    dtype_of,
    fits,
    indices,
    new_result,
    spend,
)
from oarlock_reference.spec.owed import IDS, Owed
from oarlock_reference.spec.plainest import int64
from oarlock_reference.spec.ragged import Ragged, as_batch, ragged
from oarlock_reference.spec.roles import Integer, RaggedData, Size

OP = "hash"
COUNT_IN_RANGE = Rule(f"{OP}.count_in_range", "guard", "`num_hash` is from 0 to 2^31 - 1.")
MODULUS_POSITIVE = Rule(f"{OP}.modulus_positive", "guard", "`mod_by` is 1 or more.")
DTYPE = Rule(f"{OP}.dtype", "guard", "`x` is int32 or int64.")
BUCKETS_FIT = Rule(f"{OP}.buckets_fit", "guard", "If `x` is int32, `mod_by` is at most 2^31.")
RANK_TWO = Rule(f"{OP}.rank_two", "source", "`x` has rank 2.")

PRIME_1, PRIME_2, PRIME_3 = 0x9E3779B185EBCA87, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9
PRIME_4, PRIME_5 = 0x85EBCA77C2B2AE63, 0x27D4EB2F165667C5
WORD = 2**64 - 1


def hash(
    x: RaggedData,
    num_hash: Size,
    mod_by: Integer,
    *,
    out: Tensor | None = None,
    profile: str = "original",
) -> Tensor | Ragged:
    OPERATOR.read_profile(profile)
    data, lod, held = as_batch(OP, x, as_indices)
    num_hash = as_integer(OP, "num_hash", num_hash)
    mod_by = as_integer(OP, "mod_by", mod_by)

    if num_hash < 0 or not fits(num_hash, 32):
        raise COUNT_IN_RANGE.broken(f"num_hash is {num_hash}")
    if mod_by < 1:
        raise MODULUS_POSITIVE.broken(f"mod_by is {mod_by}")
    if dtype_of(data) not in (np.int32, np.int64):
        raise DTYPE.broken(f"x is {data.dtype}, not int32 or int64")
    if not fits(mod_by - 1, 8 * data.itemsize):
        raise BUCKETS_FIT.broken(f"mod_by is {mod_by}, and x is int32")
    if data.ndim != 2:
        raise RANK_TWO.broken(f"x has shape {data.shape}")
    result = new_result(OP, [len(data), num_hash, 1], dtype_of(data), out, held)
    spend(result.size * (data.shape[1] * data.itemsize // 8))  # each seed reads each row again

    rows = data.astype(data.dtype.newbyteorder("<"), copy=False)
    for row, seed in indices([len(data), num_hash]):
        result[row, seed, 0] = xxh64(rows[row].tobytes(), seed) % mod_by
    return ragged(result, lod) if lod else result


def xxh64(message: bytes, seed: int) -> int:
    """XXH64 of whole 4-byte words, which rows are: its step for single bytes is left out."""
    size = len(message)
    striped, paired = size - size % 32, size - size % 8
    state = (_of_stripes(message[:striped], seed) if striped else seed + PRIME_5) + size
    for (lane,) in struct.iter_unpack("<Q", message[striped:paired]):
        state = _rotated(state ^ _round(0, lane), 27) * PRIME_1 + PRIME_4
    if paired < size:
        lane = int.from_bytes(message[paired:], "little")
        state = _rotated(state ^ lane * PRIME_1, 23) * PRIME_2 + PRIME_3
    state &= WORD
    state = (state ^ state >> 33) * PRIME_2 & WORD
    state = (state ^ state >> 29) * PRIME_3 & WORD
    return state ^ state >> 32


def _of_stripes(message: bytes, seed: int) -> int:
    """Each of four accumulators takes its own 8 bytes of every 32, and then they are merged."""
    accumulators = [seed + PRIME_1 + PRIME_2, seed + PRIME_2, seed, seed - PRIME_1]
    for lanes in struct.iter_unpack("<4Q", message):
        accumulators = list(map(_round, accumulators, lanes))
    state = sum(map(_rotated, accumulators, (1, 7, 12, 18)))
    for accumulator in accumulators:
        state = (state ^ _round(0, accumulator)) * PRIME_1 + PRIME_4
    return state


def _round(accumulator: int, lane: int) -> int:
    return _rotated(accumulator + lane * PRIME_2, 31) * PRIME_1 & WORD


def _rotated(value: int, bits: int) -> int:
    """The low 64 bits, turned left."""
    value &= WORD
    return value << bits & WORD | value >> 64 - bits


OPERATOR = Operator(
    functions=(hash,),
    job=Job.RAGGED,
    rules=(COUNT_IN_RANGE, MODULUS_POSITIVE, DTYPE, BUCKETS_FIT, RANK_TWO),
    plainest={"x": (int64([[1], [2], [3]]), [[0, 2, 3]]), "num_hash": 1, "mod_by": 1000},
    graph_type=OP,
    inputs=(Input("X", "x"),),
    attributes=(
        Attribute("num_hash", "num_hash", required=False, default=1),
        Attribute("mod_by", "mod_by", required=False, default=100_000),
    ),
    owed=Owed(IDS, max_rank=None),
)
