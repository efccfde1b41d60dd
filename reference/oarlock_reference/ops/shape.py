"""shape gives a tensor's sizes, as a tensor."""

from oarlock_reference.spec import (
    ORIGINAL,
    PADDLE_3_3,
    Input,
    Job,
    Operator,
    Rule,
    Tensor,
    fits,
    new_result,
)
from oarlock_reference.spec.lod import tensor_and_lod
from oarlock_reference.spec.owed import NUMBERS, Owed
from oarlock_reference.spec.plainest import matrix
from oarlock_reference.spec.roles import Rows

OP = "shape"
SIZE_FITS = Rule(
    f"{OP}.size_fits", "guard", "Each size of `x` fits int32.", origin_from={PADDLE_3_3: None}
)


def shape(x: Rows, *, out: Tensor | None = None, profile: str = "original") -> Tensor:
    profile = OPERATOR.read_profile(profile)
    x, _ = tensor_and_lod(OP, "x", x, out)

    bits = 64 if profile >= PADDLE_3_3 else 32
    for axis, size in enumerate(x.shape):
        if not fits(size, bits):
            raise SIZE_FITS.broken(f"x has size {size} on axis {axis}")
    result = new_result(OP, [x.ndim], f"int{bits}", out, [x])

    for axis, size in enumerate(x.shape):
        result[axis] = size
    return result


OPERATOR = Operator(
    functions=(shape,),
    job=Job.SHAPE,
    rules=(SIZE_FITS,),
    plainest={"x": matrix()},
    graph_type=OP,
    inputs=(Input("Input", "x"),),
    graph_profile=ORIGINAL,  # Paddle 3 gets its int64 from another graph type
    pir={OP: {"input": "x"}, "shape64": {"input": "x"}},
    owed=Owed((*NUMBERS, "bool")),
    owed_from={PADDLE_3_3: Owed()},
)
