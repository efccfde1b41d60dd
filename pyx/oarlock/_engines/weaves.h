/* The vector code of weaves.pxd, which only a CPU with AVX2 runs. */
#pragma once
#include "platform.h"

typedef struct {
    long rows;  /* that a step writes */
    long width;  /* their bytes */
    long margin;  /* rows after a step, into which it may read or write */
    int loads;
    intptr_t offsets[4];  /* of each load, in the first step */
    long strides[4];  /* from a row to the next */
    unsigned char masks[4][16];  /* for each byte written, its place in the load, or else 0x80 */
} Weave;

#ifdef __x86_64__
#include <immintrin.h>

AVX2 __attribute__((always_inline)) static inline void weave_with(
    const Weave *weave, char *target, intptr_t source, long first, long pairs, int loads) {
    __m256i masks[4];
    intptr_t at[4];
    long steps[4], width = weave->width;
    for (int i = 0; i < loads; i++) {
        masks[i] = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)weave->masks[i]));
        at[i] = source + weave->offsets[i] + first * weave->strides[i];
        steps[i] = weave->rows * weave->strides[i];
    }
    for (; pairs; pairs--, target += 2 * width) {
        __m256i woven = _mm256_setzero_si256();
        for (int i = 0; i < loads; i++) {
            __m256i both = _mm256_set_m128i(_mm_loadu_si128((const void *)(at[i] + steps[i])),
                                            _mm_loadu_si128((const void *)at[i]));
            woven |= _mm256_shuffle_epi8(both, masks[i]);
            at[i] += 2 * steps[i];
        }
        if (width == 16) {
            _mm256_storeu_si256((void *)target, woven);
        } else {
            _mm_storeu_si128((void *)target, _mm256_castsi256_si128(woven));
            _mm_storeu_si128((void *)(target + width), _mm256_extracti128_si256(woven, 1));
        }
    }
}

/* Takes pairs of steps, from the source's row `first` on. */
AVX2 __attribute__((noinline)) static void weave_pairs(
    const Weave *weave, char *target, intptr_t source, long first, long pairs) {
    if (weave->loads == 1) weave_with(weave, target, source, first, pairs, 1);
    else if (weave->loads == 2) weave_with(weave, target, source, first, pairs, 2);
    else if (weave->loads == 3) weave_with(weave, target, source, first, pairs, 3);
    else weave_with(weave, target, source, first, pairs, 4);
}
#else
#define weave_pairs(...) __builtin_unreachable()
#endif
