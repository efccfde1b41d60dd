"""Where an operator's result may differ from the reference's and still conform.

An operator's `freedom.py` has `UNDER_STRICT` and `allows(args, expected, actual)`. That gets every
tensor of the two results, as tuples, if they agree in all but their values.
"""

from typing import Any

from oarlock_conformance.cases.outputs import flat_outputs
from oarlock_conformance.cases.records import own_arguments
from oarlock_conformance.ops import declared_for


def is_allowed(
    op: str, args: dict[str, Any], expected: Any, actual: Any, strict: bool = False
) -> bool:
    """The arguments and the results are those of the operator's own function, or of `run_op`."""
    allows = declared_for(op, "freedom", "allows")
    if not allows or (strict and not declared_for(op, "freedom", "UNDER_STRICT")):
        return False
    args = own_arguments(op, args)
    return bool(allows(args, flat_outputs(op, expected), flat_outputs(op, actual)))
