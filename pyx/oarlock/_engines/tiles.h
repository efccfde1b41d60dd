/* The vector code of transposes.pxd. A tile is 16 bytes of as many rows as that holds items.
   Zipping its upper rows with its lower ones, once for each bit of that count, transposes it. */
#pragma once
#include "platform.h"

#define BY_SIZE(size, name1, name2, name4, name8, a, b) \
    (size == 1 ? name1(a, b) : size == 2 ? name2(a, b) : size == 4 ? name4(a, b) : name8(a, b))
#define UNPACK(name, size, a, b) BY_SIZE(size, name##8, name##16, name##32, name##64, a, b)

/* Defines `name`, which transposes `rows` by `columns` items, at least one vector's worth each way.
   The last tile of a row or a column overlaps the one before. Unless `to_lead` is 0, it prefetches
   the lines that lie the two leads further on, a few between each two tiles. */
#define TRANSPOSER(name, attributes, vector, load, zip_low, zip_high)                                      \
    attributes __attribute__((always_inline)) static inline void name##_sized(                             \
        TRANSPOSER_PARAMETERS, int size, int prefetches) {                                                 \
        const int wide = 16 / size, high = sizeof(vector) / size;                                          \
        for (long next_row = 0; next_row < rows; next_row += high)                                         \
            for (long next = 0; next < columns; next += wide) {                                            \
                long row = next_row < rows - high ? next_row : rows - high;                                \
                long column = next < columns - wide ? next : columns - wide;                               \
                const char *corner = from + row * from_stride + column * size;                             \
                char *line = to + column * to_stride + row * size;                                         \
                vector tile[16], zipped[16];                                                               \
                if (prefetches) {                                                                          \
                    if (next * size % 64 == 0)                                                             \
                        for (int i = 0; i < high; i++) prefetch_far(corner + i * from_stride, from_lead);  \
                    if (next_row * size % 64 == 0)                                                         \
                        for (int i = 0; i < wide; i++) prefetch_far(line + i * to_stride, to_lead);        \
                }                                                                                          \
                UNROLLED for (int i = 0; i < wide; i++)                                                    \
                    tile[i] = load(corner + i * from_stride, wide * from_stride);                          \
                UNROLLED for (int bit = 0; bit < __builtin_ctz(wide); bit++) {                             \
                    UNROLLED for (int i = 0; i < wide / 2; i++) {                                          \
                        zipped[2 * i] = zip_low(size, tile[i], tile[i + wide / 2]);                        \
                        zipped[2 * i + 1] = zip_high(size, tile[i], tile[i + wide / 2]);                   \
                    }                                                                                      \
                    UNROLLED for (int i = 0; i < wide; i++) tile[i] = zipped[i];                           \
                }                                                                                          \
                UNROLLED for (int i = 0; i < wide; i++) *(any_##vector *)(line + i * to_stride) = tile[i]; \
            }                                                                                              \
    }                                                                                                      \
    attributes __attribute__((noinline)) static void name(TRANSPOSER_PARAMETERS, long size) {              \
        if (size == 1) WITH_SIZE(name##_sized, 1);                                                         \
        else if (size == 2) WITH_SIZE(name##_sized, 2);                                                    \
        else if (size == 4) WITH_SIZE(name##_sized, 4);                                                    \
        else WITH_SIZE(name##_sized, 8);                                                                   \
    }
#define TRANSPOSER_PARAMETERS \
    char *to, long to_stride, long to_lead, const char *from, long from_stride, long from_lead, long rows, long columns
#define TRANSPOSER_ARGUMENTS to, to_stride, to_lead, from, from_stride, from_lead, rows, columns
#define WITH_SIZE(f, size) (to_lead ? f(TRANSPOSER_ARGUMENTS, size, 1) : f(TRANSPOSER_ARGUMENTS, size, 0))
#define UNROLLED _Pragma("GCC unroll 16")

typedef long long __attribute__((vector_size(16))) single;
typedef long long __attribute__((vector_size(16))) UNALIGNED any_single;
#define load_single(address, below) (*(const any_single *)(address))

#ifdef __x86_64__
#include <immintrin.h>
#define HAS_TILES 1
#define zip_low_single(size, a, b) UNPACK(_mm_unpacklo_epi, size, a, b)
#define zip_high_single(size, a, b) UNPACK(_mm_unpackhi_epi, size, a, b)

/* AVX2 zips the halves of a vector separately, so it takes two tiles, one below the other. */
typedef long long __attribute__((vector_size(32))) twin;
typedef long long __attribute__((vector_size(32))) UNALIGNED any_twin;
#define load_twin(address, below) \
    _mm256_set_m128i(load_single((address) + (below), 0), load_single(address, 0))
#define zip_low_twin(size, a, b) UNPACK(_mm256_unpacklo_epi, size, a, b)
#define zip_high_twin(size, a, b) UNPACK(_mm256_unpackhi_epi, size, a, b)
TRANSPOSER(transpose_twins, AVX2, twin, load_twin, zip_low_twin, zip_high_twin)

/* AVX-512 takes four, and so writes whole cache lines. */
typedef long long __attribute__((vector_size(64))) quad;
typedef long long __attribute__((vector_size(64))) UNALIGNED any_quad;
#define with_quarter(quarters, n, address, below) \
    _mm512_mask_broadcast_i32x4(quarters, 15 << 4 * n, load_single((address) + n * (below), 0))
#define load_quad(address, below)                                                                  \
    with_quarter(with_quarter(with_quarter(_mm512_castsi128_si512(load_single(address, 0)),        \
                                           1, address, below), 2, address, below), 3, address, below)
#define zip_low_quad(size, a, b) UNPACK(_mm512_unpacklo_epi, size, a, b)
#define zip_high_quad(size, a, b) UNPACK(_mm512_unpackhi_epi, size, a, b)
TRANSPOSER(transpose_quads, AVX512, quad, load_quad, zip_low_quad, zip_high_quad)
#elif defined(__aarch64__)
#include <arm_neon.h>
#define HAS_TILES 1
#define ZIP(name, bits, lanes, a, b) (single)name##bits((lanes)(a), (lanes)(b))
#define ZIP_BY_SIZE(name, size, a, b)                                                        \
    (size == 1 ? ZIP(name, 8, uint8x16_t, a, b) : size == 2 ? ZIP(name, 16, uint16x8_t, a, b) \
     : size == 4 ? ZIP(name, 32, uint32x4_t, a, b) : ZIP(name, 64, uint64x2_t, a, b))
#define zip_low_single(size, a, b) ZIP_BY_SIZE(vzip1q_u, size, a, b)
#define zip_high_single(size, a, b) ZIP_BY_SIZE(vzip2q_u, size, a, b)
#else
#define HAS_TILES 0
#define transpose_singles NULL
#endif

#ifndef __x86_64__
#define transpose_twins transpose_singles
#define transpose_quads transpose_singles
#endif

#if HAS_TILES
TRANSPOSER(transpose_singles, , single, load_single, zip_low_single, zip_high_single)
#endif
