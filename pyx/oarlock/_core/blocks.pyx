"""The memory of large results, which is kept for the next one once NumPy frees it.

New pages cost up to twice the copy that fills them, since the system has to clear them. glibc would
recycle one result below 32 MB, but returns several that are freed together to the system. A block's
data also starts on a cache line. A reused one holds old bytes, so a kernel must write all of it.
"""

cimport numpy as cnp
from cpython.pycapsule cimport PyCapsule_New
from libc.string cimport memcpy, memmove, memset

import os
from pathlib import Path


cdef extern from "numpy/arrayobject.h":
    ctypedef struct PyDataMem_Handler:
        pass
    cnp.PyObject* PyDataMem_DefaultHandler
    cnp.PyObject* PyArray_HANDLER(cnp.ndarray array)
    object PyDataMem_GetHandler()
    object PyDataMem_SetHandler(handler)

cdef extern from "platform.h" nogil:
    void cpu_relax()
    int atomic_swap(int* flag, int value)

cdef extern from "pages.h" nogil:
    const size_t HUGE_PAGE
    size_t page_size()
    char* map_pages(size_t length, size_t filled)
    void unmap_pages(char* start, size_t length)
    void offer_pages(char* start, size_t length)
    bint address_space_is_capped()
    void forbid(const char* start, size_t length)
    void allow(const char* start, size_t length)

cdef extern from *:
    """
    static void *allocate(void *, size_t), *allocate_zeros(void *, size_t, size_t);
    static void *reallocate(void *, void *, size_t), keep(void *, void *, size_t);
    static PyDataMem_Handler functions = {
        "oarlock", 1, {NULL, allocate, allocate_zeros, reallocate, keep}};
    """
    PyDataMem_Handler functions

cnp.import_array()

cdef enum:
    MOST_BLOCKS = 64
    DEFAULT_MB = 512
    HELD = 32 << 20  # bytes of the newest blocks that are not offered, as malloc's would not be
    # Bytes before the data, in whole cache lines. malloc starts a large array 16 bytes into a page,
    # and AMD copies at half speed to a target that starts less than a line further into its own.
    HEADER = 2048

cdef struct Block:  # also the header, which is written anew since the system may take its page
    char* start
    size_t length
    size_t used  # by the data
    bint reused
    bint offered  # to the system

cdef struct Shelf:
    int locked  # for a few instructions, with no call inside, so a fork never finds it set
    int count
    size_t length
    Block[MOST_BLOCKS] blocks  # the oldest first

cdef Shelf shelf
cdef object handler = PyCapsule_New(&functions, "mem_handler", NULL)
cdef size_t most_kept = read_bound()
cdef bint huge = has_huge_pages()
cdef bint forced = False


def force_reuse(everywhere):
    """For tests: give every result a block, full of bytes that show if one is left unwritten."""
    global forced
    forced = everywhere


cdef read_bound():
    text = os.environ.get("OARLOCK_KEEP_MB", "").strip() or str(DEFAULT_MB)
    if not text.isdecimal():
        raise ValueError(f"OARLOCK_KEEP_MB is {text!r}, but must be a whole number, 0 or more")
    return min(int(text), 1 << 40) << 20


cdef bint has_huge_pages() except -1:
    if os.environ.get("NUMPY_MADVISE_HUGEPAGE") == "0":
        return False
    try:
        return "[never]" not in Path("/sys/kernel/mm/transparent_hugepage/enabled").read_text()
    except OSError:
        return False


cdef bint gets_block(Py_ssize_t size) noexcept:
    """Whether an array is worth one, and it could be kept."""
    if forced or size < LARGE:
        return forced
    return not release_if_capped() and length_for(size) <= most_kept


cdef start_using_blocks():
    """Until the stop, for this thread's new arrays, unless the user has a handler of their own."""
    previous = PyDataMem_GetHandler()
    if <cnp.PyObject*>previous == PyDataMem_DefaultHandler:
        PyDataMem_SetHandler(handler)
    return previous


cdef int stop_using_blocks(previous) except -1:
    PyDataMem_SetHandler(previous)
    return 0


cdef bint is_reused(cnp.ndarray array) noexcept:
    """Whether its pages have been written before."""
    return PyArray_HANDLER(array) == <cnp.PyObject*>handler and header_of(array.data).reused


cdef bint release_if_capped() noexcept nogil:
    """Under a cap on address space nothing is kept, since every other allocator would miss it."""
    if not address_space_is_capped():
        return False
    release_kept()
    return True


cdef bint release_kept() noexcept nogil:
    """Returns every kept block to the system. False if there was none."""
    cdef bint any_released = False
    while release_oldest():
        any_released = True
    return any_released


