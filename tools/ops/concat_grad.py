from typing import Any

from oarlock import concat_grad
from oarlock_conformance.worker.wire import Tensor
from tools.ops import Notes, refusing


def not_stepping_over(xs: Any, out_grad: Tensor, axis: int = 0, no_grad: Any = ()) -> list[Any]:
    """A piece that is not wanted does not move the start of the next."""
    pieces = concat_grad(xs, out_grad, axis, no_grad)
    order = sorted(range(len(xs)), key=lambda position: position in no_grad)
    for position, piece in zip(order, concat_grad([xs[i] for i in order], out_grad, axis)):
        pieces[position] = pieces[position] if position in no_grad else piece
    return pieces


NOTES = Notes(
    unread=["xs"],
    bounded=["axis", "length of no_grad"],
    misreadings={
        "ignores no_grad": lambda no_grad=(), **rest: concat_grad(**rest),
        "refuses no_grad": refusing(concat_grad, lambda no_grad=(), **_: no_grad),
        "does not step over an unwanted piece": not_stepping_over,
    },
    equivalent={"The inputs share one dtype by now.": ["concat_grad: xs[0] -> xs[-1]"]},
    beyond_the_tables={
        "Only the reference could write so many pieces, and it would slow every run by seconds.": [
            "value of no_grad past 65,535"
        ]
    },
)
