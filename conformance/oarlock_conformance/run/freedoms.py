"""Where an operator's result may differ from the reference's and still conform.

An operator's `freedom.py` has `UNDER_STRICT` and `allows(args, expected, actual)`. That gets every
tensor of the two results, as tuples, if they agree in all but their values. `args` also has the
`profile`. For a place in graphs it needs `leaves_one_result(args)`, unless it is a `Freedom`.
"""

from typing import Any

from oarlock_conformance.cases.outputs import flat_outputs
from oarlock_conformance.cases.records import own_arguments
from oarlock_conformance.ops import declared_for


def freedom_of(op: str, strict: bool) -> Any:
    is_off = strict and not declared_for(op, "freedom", "UNDER_STRICT")
    return None if is_off else declared_for(op, "freedom", "allows")


def is_allowed(
    op: str,
    args: dict[str, Any],
    expected: Any,
    actual: Any,
    strict: bool = False,
    profile: str = "original",
) -> bool:
    """The arguments and the results are those of the operator's own function, or of `run_op`."""
    if not (allows := freedom_of(op, strict)):
        return False
    args = own_arguments(op, args) | {"profile": profile}
    return bool(allows(args, flat_outputs(op, expected), flat_outputs(op, actual)))
