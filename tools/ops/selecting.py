import oarlock
from tools.ops import Notes
from tools.ops._values import TRUTH_SURVIVES, changing, in_numpy

NOTES = {
    "nonzero": Notes(
        races={"x": oarlock.nonzero},
        bounded=["last axis of the result"],
        misreadings={
            "gives a row for each axis": lambda x: oarlock.nonzero(x).T,
            "counts only positive items": changing("nonzero", lambda x: x > 0),
        },
        equivalent=TRUTH_SURVIVES,
    ),
    "masked_select": Notes(
        races={"mask": lambda mask: oarlock.masked_select(mask.view("int8"), mask.view(bool))},
        misreadings={
            "picks rows, as NumPy does": in_numpy("masked_select", lambda x, mask: x[mask].ravel())
        },
        beyond_the_tables={
            "Only a bool x has the dtype of its mask, and a backend may decline that.": [
                "one tensor as two arguments is refused",
                "refuses tensors that overlap",
            ]
        },
    ),
}
