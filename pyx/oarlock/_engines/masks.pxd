from libc.stdint cimport uint64_t


cdef extern from "masks.h" nogil:
    int count_ones(uint64_t word)
    int trailing_zeros(uint64_t word)
    uint64_t bits_of(const void* bytes)
    long mark_wide(uint64_t* words, const char* bytes, long count)
    long compress(
        char** target, const char* end, const char* source, const uint64_t* words, long, long size
    )
