"""Where an operator's result may differ from the reference's and still conform.

An operator's `freedom.py` has `allows(args, expected, actual)`, which is asked about a tensor of
the right dtype and shape whose bits are not the expected ones, and `UNDER_STRICT`.
"""

from typing import Any

from oarlock_conformance.ops import module_of
from oarlock_conformance.worker.wire import Tensor
from oarlock_reference.catalogue import OPERATORS
from oarlock_reference.spec.graph import arguments_in


def is_allowed(
    op: str, args: dict[str, Any], expected: Tensor, actual: Tensor, strict: bool = False
) -> bool:
    """`args` are those of the operator's own function, or of `run_op`."""
    freedom = module_of(op, "freedom")
    if not freedom or (strict and not freedom.UNDER_STRICT):
        return False
    if "inputs" in args:
        args = arguments_in(OPERATORS[op], args["inputs"], args.get("attrs") or {})
    return bool(freedom.allows(args, expected, actual))
