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

/* Does that for `count` words, and returns how many bits are set. */
AVX512 __attribute__((noinline)) static long mark_wide(uint64_t *words, const char *bytes, long count) {
    long ones = 0;
    for (long i = 0; i < count; i++) {
        __m512i some = _mm512_loadu_si512(bytes + 64 * i);
        ones += count_ones(words[i] = _mm512_test_epi8_mask(some, some));
    }
    return ones;
}

/* A compressing store would be shorter, but takes AMD's CPUs a hundred cycles. */
#define COMPRESS(bits, mask)                                                               \
    for (; done < count && end - to >= 8 * bits; done++)                                   \
        for (int i = 0; i < bits / 8; i++, from += 64) {                                   \
            mask picked = ((const mask __attribute__((may_alias)) *)(words + done))[i];    \
            __m512i items = _mm512_loadu_si512(from);                                      \
            _mm512_storeu_si512(to, _mm512_mask_compress_epi##bits(items, picked, items)); \
            to += count_ones(picked) * (bits / 8);                                         \
        }

/* Moves what `count` words pick of items of 1, 2, 4 or 8 bytes, while there is room for 64 more
   before `end`. So many picks are then still to come, and so many items. Returns the words done. */
AVX512 __attribute__((noinline)) static long compress(
    char **target, const char *end, const char *from, const uint64_t *words, long count, long size) {
    char *to = *target;
    long done = 0;
    if (size == 4) COMPRESS(32, __mmask16)
    else if (size == 8) COMPRESS(64, __mmask8)
    else if (size == 2) COMPRESS(16, __mmask32)
    else COMPRESS(8, __mmask64)
    *target = to;
    return done;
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
#define mark_wide(words, bytes, count) 0
#define compress(target, end, from, words, count, size) 0
#endif
