"""How a job is run: on how many threads, and with which instructions.

Work is counted in the bytes that a job reads and writes. The helpers are ordinary threads, since
OpenMP's runtime hangs in a forked child.
"""

from cpython.pythread cimport (
    WAIT_LOCK,
    PyThread_acquire_lock,
    PyThread_allocate_lock,
    PyThread_free_lock,
    PyThread_release_lock,
    PyThread_start_new_thread,
    PyThread_type_lock,
)

from oarlock._core.memory cimport CACHED, SHARED, STREAMED, UNCACHED, Locality

import operator
import os

from oarlock._core.cpus import cpus_allowed


cdef extern from "<sched.h>" nogil:
    int sched_yield()

cdef extern from "<fenv.h>" nogil:
    ctypedef struct fenv_t:
        pass
    int fegetenv(fenv_t* environment)
    int fesetenv(const fenv_t* environment)

cdef extern from "platform.h" nogil:
    bint cpu_has_avx2()
    bint cpu_has_avx512()
    bint cpu_streams_well()
    bint plain_copies_win()
    void cpu_relax()
    void stream_fence()
    int usable_cpus()
    int atomic_get(int* flag)
    int atomic_swap(int* flag, int value)
    bint atomic_change(int* flag, int before, int after)

cdef extern from *:
    "Py_EXPORTED_SYMBOL int oarlock_threads;  /* threadpoolctl knows a library by a symbol */"

cdef enum:
    GIL_WORK = 16 << 10  # below this, releasing the GIL costs more than it frees
    PART_WORK = 384 << 10  # the least that pays for a thread
    SHARED_WORK = 1 << 20
    UNCACHED_WORK = 12 << 20  # from here on, prefetching beats the C library's copy
    STREAM_WORK = 24 << 20  # from here on, a result would not stay in the caches anyway
    SPINS = 2000  # about 0.1 ms: a helper stays awake for the next call of a loop

cdef enum:
    WAITING
    ASLEEP
    OFFERED
    WORKING

cdef struct Helper:
    int state
    int part
    PyThread_type_lock alarm
    char[112] padding  # keeps two helpers off one cache line

cdef struct Pool:
    int taken  # by one call at a time; the others work alone
    int started  # helpers 1 to `started` exist
    Task task
    void* job
    int parts
    fenv_t float_mode  # the caller's rounding and flush-to-zero, which each thread has for itself
    Helper[MAX_THREADS] helpers

cdef Pool pool
cdef int chosen_threads = 0  # by set_num_threads, if not 0
cdef int named_threads = 0  # by OARLOCK_NUM_THREADS, if not 0
cdef int allowed_threads = min(cpus_allowed(), <int>MAX_THREADS)
cdef Vectors widest = WITH_AVX512 if cpu_has_avx512() else WITH_AVX2 if cpu_has_avx2() else PORTABLE
cdef Vectors in_use = widest
cdef Py_ssize_t part_work = PART_WORK
cdef Py_ssize_t uncached_work = UNCACHED_WORK


def get_num_threads():
    """The most threads that one call will use."""
    return thread_limit()


def set_num_threads(count):
    """Let one call use up to `count` threads, from 1 to 64.

    None restores the default: OARLOCK_NUM_THREADS, or else the least of the CPU affinity, the CPU
    quota and OMP_NUM_THREADS. Small calls always use one, and no result depends on the count.

    >>> set_num_threads(1)
    >>> get_num_threads()
    1
    >>> set_num_threads(None)
    """
    global chosen_threads
    if isinstance(count, bool):
        raise TypeError("the number of threads must be an integer or None, not a bool")
    if count is not None and not 1 <= operator.index(count) <= MAX_THREADS:
        raise ValueError(f"the number of threads must be from 1 to {MAX_THREADS}, not {count}")
    chosen_threads = count or 0


def force_paths(*, portable=False, avx2=False, split=False, far=False):
    """For tests: take, on inputs of any size, the paths of other CPUs and of large inputs."""
    global in_use, part_work, uncached_work
    in_use = PORTABLE if portable else WITH_AVX2 if avx2 and widest else widest
    part_work = 1 if split else PART_WORK
    uncached_work = 0 if far else UNCACHED_WORK


