import oarlock
from tools.ops import Notes
from tools.ops._writing import sum_misreadings

NOTES = Notes(
    misreadings={
        **sum_misreadings("set_value_grad"),
        "x keeps the gradient of the slice": lambda out_grad, **args: (
            out_grad,
            oarlock.set_value_grad(out_grad=out_grad, **args)[1],
        ),
    },
)
