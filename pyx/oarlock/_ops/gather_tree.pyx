"""gather_tree: the checks of a walk along beams that have no end token."""

cimport numpy as cnp

from oarlock._core.arguments cimport as_indices, as_profile
from oarlock._core.results cimport new_result
from oarlock._core.tensors cimport dtype_of, is_signed, shape_of, size_of
from oarlock._engines.beams cimport follow_beams

from oarlock._core.errors import conversion, refusal, wrong_integers
from oarlock._core.profiles import PADDLE_3_3

cnp.import_array()

cdef str OP = "gather_tree"


def gather_tree(ids, parents, *, out=None, profile="original"):
    """Follow each beam of the last step back through `parents`, collecting the ids on its path.

    Both inputs are [steps, batch, width], int32 or int64. Only parents that a beam follows are
    checked.

    >>> gather_tree([[[1, 2]], [[3, 4]], [[5, 6]]], [[[0, 0]], [[1, 0]], [[1, 1]]]).tolist()
    [[[1, 1]], [[4, 4]], [[5, 6]]]
    """
    release = as_profile(OP, profile)
    cdef cnp.ndarray all_ids = None if ids is None else as_indices(OP, "ids", ids)
    cdef cnp.ndarray all_parents = None if parents is None else as_indices(OP, "parents", parents)
    check(all_ids, all_parents, release)
    result = new_result(OP, 3, all_ids.shape, dtype_of(all_ids), out, (all_ids, all_parents))
    follow_beams(OP, result, all_ids, all_parents, None, 0)
    return result


cdef int check(cnp.ndarray ids, cnp.ndarray parents, release) except -1:
    check_not_null("ids", ids, release)
    check_not_null("parents", parents, release)
    if ids.ndim != 3 or parents.ndim != 3:
        raise refusal(
            OP,
            "rank_three",
            f"ids has shape {shape_of(ids)} and parents has shape {shape_of(parents)}, "
            "but both must be [steps, batch, width]",
        )
    if not (is_signed(ids, 8) or is_signed(ids, 4)):
        raise refusal(OP, "dtype", wrong_integers("ids", ids.descr, "int32 or int64"))
    if not cnp.PyArray_SAMESHAPE(ids, parents):
        detail = f"parents has shape {shape_of(parents)}, but ids has shape {shape_of(ids)}"
        raise refusal(OP, "same_shape", detail)
    if not is_signed(parents, cnp.PyArray_ITEMSIZE(ids)):
        advice = f"use {conversion('parents', dtype_of(ids))}"
        detail = f"parents is {parents.descr}, but ids is {ids.descr}: {advice}"
        raise refusal(OP, "same_dtype", detail)
    return 0


cdef int check_not_null(str name, cnp.ndarray tensor, release) except -1:
    if tensor is None:
        raise refusal(OP, f"{name}_not_null", f"{name} is None")
    if size_of(tensor) == 0 and release < PADDLE_3_3:
        detail = f"{name} is empty, of shape {shape_of(tensor)}{PADDLE_3_3.allows_that}"
        raise refusal(OP, f"{name}_not_null", detail)
    return 0
