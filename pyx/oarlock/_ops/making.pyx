"""The operators that make a tensor from a few numbers."""

cimport numpy as cnp
from libc.float cimport DBL_MAX, FLT_MAX
from libc.math cimport ceil, isfinite
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memset

from oarlock._core.arguments cimport (
    as_indices, as_integer, as_profile, as_tensor, follows_3_3, is_int64
)
from oarlock._core.kinds cimport (
    BFLOAT16,
    BOOL,
    COMPLEX128,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    INT32,
    INT64,
    UINT64,
    Kind,
    as_dtype,
    as_number,
    checked_kind,
    is_unsigned,
    kind_of,
)
from oarlock._core.memory cimport (
    BLOCK,
    Buffer,
    any_double,
    any_float,
    any_int32,
    any_int64,
    any_uint32,
    any_uint64,
    cut,
    items_of,
    read_once,
)
from oarlock._core.results cimport new_result
from oarlock._core.sizes cimport Sizes, as_sizes, with_entries
from oarlock._core.tensors cimport MAX_RANK, dtype_of, is_signed, nbytes_of, shape_of, size_of
from oarlock._core.threads cimport MAX_THREADS, Task, has_avx2, parts_for, run, share
from oarlock._engines.conversions cimport converted, fill_item
from oarlock._engines.indices cimport BadIndex, describe
from oarlock._engines.lod cimport has_lod, passing_lod
from oarlock._engines.strided cimport broadcast_into, packed

import numpy as np

from oarlock._core.errors import refusal, wrong_integers
from oarlock._core.profiles import PADDLE_3_3

cdef extern from *:
    "VECTORISED(count_part)"
    Task count_part_for(bint avx2)

cnp.import_array()

cdef struct Range:
    Buffer items
    Kind kind
    uint64_t start, step  # of integers, whose products may wrap on the way
    double real_start, real_step

cdef struct HotRows:
    Buffer result
    Buffer indices
    Py_ssize_t classes
    BadIndex[MAX_THREADS] bad

cdef cnp.dtype SINGLE = np.dtype(np.float32), LONG = np.dtype(np.int64)
cdef dict LARGEST = {FLOAT16: 65504.0, BFLOAT16: 255 * 2.0**120, FLOAT32: FLT_MAX}


def full(shape, value, dtype="float32", *, out=None, profile="original"):
    """A tensor of this shape whose items are all `value`, a number or a tensor of one.

    >>> full([2], 7, "int32").tolist()
    [7, 7]
    """
    as_profile("full", profile)
    cdef Sizes sizes = as_sizes("full", "shape", shape)
    as_number("full", "value", value)
    cdef cnp.dtype wanted = as_dtype("full", dtype)
    cdef Py_ssize_t axis
    for axis in range(sizes.count):
        if sizes.at[axis] < 0:
            raise sizes.bad_entry(axis, "size_not_negative", "a size cannot be negative")
    item = fill_item("full", "value", value, wanted)
    inputs = None if out is None else with_entries((shape, value))
    result = new_result("full", sizes.count, sizes.at, wanted, out, inputs)
    return broadcast_into(result, item, out is not None)


def _full_node(shape, value, dtype="float32", values=None, *, profile):
    """The node assign_value lists each of its items."""
    cdef cnp.ndarray result = full(shape, value, dtype, profile=profile), items
    if values is None:
        return result
    items = as_tensor("full", "values", values)
    if items.ndim != 1 or size_of(items) != size_of(result):
        detail = f"values has shape {shape_of(items)}, but must list {size_of(result)} items"
        raise refusal("full", "call.argument_form", detail)
    if size_of(items):
        fill_item("full", "a value", items[0], result.descr)
        if BOOL < kind_of(result.descr) <= UINT64:
            for extreme in (items.min(), items.max()):
                fill_item("full", "a value", extreme, result.descr)
        if dtype_of(items) == result.descr:
            return broadcast_into(result, items.reshape(shape_of(result)), False)
        converted(result.reshape(-1), items)
    return result


