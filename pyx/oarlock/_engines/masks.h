/* Masks of 64 bits, and with AVX-512 the moving of the items that they pick. */
#pragma once
#include "platform.h"

#define count_ones __builtin_popcountll
#define trailing_zeros __builtin_ctzll

#ifdef __x86_64__
#include <immintrin.h>

/* A bit for each of 64 bytes that is not 0. */
static inline uint64_t bits_of(const void *bytes) {
    uint64_t zeros = 0;
    for (int i = 0; i < 4; i++) {
        __m128i some = _mm_loadu_si128((const void *)((const char *)bytes + 16 * i));
        zeros |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(some, _mm_setzero_si128())) << 16 * i;
    }
    return ~zeros;
}

/* Reads only the items that are picked, and writes only as many. A compressing store would be
   shorter, but takes AMD's CPUs a hundred cycles. */
#define COMPRESS(bits)                                                                         \
    for (int lanes = 512 / bits, at = 0; at < 64; at += lanes) {                               \
        uint64_t picked = _bzhi_u64(word >> at, lanes), count = count_ones(picked);            \
        __m512i items = _mm512_maskz_loadu_epi##bits(picked, from + at * (bits / 8));          \
        items = _mm512_maskz_compress_epi##bits(picked, items);                                \
        _mm512_mask_storeu_epi##bits(to, _bzhi_u64(-1, count), items);                         \
        to += count * (bits / 8);                                                              \
    }

/* Of 64 items of 1, 2, 4 or 8 bytes. Returns the end of what it wrote. */
AVX512 __attribute__((noinline))
static char *compress(char *to, const char *from, uint64_t word, long size) {
    if (size == 4) COMPRESS(32)
    else if (size == 8) COMPRESS(64)
    else if (size == 2) COMPRESS(16)
    else COMPRESS(8)
    return to;
}
#else
static inline uint64_t bits_of(const void *bytes) {
    const uint64_t low = 0x7f7f7f7f7f7f7f7f;
    uint64_t bits = 0;
    for (int i = 0; i < 8; i++) { /* the product gathers the top bits of eight bytes in its last */
        uint64_t some = ((const any_uint64 *)bytes)[i];
        bits |= ((((some & low) + low) | some) & ~low) * 0x0002040810204081 >> 56 << 8 * i;
    }
    return bits;
}
#define compress(to, from, word, size) (__builtin_unreachable(), to)
#endif
