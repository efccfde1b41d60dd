/* Searches of float32 with AVX-512, by the CPU's own comparisons. Those take the zeros as equal and a
   NaN as unordered, so the callers turn to their keys wherever that could matter.
   `sign` is the sign bit if the smallest is the best, and else 0. Each item is taken with it flipped. */
#pragma once
#include "platform.h"

#ifdef __x86_64__
#include <immintrin.h>
#define NOTHING _mm512_set1_ps(-__builtin_inff())
#define FLIPPED(x) _mm512_xor_ps(x, _mm512_castsi512_ps(_mm512_set1_epi32(sign)))
#define LOAD(at) FLIPPED(_mm512_loadu_ps(items + (at)))
/* Up to 16 items from `at` on, and NOTHING in the other lanes. */
#define LOAD_SOME(at, count) \
    FLIPPED(_mm512_mask_loadu_ps(FLIPPED(NOTHING), (count) < 16 ? _bzhi_u32(-1, count) : 0xffffu, items + (at)))

/* The best number in each lane. `unordered` gets a bit if there is a NaN. */
AVX512 static inline __m512 best_lanes(const any_float *items, long count, int sign, int *unordered) {
    __m512 even = NOTHING, odd = NOTHING;
    __mmask16 ordered = -1;
    long at = 0;
    for (; at + 32 <= count; at += 32) {
        __m512 one = LOAD(at), other = LOAD(at + 16);
        ordered = _mm512_mask_cmp_ps_mask(ordered, one, other, _CMP_ORD_Q);
        even = _mm512_max_ps(one, even), odd = _mm512_max_ps(other, odd);
    }
    for (; at < count; at += 16) {
        __m512 some = LOAD_SOME(at, count - at);
        ordered = _mm512_mask_cmp_ps_mask(ordered, some, some, _CMP_ORD_Q);
        odd = _mm512_max_ps(some, odd);
    }
    *unordered = ordered != 0xffff;
    return _mm512_max_ps(even, odd);
}

/* The bits of the best item, or 0 if that is no normal number or the items hold a NaN. */
AVX512 static inline int best_float(const void *items, long count, int sign) {
    int unordered;
    union { float number; int bits; } best = {_mm512_reduce_max_ps(best_lanes(items, count, sign, &unordered))};
    return unordered || !(best.bits & 0x7f800000) ? 0 : best.bits ^ sign;
}

/* The first place of an item with these bits. The last, if another thread has changed it. */
AVX512 static inline long place_of_float(const void *given, long count, int bits) {
    const any_int32 *items = given;
    for (long at = 0; at < count; at += 64) {
        uint64_t within = count - at < 64 ? _bzhi_u64(-1, count - at) : ~0ull, found = 0;
        for (int i = 0; i < 64; i += 16) {
            __m512i some = _mm512_maskz_loadu_epi32(within >> i, (void *)((uintptr_t)(items + at) + 4 * i));
            found |= (uint64_t)_mm512_cmpeq_epi32_mask(some, _mm512_set1_epi32(bits)) << i;
        }
        if (found) return at + __builtin_ctzll(found);
    }
    return count - 1;
}

/* Of the best in each lane, the bits of the k-th. As for best_float, or 0. */
AVX512 static inline int kth_of_lanes(const void *items, long count, long k, int sign) {
    int unordered;
    __m512 best = best_lanes(items, count, sign, &unordered);
    _Pragma("GCC unroll 4") for (int size = 2; size <= 16; size *= 2) /* a bitonic sort, with the best first */
        _Pragma("GCC unroll 4") for (int step = size / 2; step; step /= 2) {
            __m512i lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
            __m512 other = _mm512_permutexvar_ps(_mm512_xor_epi32(lanes, _mm512_set1_epi32(step)), best);
            __mmask16 is_later = _mm512_test_epi32_mask(lanes, _mm512_set1_epi32(step));
            __mmask16 rises = _mm512_test_epi32_mask(lanes, _mm512_set1_epi32(size));
            best = _mm512_mask_min_ps(_mm512_max_ps(best, other), is_later ^ rises, best, other);
        }
    int bits = _mm512_cvtsi512_si32(_mm512_permutexvar_epi32(_mm512_set1_epi32(k - 1), _mm512_castps_si512(best)));
    return unordered || !(bits & 0x7f800000) ? 0 : bits ^ sign;
}

/* A bit for each of up to 64 items that is a NaN, or no worse than the one with the bits of `bar`. */
AVX512 static inline uint64_t floats_reaching(const void *given, long count, int bar, int sign) {
    const any_float *items = given;
    __m512 least = FLIPPED(_mm512_castsi512_ps(_mm512_set1_epi32(bar)));
    uint64_t reaching = 0;
    if (count >= 64) {
        for (int at = 0; at < 64; at += 16)
            reaching |= (uint64_t)_mm512_cmp_ps_mask(LOAD(at), least, _CMP_NLT_UQ) << at;
        return reaching;
    }
    for (int at = 0; at < count; at += 16)
        reaching |= (uint64_t)_mm512_cmp_ps_mask(LOAD_SOME(at, count - at), least, _CMP_NLT_UQ) << at;
    return _bzhi_u64(reaching, count);
}
#else
#define best_float(items, count, sign) 0
#define place_of_float(items, count, bits) 0
#define kth_of_lanes(items, count, k, sign) 0
#define floats_reaching(items, count, bar, sign) 0
#endif
