"""Where an item was taken twice, its gradients may be added in any order."""

from contextlib import suppress
from functools import partial

import numpy as np

from oarlock_conformance.cases.case import reference_for
from oarlock_conformance.cases.writes import Freedom, Writes, positions_in
from oarlock_conformance.worker.slots import Named
from oarlock_reference import RULES, OperatorError
from oarlock_reference.catalogue import OPERATORS

UNDER_STRICT = True


def _writes(op: str, args: Named) -> Writes:
    """The forward operator shows the places, if its data are their own positions from 1 on."""
    forward, out_grad = OPERATORS[str(OPERATORS[op].gradient_of)], np.ravel(args["out_grad"])
    own = {name: value for name, value in args.items() if name in forward.arguments}
    first = 1
    for name in forward.having("data"):
        if (x := own.get(name, args["out_grad"] if name == "x" else None)) is not None:
            own[name] = first + positions_in(x)
            first += np.size(x)
    for profile in forward.profiles:
        with suppress(OperatorError):
            sources = getattr(reference_for(profile), forward.name)(**own)
            if sources.shape == np.shape(args["out_grad"]):
                break
    is_taken = sources.ravel() > 0
    return Writes(sources.ravel()[is_taken] - 1, out_grad[is_taken], True)


allows = {
    op: Freedom(partial(_writes, op))
    for op, operator in OPERATORS.items()
    if operator.is_adjoint and f"{op}.dtype" in RULES
}
