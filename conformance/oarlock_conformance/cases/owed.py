"""Whether the dtype and the ranks of a valid call are among those that every backend owes."""

from typing import Any

from oarlock_conformance.cases.records import own_arguments
from oarlock_conformance.worker.wire import arrays_in
from oarlock_reference.catalogue import OPERATORS


def is_owed(op: str, profile: str, args: dict[str, Any], result: Any) -> bool:
    """`args` are those of one of the operator's functions, or of `run_op`."""
    args = own_arguments(op, args)
    main = arrays_in(args.get(OPERATORS[op].main_argument), with_lod=False)
    rank = max((each.ndim for each in main + arrays_in(result, with_lod=False)), default=0)
    return all(OPERATORS[op].owed_under(profile).covers(each.dtype.name, rank) for each in main)
