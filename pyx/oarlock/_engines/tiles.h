/* The vector code of transposes.pxd. A tile is 16 bytes of as many rows as that holds items.
   Zipping its upper rows with its lower ones, once for each bit of that count, transposes it. */
#pragma once
#include "platform.h"

#define BY_SIZE(size, name1, name2, name4, name8, a, b) \
    (size == 1 ? name1(a, b) : size == 2 ? name2(a, b) : size == 4 ? name4(a, b) : name8(a, b))
#define UNPACK(name, size, a, b) BY_SIZE(size, name##8, name##16, name##32, name##64, a, b)

/* Defines `name`, which transposes `rows` by `columns` items, at least one vector's worth each way.
   The last tile of a row or a column overlaps the one before. */
#define TRANSPOSER(name, attributes, vector, load, zip_low, zip_high)                              \
    attributes __attribute__((always_inline)) static inline void name##_sized(                     \
        char *to, long to_stride, const char *from, long from_stride, long rows, long columns,     \
        int size) {                                                                                \
        const int wide = 16 / size, high = sizeof(vector) / size;                                  \
        for (long next_row = 0; next_row < rows; next_row += high)                                 \
            for (long next = 0; next < columns; next += wide) {                                    \
                long row = next_row < rows - high ? next_row : rows - high;                        \
                long column = next < columns - wide ? next : columns - wide;                       \
                const char *corner = from + row * from_stride + column * size;                     \
                vector tile[16], zipped[16];                                                       \
                UNROLLED for (int i = 0; i < wide; i++)                                            \
                    tile[i] = load(corner + i * from_stride, wide * from_stride);                  \
                UNROLLED for (int bit = 0; bit < __builtin_ctz(wide); bit++) {                     \
                    UNROLLED for (int i = 0; i < wide / 2; i++) {                                  \
                        zipped[2 * i] = zip_low(size, tile[i], tile[i + wide / 2]);                \
                        zipped[2 * i + 1] = zip_high(size, tile[i], tile[i + wide / 2]);           \
                    }                                                                              \
                    UNROLLED for (int i = 0; i < wide; i++) tile[i] = zipped[i];                   \
                }                                                                                  \
                UNROLLED for (int i = 0; i < wide; i++)                                            \
                    *(any_##vector *)(to + (column + i) * to_stride + row * size) = tile[i];       \
            }                                                                                      \
    }                                                                                              \
    attributes __attribute__((noinline)) static void name(                                         \
        char *to, long to_stride, const char *from, long from_stride, long rows, long columns,     \
        long size) {                                                                               \
        if (size == 1) name##_sized(to, to_stride, from, from_stride, rows, columns, 1);           \
        else if (size == 2) name##_sized(to, to_stride, from, from_stride, rows, columns, 2);      \
        else if (size == 4) name##_sized(to, to_stride, from, from_stride, rows, columns, 4);      \
        else name##_sized(to, to_stride, from, from_stride, rows, columns, 8);                     \
    }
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
#elif defined(__aarch64__)
#include <arm_neon.h>
#define HAS_TILES 1
#define ZIP(name, bits, lanes, a, b) (single)name##bits((lanes)(a), (lanes)(b))
#define ZIP_BY_SIZE(name, size, a, b)                                                        \
    (size == 1 ? ZIP(name, 8, uint8x16_t, a, b) : size == 2 ? ZIP(name, 16, uint16x8_t, a, b) \
     : size == 4 ? ZIP(name, 32, uint32x4_t, a, b) : ZIP(name, 64, uint64x2_t, a, b))
#define zip_low_single(size, a, b) ZIP_BY_SIZE(vzip1q_u, size, a, b)
#define zip_high_single(size, a, b) ZIP_BY_SIZE(vzip2q_u, size, a, b)
#define transpose_twins transpose_singles
#else
#define HAS_TILES 0
#define transpose_singles(...) __builtin_unreachable()
#define transpose_twins transpose_singles
#endif

#if HAS_TILES
TRANSPOSER(transpose_singles, , single, load_single, zip_low_single, zip_high_single)
#endif
