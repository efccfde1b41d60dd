"""Converts numbers from one dtype to another.

Only neighbouring dtypes have a loop. The others are reached in steps, through buffers that stay in
the first-level cache.
"""

cimport numpy as cnp
from libc.math cimport NAN
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from oarlock._core.arguments cimport as_tensor, is_int64
from oarlock._core.half cimport from_bfloat, from_half, to_half
from oarlock._core.kinds cimport (
    BFLOAT16,
    BOOL,
    COMPLEX64,
    COMPLEX128,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    INT8,
    INT16,
    INT32,
    INT64,
    UINT8,
    UINT16,
    UINT32,
    UINT64,
    Kind,
    as_number,
    checked_kind,
    is_unsigned,
    kind_of,
    width_of,
)
from oarlock._core.memory cimport (
    any_double,
    any_float,
    any_int16,
    any_int32,
    any_int64,
    any_uint16,
    any_uint32,
    any_uint64,
    item_t,
)
from oarlock._core.results cimport new_array
from oarlock._core.threads cimport Loop, vectors
from oarlock._engines.itemwise cimport Block, run_itemwise
from oarlock._engines.strided cimport native

from oarlock._core.errors import refusal

cdef extern from "halves.h" nogil:
    long halves_to_floats(void* floats, const void* halves, long count, int vectors)
    long floats_to_halves(void* halves, const void* floats, long count, int vectors)

cdef extern from *:
    "WIDE_LOOP(take_step)"
    Loop take_step_for(int vectors) nogil

cnp.import_array()

cdef enum:
    STAGED = 512  # items

ctypedef fused narrow_t:
    int8_t
    uint8_t
    any_int16
    any_uint16

ctypedef fused whole_t:
    any_int32
    any_int64

ctypedef fused real_t:
    any_float
    any_double

cdef struct Step:
    char* target
    const char* source
    Py_ssize_t count
    Kind kind  # of the source
    Kind next  # of the target
    Kind goal  # of the last step


cdef void convert(
    char* target, Kind goal, const char* source, Kind kind, Py_ssize_t count
) noexcept nogil:
    """Between different kinds, in packed items that may lie at any address."""
    cdef int64_t[2][STAGED] stages
    cdef Loop loop = take_step_for(vectors())
    cdef Py_ssize_t done = 0, most
    cdef Step step
    cdef int turn = 0
    if kind >= COMPLEX64 and goal >= COMPLEX64:
        kind, goal, count = part_of(kind), part_of(goal), 2 * count
    most = count if next_kind(kind, goal) == goal else STAGED
    while done < count:
        step = Step(NULL, source + done * width_of(kind), min(count - done, most), kind, kind, goal)
        while step.kind != goal:
            step.next, turn = next_kind(step.kind, goal), 1 - turn
            step.target = <char*>stages[turn]
            if step.next == goal:
                step.target = target + done * width_of(goal)
            loop(&step)
            step.kind, step.source = step.next, step.target
        done += step.count


cdef cnp.ndarray converted(cnp.ndarray result, cnp.ndarray x):
    """Fills `result`, which has the shape of `x` and another dtype."""
    return run_itemwise(convert_block, result, (x,), kind_of(x.descr), kind_of(result.descr))


cdef void convert_block(void* given) noexcept nogil:
    cdef const Block* block = <Block*>given
    convert(block.target, <Kind>block.choice, block.sources[0], block.kind, block.count)


cdef cnp.ndarray fill_item(str op, str name, value, cnp.dtype dtype):
    """A number, or a tensor of one, as an item of this dtype. Under `dtype` and `value_fits`."""
    number = as_number(op, name, value)
    cdef Kind goal = checked_kind(op, "the dtype", dtype, COMPLEX128), kind
    cdef int bits = 8 * dtype.itemsize - (not is_unsigned(goal))
    cdef cnp.ndarray item = new_array(0, NULL, dtype), source
    cdef double real
    cdef int64_t whole
    cdef const char* given
    if goal < COMPLEX64 and type(number) is complex or BOOL < goal <= UINT64 and not (
        (-1 if is_unsigned(goal) else -(<object>1 << bits) - 1) < number < <object>1 << bits
    ):
        raise refusal(op, "value_fits", f"{name} is {number}, which does not fit {dtype}")
    if type(value) is float:  # these two need no tensor, which costs as much as a tiny call
        real = value
        kind, given = FLOAT64, <char*>&real
    elif is_int64(value):
        whole = value
        kind, given = INT64, <char*>&whole
    else:
        source = native(as_tensor(op, name, value))
        kind, given = kind_of(source.descr), source.data
    if kind == goal:
        memcpy(item.data, given, dtype.itemsize)
    else:
        convert(item.data, goal, given, kind, 1)
    return item


