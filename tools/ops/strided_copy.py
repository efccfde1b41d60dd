import oarlock
from tools.ops import Notes, refusing

NOTES = Notes(
    bounded=["length of shape", "length of strides"],
    misreadings={
        "ignores the offset": lambda offset=0, **args: oarlock.strided_copy(**args),
        "takes the offset for bytes": lambda x, offset=0, **args: oarlock.strided_copy(
            x, offset=offset // x.itemsize, **args
        ),
        "refuses negative strides": refusing(
            oarlock.strided_copy, lambda strides, **_: min(strides, default=0) < 0
        ),
        "refuses a stride of 0": refusing(oarlock.strided_copy, lambda strides, **_: 0 in strides),
    },
    equivalent={
        "NumPy infers any negative size.": ["strided_copy: -1 -> -2"],
    },
)
