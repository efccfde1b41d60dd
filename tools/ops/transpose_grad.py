import oarlock
from tools.ops import Notes

NOTES = Notes(
    misreadings={
        "applies the order again": lambda x, out_grad, perm: oarlock.transpose(
            out_grad, perm
        ).reshape(x.shape)
    },
)