cdef inline Kind part_of(Kind kind) noexcept nogil:
    return FLOAT32 if kind == COMPLEX64 else FLOAT64


cdef Kind next_kind(Kind kind, Kind goal) noexcept nogil:
    if goal == BOOL or INT8 <= kind <= UINT64 and goal <= UINT64 and width_of(kind) >= 4 and (
        width_of(goal) <= width_of(kind)
    ):
        return goal
    if kind >= COMPLEX64:
        return part_of(kind)
    if kind == FLOAT16 or kind == BFLOAT16:
        return FLOAT32
    if width_of(kind) < 4:
        return goal if goal == FLOAT32 else INT32
    if kind == FLOAT32 and width_of(goal) == 1:
        return goal
    if kind == UINT32:
        return INT64
    if goal >= COMPLEX64:
        return goal if kind == part_of(goal) else part_of(goal)
    if goal == FLOAT16 or goal == BFLOAT16:
        return goal if kind == FLOAT32 else FLOAT32
    if kind >= FLOAT32 and goal < UINT64 and goal != INT64:  # it is cut down in the next step
        return INT64 if goal == UINT32 else INT32
    return goal


cdef void take_step "take_step"(void* given) noexcept nogil:
    cdef Step step = (<Step*>given)[0]
    cdef const char* source = step.source
    if step.next == BOOL:
        find_truths(step)
    elif step.kind == BOOL or step.kind == UINT8:
        widen(step, <const uint8_t*>source)
    elif step.kind == INT8:
        widen(step, <const int8_t*>source)
    elif step.kind == INT16:
        widen(step, <const any_int16*>source)
    elif step.kind == UINT16:
        widen(step, <const any_uint16*>source)
    elif step.kind == INT32 or step.kind == UINT32:
        from_whole(step, <const any_int32*>source)
    elif step.kind <= UINT64:
        from_whole(step, <const any_int64*>source)
    elif step.kind <= BFLOAT16:
        from_halves(step)
    elif step.next == FLOAT16 or step.next == BFLOAT16:
        to_halves(step)
    elif step.kind == FLOAT32 or step.kind == COMPLEX64:
        from_real(step, <const any_float*>source)
    else:
        from_real(step, <const any_double*>source)


cdef inline void find_truths(Step step) noexcept nogil:
    """An item is true if it has any bit but a float's sign."""
    cdef Py_ssize_t width = width_of(step.kind), i
    cdef uint64_t bits = <uint64_t>-1 >> (step.kind >= FLOAT16) >> 64 - 8 * min(width, 8)
    cdef const any_uint64* words = <const any_uint64*>step.source
    if width == 1:
        mask_items(step, <const uint8_t*>step.source, bits)
    elif width == 2:
        mask_items(step, <const any_uint16*>step.source, bits)
    elif width == 4:
        mask_items(step, <const any_uint32*>step.source, bits)
    elif width == 8:
        mask_items(step, words, bits ^ <uint64_t>(step.kind == COMPLEX64) << 31)
    else:
        for i in range(step.count):
            step.target[i] = (words[2 * i] | words[2 * i + 1]) & bits != 0


cdef inline void mask_items(Step step, const item_t* items, uint64_t bits) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(step.count):
        step.target[i] = items[i] & <item_t>bits != 0


cdef inline void widen(Step step, const narrow_t* items) noexcept nogil:
    cdef Py_ssize_t i
    cdef uint8_t top = 1 if step.kind == BOOL else 255  # a view of bytes may hold more than 1
    if step.next == FLOAT32:
        for i in range(step.count):
            (<any_float*>step.target)[i] = at_most[narrow_t](items[i], top)
    else:
        for i in range(step.count):
            (<any_int32*>step.target)[i] = at_most[narrow_t](items[i], top)


cdef inline int32_t at_most(narrow_t item, uint8_t top) noexcept nogil:
    if narrow_t is uint8_t:
        return min(item, top)
    else:
        return item


