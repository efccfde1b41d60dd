"""What an operator's specification is written with."""

from oarlock_reference.spec.arguments import (
    Tensor,
    as_flag,
    as_indices,
    as_integer,
    as_integers,
    as_list,
    as_sizes,
    as_tensor,
    dtype_of,
    fits,
    listed,
    numbers_in,
)
from oarlock_reference.spec.errors import NotFoundError, OutOfRangeError, UnimplementedError
from oarlock_reference.spec.profiles import ORIGINAL, PADDLE_2_6, PADDLE_3_3, Profile
from oarlock_reference.spec.record import Attribute, Input, Job, Operator, Output, as_profile
from oarlock_reference.spec.results import check_rank, indices, new_result, repeated_indices
from oarlock_reference.spec.rules import ARGUMENT_FORM, Origin, Rule, rules_of
from oarlock_reference.spec.work import spend, work_limit

__all__ = [
    "ARGUMENT_FORM",
    "ORIGINAL",
    "PADDLE_2_6",
    "PADDLE_3_3",
    "Attribute",
    "Input",
    "Job",
    "NotFoundError",
    "Operator",
    "Origin",
    "OutOfRangeError",
    "Output",
    "Profile",
    "Rule",
    "Tensor",
    "UnimplementedError",
    "as_flag",
    "as_indices",
    "as_integer",
    "as_integers",
    "as_list",
    "as_profile",
    "as_sizes",
    "as_tensor",
    "check_rank",
    "dtype_of",
    "fits",
    "indices",
    "listed",
    "new_result",
    "numbers_in",
    "repeated_indices",
    "rules_of",
    "spend",
    "work_limit",
]
