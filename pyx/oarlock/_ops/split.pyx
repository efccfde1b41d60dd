"""split: one strided copy for each piece, out of its place in x."""

cimport numpy as cnp
from libc.stdint cimport int64_t

from oarlock._core.arguments cimport as_integer, as_profile, as_tensor
from oarlock._core.memory cimport add_overflows
from oarlock._core.results cimport new_array
from oarlock._core.sizes cimport Sizes, as_sizes, axis_among
from oarlock._core.tensors cimport MAX_RANK, dtype_of, size_of
from oarlock._engines.lod cimport has_lod, split_lod, with_lod
from oarlock._engines.strided cimport copy_pieces, native

from oarlock._core.errors import refusal
from oarlock._core.foreign import is_tensor

cnp.import_array()

cdef str OP = "split"

cdef enum:
    MOST_EMPTY_PIECES = 1 << 20  # an empty x has no size that would limit them


def split(x, num_or_sections, axis=0, *, profile="original"):
    """Cut `x` along `axis` into a list of new arrays: a count of equal ones, or of given sizes.

    One of the sizes may be -1, and takes the rest.

    >>> [piece.tolist() for piece in split([1, 2, 3, 4, 5, 6], [1, -1, 2])]
    [[1], [2, 3, 4], [5, 6]]
    """
    as_profile(OP, profile)
    cdef tuple lod = None
    if has_lod(x):
        x, lod = split_lod(OP, "x", x, None)
    cdef cnp.ndarray source = as_tensor(OP, "x", x)
    cdef Sizes sections = None
    cdef Py_ssize_t count, i
    if is_count(num_or_sections):
        count = as_integer(OP, "num_or_sections", num_or_sections)
    else:
        sections = as_sizes(OP, "num_or_sections", num_or_sections)
        count = sections.count
    cdef int along = axis_among(OP, "axis", as_integer(OP, "axis", axis), source.ndim)
    cdef cnp.npy_intp[MAX_RANK] shape
    for i in range(source.ndim):
        shape[i] = source.shape[i]
    if sections is None:
        check_count(count, shape[along], size_of(source) == 0)
        shape[along] //= count
    else:
        resolve(sections, shape[along])

    cdef list pieces = [None] * count
    cdef cnp.dtype dtype = dtype_of(source)
    for i in range(count):
        if sections is not None:
            shape[along] = sections.at[i]
        pieces[i] = new_array(source.ndim, shape, dtype)
    copy_pieces(native(source), tuple(pieces), along, False, False)
    if lod and along:
        return [with_lod(piece, source, tuple([level.copy() for level in lod])) for piece in pieces]
    return pieces


cdef bint is_count(given) except -1:
    if isinstance(given, int):
        return True
    if isinstance(given, (list, tuple, range)):
        return False
    return not is_tensor(given) or as_tensor(OP, "num_or_sections", given).ndim == 0


cdef int check_count(Py_ssize_t count, Py_ssize_t size, bint is_empty) except -1:
    if count <= 0:
        rule, reason = "count_not_negative" if count else "count_not_zero", "must be positive"
    elif size % count:
        rule, reason = "count_divides", f"does not divide the axis's size, {size}"
    elif is_empty and count > MOST_EMPTY_PIECES:
        rule, reason = "count_bounded", "an empty x has at most 2**20 pieces"
    else:
        return 0
    raise refusal(OP, rule, f"num_or_sections is {count}, but {reason}")


cdef int resolve(Sizes sections, Py_ssize_t size) except -1:
    """Checks the sections against the size of the axis, and replaces the -1."""
    cdef Py_ssize_t unknown = -1, i
    cdef int64_t total = 0
    cdef bint overflowed = False
    for i in range(sections.count):
        if sections.at[i] == -1 and unknown < 0:
            unknown = i
        elif sections.at[i] and size == 0:
            raise sections.bad_entry(i, "empty_axis", "an empty axis takes only 0 or one -1")
        elif sections.at[i] == -1:
            raise sections.bad_entry(i, "one_unknown", f"so is num_or_sections[{unknown}]")
    for i in range(sections.count):
        if sections.at[i] < -1:
            raise sections.bad_entry(i, "only_minus_one", "the only negative section is -1")
        overflowed |= add_overflows(total, max(sections.at[i], 0), &total)
    if unknown >= 0:
        if size and (overflowed or total >= size):
            reason = f"the others in {sections} leave nothing of the axis's size, {size}"
            raise sections.bad_entry(unknown, "rest_positive", reason)
        sections.at[unknown] = size - total
    elif overflowed or total != size:
        detail = f"num_or_sections is {sections}, but must add up to the axis's size, {size}"
        raise refusal(OP, "sum_matches", detail)
    return 0
