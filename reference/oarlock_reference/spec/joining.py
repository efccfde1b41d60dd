"""When tensors can be joined along an axis: the rules that concat and its gradient share."""

from oarlock_reference.spec.arguments import Tensor, dtype_of, fits
from oarlock_reference.spec.rules import Origin, Rule


class JoinRules:
    """`origin` is that of the three rules that compare inputs."""

    def __init__(self, op: str, origin: Origin) -> None:
        self.inputs_given = Rule(f"{op}.inputs_given", "guard", "There is at least one input.")
        self.same_dtype = Rule(f"{op}.same_dtype", origin, "Each input has the first's dtype.")
        self.axis_in_range = Rule(
            f"{op}.axis_in_range", "guard", "`axis` is from -rank to rank - 1 of the first input."
        )
        self.same_rank = Rule(f"{op}.same_rank", origin, "Each input has the first's rank.")
        self.same_dims = Rule(
            f"{op}.same_dims", origin, "Off the axis, each input has the first's sizes."
        )
        self.size_fits = Rule(
            f"{op}.size_fits", "guard", "The sum of the sizes along the axis fits 64 bits."
        )
        self.in_order = (
            *(self.inputs_given, self.same_dtype, self.axis_in_range),
            *(self.same_rank, self.same_dims, self.size_fits),
        )

    def check(self, xs: list[Tensor], axis: int) -> tuple[tuple[int, ...], int]:
        """The joined shape, and the axis counted from the left."""
        if not xs:
            raise self.inputs_given.broken("xs is empty")
        first = xs[0]
        for n, x in enumerate(xs, 1):
            if dtype_of(x) != dtype_of(first):
                raise self.same_dtype.broken(f"input {n} is {x.dtype}, not {first.dtype}")
        if not -first.ndim <= axis < first.ndim:
            raise self.axis_in_range.broken(f"axis is {axis}, and input 1 has rank {first.ndim}")
        axis %= first.ndim

        for n, x in enumerate(xs, 1):
            if x.ndim != first.ndim:
                raise self.same_rank.broken(f"input {n} has rank {x.ndim}, not {first.ndim}")
            for dim, size in enumerate(x.shape):
                if dim != axis and size != first.shape[dim]:
                    raise self.same_dims.broken(f"input {n} has shape {x.shape}: see axis {dim}")
        total = sum(x.shape[axis] for x in xs)
        if not fits(total, 64):
            raise self.size_fits.broken(f"the sizes on axis {axis} add up to {total}")
        return (*first.shape[:axis], total, *first.shape[axis + 1 :]), axis
