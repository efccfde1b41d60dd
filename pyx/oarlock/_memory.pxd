# Buffers, and the loops that copy and fill them. All inline, so that each kernel compiles them
# for its own instruction set and with its own constants.

cimport numpy as cnp
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize, PyBytes_GET_SIZE
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t, uintptr_t
from libc.string cimport memcpy


cdef extern from "Python.h" nogil:
    void Py_FatalError(const char* message)

cdef extern from "_platform.h" nogil:
    const bint OARLOCK_CHECKED
    ctypedef uint16_t any_uint16
    ctypedef uint32_t any_uint32
    ctypedef uint64_t any_uint64
    ctypedef int32_t any_int32
    ctypedef int64_t any_int64
    ctypedef float any_float
    ctypedef double any_double
    void move_vector(char* target, const char* source)
    void fill_vector(char* target, uint64_t word)
    void stream_4(char* target, const char* source)
    void stream_16(char* target, const char* source)
    void prefetch(const void* address, Py_ssize_t ahead)
    int64_t read_once(const void* address)
    bint add_overflows "__builtin_add_overflow"(int64_t a, int64_t b, int64_t* total)
    bint mul_overflows "__builtin_mul_overflow"(int64_t a, int64_t b, int64_t* product)

# What is only moved is told apart by its size alone.
ctypedef fused item_t:
    uint8_t
    any_uint16
    any_uint32
    any_uint64

cdef enum:
    AHEAD = 2048  # bytes by which a prefetch leads its stream
    BLOCK = 16384  # bytes that stay in the first-level cache while they are worked on
    # Indices that are read before any is used. Many CPUs hold a load until they know the address
    # of every earlier store, so taken one by one, each index would wait for the last.
    GROUP = 8
    STREAM_RUN = 1024  # bytes from which a run is mostly whole cache lines

cdef enum Reach:  # where a job's memory lies, and so how it is best written
    NEAR  # in the caches
    FAR  # beyond them: prefetched
    STREAMED  # and the result's pages exist already, so they are not in the caches either

cdef struct Buffer:
    char* data
    Py_ssize_t length  # in items
    Py_ssize_t itemsize


cdef inline Py_ssize_t size_of(cnp.ndarray tensor) noexcept:
    """NumPy's own PyArray_SIZE is a call through its table, which a tiny job would feel."""
    cdef Py_ssize_t size = 1, axis
    for axis in range(tensor.ndim):
        size *= tensor.shape[axis]
    return size


cdef inline Py_ssize_t nbytes_of(cnp.ndarray tensor) noexcept:
    return size_of(tensor) * cnp.PyArray_ITEMSIZE(tensor)


cdef inline bytes new_scratch(Py_ssize_t words):
    """Working memory of 64-bit words: a bytes object is the cheapest that frees itself."""
    cdef int64_t size
    if mul_overflows(words, 8, &size):
        raise MemoryError
    return PyBytes_FromStringAndSize(NULL, size)


