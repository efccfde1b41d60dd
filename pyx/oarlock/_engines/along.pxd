cimport numpy as cnp

from oarlock._engines.indices cimport BadIndex, Lookup


cdef enum Action:  # on the item of `x` that an index names, and the index's own item
    TAKE_ITEM
    PUT_ITEM
    ADD_UP  # for items of 4 or 8 bytes
    LOCATE  # its own item becomes the other's offset in a C-ordered `x`, in items

cdef BadIndex visit(
    Action action, cnp.ndarray x, cnp.ndarray index, Lookup lookup, cnp.ndarray own
) except *