def full_like(x, value, dtype=None, *, out=None, profile="original"):
    """A tensor of the shape of `x`, and by default its dtype, whose items are all `value`.

    >>> full_like([1, 2], 7).tolist()
    [7, 7]
    """
    as_profile("full_like", profile)
    cdef cnp.ndarray model = as_tensor("full_like", "x", x)
    number = as_number("full_like", "value", value).real
    cdef cnp.dtype wanted = dtype_of(model) if dtype is None else as_dtype("full_like", dtype)
    cdef Kind kind = checked_kind("full_like", "the dtype", wanted, COMPLEX128)
    if kind >= FLOAT16:
        high = LARGEST.get(kind, DBL_MAX)
        low = -high
    else:
        digits = 1 if kind == BOOL else 8 * wanted.itemsize - (not is_unsigned(kind))
        high = (<object>1 << digits) - 1
        low = 0 if is_unsigned(kind) else -high - 1
    if isfinite(number) and not low <= number <= high:
        detail = f"value is {number}, but {wanted} holds only {low} to {high}"
        raise refusal("full_like", "value_in_range", detail)
    item = fill_item("full_like", "value", value, wanted)
    result = new_result("full_like", model.ndim, model.shape, wanted, out, (model, value))
    return broadcast_into(result, item, out is not None)


def arange(start, end, step, dtype="int64", *, out=None, profile="original"):
    """`start + i * step` for each i that stays short of `end`. Floats are rounded once.

    >>> arange(1, 8, 3).tolist()
    [1, 4, 7]
    """
    cdef bint is_from_3_3 = follows_3_3("arange", profile)
    given = (start, end, step)
    start, end = as_number("arange", "start", start), as_number("arange", "end", end)
    step = as_number("arange", "step", step)
    cdef cnp.dtype wanted = as_dtype("arange", dtype)
    cdef Range job
    job.kind = kind_of(wanted)
    if job.kind not in (INT32, INT64, FLOAT32, FLOAT64):
        detail = f"dtype is {wanted}, but must be int32, int64, float32 or float64"
        raise refusal("arange", "dtype", detail)
    start, end = in_kind("start", start, job.kind), in_kind("end", end, job.kind)
    step = in_kind("step", step, job.kind)
    cdef cnp.npy_intp count = count_steps(start, end, step, job.kind, is_from_3_3)
    result = new_result("arange", 1, &count, wanted, out, given)
    job.items, job.real_start, job.real_step = items_of(result), start, step
    if job.kind <= INT64:
        job.start, job.step = <int64_t>start, <int64_t>step
    run(count_part_for(has_avx2()), &job, parts_for(nbytes_of(result), count), nbytes_of(result))
    return result


cdef in_kind(str name, number, Kind kind):
    cdef float single
    if type(number) is not complex:
        if kind == FLOAT64:
            return float(number)
        if kind == FLOAT32 and type(number) is float:
            return <float><double>number
        if kind == FLOAT32:  # a double on the way would round twice
            single = <float><int64_t>number if number < 0 else <float><uint64_t>number
            return single
        if kind == INT64 and is_int64(number):
            return number
        limit = <object>1 << (31 if kind == INT32 else 63)
        if -limit <= number < limit and number == int(number):
            return int(number)
    wanted = "real" if kind >= FLOAT32 else "a whole number that fits the dtype"
    raise refusal("arange", "numbers_fit", f"{name} is {number}, but must be {wanted}")


cdef Py_ssize_t count_steps(start, end, step, Kind kind, bint is_from_3_3) except -1:
    cdef float span
    cdef double steps
    if not isfinite(step):
        raise refusal("arange", "numbers_fit", f"step is {step}, but must be finite")
    if step == 0:
        raise refusal("arange", "step_not_zero", "step is 0 in the dtype, and so leads nowhere")
    if not (isfinite(start) and isfinite(end)):
        detail = f"start is {start} and end is {end}, but both must be finite"
        raise refusal("arange", "bounds_finite", detail)
    if start > end if step > 0 else start < end:
        if is_from_3_3:
            return 0
        detail = f"step is {step}, but must lead from {start} to {end}" + PADDLE_3_3.allows_that
        raise refusal("arange", "step_towards_end", detail)
    if kind <= INT64:
        count = (abs(end - start) + abs(step) - 1) // abs(step)
    else:
        span = <float><double>end - <float><double>start
        steps = (
            span / <float><double>step if kind == FLOAT32
            else (<double>end - <double>start) / <double>step
        )
        count = ceil(steps)
    if count >= 2**62:
        raise refusal("arange", "call.result_fits", f"the result would have {count} items")
    return int(count)


