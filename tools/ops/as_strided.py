import oarlock
from tools.ops import Notes, refusing

NOTES = Notes(
    bounded=["length of shape", "length of strides"],
    misreadings={
        "ignores the offset": lambda offset=0, **args: oarlock.as_strided(**args),
        "takes the offset for bytes": lambda x, offset=0, **args: oarlock.as_strided(
            x, offset=offset // x.itemsize, **args
        ),
        "refuses negative strides": refusing(
            oarlock.as_strided, lambda strides, **_: min(strides, default=0) < 0
        ),
        "refuses a stride of 0": refusing(oarlock.as_strided, lambda strides, **_: 0 in strides),
    },
    beyond_the_tables={
        "It takes items of no bytes.": [
            "_as_strided_node: x.itemsize or 1 -> x.itemsize",
            "_as_strided_node: x.itemsize or 1 -> x.itemsize or 0",
            "_as_strided_node: x.itemsize or 1 -> x.itemsize or 2",
        ],
    },
)
