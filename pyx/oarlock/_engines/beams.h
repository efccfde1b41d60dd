/* One step of beams.pyx with AVX-512, for batches of which a vector holds several. */
#pragma once
#include "platform.h"

#ifdef __x86_64__
#include <immintrin.h>

/* `firsts` has, in each lane, the lane of its batch's first beam. A permutation reads only the low
   bits of an index, so a bad parent leads nowhere outside the vector. */
#define STEP_LANES(bits, mask)                                                                       \
    for (long at = 0; at < count; at += span, paths += 64) {                                         \
        mask used = _bzhi_u32(-1, count - at < span ? count - at : span);                            \
        __m512i path = _mm512_loadu_si512(paths);                                                    \
        __m512i tokens = _mm512_maskz_loadu_epi##bits(used, ids + at * (bits / 8));                  \
        __m512i next = _mm512_maskz_loadu_epi##bits(used, parents + at * (bits / 8));                \
        next = _mm512_maskz_permutexvar_epi##bits(used, path, next);                                 \
        _mm512_mask_storeu_epi##bits(out + at * (bits / 8), used, _mm512_permutexvar_epi##bits(path, tokens)); \
        _mm512_storeu_si512(paths, _mm512_add_epi##bits(next, _mm512_loadu_si512(firsts)));          \
        highest = _mm512_max_epu##bits(highest, next);                                               \
    }                                                                                                \
    return _mm512_cmpge_epu##bits##_mask(highest, _mm512_set1_epi##bits(width)) != 0;

/* Takes `count` columns, `span` at a time. For each span, `paths` has a vector with the lane that
   each beam has reached. Returns whether a parent that is followed is out of range. */
AVX512 static inline int step_lanes(char *out, const char *ids, const char *parents, char *paths,
                                    const char *firsts, long count, long span, long width, long size) {
    __m512i highest = _mm512_setzero_si512();
    if (size == 4) {
        STEP_LANES(32, __mmask16)
    }
    STEP_LANES(64, __mmask8)
}
#else
#define step_lanes(...) 0
#endif
