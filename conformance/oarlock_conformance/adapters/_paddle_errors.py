"""Reads the category, and where it can the rule, from Paddle's errors."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager

CATEGORIES = (
    "InvalidArgument|NotFound|OutOfRange|AlreadyExists|ResourceExhausted|PreconditionNotMet|"
    "PermissionDenied|ExecutionTimeout|Unimplemented|Unavailable|Fatal|External"
)
# `(InvalidArgument)` in eager mode, and `InvalidArgumentError:` in a static graph.
CATEGORY = re.compile(rf"\(({CATEGORIES})\)|({CATEGORIES})Error:")
# Some operators run their checks on a CPU, and only then say that they cannot compute there.
NO_KERNEL = re.compile(r"for cpu kernel|not supported on CPU|no kernels which are registered")

# Words that tell one of Paddle's checks from the operator's others.
RULES = {
    "assign_pos": {
        r"Input\(cum_count\)": "cum_count_given",
        r"Input\(eff_num_len\)": "eff_num_len_given",
        r"Input\(X\)": "x_given",
        r"Output\(Out\)": "out_given",
        "as int64": "int64",
        "cum_count and X": "same_dtype",
    },
    "sequence_enumerate": {
        "win_size|window size": "window_at_least_two",
        "contain LoD": "lod_given",
        "mismatched": "rows_match_lod",
        "rank should": "rank_two",
        "2nd dimension": "width_one",
    },
    "concat_p": {
        "directly": "not_executable",
        "The type of": "same_var_type",
        "datatype": "same_dtype",
        "dimensions of": "same_rank",
        "at dimension": "same_dims",
    },
    "concat": {
        "data_type": "same_dtype",
        "axis is expected": "axis_in_range",
        r"shape of input\[": "same_rank",
        r"dimension of input\[": "same_dims",
    },
    "gather_tree": {
        r"Input\(Ids\).* null": "ids_not_null",
        r"Input\(Parents\).* null": "parents_not_null",
        "3D tensor": "rank_three",
        "kernel with key": "dtype",
        r"shape of Input\(Parents\)": "same_shape",
        "trying to retrieve": "same_dtype",
        "less than beam": "parent_below_width",
        "than or equal to 0": "parent_not_negative",
    },
    "number_count": {"be int64": "int64"},
    "limit_by_capacity": {"as int64": "int64", "should be same": "same_dtype"},
    "prune_gate_by_capacity": {
        "as int64": "int64",
        "should be same": "same_dtype",
        "elements for expert_count": "size_matches",
    },
    "random_routing": {
        "be int64": "int64",
        "Expected topk_idx_dims": "same_shape",
        "Expected prob_dims": "prob_matches",
    },
    "expand_v2": {
        "elements .*of 'shape'.* greater than or equal": "shape_covers_rank",
        "be zero|value given is 0": "size_not_zero",
        "non-existing": "new_axis_positive",
        "non-singleton": "size_matches",
        "only -1|than 0, but the value given is -": "only_minus_one",
    },
}


class PaddleRefusalError(ValueError):
    def __init__(self, message: str, category: str | None, rule: str | None) -> None:
        super().__init__(message)
        self.category, self.rule = category, rule


@contextmanager
def translated(op: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        found = CATEGORY.search(str(error))
        if not found and type(error) not in (ValueError, RuntimeError, TypeError):
            raise  # none of Paddle's checks, in C++ or in Python
        message = " ".join(str(error)[found.start() if found else 0 :].split())
        if NO_KERNEL.search(message):
            raise NotImplementedError("Paddle has no kernel for this device and dtype") from None
        names = [name for words, name in RULES.get(op, {}).items() if re.search(words, message)]
        category = (found[1] or found[2]) if found else None
        raise PaddleRefusalError(message, category, f"{op}.{names[0]}" if names else None) from None
