"""nearest_interp: a table of sources for each spatial axis, from float32's arithmetic."""

cimport numpy as cnp
from libc.math cimport INFINITY
from libc.stdint cimport int64_t

from oarlock._core.arguments cimport as_flag, as_tensor, follows_3_3
from oarlock._core.memory cimport new_scratch, words_of
from oarlock._core.results cimport new_result
from oarlock._core.sizes cimport Sizes, as_sizes, with_entries
from oarlock._core.tensors cimport dtype_of, shape_of, size_of
from oarlock._engines.gradients cimport as_ints
from oarlock._engines.remap cimport Map, remap

import reprlib

from oarlock._core.errors import UnimplementedError, refusal
from oarlock._core.profiles import PADDLE_3_3

cnp.import_array()

cdef str OP = "nearest_interp"


def nearest_interp(
    x, size=None, scale=None, align_corners=False, data_format="NCHW",
    *, out=None, profile="original"
):
    """Resize images or volumes to `size`, or by `scale`, each a list for the spatial axes.

    >>> nearest_interp([[[[1, 2]]]], size=[2, 3]).tolist()
    [[[[1, 1, 2], [1, 1, 2]]]]
    """
    cdef bint is_from_3_3 = follows_3_3(OP, profile)
    cdef cnp.ndarray source = as_tensor(OP, "x", x)
    cdef Sizes sizes = as_sizes(OP, "size", () if size is None else size)
    cdef list scales = [] if scale is None else as_scales(scale, is_from_3_3)
    cdef bint aligns = as_flag(OP, "align_corners", align_corners)
    cdef int first = first_spatial_axis(source, data_format, is_from_3_3)
    cdef int spatial = source.ndim - 2, i
    if sizes.count + len(scales) != spatial or sizes.count and scales:
        detail = f"size is {reprlib.repr(size)} and scale is {reprlib.repr(scale)}"
        raise refusal(OP, "size_or_scale", f"{detail}, but just one must be a list of {spatial}")
    for each in scales:
        if not each > 0:
            raise refusal(OP, "scale_positive", f"scale is {scales}, but each must be above 0")
    news = [scaled(source.shape[first + i], scales[i], is_from_3_3) for i in range(len(scales))]
    news = news or as_ints(sizes)
    if INFINITY not in news and min(news) < 1:
        raise refusal(OP, "size_positive", f"the new sizes are {news}, but each must be 1 or more")
    if max(news) >= 2**63:
        raise refusal(OP, "call.result_fits", f"the new sizes are {news}")
    cdef cnp.npy_intp[5] shape
    cdef Map[5] maps
    for i in range(source.ndim):
        shape[i] = int(news[i - first]) if 0 <= i - first < spatial else source.shape[i]
        maps[i] = Map(shape[i], 0, shape[i], 0, NULL)
    inputs = None if out is None else with_entries((source, size, scale))
    result = new_result(OP, source.ndim, shape, dtype_of(source), out, inputs)
    if size_of(result) == 0:
        return result
    if not cnp.PyArray_SAMESHAPE(source, result):  # or else it is a copy, whatever the scales
        _tables = [
            plan(&maps[first + i], source.shape[first + i], scales[i] if scales else 0, aligns)
            for i in range(spatial)
        ]
    return remap(result, source, maps, None)


cdef double scaled(Py_ssize_t size, double scale, bint in_float64) noexcept:
    return size * scale if in_float64 else <double>(<float>size * <float>scale)


cdef list as_scales(scale, bint in_float64):
    cdef cnp.ndarray given = as_tensor(OP, "scale", scale)
    if given.ndim != 1 or given.descr.kind not in b"iuf":
        detail = f"scale is {reprlib.repr(scale)}, but must be a sequence of numbers"
        raise refusal(OP, "call.argument_form", detail)
    return [<double>each if in_float64 else <double><float><double>each for each in given.tolist()]


cdef int first_spatial_axis(cnp.ndarray x, data_format, bint is_from_3_3) except -1:
    if x.ndim != 4 and x.ndim != 5:
        detail = f"x has shape {shape_of(x)}, but must have rank 4 or 5"
        if x.ndim == 3:
            raise refusal(OP, "rank_not_three", detail)
        raise refusal(OP, "rank_known", detail, UnimplementedError)
    formats = ("NCHW", "NHWC", "NCDHW", "NDHWC")[:2 * x.ndim - 6]
    if not isinstance(data_format, str) or data_format not in formats:
        detail = f"data_format is {reprlib.repr(data_format)}, but must be {' or '.join(formats)}"
        raise refusal(OP, "format_known", detail)
    cdef int first = 1 if data_format.endswith("C") else 2
    if size_of(x) == 0:
        detail = f"x has shape {shape_of(x)}, but must not be empty"
        if 0 in shape_of(x)[first:first + x.ndim - 2]:
            raise refusal(OP, "not_empty", detail)
        if not is_from_3_3:
            raise refusal(OP, "not_empty", detail + PADDLE_3_3.allows_that)
    return first


cdef bytes plan(Map* along, Py_ssize_t old, double scale, bint aligns):
    """Returns the memory of the axis's table. A `scale` of 0 is none."""
    cdef Py_ssize_t new = along.size, i
    cdef float ratio = <float>(1 / scale) if scale else <float>old / <float>new
    if aligns or new == 1:
        ratio = <float>(old - 1) / <float>(new - 1) if new > 1 else 0
    table = new_scratch(new)
    cdef int64_t* places = <int64_t*>words_of(table).data
    for i in range(new):
        places[i] = min(<int64_t>(<double>(ratio * <float>i) + 0.5 * aligns), old - 1)
    along[0] = Map(new, new, 0, 0, places)
    return table