cdef void* allocate "allocate"(void* _context, size_t size) noexcept nogil:
    if size >> 62:
        return NULL
    cdef Block block = take_from_shelf(length_for(size))
    cdef size_t filled = size if huge else 0
    if not block.start:
        block.start = map_pages(block.length, filled)
    if not block.start and release_kept():
        block.start = map_pages(block.length, filled)
    if not block.start:
        return NULL
    cdef char* data = hand_out(block, size)
    return memset(data, 0xA5, size) if forced else data


cdef void* allocate_zeros "allocate_zeros"(void* context, size_t count, size_t size) noexcept nogil:
    cdef void* data = allocate(context, count * size)  # NumPy has checked the product
    return memset(data, 0, count * size) if data else NULL


cdef void* reallocate "reallocate"(void* context, void* data, size_t size) noexcept nogil:
    if data and size >> 62 == 0 and length_for(size) == header_of(data).length:
        return hand_out(header_of(data)[0], size)
    cdef void* moved = allocate(context, size)
    if moved and data:
        memcpy(moved, data, min(size, header_of(data).used))
        keep(context, data, 0)
    return moved


cdef void keep "keep"(void* _context, void* data, size_t _size) noexcept nogil:
    if not data:
        return
    cdef Block block = header_of(data)[0]
    # A short block would feel the system calls. If there is a new cap, the next call finds it.
    if block.length >= HUGE_PAGE and release_if_capped() or block.length > most_kept:
        unmap_pages(block.start, block.length)
        return
    forbid(block.start, HEADER + block.used)
    # An offer interrupts every core of the process, which a small block's next call would feel.
    shelve(block, block.length > HELD)
    block = take_excess()
    while block.start:
        shelve(block, True)
        block = take_excess()


cdef void shelve(Block block, bint offered) noexcept nogil:
    block.offered = offered
    if offered:
        offer_pages(block.start, block.length)
    while not put_on_shelf(block):
        release_oldest()


cdef char* hand_out(Block block, size_t size) noexcept nogil:
    block.used = size
    allow(block.start, HEADER + size)
    (<Block*>block.start)[0] = block
    forbid(block.start + sizeof(Block), HEADER - sizeof(Block))
    forbid(block.start + HEADER + size, block.length - HEADER - size)
    return block.start + HEADER


cdef inline Block* header_of(void* data) noexcept nogil:
    return <Block*>(<char*>data - HEADER)


cdef inline size_t length_for(size_t size) noexcept nogil:
    """Rounded up, so that a result that grows call by call fits the last one's."""
    cdef size_t unit = unit_for(size)
    return (HEADER + size + unit - 1) & ~(unit - 1)


cdef inline size_t unit_for(size_t size) noexcept nogil:
    """An eighth of the size at most, and from a page to a huge page."""
    cdef size_t unit = page_size()
    while unit < HUGE_PAGE and 16 * unit <= size and not forced:
        unit *= 2
    return unit


cdef Block take_from_shelf(size_t length) noexcept nogil:
    """The newest block that is at most a quarter too long, or else one with no start."""
    cdef Block block = Block(NULL, length, 0, False, False)
    cdef int i
    lock()
    for i in range(shelf.count - 1, -1, -1):
        if length <= shelf.blocks[i].length <= length + length // 4:
            block = remove(i)
            block.reused = True
            break
    unlock()
    return block


cdef Block take_excess() noexcept nogil:
    """A block that is held back beyond the newest HELD bytes, or else one with no start."""
    cdef Block block = Block(NULL, 0, 0, False, False)
    cdef size_t held = 0
    cdef int i
    lock()
    for i in range(shelf.count - 1, -1, -1):
        held += 0 if shelf.blocks[i].offered else shelf.blocks[i].length
        if held > HELD:
            block = remove(i)
            break
    unlock()
    return block


cdef bint put_on_shelf(Block block) noexcept nogil:
    lock()
    cdef bint fits = shelf.count < MOST_BLOCKS and shelf.length + block.length <= most_kept
    if fits:
        shelf.blocks[shelf.count] = block
        shelf.count, shelf.length = shelf.count + 1, shelf.length + block.length
    unlock()
    return fits


cdef bint release_oldest() noexcept nogil:
    lock()
    cdef Block block = remove(0) if shelf.count else Block(NULL, 0, 0, False, False)
    unlock()
    if block.start:
        unmap_pages(block.start, block.length)
    return block.start != NULL


cdef inline Block remove(int i) noexcept nogil:
    cdef Block block = shelf.blocks[i]
    shelf.count, shelf.length = shelf.count - 1, shelf.length - block.length
    memmove(&shelf.blocks[i], &shelf.blocks[i] + 1, (shelf.count - i) * sizeof(Block))
    return block


cdef inline void lock() noexcept nogil:
    while atomic_swap(&shelf.locked, True):
        cpu_relax()


cdef inline void unlock() noexcept nogil:
    atomic_swap(&shelf.locked, False)
