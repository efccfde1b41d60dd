"""hash: XXH64 of each row under several seeds, written from that function's specification.

Past its last whole stripe of 32 bytes, a row's words are scrambled without the seed, so that is
done once for all seeds. The remainder is taken by multiplying: a division costs more than the hash.
"""

cimport numpy as cnp
from libc.stdint cimport INT32_MAX, UINT64_MAX, int64_t, uint32_t, uint64_t

from oarlock._core.arguments cimport as_integer, as_profile
from oarlock._core.memory cimport Buffer, any_uint32, any_uint64, bytes_of, cut, items_of
from oarlock._core.results cimport new_result
from oarlock._core.tensors cimport dtype_of, shape_of, size_of
from oarlock._core.threads cimport parts_for, run, share
from oarlock._engines.segments cimport as_batch, check_ids, lod_tensor
from oarlock._engines.strided cimport packed

from oarlock._core.errors import conversion, refusal


cdef extern from * nogil:
    """
    #define high_product(a, b) ((uint64_t)((unsigned __int128)(a) * (b) >> 64))
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "XXH64 reads little-endian words");
    """
    uint64_t high_product(uint64_t a, uint64_t b)
    const uint64_t PRIME_1 "0x9E3779B185EBCA87ULL"
    const uint64_t PRIME_2 "0xC2B2AE3D27D4EB4FULL"
    const uint64_t PRIME_3 "0x165667B19E3779F9ULL"
    const uint64_t PRIME_4 "0x85EBCA77C2B2AE63ULL"
    const uint64_t PRIME_5 "0x27D4EB2F165667C5ULL"

cnp.import_array()

cdef str OP = "hash"

cdef enum:
    STRIPE = 32  # bytes
    HASH_WORK = 32  # a short row's hash costs as much as moving this many bytes

cdef struct Job:
    Buffer x  # of bytes
    Buffer out
    Py_ssize_t rows
    Py_ssize_t row_size  # a multiple of 4, so there are never single bytes to take
    Py_ssize_t seeds
    uint64_t modulus


def hash(x, num_hash, mod_by, *, out=None, profile="original"):
    """Hash each row of ids `num_hash` times: XXH64 of its bytes with seed h, modulo `mod_by`.

    `x` is [N, width], int32 or int64, and the result is [N, num_hash, 1] in its dtype. A LoDTensor
    gives a LoDTensor.

    >>> hash([[1, 2], [3, 4]], 2, 1000).tolist()
    [[[524], [896]], [[640], [562]]]
    """
    as_profile(OP, profile)
    cdef cnp.ndarray data
    cdef tuple lod, inputs
    data, lod, inputs = as_batch(OP, x, True)
    cdef int64_t seeds = as_integer(OP, "num_hash", num_hash)
    cdef int64_t modulus = as_integer(OP, "mod_by", mod_by)
    check(data, seeds, modulus)

    cdef cnp.npy_intp[3] shape = [data.shape[0], seeds, 1]
    result = new_result(OP, 3, shape, dtype_of(data), out, inputs)
    if size_of(result) == 0:
        return lod_tensor(result, lod)
    data = packed(data)
    cdef Py_ssize_t row_size = data.shape[1] * cnp.PyArray_ITEMSIZE(data)
    cdef Job job = Job(bytes_of(data), items_of(result), shape[0], row_size, seeds, modulus)
    cdef Py_ssize_t work = job.x.length + job.out.length * (HASH_WORK + min(row_size, 4096))
    run(hash_part, &job, parts_for(work, job.rows), work)
    return lod_tensor(result, lod)


cdef int check(cnp.ndarray data, int64_t seeds, int64_t modulus) except -1:
    if not 0 <= seeds <= INT32_MAX:
        detail = f"num_hash is {seeds}, but must be from 0 to 2**31 - 1"
        raise refusal(OP, "count_in_range", detail)
    if modulus < 1:
        raise refusal(OP, "modulus_positive", f"mod_by is {modulus}, but must be at least 1")
    check_ids(OP, data)
    if cnp.PyArray_ITEMSIZE(data) == 4 and modulus - 1 > INT32_MAX:
        detail = f"mod_by is {modulus}, but int32 holds only 2**31 buckets: use {conversion('x')}"
        raise refusal(OP, "buckets_fit", detail)
    if data.ndim != 2:
        raise refusal(OP, "rank_two", f"x has shape {shape_of(data)}, but must be [N, width]")
    return 0


