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
from oarlock._core.threads cimport WITH_AVX512, parts_for, run, share, vectors
from oarlock._engines.segments cimport as_batch, check_ids, lod_tensor
from oarlock._engines.strided cimport packed

from oarlock._core.errors import conversion, refusal


cdef extern from * nogil:
    """
    #define high_product(a, b) ((uint64_t)((unsigned __int128)(a) * (b) >> 64))
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "XXH64 reads little-endian words");
    __attribute__((noinline)) static void hash_part(void *, int, int);
    ONLY_WIDE(hash_wide)
    """
    void hash_wide_avx512(void* job, int part, int parts) noexcept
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
    BATCH = 64  # rows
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
    cdef bint is_wide = vectors() == WITH_AVX512
    run(hash_wide_avx512 if is_wide else hash_part, &job, parts_for(work, job.rows), work)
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


cdef void hash_part "hash_part"(void* shared, int part, int parts) noexcept nogil:
    cdef Job job = (<Job*>shared)[0]
    cdef Py_ssize_t first = share(job.rows, part, parts), stop = share(job.rows, part + 1, parts)
    if not hash_grams(job, first, stop, False):
        hash_rows(job, first, stop, job.row_size, False)


cdef void hash_wide "hash_wide"(void* shared, int part, int parts) noexcept nogil:
    cdef Job job = (<Job*>shared)[0]
    if not hash_grams(job, share(job.rows, part, parts), share(job.rows, part + 1, parts), True):
        hash_part(shared, part, parts)


cdef inline bint hash_grams(
    Job job, Py_ssize_t first, Py_ssize_t stop, bint in_vectors
) noexcept nogil:
    """Bigrams and trigrams get loops with their size as a constant. False for other rows."""
    if job.row_size == 8:
        hash_rows(job, first, stop, 8, in_vectors)
    elif job.row_size == 12:
        hash_rows(job, first, stop, 12, in_vectors)
    elif job.row_size == 16:
        hash_rows(job, first, stop, 16, in_vectors)
    elif job.row_size == 24:
        hash_rows(job, first, stop, 24, in_vectors)
    else:
        return False
    return True


cdef inline void hash_rows(
    Job job, Py_ssize_t first, Py_ssize_t stop, size_t size, bint in_vectors
) noexcept nogil:
    """AVX-512 alone multiplies 64 bits in vectors. With it, a batch takes each step together."""
    cdef uint64_t reciprocal = UINT64_MAX // job.modulus, state
    cdef uint64_t[3][BATCH] words
    cdef uint64_t[BATCH] halves, hashes
    cdef size_t stripes = size // STRIPE, word_count = size % STRIPE // 8, i
    cdef Py_ssize_t count, row, seed
    cdef const char* source
    while first < stop:
        count = min(stop - first, <Py_ssize_t>BATCH) if in_vectors else 1
        source = cut(job.x, first * size, count * size)
        target = cut(job.out, first * job.seeds, count * job.seeds)
        for row in range(count):
            for i in range(word_count):
                words[i][row] = absorb(0, (<any_uint64*>(source + row * size))[4 * stripes + i])
            if size % 8:
                halves[row] = (<any_uint32*>(source + (row + 1) * size - 4))[0] * PRIME_1
        for seed in range(job.seeds):
            for row in range(count):
                state = seed + PRIME_5
                if stripes:
                    state = hash_stripes(<any_uint64*>(source + row * size), stripes, seed)
                state += size
                for i in range(word_count):
                    state = rotate(state ^ words[i][row], 27) * PRIME_1 + PRIME_4
                if size % 8:
                    state = rotate(state ^ halves[row], 23) * PRIME_2 + PRIME_3
                hashes[row] = remainder(avalanche(state), job.modulus, reciprocal, in_vectors)
            if job.out.itemsize == 8:
                for row in range(count):
                    (<any_uint64*>target)[row * job.seeds + seed] = hashes[row]
            else:
                for row in range(count):
                    (<any_uint32*>target)[row * job.seeds + seed] = <uint32_t>hashes[row]
        first += count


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


cdef inline uint64_t remainder(
    uint64_t word, uint64_t modulus, uint64_t reciprocal, bint in_vectors
) noexcept nogil:
    """The estimated quotient is exact or 1 too low, and twice the modulus fits 64 bits."""
    word -= modulus * (
        high_product_by_halves(word, reciprocal) if in_vectors else high_product(word, reciprocal)
    )
    return min(word, word - modulus)


cdef inline uint64_t high_product_by_halves(uint64_t a, uint64_t b) noexcept nogil:
    cdef uint64_t low = 0xffffffffu
    cdef uint64_t cross = (a >> 32) * (b & low) + ((a & low) * (b & low) >> 32)
    return (a >> 32) * (b >> 32) + (cross >> 32) + ((a & low) * (b >> 32) + (cross & low) >> 32)