cdef void count_part "count_part"(void* shared, int part, int parts) noexcept nogil:
    cdef Range job = (<Range*>shared)[0]
    cdef Py_ssize_t first = share(job.items.length, part, parts), i
    cdef Py_ssize_t stop = share(job.items.length, part + 1, parts)
    cdef char* items = cut(job.items, 0, stop)
    if job.kind == INT32:
        for i in range(first, stop):
            (<any_uint32*>items)[i] = <uint32_t>job.start + <uint32_t>i * <uint32_t>job.step
    elif job.kind == INT64:
        for i in range(first, stop):
            (<any_uint64*>items)[i] = job.start + <uint64_t>i * job.step
    elif job.kind == FLOAT32:
        for i in range(first, stop):
            (<any_float*>items)[i] = <float>(job.real_start + i * job.real_step)
    else:
        for i in range(first, stop):
            (<any_double*>items)[i] = job.real_start + i * job.real_step


def one_hot(x, num_classes, *, out=None, profile="original"):
    """For each index in `x`, a row of `num_classes` float32 zeros with a 1 at that place.

    >>> one_hot([2, 0], 3).tolist()
    [[0.0, 0.0, 1.0], [1.0, 0.0, 0.0]]
    """
    as_profile("one_hot", profile)
    if has_lod(x):
        return passing_lod("one_hot", one_hot, (x, num_classes), out, profile)
    cdef cnp.ndarray index = as_indices("one_hot", "x", x)
    cdef HotRows job
    job.classes = as_integer("one_hot", "num_classes", num_classes)
    if not (is_signed(index, 8) or is_signed(index, 4)):
        raise refusal("one_hot", "index_dtype", wrong_integers("x", index.descr, "int32 or int64"))
    if job.classes < 0:
        detail = f"num_classes is {job.classes}, but cannot be negative"
        raise refusal("one_hot", "classes_not_negative", detail)
    cdef cnp.npy_intp[MAX_RANK + 1] shape
    for axis in range(index.ndim):
        shape[axis] = index.shape[axis]
    shape[index.ndim] = job.classes
    result = new_result("one_hot", index.ndim + 1, shape, SINGLE, out, (index, num_classes))
    index = packed(index)
    job.result, job.indices = items_of(result), items_of(index)
    cdef Py_ssize_t work = nbytes_of(result) + nbytes_of(index)
    cdef int parts = parts_for(work, job.indices.length), part
    run(set_hot_rows, &job, parts, work)
    for part in range(parts):
        if job.bad[part].position >= 0:
            detail = f"{describe('x', index, job.bad[part])}, but there are {job.classes} classes"
            raise refusal("one_hot", "index_in_range", detail)
    return result


cdef void set_hot_rows(void* shared, int part, int parts) noexcept nogil:
    """A block of rows is cleared at a time, so that its ones are written into the cache."""
    cdef HotRows* job = <HotRows*>shared
    cdef Py_ssize_t row = share(job.indices.length, part, parts), classes = job.classes, count, i
    cdef Py_ssize_t stop = share(job.indices.length, part + 1, parts)
    cdef bint is_wide = job.indices.itemsize == 8
    cdef int64_t place
    job.bad[part].position = -1
    while row < stop:
        count = min(BLOCK // 4 // max(classes, 1) + 1, stop - row)
        ones = <any_float*>cut(job.result, row * classes, count * classes)
        places = cut(job.indices, row, count)
        memset(ones, 0, 4 * count * classes)
        for i in range(count):
            if is_wide:
                place = read_once(<any_int64*>places + i)
            else:
                place = read_once(<any_int32*>places + i)
            if <uint64_t>place >= <uint64_t>classes:
                job.bad[part] = BadIndex(row + i, place)
                return
            ones[i * classes + place] = 1
        row += count


def numel(x, *, out=None, profile="original"):
    """The number of items in `x`, as a 0-d int64.

    >>> numel([[1, 2, 3], [4, 5, 6]]).tolist()
    6
    """
    as_profile("numel", profile)
    cdef cnp.ndarray source = as_tensor("numel", "x", x)
    cdef cnp.ndarray result = new_result("numel", 0, NULL, LONG, out, (source,))
    (<any_int64*>result.data)[0] = size_of(source)
    return result
