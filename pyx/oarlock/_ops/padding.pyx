"""pad and pad3d: along each axis, a straight run between two borders."""

cimport numpy as cnp
from libc.stdint cimport int64_t

from oarlock._core.arguments cimport as_profile, as_tensor
from oarlock._core.kinds cimport as_number
from oarlock._core.memory cimport add_overflows, new_scratch, words_of
from oarlock._core.results cimport new_result
from oarlock._core.sizes cimport Sizes, as_sizes, with_entries
from oarlock._core.tensors cimport MAX_RANK, dtype_of, shape_of, size_of
from oarlock._engines.conversions cimport fill_item
from oarlock._engines.remap cimport Map, remap

import reprlib

from oarlock._core.errors import refusal

cnp.import_array()

cdef tuple MODES = ("constant", "reflect", "replicate", "circular")

cdef enum Border:  # in the order of MODES
    CONSTANT
    REFLECT
    REPLICATE
    CIRCULAR


def pad(x, paddings, pad_value=0.0, *, out=None, profile="original"):
    """Put `paddings[2 * i]` items of `pad_value` before axis i, and `paddings[2 * i + 1]` after.

    >>> pad([1, 2], [1, 2], 9).tolist()
    [9, 1, 2, 9, 9]
    """
    as_profile("pad", profile)
    cdef cnp.ndarray source = as_tensor("pad", "x", x)
    cdef Sizes widths = as_sizes("pad", "paddings", paddings)
    as_number("pad", "pad_value", pad_value)
    if widths.count != 2 * source.ndim:
        detail = f"paddings has length {widths.count}, but x needs {2 * source.ndim}, two an axis"
        raise refusal("pad", "padding_count", detail)
    for i in range(widths.count):
        if widths.at[i] < 0:
            raise widths.bad_entry(i, "padding_not_negative", "a padding cannot be negative")
    return padded("pad", source, widths.at, CONSTANT, pad_value, out, paddings)


def pad3d(
    x, paddings, mode="constant", pad_value=0.0, data_format="NCDHW",
    *, out=None, profile="original"
):
    """Pad a batch of volumes: left, right, top, bottom, front and back. A negative padding cuts.

    >>> pad3d([[[[[1, 2, 3]]]]], [2, 1, 0, 0, 0, 0], "reflect").tolist()
    [[[[[3, 2, 1, 2, 3, 2]]]]]
    """
    as_profile("pad3d", profile)
    cdef cnp.ndarray source = as_tensor("pad3d", "x", x)
    cdef Sizes widths = as_sizes("pad3d", "paddings", paddings)
    as_number("pad3d", "pad_value", pad_value)
    if source.ndim != 5:
        raise refusal("pad3d", "rank_five", f"x has shape {shape_of(source)}, but must have rank 5")
    if widths.count != 6:
        detail = f"paddings has length {widths.count}, but must have six numbers"
        raise refusal("pad3d", "padding_count", detail)
    if not isinstance(mode, str) or mode not in MODES:
        detail = f"mode is {reprlib.repr(mode)}, but must be one of {', '.join(MODES)}"
        raise refusal("pad3d", "mode_known", detail)
    if not isinstance(data_format, str) or data_format not in ("NCDHW", "NDHWC"):
        detail = f"data_format is {reprlib.repr(data_format)}, but must be NCDHW or NDHWC"
        raise refusal("pad3d", "format_known", detail)
    cdef Border border = <Border><int>MODES.index(mode)
    cdef int last = 4 if data_format == "NCDHW" else 3, i
    cdef cnp.npy_intp[10] by_axis = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
    for i in range(6):
        by_axis[2 * (last - i // 2) + i % 2] = widths.at[i]
    for i in range(0, 6, 2):
        size = <object>source.shape[last - i // 2] + widths.at[i] + widths.at[i + 1]
        if size < 0:
            detail = f"paddings is {widths}, which leaves axis {last - i // 2} a size of {size}"
            raise refusal("pad3d", "size_not_negative", detail)
    if border != CONSTANT and 0 in shape_of(source)[last - 2:last + 1]:
        detail = f"x has shape {shape_of(source)}, and so no item for the mode {mode}"
        raise refusal("pad3d", "has_edges", detail)
    for i in range(6 if border == REFLECT else 0):
        if widths.at[i] >= source.shape[last - i // 2]:
            reason = f"must be below its axis's size, {source.shape[last - i // 2]}, to reflect"
            raise widths.bad_entry(i, "reflects_once", reason)
    return padded("pad3d", source, by_axis, border, pad_value, out, paddings)


cdef padded(str op, cnp.ndarray x, const cnp.npy_intp* widths, Border border, value, out, given):
    """`widths` has two for each axis, which leave no size negative."""
    cdef cnp.npy_intp[MAX_RANK] shape
    cdef Map[MAX_RANK] maps
    cdef int64_t both
    cdef int dim
    item = fill_item(op, "pad_value", value, dtype_of(x))
    for dim in range(x.ndim):
        if (
            add_overflows(widths[2 * dim], widths[2 * dim + 1], &both)
            or add_overflows(both, x.shape[dim], <int64_t*>&shape[dim])
        ):
            raise refusal(op, "call.result_fits", f"the size of axis {dim} would not fit 64 bits")
    inputs = None if out is None else with_entries((x, given, value))
    result = new_result(op, x.ndim, shape, dtype_of(x), out, inputs)
    if size_of(result) == 0:
        return result
    _tables = [
        plan(&maps[dim], x.shape[dim], widths[2 * dim], shape[dim], border) for dim in range(x.ndim)
    ]
    return remap(result, x, maps, item)


cdef bytes plan(Map* along, Py_ssize_t old, Py_ssize_t width, Py_ssize_t new, Border border):
    """`width` is the padding before the axis. Returns the memory of its table."""
    if border == CIRCULAR and not -old < width < new:
        width %= old
    elif border != CIRCULAR and border != REFLECT:  # further off, the result is all border
        width = max(min(width, new), -old)
    cdef Py_ssize_t before = max(min(width, new), 0), start = min(max(-width, 0), old), i, place
    along[0] = Map(new, before, min(old - start, new - before), start, NULL)
    if border == CONSTANT:
        return None
    table = new_scratch(new - along.count)
    cdef int64_t* places = <int64_t*>words_of(table).data
    for i in range(new - along.count):
        place = (i if i < before else i + along.count) - width
        if border == REFLECT:
            places[i] = -place if place < 0 else 2 * old - 2 - place
        elif border == REPLICATE:
            places[i] = 0 if place < 0 else old - 1
        else:
            places[i] = (place % old + old) % old
    along.table = places
    return table
