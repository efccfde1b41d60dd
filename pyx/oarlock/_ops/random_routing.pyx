"""random_routing: a copy of the indices, with a mask in place of an unpredictable branch."""

cimport numpy as cnp
from libc.stdint cimport int64_t

from oarlock._core.arguments cimport as_indices, as_profile, as_tensor
from oarlock._core.half cimport from_half
from oarlock._core.memory cimport (
    Buffer,
    any_double,
    any_float,
    any_int64,
    any_uint16,
    cut,
    items_of,
)
from oarlock._core.results cimport new_result
from oarlock._core.tensors cimport dtype_of, is_float, is_signed, nbytes_of, same_dtype, shape_of
from oarlock._core.threads cimport Task, has_avx2, parts_for, run, share
from oarlock._engines.strided cimport packed

from oarlock._core.errors import refusal, wrong_integers


cdef extern from *:
    "VECTORISED(route)"
    Task route_for(bint avx2)

cnp.import_array()

cdef str OP = "random_routing"

ctypedef fused value_t:
    any_uint16  # the bits of a float16
    any_float
    any_double

cdef struct Job:
    Buffer experts
    Buffer values
    Buffer chances
    Buffer out


def random_routing(topk_idx, topk_value, prob, *, out=None, profile="original"):
    """Copy the [N, 2] indices, with -1 in column 1 where 2 * topk_value[i, 1] < prob[i].

    The comparison is in the values' dtype, which `prob` shares. A tie or a NaN keeps the slot.

    >>> random_routing([[0, 1], [0, 2]], [[0.9, 0.1], [0.6, 0.4]], [0.5, 0.5]).tolist()
    [[0, -1], [0, 2]]
    """
    as_profile(OP, profile)
    cdef cnp.ndarray experts = as_indices(OP, "topk_idx", topk_idx)
    cdef cnp.ndarray values = as_tensor(OP, "topk_value", topk_value)
    cdef cnp.ndarray chances = as_tensor(OP, "prob", prob)
    check(experts, values, chances)

    result = new_result(OP, 2, experts.shape, dtype_of(experts), out, (experts, values, chances))
    experts, values, chances = packed(experts), packed(values), packed(chances)
    cdef Job job = Job(items_of(experts), items_of(values), items_of(chances), items_of(result))
    cdef Py_ssize_t work = 2 * nbytes_of(experts) + 3 * nbytes_of(chances)
    run(route_for(has_avx2()), &job, parts_for(work, job.chances.length), work)
    return result


cdef int check(cnp.ndarray experts, cnp.ndarray values, cnp.ndarray chances) except -1:
    if not is_signed(experts, 8):
        raise refusal(OP, "int64", wrong_integers("topk_idx", experts.descr, "int64"))
    if not is_float(values):
        raise refusal(
            OP, "dtype", f"topk_value is {values.descr}, but must be float16, float32 or float64"
        )
    if not same_dtype(chances, values):
        detail = f"prob is {chances.descr}, but topk_value is {values.descr}"
        raise refusal(OP, "same_dtype", detail)
    if experts.ndim != 2 or experts.shape[1] != 2:
        raise refusal(
            OP, "two_choices", f"topk_idx has shape {shape_of(experts)}, but must be [N, 2]"
        )
    if not cnp.PyArray_SAMESHAPE(values, experts):
        raise refusal(
            OP,
            "same_shape",
            f"topk_value has shape {shape_of(values)}, but topk_idx has shape {shape_of(experts)}",
        )
    if chances.ndim != 1 or chances.shape[0] != experts.shape[0]:
        detail = f"prob has shape {shape_of(chances)}, but must be ({experts.shape[0]},)"
        raise refusal(OP, "prob_matches", detail)
    return 0


cdef void route "route"(void* shared, int part, int parts) noexcept nogil:
    cdef Job* job = <Job*>shared
    cdef Py_ssize_t first = share(job.chances.length, part, parts)
    cdef Py_ssize_t count = share(job.chances.length, part + 1, parts) - first
    cdef char* chances = cut(job.chances, first, count)
    if job.chances.itemsize == 2:
        route_tokens(<any_uint16*>chances, job, first, count)
    elif job.chances.itemsize == 4:
        route_tokens(<any_float*>chances, job, first, count)
    else:
        route_tokens(<any_double*>chances, job, first, count)


cdef inline void route_tokens(
    value_t* chances, Job* job, Py_ssize_t first, Py_ssize_t count
) noexcept nogil:
    cdef const value_t* values = <value_t*>cut(job.values, 2 * first, 2 * count)
    cdef const any_int64* experts = <any_int64*>cut(job.experts, 2 * first, 2 * count)
    cdef any_int64* out = <any_int64*>cut(job.out, 2 * first, 2 * count)
    cdef Py_ssize_t token
    cdef int64_t dropped, kept, second
    cdef float doubled
    for token in range(count):
        if value_t is any_uint16:
            doubled = 2 * from_half(values[2 * token + 1])
            # Past 65504 the float16 double is infinite, and so is below nothing.
            dropped = (doubled < from_half(chances[token])) & (doubled <= 65504)
        else:
            dropped = values[2 * token + 1] + values[2 * token + 1] < chances[token]
        kept, second = experts[2 * token], experts[2 * token + 1]
        out[2 * token], out[2 * token + 1] = kept, second | -dropped
