/* float16 to and from float32 in hardware, as every CPU with AVX2 can, with each NaN made plain.
   Both return how many values they took. */

#pragma once

#include "platform.h"

#ifdef __x86_64__
#include <immintrin.h>
#define WITH_PLAIN_NANS(x) _mm256_blendv_ps(x, _mm256_set1_ps(__builtin_nanf("")), _mm256_cmp_ps(x, x, _CMP_UNORD_Q))

__attribute__((target("avx2,f16c"), noinline))
static long widen_by_8(void *floats, const void *halves, long count) {
    long i = 0;
    for (; i + 8 <= count; i += 8) {
        __m256 wide = _mm256_cvtph_ps(_mm_loadu_si128((const void *)((const char *)halves + 2 * i)));
        _mm256_storeu_ps((void *)((char *)floats + 4 * i), WITH_PLAIN_NANS(wide));
    }
    return i;
}

__attribute__((target("avx2,f16c"), noinline))
static long narrow_by_8(void *halves, const void *floats, long count) {
    long i = 0;
    for (; i + 8 <= count; i += 8) {
        __m256 wide = _mm256_loadu_ps((const void *)((const char *)floats + 4 * i));
        __m128i narrow = _mm256_cvtps_ph(WITH_PLAIN_NANS(wide), _MM_FROUND_TO_NEAREST_INT);
        _mm_storeu_si128((void *)((char *)halves + 2 * i), narrow);
    }
    return i;
}

#define WITH_16_PLAIN_NANS(x) \
    _mm512_mask_mov_ps(x, _mm512_cmp_ps_mask(x, x, _CMP_UNORD_Q), _mm512_set1_ps(__builtin_nanf("")))

AVX512 static long widen_by_16(void *floats, const void *halves, long count) {
    long i = 0;
    for (; i + 16 <= count; i += 16) {
        __m512 wide = _mm512_cvtph_ps(_mm256_loadu_si256((const void *)((const char *)halves + 2 * i)));
        _mm512_storeu_ps((char *)floats + 4 * i, WITH_16_PLAIN_NANS(wide));
    }
    return i;
}

AVX512 static long narrow_by_16(void *halves, const void *floats, long count) {
    long i = 0;
    for (; i + 16 <= count; i += 16) {
        __m512 wide = _mm512_loadu_ps((const char *)floats + 4 * i);
        __m256i narrow = _mm512_cvtps_ph(WITH_16_PLAIN_NANS(wide), _MM_FROUND_TO_NEAREST_INT);
        _mm256_storeu_si256((void *)((char *)halves + 2 * i), narrow);
    }
    return i;
}

#define BY_VECTORS(f, vectors, ...) (vectors > 1 ? f##_by_16(__VA_ARGS__) : vectors ? f##_by_8(__VA_ARGS__) : 0)
#else
#define BY_VECTORS(f, vectors, ...) 0
#endif
#define halves_to_floats(floats, halves, count, vectors) BY_VECTORS(widen, vectors, floats, halves, count)
#define floats_to_halves(halves, floats, count, vectors) BY_VECTORS(narrow, vectors, halves, floats, count)