cdef inline void from_whole(Step step, const whole_t* items) noexcept nogil:
    cdef Py_ssize_t width = width_of(step.next), i
    cdef uint64_t bits = 0xffffffffu if step.kind == UINT32 else <uint64_t>-1
    if step.next == FLOAT32 and step.kind == UINT64:
        for i in range(step.count):
            (<any_float*>step.target)[i] = <float><uint64_t>items[i]
    elif step.next == FLOAT64 and step.kind == UINT64:
        for i in range(step.count):
            (<any_double*>step.target)[i] = <double><uint64_t>items[i]
    elif step.next == FLOAT32:
        for i in range(step.count):
            (<any_float*>step.target)[i] = <float>items[i]
    elif step.next == FLOAT64:
        for i in range(step.count):
            (<any_double*>step.target)[i] = <double>items[i]
    elif width == sizeof(whole_t):
        memcpy(step.target, items, step.count * width)
    elif width == 1:
        for i in range(step.count):
            (<uint8_t*>step.target)[i] = <uint8_t>items[i]
    elif width == 2:
        for i in range(step.count):
            (<any_uint16*>step.target)[i] = <uint16_t>items[i]
    elif whole_t is any_int64:
        for i in range(step.count):
            (<any_uint32*>step.target)[i] = <uint32_t>items[i]
    else:
        for i in range(step.count):
            (<any_uint64*>step.target)[i] = <uint64_t>items[i] & bits


cdef inline real_t plain(real_t number) noexcept nogil:
    return number if number == number else <real_t>NAN


cdef inline void from_halves(Step step) noexcept nogil:
    cdef const any_uint16* halves = <const any_uint16*>step.source
    cdef any_float* floats = <any_float*>step.target
    cdef Py_ssize_t i
    if step.kind == BFLOAT16:
        for i in range(step.count):
            floats[i] = plain[any_float](from_bfloat(halves[i]))
    else:
        done = halves_to_floats(floats, halves, step.count, vectors())
        for i in range(done, step.count):
            floats[i] = plain[any_float](from_half(halves[i]))


cdef inline void to_halves(Step step) noexcept nogil:
    cdef const any_float* floats = <const any_float*>step.source
    cdef any_uint16* halves = <any_uint16*>step.target
    cdef Py_ssize_t i
    cdef uint32_t bits
    if step.next == BFLOAT16:
        for i in range(step.count):
            bits = (<const any_uint32*>floats)[i]
            bits = 0x7fc00000 if <int32_t>(bits & 0x7fffffff) > 0x7f800000 else bits
            halves[i] = (bits + 0x7fff + (bits >> 16 & 1)) >> 16
    else:
        done = floats_to_halves(halves, floats, step.count, vectors())
        for i in range(done, step.count):
            halves[i] = to_half(plain[any_float](floats[i]))


cdef inline void from_real(Step step, const real_t* items) noexcept nogil:
    cdef real_t* same = <real_t*>step.target
    cdef Py_ssize_t i
    if step.kind >= COMPLEX64:
        for i in range(step.count):
            same[i] = plain[real_t](items[2 * i])
    elif step.next >= COMPLEX64:
        for i in range(step.count):
            same[2 * i], same[2 * i + 1] = plain[real_t](items[i]), 0
    elif step.next <= UINT64:
        to_whole(step, items)
    elif real_t is any_float:
        for i in range(step.count):
            (<any_double*>step.target)[i] = plain[real_t](items[i])
    else:
        for i in range(step.count):
            (<any_float*>step.target)[i] = plain[any_float](<float>items[i])


cdef inline void to_whole(Step step, const real_t* items) noexcept nogil:
    """What does not fit the goal becomes its least integer, before C would be undefined."""
    cdef real_t stop = <real_t>(<uint64_t>1 << 8 * width_of(step.goal) - 1)
    stop *= 1 + is_unsigned(step.goal)
    cdef real_t least = 0 if is_unsigned(step.goal) else -stop
    cdef Py_ssize_t i
    if real_t is any_float and width_of(step.next) == 1:
        for i in range(step.count):
            (<uint8_t*>step.target)[i] = <uint8_t><int32_t>within[real_t](items[i], least, stop)
    elif step.next == INT32:
        for i in range(step.count):
            (<any_int32*>step.target)[i] = <int32_t>within[real_t](items[i], least, stop)
    elif step.next == INT64:
        for i in range(step.count):
            (<any_int64*>step.target)[i] = <int64_t>within[real_t](items[i], least, stop)
    else:
        for i in range(step.count):
            (<any_uint64*>step.target)[i] = <uint64_t>within[real_t](items[i], least, stop)


cdef inline real_t within(real_t number, real_t least, real_t stop) noexcept nogil:
    return number if (number > least) & (number < stop) else least
