/* What Cython cannot say: alignment, vectors, instruction sets, atomics and CPU affinity. */
#pragma once
#include <stdint.h>
#include <unistd.h>
#ifdef __linux__
#include <sched.h>
#endif

#ifndef OARLOCK_CHECKED
#define OARLOCK_CHECKED 0
#endif

/* Items that may sit at any address, as those of a memory map or a packed record do. */
#define UNALIGNED __attribute__((aligned(1), may_alias))
typedef uint16_t UNALIGNED any_uint16;
typedef uint32_t UNALIGNED any_uint32;
typedef uint64_t UNALIGNED any_uint64;
typedef int16_t UNALIGNED any_int16;
typedef int32_t UNALIGNED any_int32;
typedef int64_t UNALIGNED any_int64;
typedef float UNALIGNED any_float;
typedef double UNALIGNED any_double;
typedef uint64_t __attribute__((vector_size(32))) UNALIGNED any_vector;

#define move_vector(to, from) (*(any_vector *)(to) = *(const any_vector *)(from))
#define fill_vector(to, word) (*(any_vector *)(to) = (any_vector){word, word, word, word})
#define prefetch(address, ahead) __builtin_prefetch((void *)((uintptr_t)(address) + (ahead)))
#define prefetch_far(address, ahead) __builtin_prefetch((void *)((uintptr_t)(address) + (ahead)), 0, 2)

#define seldom(condition) __builtin_expect(condition, 0)

/* Reads memory exactly once, so that an index cannot change between its check and its use. */
#define read_once(address) (*(volatile __typeof__(*(address)) *)(address))

/* Writes a word that another thread may write too, where it does not matter which of them wins.
   Only ThreadSanitizer gets an atomic store: around one, GCC keeps less of a loop in registers. */
#ifdef __SANITIZE_THREAD__
#define write_shared(address, value) __atomic_store_n((int64_t *)(address), value, __ATOMIC_RELAXED)
#else
#define write_shared(address, value) (*(any_int64 *)(address) = (value))
#endif

/* A streaming store goes past the caches, and does not first read the line that it replaces. */
#ifdef __x86_64__
#include <emmintrin.h>
#define AVX2 __attribute__((target("avx2")))
#define cpu_has_avx2() (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
/* VBMI2 leaves out the first CPUs with AVX-512, which slow their clocks down for it. */
#define AVX512 __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi2,bmi,bmi2,popcnt")))
#define cpu_has_avx512() (__builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512dq"))
#define cpu_relax() _mm_pause()
/* Skylake's servers, the only ones with AVX-512 but no VBMI, stream more slowly than they store. */
#define cpu_streams_well() (!__builtin_cpu_supports("avx512f") || __builtin_cpu_supports("avx512vbmi"))
/* AMD's prefetcher keeps up with a plain loop, which beats our prefetches and a short memcpy. */
#define plain_copies_win() __builtin_cpu_is("amd")
#define stream_4(to, from) _mm_stream_si32((int *)(to), *(const any_int32 *)(from))
#define stream_16(to, from) _mm_stream_si128((__m128i *)(to), _mm_loadu_si128((const __m128i *)(from)))
#define stream_fence() _mm_sfence()
#else
#define AVX2
#define cpu_has_avx2() 0
#define AVX512
#define cpu_has_avx512() 0
#define cpu_relax() __asm__ volatile("")
#define cpu_streams_well() 0
#define plain_copies_win() 0
#define stream_4(to, from) __builtin_memcpy(to, from, 4)
#define stream_16(to, from) __builtin_memcpy(to, from, 16)
#define stream_fence()
#endif

/* These compile a function `f` twice, with all that it calls inlined, and define f_for(avx2) to
   choose between the two. VECTORISED is for a Task, and VECTORISED_LOOP for a Loop. */
#define VECTORISED(f) COMPILE_TWICE(f, (void *job, int part, int parts), (job, part, parts))
#define VECTORISED_LOOP(f) COMPILE_TWICE(f, (void *given), (given))
#define COMPILE_COPIES(f, parameters, arguments)                                    \
    static void f parameters;                                                       \
    __attribute__((flatten)) static void f##_portable parameters { f arguments; }   \
    __attribute__((flatten)) AVX2 static void f##_avx2 parameters { f arguments; }
#define COMPILE_TWICE(f, parameters, arguments) \
    COMPILE_COPIES(f, parameters, arguments)    \
    static void (*f##_for(int avx2)) parameters { return avx2 ? f##_avx2 : f##_portable; }

/* The same with a third copy, where AVX-512 pays for the longer build. f_for takes a `Vectors`. */
#define WIDE_TASK(f) COMPILE_THRICE(f, (void *job, int part, int parts), (job, part, parts))
#define WIDE_LOOP(f) COMPILE_THRICE(f, (void *given), (given))
#define COMPILE_THRICE(f, parameters, arguments)                                        \
    COMPILE_COPIES(f, parameters, arguments)                                            \
    __attribute__((flatten)) AVX512 static void f##_avx512 parameters { f arguments; }  \
    static void (*f##_for(int vectors)) parameters {                                    \
        return vectors > 1 ? f##_avx512 : vectors ? f##_avx2 : f##_portable;            \
    }

/* Defines f_avx512, for a Task that has no other copy. */
#define ONLY_WIDE(f)                 \
    static void f(void *, int, int); \
    __attribute__((flatten)) AVX512 static void f##_avx512(void *job, int part, int parts) { f(job, part, parts); }

#define atomic_get(flag) __atomic_load_n(flag, __ATOMIC_SEQ_CST)
#define atomic_swap(flag, value) __atomic_exchange_n(flag, value, __ATOMIC_SEQ_CST)
#define atomic_change(flag, from, to) __sync_bool_compare_and_swap(flag, from, to)

static inline int usable_cpus(void) {
#ifdef __linux__
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) == 0) return CPU_COUNT(&cpus);
#endif
    return (int)sysconf(_SC_NPROCESSORS_ONLN);
}
