from libc.stdint cimport uint64_t


cdef extern from "masks.h" nogil:
    int count_ones(uint64_t word)
    int trailing_zeros(uint64_t word)
    uint64_t bits_of(const void* bytes)
    char* compress(char* target, const char* source, uint64_t word, long size)
