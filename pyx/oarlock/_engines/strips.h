/* Vectors of neighbouring columns, for sequence_pool. The number in a name is its size in bytes. */
#pragma once
#include "platform.h"

#define STRIP(item, size) typedef item __attribute__((vector_size(size))) UNALIGNED item##s_##size
STRIP(float, 4);
STRIP(float, 16);
STRIP(float, 32);
STRIP(double, 8);
STRIP(double, 16);
STRIP(double, 32);

#define add_lanes(held, next) (*(held) += *(next))

/* Replaces each lane of *held with that of *next, if that is greater. */
#define keep_greater(held, next) do {                                                   \
    typedef __typeof__(*(next) > *(held)) mask;                                         \
    mask wins = *(next) > *(held);                                                      \
    *(held) = (__typeof__(*(held)))((wins & (mask)*(next)) | (~wins & (mask)*(held)));  \
} while (0)
