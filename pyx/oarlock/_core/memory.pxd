# Buffers, and how a loop may read and write them.

cimport numpy as cnp
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize, PyBytes_GET_SIZE
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from oarlock._core.blocks cimport make_room
from oarlock._core.tensors cimport nbytes_of, size_of


cdef extern from "Python.h" nogil:
    void Py_FatalError(const char* message)

cdef extern from "platform.h" nogil:
    const bint OARLOCK_CHECKED
    ctypedef uint16_t any_uint16
    ctypedef uint32_t any_uint32
    ctypedef uint64_t any_uint64
    ctypedef int16_t any_int16
    ctypedef int32_t any_int32
    ctypedef int64_t any_int64
    ctypedef float any_float
    ctypedef double any_double
    void prefetch(const void* address, Py_ssize_t ahead)
    void prefetch_far(const void* address, Py_ssize_t ahead)  # into the second-level cache
    int64_t read_once(const void* address)
    bint seldom(bint condition)
    void write_shared(void* address, int64_t value)
    bint add_overflows "__builtin_add_overflow"(int64_t a, int64_t b, int64_t* total)
    bint mul_overflows "__builtin_mul_overflow"(int64_t a, int64_t b, int64_t* product)

# What is only moved is told apart by its size alone.
ctypedef fused item_t:
    uint8_t
    any_uint16
    any_uint32
    any_uint64

cdef enum:
    CACHE_LINE = 64
    AHEAD = 2048  # bytes by which a prefetch leads its stream
    BLOCK = 16384  # bytes that stay in the first-level cache while they are worked on
    # Indices that are read before any is used. Many CPUs hold a load until they know the address
    # of every earlier store, so taken one by one, each index would wait for the last.
    GROUP = 8

cdef enum Locality:  # where a job's memory lies, and so how it is best written
    CACHED
    SHARED  # too large for a core's own caches, so scattered runs are prefetched
    UNCACHED  # too large for the caches, so all is prefetched
    STREAMED  # larger still, and its pages exist already, so it is written past the caches

cdef struct Buffer:
    char* data
    Py_ssize_t length  # in items
    Py_ssize_t itemsize


cdef inline bytes new_scratch(Py_ssize_t words):
    """Working memory of 64-bit words: a bytes object is the cheapest that frees itself."""
    cdef int64_t size
    if mul_overflows(words, 8, &size):
        raise MemoryError
    make_room(size)
    return PyBytes_FromStringAndSize(NULL, size)


cdef inline Buffer words_of(bytes scratch) noexcept:
    return Buffer(PyBytes_AS_STRING(scratch), PyBytes_GET_SIZE(scratch) // 8, 8)


cdef inline Buffer items_of(cnp.ndarray packed) noexcept:
    return Buffer(cnp.PyArray_BYTES(packed), size_of(packed), cnp.PyArray_ITEMSIZE(packed))


cdef inline Buffer bytes_of(cnp.ndarray packed) noexcept:
    return Buffer(cnp.PyArray_BYTES(packed), nbytes_of(packed), 1)


cdef inline char* cut(Buffer buffer, Py_ssize_t first, Py_ssize_t count) noexcept nogil:
    """The address of `count` items. The checked build tests that they lie in the buffer."""
    if OARLOCK_CHECKED and not (0 <= first and 0 <= count <= buffer.length - first):
        Py_FatalError("a kernel left its buffer")
    return buffer.data + first * buffer.itemsize


cdef inline void prefetch_run(const void* start, Py_ssize_t size) noexcept nogil:
    """A run seldom starts with a cache line, and so its last byte may lie in one more."""
    cdef Py_ssize_t line = 0
    while line < size:
        prefetch(start, line)
        line += CACHE_LINE
    prefetch(start, size - 1)
