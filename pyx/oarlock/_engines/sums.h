/* The vector code of sums.pxd that the compiler does not find for itself. */
#pragma once
#include "platform.h"

/* These add four neighbouring values, or four rows of them, to four totals, in the totals' type.
   Left to itself, GCC widens floats with shuffles, at half the speed. */
#define add_vector(totals, values) ADD_TO_FOUR(totals, FOUR(values))
#define add_four_vectors(totals, values, stride)                 \
    ADD_TO_FOUR(totals, (FOUR(values) + FOUR(values + (stride))) \
        + (FOUR(values + 2 * (stride)) + FOUR(values + 3 * (stride))))
#define FOUR(values) (four){(values)[0], (values)[1], (values)[2], (values)[3]}
#define ADD_TO_FOUR(totals, sum) do {                                                          \
    typedef __typeof__(*(totals)) __attribute__((vector_size(4 * sizeof *(totals)))) aligned; \
    typedef aligned UNALIGNED four;                                                            \
    *(four *)(totals) += sum;                                                                  \
} while (0)

/* Widens float16 in hardware, as every CPU with AVX2 can. Returns how many values it took. */
#ifdef __x86_64__
#include <immintrin.h>
__attribute__((target("avx2,f16c")))
static inline long widen_with_avx2(float *floats, const any_uint16 *halves, long count) {
    long i = 0;
    for (; i + 8 <= count; i += 8)
        _mm256_storeu_ps(floats + i, _mm256_cvtph_ps(_mm_loadu_si128((const void *)(halves + i))));
    return i;
}

/* Rounds totals to float32 and then to float16. Returns how many it took. */
__attribute__((target("avx2,f16c")))
static inline long narrow_with_avx2(any_uint16 *halves, const double *totals, long count) {
    long i = 0;
    for (; i + 4 <= count; i += 4) {
        __m128 floats = _mm256_cvtpd_ps(_mm256_loadu_pd(totals + i));
        _mm_storeu_si64(halves + i, _mm_cvtps_ph(floats, _MM_FROUND_TO_NEAREST_INT));
    }
    return i;
}

/* add_long_rows for floats, in the same order, where a row is whole groups of 16. AMD widens and
   adds on the same two units, so each sum is a product with 1 and an add, which two others do. */
__attribute__((target("avx2,fma"), noinline))
static void add_rows_with_fma(const void *floats, void *doubles, long rows, long length) {
    const any_float *values = floats;
    double *totals = doubles;
    __m256d one = _mm256_set1_pd(1);
    __asm__("" : "+x"(one));
#define WIDE(at) _mm256_cvtps_pd(_mm_loadu_ps(values + (at)))
#define PLUS(a, b) _mm256_fmadd_pd(a, one, b)
    for (long row = 0; row < rows; row++) {
        __m256d lanes = _mm256_setzero_pd();
        for (long left = length; left; left -= 16, values += 16)
            lanes += PLUS(PLUS(WIDE(0), WIDE(4)), PLUS(WIDE(8), WIDE(12)));
        totals[row] += (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]);
    }
}
#else
#define widen_with_avx2(floats, halves, count) 0
#define narrow_with_avx2(halves, totals, count) 0
#define add_rows_with_fma(...) __builtin_unreachable()
#endif
