"""The reference as a backend under the rules of one Paddle release."""

from functools import partial
from types import SimpleNamespace

import oarlock_reference
from oarlock_reference._expand_v2 import expand_v2_under
from oarlock_reference._gather_tree import gather_tree_under
from oarlock_reference._rules import PROFILES
from oarlock_reference._run_op import REMOVED, run_op_under


def for_profile(name: str) -> SimpleNamespace:
    """A backend with the functions of this module, less the operators that the release lacks."""
    if name not in PROFILES:
        raise ValueError(f"there is no profile {name!r}; choose from {', '.join(PROFILES)}")
    members = {member: getattr(oarlock_reference, member) for member in oarlock_reference.__all__}
    for op in REMOVED.get(name, ()):
        del members[op]
        members.pop(f"infer_{op}", None)
    members["expand_v2"] = partial(expand_v2_under, name)
    members["gather_tree"] = partial(gather_tree_under, name)
    members["run_op"] = partial(run_op_under, name)
    return SimpleNamespace(PROFILE=name, **members)
