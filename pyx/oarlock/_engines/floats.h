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
#define WITH_NANS(nans, one, other) _kor_mask16(nans, _mm512_cmp_ps_mask(one, other, _CMP_UNORD_Q))

/* The best number in each lane. `unordered` gets a bit if there is a NaN. */
AVX512 static inline __m512 best_lanes(const any_float *items, long count, int sign, int *unordered) {
    __m512 even = NOTHING, odd = NOTHING;
    __mmask16 nans = 0;
    long at = 0;
    for (; at + 32 <= count; at += 32) {
        __m512 one = LOAD(at), other = LOAD(at + 16);
        nans = WITH_NANS(nans, one, other);
        even = _mm512_max_ps(one, even), odd = _mm512_max_ps(other, odd);
    }
    for (; at < count; at += 16) {
        __m512 some = LOAD_SOME(at, count - at);
        nans = WITH_NANS(nans, some, some);
        odd = _mm512_max_ps(some, odd);
    }
    *unordered = nans;
    return _mm512_max_ps(even, odd);
}

/* The bits of the best item, or 0 if that is no normal number or the items hold a NaN. */
AVX512 static inline int best_float(const void *items, long count, int sign) {
    int unordered;
    union { float number; int bits; } best = {_mm512_reduce_max_ps(best_lanes(items, count, sign, &unordered))};
    return unordered || !(best.bits & 0x7f800000) ? 0 : best.bits ^ sign;
}

/* Of each two neighbouring lanes, the better: first those of `one`, and then those of `other`. */
AVX512 static inline __m512 halved(__m512 one, __m512 other) {
    __m512i even = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    __m512i odd = _mm512_add_epi32(even, _mm512_set1_epi32(1));
    return _mm512_max_ps(_mm512_permutex2var_ps(one, even, other), _mm512_permutex2var_ps(one, odd, other));
}

/* best_float of 16 lines that follow each other. Returns a bit for each whose result it would be 0,
   and for all if one holds a NaN. */
AVX512 static inline int best_floats(int *bests, const void *given, long count, int sign) {
    const any_float *items = given;
    __m512 best[16];
    __mmask16 nans = 0;
    for (int line = 0; line < 16; line++, items += count) {
        __m512 last = count < 16 ? LOAD_SOME(0, count) : LOAD(count - 16); /* which may overlap others */
        long at = (count - 1) & 16; /* so that an even number of vectors is left */
        __m512 first = at ? LOAD(0) : last;
        nans = WITH_NANS(nans, first, last), last = _mm512_max_ps(first, last);
        for (; at + 32 < count; at += 32) {
            __m512 one = LOAD(at), other = LOAD(at + 16);
            nans = WITH_NANS(nans, one, other), last = _mm512_max_ps(last, _mm512_max_ps(one, other));
        }
        best[line] = last;
    }
    _Pragma("GCC unroll 4") for (int left = 8; left; left /= 2)
        for (int i = 0; i < left; i++) best[i] = halved(best[2 * i], best[2 * i + 1]);
    _mm512_storeu_ps(bests, FLIPPED(best[0]));
    return nans ? 0xffff : _mm512_testn_epi32_mask(_mm512_castps_si512(best[0]), _mm512_set1_epi32(0x7f800000));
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

/* The places of the best k of up to `vectors` times 16 items, each found and then struck out.
   False if there is a NaN, or one of those k is an infinity or no normal number. */
AVX512 __attribute__((always_inline)) static inline int best_few_of(
    uint64_t *places, const any_float *items, long count, long k, int sign, int vectors) {
    __m512 left[4];
    __mmask16 nans = 0;
    for (int i = 0; i < vectors; i++) {
        left[i] = count > 16 * i ? LOAD_SOME(16 * i, count - 16 * i) : NOTHING;
        nans = WITH_NANS(nans, left[i], left[i]);
    }
    if (nans) return 0;
    for (long rank = 0; rank < k; rank++) {
        __m512 lanes = left[0];
        for (int i = 1; i < vectors; i++) lanes = _mm512_max_ps(lanes, left[i]);
        union { float number; unsigned bits; } best = {_mm512_reduce_max_ps(lanes)};
        if ((best.bits >> 23 & 0xff) - 1 >= 0xfe) return 0;
        uint64_t found = 0;
        for (int i = 0; i < vectors; i++)
            found |= (uint64_t)_mm512_cmp_ps_mask(left[i], _mm512_set1_ps(best.number), _CMP_EQ_OQ) << 16 * i;
        places[rank] = __builtin_ctzll(found);
        for (int i = 0; i < vectors; i++) left[i] = _mm512_mask_mov_ps(left[i], (found & -found) >> 16 * i, NOTHING);
    }
    return 1;
}

AVX512 static inline int best_few(uint64_t *places, const void *items, long count, long k, int sign) {
    return count <= 16 ? best_few_of(places, items, count, k, sign, 1) : best_few_of(places, items, count, k, sign, 4);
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
#define best_floats(bests, items, count, sign) 0xffff
#define place_of_float(items, count, bits) 0
#define kth_of_lanes(items, count, k, sign) 0
#define best_few(places, items, count, k, sign) 0
#define floats_reaching(items, count, bar, sign) 0
#endif
