/* float16 to and from float32 in hardware, as every CPU with AVX2 can, with each NaN made plain.
   Both return how many values they took. */

#pragma once

#include "platform.h"

#ifdef __x86_64__
#include <immintrin.h>
#define WITH_PLAIN_NANS(x) _mm256_blendv_ps(x, _mm256_set1_ps(__builtin_nanf("")), _mm256_cmp_ps(x, x, _CMP_UNORD_Q))

__attribute__((target("avx2,f16c"), noinline))
static long halves_to_floats(void *floats, const void *halves, long count) {
    long i = 0;
    for (; i + 8 <= count; i += 8) {
        __m256 wide = _mm256_cvtph_ps(_mm_loadu_si128((const void *)((const char *)halves + 2 * i)));
        _mm256_storeu_ps((void *)((char *)floats + 4 * i), WITH_PLAIN_NANS(wide));
    }
    return i;
}

__attribute__((target("avx2,f16c"), noinline))
static long floats_to_halves(void *halves, const void *floats, long count) {
    long i = 0;
    for (; i + 8 <= count; i += 8) {
        __m256 wide = _mm256_loadu_ps((const void *)((const char *)floats + 4 * i));
        __m128i narrow = _mm256_cvtps_ph(WITH_PLAIN_NANS(wide), _MM_FROUND_TO_NEAREST_INT);
        _mm_storeu_si128((void *)((char *)halves + 2 * i), narrow);
    }
    return i;
}
#else
#define halves_to_floats(floats, halves, count) 0
#define floats_to_halves(halves, floats, count) 0
#endif
