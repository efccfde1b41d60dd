# The strided copy's loop for two to four copies that are the columns of one matrix, with an item
# of 4 or 8 bytes each. Moved together, they become shuffles of whole vectors.

from oarlock._core.memory cimport any_uint32, any_uint64
from oarlock._engines.axes cimport Axis
from oarlock._engines.strided cimport Copy, CopyJob

ctypedef fused column_t:
    any_uint32
    any_uint64


cdef inline bint is_interleaved(const CopyJob* job, bint joining) noexcept nogil:
    """Whether the job joins contiguous columns into a matrix or, if not `joining`, parts them."""
    cdef const Copy* first = &job.copies[0]
    cdef Py_ssize_t size = first.axes[0].size, i
    cdef const Copy* each
    cdef Axis rows
    if job.count > 4 or size not in (4, 8):
        return False
    for i in range(job.count):
        each = &job.copies[i]
        rows = each.axes[1]
        if (
            each.rank != 2
            or each.axes[0].size != size
            or rows.target_stride != (job.count * size if joining else size)
            or rows.source_stride != (size if joining else job.count * size)
            or (each.target - first.target if joining else each.source - first.source) != i * size
        ):
            return False
    return True


cdef inline void move_columns(
    column_t* typed, const CopyJob* job, Py_ssize_t first, Py_ssize_t stop
) noexcept nogil:
    """`typed` comes in only to give the type."""
    if job.count == 2:
        move_few_columns(typed, job.copies, first, stop, 2)
    elif job.count == 3:
        move_few_columns(typed, job.copies, first, stop, 3)
    else:
        move_few_columns(typed, job.copies, first, stop, 4)


cdef inline void move_few_columns(
    column_t* matrix, const Copy* copies, Py_ssize_t first, Py_ssize_t stop, Py_ssize_t count
) noexcept nogil:
    cdef bint joining = copies[0].axes[1].source_stride == sizeof(column_t)
    cdef column_t* columns[4]
    cdef column_t[4] items
    cdef Py_ssize_t row, i
    matrix = <column_t*>copies[0].target if joining else <column_t*>copies[0].source
    for i in range(count):
        columns[i] = <column_t*>copies[i].source if joining else <column_t*>copies[i].target
    if joining:
        for row in range(first, stop):
            for i in range(count):
                items[i] = columns[i][row]
            for i in range(count):
                matrix[row * count + i] = items[i]
    else:
        for row in range(first, stop):
            for i in range(count):
                items[i] = matrix[row * count + i]
            for i in range(count):
                columns[i][row] = items[i]