cdef Vectors vectors() noexcept nogil:
    return in_use


cdef bint has_avx2() noexcept nogil:
    return in_use >= WITH_AVX2


cdef bint exceeds_cache(Py_ssize_t work) noexcept:
    return work >= uncached_work


cdef Locality locality_of(Py_ssize_t work, bint has_pages) noexcept:
    """`has_pages` is false for new memory, which is not streamed: clearing a page caches it."""
    if uncached_work == 0:
        return STREAMED if has_pages else UNCACHED
    if has_pages and work >= STREAM_WORK and cpu_streams_well():
        return STREAMED
    if work >= uncached_work and not plain_copies_win():
        return UNCACHED
    return SHARED if work >= SHARED_WORK else CACHED


cdef int thread_limit() noexcept:
    return chosen_threads or named_threads or min(usable_cpus(), allowed_threads)


cdef int parts_for(Py_ssize_t work, Py_ssize_t most) noexcept:
    if work < 2 * part_work or most < 2:
        return 1
    return <int>min(work // part_work, most, <Py_ssize_t>thread_limit())


cdef void run(Task task, void* job, int parts, Py_ssize_t work) noexcept:
    """Runs every part of a job, without the GIL unless the job is tiny."""
    cdef int part
    if parts == 1 and work < GIL_WORK:
        task(job, 0, 1)
    elif parts > 1 and atomic_change(&pool.taken, False, True):
        start_helpers(parts - 1)
        with nogil:
            run_with_helpers(task, job, parts)
            atomic_swap(&pool.taken, False)
    else:
        with nogil:
            for part in range(parts):
                task(job, part, parts)
    stream_fence()


cdef void run_with_helpers(Task task, void* job, int parts) noexcept nogil:
    cdef int part
    pool.task, pool.job, pool.parts = task, job, parts
    fegetenv(&pool.float_mode)
    for part in range(1, parts):
        if atomic_swap(&pool.helpers[part].state, OFFERED) == ASLEEP:
            PyThread_release_lock(pool.helpers[part].alarm)
    task(job, 0, parts)
    # An offer still open is taken back, so a helper that is late or missing delays nothing.
    for part in range(1, parts):
        if atomic_change(&pool.helpers[part].state, OFFERED, WAITING):
            task(job, part, parts)
    for part in range(1, parts):
        while atomic_get(&pool.helpers[part].state) == WORKING:
            sched_yield()


cdef void serve(void* own) noexcept nogil:
    cdef Helper* helper = <Helper*>own
    cdef int spins = 0
    while True:
        if atomic_get(&helper.state) == OFFERED and atomic_change(&helper.state, OFFERED, WORKING):
            fesetenv(&pool.float_mode)
            pool.task(pool.job, helper.part, pool.parts)
            stream_fence()
            atomic_swap(&helper.state, WAITING)
            spins = 0
        elif spins < SPINS:
            cpu_relax()
            spins += 1
        elif atomic_change(&helper.state, WAITING, ASLEEP):
            PyThread_acquire_lock(helper.alarm, WAIT_LOCK)
            spins = 0


cdef void start_helpers(int count) noexcept:
    """Starts as many of `count` helpers as the system allows."""
    cdef Helper* helper
    while pool.started < count:
        helper = &pool.helpers[pool.started + 1]
        helper.part = pool.started + 1
        helper.alarm = PyThread_allocate_lock()
        if not helper.alarm:
            return
        PyThread_acquire_lock(helper.alarm, WAIT_LOCK)
        if <long>PyThread_start_new_thread(serve, helper) == -1:
            PyThread_free_lock(helper.alarm)
            return
        pool.started += 1


def _forget_helpers():
    """A forked child has none of its parent's threads."""
    pool.taken, pool.started = False, 0
    for part in range(MAX_THREADS):
        pool.helpers[part].state = WAITING


os.register_at_fork(after_in_child=_forget_helpers)

if os.environ.get("OARLOCK_NUM_THREADS"):
    try:
        set_num_threads(int(os.environ["OARLOCK_NUM_THREADS"]))
    except ValueError as error:
        raise ValueError(f"OARLOCK_NUM_THREADS must be from 1 to {MAX_THREADS}: {error}") from None
    named_threads, chosen_threads = chosen_threads, 0
