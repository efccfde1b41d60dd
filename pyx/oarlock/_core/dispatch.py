"""Which operators and functions a profile has."""

import reprlib
from collections.abc import Mapping
from functools import partial
from types import SimpleNamespace
from typing import Any

from oarlock._core.catalogue import OPERATORS
from oarlock._core.errors import NotFoundError, refusal
from oarlock._core.profiles import EVERY_PROFILE, PROFILES, Profile

BY_LABEL = {profile.label: profile for profile in EVERY_PROFILE}


def find_profile(caller: str, label: object) -> Profile:
    if isinstance(label, str) and label in BY_LABEL:
        return BY_LABEL[label]
    detail = f"profile is {reprlib.repr(label)}, but must be one of {', '.join(PROFILES)}"
    raise refusal(caller, "call.argument_form", detail)


def find_profile_with(op: str, label: object) -> Profile:
    """The profile of that label, which must have the operator."""
    profile = find_profile(op, label)
    if profile not in OPERATORS[op].profiles:
        raise refusal(op, "call.known_type", _lack(op, label), NotFoundError)
    return profile


def _lack(op: str, label: object) -> str:
    others = " and ".join(f'"{profile.label}"' for profile in OPERATORS[op].profiles)
    return f"the profile {label} has no operator {op}: it is in {others}"


class BoundModule(SimpleNamespace):
    def __getattr__(self, name: str) -> Any:
        for op, operator in OPERATORS.items():
            if name in operator.functions:
                raise AttributeError(_lack(op, self.PROFILE))
        raise AttributeError(f"oarlock has no {name}")


def bind_profile(label: str, members: Mapping[str, Any]) -> SimpleNamespace:
    """The members, with the profile bound to those that take one, less those that it lacks."""
    profile = find_profile("for_profile", label)
    bound = {**members, "run_op": partial(members["run_op"], profile=label)}
    for operator in OPERATORS.values():
        for function in operator.functions:
            if profile in operator.profiles:
                bound[function] = partial(members[function], profile=label)
            else:
                del bound[function]
    return BoundModule(PROFILE=label, **bound)
