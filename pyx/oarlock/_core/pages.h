/* What blocks.pyx asks of the system. */
#pragma once
#include <stdint.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define HUGE_PAGE ((size_t)2 << 20)

/* Old headers, such as glibc 2.17's, lack the name. A kernel that lacks the advice refuses it. */
#if defined(__linux__) && !defined(MADV_FREE)
#define MADV_FREE 8
#endif

/* AddressSanitizer sees only malloc, and is told here which bytes of a block may be used. */
#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define __SANITIZE_ADDRESS__ 1
#endif
#endif
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define forbid __asan_poison_memory_region
#define allow __asan_unpoison_memory_region
#else
#define forbid(start, length)
#define allow(start, length)
#endif

static size_t page_size(void) { return getpagesize(); }

/* New pages from a multiple of HUGE_PAGE on, or NULL. Only those that lie within the first `filled`
   bytes are huge, so that a block takes no more memory than its data does. */
static char *map_pages(size_t length, size_t filled) {
    size_t slack = length > HUGE_PAGE ? HUGE_PAGE : 0;
    char *start = mmap(NULL, length + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (start == MAP_FAILED) return NULL;
    if (!slack) return start;
    size_t lead = -(uintptr_t)start % HUGE_PAGE;
    if (lead) munmap(start, lead);
    munmap(start + lead + length, slack - lead);
#ifdef MADV_HUGEPAGE
    if (filled >= HUGE_PAGE) madvise(start + lead, filled & -HUGE_PAGE, MADV_HUGEPAGE);
#endif
    return start + lead;
}

static void unmap_pages(char *start, size_t length) {
    allow(start, length);
    munmap(start, length);
}

/* Lets the system take the pages whenever it is short of memory, until they are written again.
   The plain ones are left out: marking each would cost half as much as filling it. */
static void offer_pages(char *start, size_t length) {
    if (length > HUGE_PAGE) madvise(start, (length - HUGE_PAGE) & -HUGE_PAGE, MADV_FREE);
}

static int address_space_is_capped(void) {
    struct rlimit space, data;
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_DATA, &data);
    return space.rlim_cur != RLIM_INFINITY || data.rlim_cur != RLIM_INFINITY;
}