cdef void hash_part(void* shared, int part, int parts) noexcept nogil:
    cdef Job job = (<Job*>shared)[0]
    cdef Py_ssize_t first = share(job.rows, part, parts), stop = share(job.rows, part + 1, parts)
    # Bigrams and trigrams get loops with their size as a constant.
    if job.row_size == 8:
        hash_rows(job, first, stop, 8)
    elif job.row_size == 12:
        hash_rows(job, first, stop, 12)
    elif job.row_size == 16:
        hash_rows(job, first, stop, 16)
    elif job.row_size == 24:
        hash_rows(job, first, stop, 24)
    else:
        hash_rows(job, first, stop, job.row_size)


cdef inline void hash_rows(
    Job job, Py_ssize_t first, Py_ssize_t stop, size_t size
) noexcept nogil:
    cdef uint64_t reciprocal = UINT64_MAX // job.modulus, half = 0, state
    cdef uint64_t[3] words = [0, 0, 0]
    cdef size_t stripes = size // STRIPE, word_count = size % STRIPE // 8, i
    cdef Py_ssize_t row, seed
    cdef const char* source
    cdef char* target
    for row in range(first, stop):
        source = cut(job.x, row * size, size)
        target = cut(job.out, row * job.seeds, job.seeds)
        for i in range(word_count):
            words[i] = absorb(0, (<any_uint64*>(source + stripes * STRIPE))[i])
        if size % 8:
            half = (<any_uint32*>(source + size - 4))[0] * PRIME_1
        for seed in range(job.seeds):
            state = hash_stripes(<any_uint64*>source, stripes, seed) if stripes else seed + PRIME_5
            state += size
            for i in range(word_count):
                state = rotate(state ^ words[i], 27) * PRIME_1 + PRIME_4
            if size % 8:
                state = rotate(state ^ half, 23) * PRIME_2 + PRIME_3
            state = remainder(avalanche(state), job.modulus, reciprocal)
            if job.out.itemsize == 8:
                (<any_uint64*>target)[seed] = state
            else:
                (<any_uint32*>target)[seed] = <uint32_t>state


cdef inline uint64_t hash_stripes(
    const any_uint64* words, size_t stripes, uint64_t seed
) noexcept nogil:
    cdef uint64_t a = seed + PRIME_1 + PRIME_2, b = seed + PRIME_2, c = seed, d = seed - PRIME_1
    for _ in range(stripes):
        a, b = absorb(a, words[0]), absorb(b, words[1])
        c, d = absorb(c, words[2]), absorb(d, words[3])
        words += 4
    cdef uint64_t state = rotate(a, 1) + rotate(b, 7) + rotate(c, 12) + rotate(d, 18)
    return merge(merge(merge(merge(state, a), b), c), d)


cdef inline uint64_t rotate(uint64_t word, int bits) noexcept nogil:
    return word << bits | word >> (64 - bits)


cdef inline uint64_t absorb(uint64_t lane, uint64_t word) noexcept nogil:
    return rotate(lane + word * PRIME_2, 31) * PRIME_1


cdef inline uint64_t merge(uint64_t state, uint64_t lane) noexcept nogil:
    return (state ^ absorb(0, lane)) * PRIME_1 + PRIME_4


cdef inline uint64_t avalanche(uint64_t state) noexcept nogil:
    state = (state ^ state >> 33) * PRIME_2
    state = (state ^ state >> 29) * PRIME_3
    return state ^ state >> 32


cdef inline uint64_t remainder(uint64_t word, uint64_t modulus, uint64_t reciprocal) noexcept nogil:
    """The estimated quotient is exact or 1 too low, and twice the modulus fits 64 bits."""
    word -= high_product(word, reciprocal) * modulus
    return min(word, word - modulus)
