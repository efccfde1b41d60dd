"""Whether the dtype and the ranks of a valid call are among those that every backend owes."""

from typing import Any

from oarlock_conformance.cases.case import keywords_of
from oarlock_conformance.cases.records import own_arguments
from oarlock_conformance.worker.wire import arrays_in
from oarlock_reference.catalogue import OPERATORS
from oarlock_reference.spec import Operator


def is_owed(op: str, profile: str, args: dict[str, Any], result: Any) -> bool:
    """`args` are those of one of the operator's functions, or of `run_op`."""
    args = own_arguments(op, args)
    owed, rank = OPERATORS[op].owed_under(profile), highest_rank(op, args, result)
    return all(owed.covers(dtype, rank) for dtype in deciding_dtypes(op, args, result))


def deciding_dtypes(op: str, args: dict[str, Any], result: Any) -> set[str]:
    """That of the main argument, and that of the result if a call chooses it."""
    operator = OPERATORS[op]
    chooses = "dtype" in keywords_of(operator.functions[0])
    held = [args.get(operator.main_argument), result if chooses else None]
    return {each.dtype.name for each in arrays_in(held, with_lod=False)}


def highest_rank(op: str, args: dict[str, Any], result: Any) -> int:
    """Among the data and the result. `args` are those of the operator's own function."""
    names = [OPERATORS[op].main_argument, *OPERATORS[op].having("data")]
    tensors = arrays_in([*map(args.get, names), result], with_lod=False)
    return max((each.ndim for each in tensors), default=0)


def levels_of(operator: Operator, dtype: str) -> dict[str, Any]:
    """The fields of a valid row of this dtype and a usual rank, whose result is the reference's."""
    levels = {
        str(profile): "required" if dtype in operator.owed_under(profile).dtypes else "safety"
        for profile in operator.profiles
    }
    first, *later = levels
    anew = {"result": "reference"} if operator.graph_profile else {}  # its function has changed
    return {"level": levels[first], "profiles": {p: {"level": levels[p]} | anew for p in later}}