cdef inline Buffer words_of(bytes scratch) noexcept:
    return Buffer(PyBytes_AS_STRING(scratch), PyBytes_GET_SIZE(scratch) // 8, 8)


cdef inline Buffer items_of(cnp.ndarray packed) noexcept:
    return Buffer(cnp.PyArray_BYTES(packed), size_of(packed), cnp.PyArray_ITEMSIZE(packed))


cdef inline Buffer bytes_of(cnp.ndarray packed) noexcept:
    return Buffer(cnp.PyArray_BYTES(packed), nbytes_of(packed), 1)


cdef inline char* cut(Buffer buffer, Py_ssize_t first, Py_ssize_t count) noexcept nogil:
    """The address of `count` items. Tasks get their ranges here, for the checked build."""
    if OARLOCK_CHECKED and not (0 <= first and 0 <= count <= buffer.length - first):
        Py_FatalError("a kernel left its buffer")
    return buffer.data + first * buffer.itemsize


cdef inline uint64_t word_of(uint64_t item, Py_ssize_t itemsize) noexcept nogil:
    """Eight bytes that repeat the low 1, 2, 4 or 8 bytes of `item`."""
    if itemsize == 1:
        return <uint8_t>item * 0x0101010101010101ULL
    if itemsize == 2:
        return <uint16_t>item * 0x0001000100010001ULL
    if itemsize == 4:
        return <uint32_t>item * 0x0000000100000001ULL
    return item


cdef inline void fill(char* target, uint64_t word, Py_ssize_t size) noexcept nogil:
    """Fills `size` bytes, at least two, with whole items. The last store overlaps the others."""
    cdef Py_ssize_t at
    cdef uint64_t[2] pair
    if size >= 32:
        fill_vector(target, word)
        if size > 64:
            prefetch(target, AHEAD)
            at = 32 - (<uintptr_t>target & 24)  # so that no store straddles a cache line
            while at + 64 <= size:
                prefetch(target + at, AHEAD)
                fill_vector(target + at, word)
                fill_vector(target + at + 32, word)
                at += 64
            fill_vector(target + size - 64, word)
        fill_vector(target + size - 32, word)
    elif size >= 16:
        pair[0] = pair[1] = word
        memcpy(target, pair, 16)
        memcpy(target + size - 16, pair, 16)
    elif size >= 8:
        (<any_uint64*>target)[0] = (<any_uint64*>(target + size - 8))[0] = word
    elif size >= 4:
        (<any_uint32*>target)[0] = (<any_uint32*>(target + size - 4))[0] = <uint32_t>word
    else:
        (<any_uint16*>target)[0] = (<any_uint16*>(target + size - 2))[0] = <uint16_t>word


cdef inline void copy_ends(
    char* target, const char* source, Py_ssize_t size, Py_ssize_t end
) noexcept nogil:
    memcpy(target, source, end)
    memcpy(target + size - end, source + size - end, end)


cdef inline bint can_stream(char* target, Py_ssize_t size, Reach reach) noexcept nogil:
    return reach == STREAMED and size >= STREAM_RUN and (<uintptr_t>target | size) % 4 == 0


cdef inline void stream(
    char* target, const char* source, Py_ssize_t size, Py_ssize_t mask
) noexcept nogil:
    """Copies with streaming stores. `mask` is -1, or 7 to repeat the word that `source` repeats."""
    cdef Py_ssize_t at = 0, i
    while <uintptr_t>(target + at) % 16:
        stream_4(target + at, source + (at & mask))
        at += 4
    while at + 64 <= size:
        prefetch(source + (at & mask), AHEAD & mask)
        for i in range(4):
            stream_16(target + at + 16 * i, source + ((at + 16 * i) & mask))
        at += 64
    while at < size:
        stream_4(target + at, source + (at & mask))
        at += 4


cdef inline void copy(
    char* target, const char* source, Py_ssize_t size, Reach reach
) noexcept nogil:
    cdef Py_ssize_t at = 0
    if can_stream(target, size, reach):
        stream(target, source, size, -1)
    elif size > 512 and reach == NEAR:
        memcpy(target, source, size)
    elif size >= 32:
        if size > 512:
            move_vector(target, source)
            at = -<uintptr_t>target & 31  # so that no store straddles a cache line
        while at + 64 <= size:
            if reach != NEAR:
                prefetch(source + at, AHEAD)
                prefetch(target + at, AHEAD)
            move_vector(target + at, source + at)
            move_vector(target + at + 32, source + at + 32)
            at += 64
        if at + 32 < size:
            move_vector(target + at, source + at)
        if at < size:
            if reach != NEAR:
                prefetch(target + at, AHEAD)
            move_vector(target + size - 32, source + size - 32)
    elif size >= 16:
        copy_ends(target, source, size, 16)
    elif size >= 8:
        copy_ends(target, source, size, 8)
    elif size >= 4:
        copy_ends(target, source, size, 4)
    elif size >= 2:
        copy_ends(target, source, size, 2)
    elif size:
        target[0] = source[0]


cdef struct Rows:
    Buffer buffer  # of bytes
    Py_ssize_t start
    Py_ssize_t stride


cdef inline void copy_rows(
    Rows target, Rows source, Py_ssize_t count, Py_ssize_t size, Reach reach
) noexcept nogil:
    """Copies `count` runs of `size` bytes. The common short sizes get compile-time loops."""
    if count <= 0:
        return
    if size == 4:
        copy_sized_rows(target, source, count, 4, reach)
    elif size == 8:
        copy_sized_rows(target, source, count, 8, reach)
    elif size == 16:
        copy_sized_rows(target, source, count, 16, reach)
    elif size == 32:
        copy_sized_rows(target, source, count, 32, reach)
    else:
        copy_sized_rows(target, source, count, size, reach)


cdef inline void copy_sized_rows(
    Rows target, Rows source, Py_ssize_t count, Py_ssize_t size, Reach reach
) noexcept nogil:
    cdef char* into = cut(target.buffer, target.start, (count - 1) * target.stride + size)
    cdef const char* out_of = cut(source.buffer, source.start, (count - 1) * source.stride + size)
    cdef Py_ssize_t row
    for row in range(count):
        copy(into + row * target.stride, out_of + row * source.stride, size, reach)
