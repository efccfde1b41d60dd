"""What the specification says of a call: for its row, and against what Paddle gave."""

import copy
from functools import partial
from typing import Any

import numpy as np

from oarlock_conformance.cases.budget import Budget
from oarlock_conformance.cases.case import reference_for
from oarlock_conformance.cases.values import Reader, as_written
from oarlock_conformance.harvest.calls import Call, Named
from oarlock_conformance.run.compare import difference
from oarlock_conformance.run.freedoms import is_allowed
from oarlock_conformance.worker.wire import decode, encode
from oarlock_reference import OperatorError
from oarlock_reference.catalogue import OPERATORS


def reference_results(call: Call) -> list[Any]:
    """Under each profile that Paddle may follow. Raises the refusal, if all refuse."""
    outcomes = [_result(profile, call.function, call.args) for profile in call.profiles]
    results = [each for each in outcomes if not isinstance(each, OperatorError)]
    if not results:
        raise outcomes[0]
    return results


def paddles_departure(call: Call) -> str | None:
    """How Paddle's result differs from the reference's. Raises the reference's refusal."""
    results = reference_results(call)
    allows = partial(is_allowed, call.op, call.args, profile=min(call.profiles))
    first, *others = (difference(result, call.result, allows) for result in results)
    return first.text if first and all(others) else None


def outcome_fields(op: str, function: str, written: Named, budget: Budget) -> Named:
    """The keys of a row that give each profile its outcome. Spends what loading the row will."""
    reader = Reader(budget)
    budget.start_case()
    args = decode({"map": reader.read_named(written)})
    results, steps = {}, {}
    for profile in map(str, OPERATORS[op].profiles):
        trial = copy.copy(budget)
        with trial.reference_work():
            results[profile] = _result(profile, function, args)
        steps[profile] = trial.case - budget.case
    natural = [each for each in results.values() if not isinstance(each, OperatorError)][-1]

    fields: Named = {}
    previous = None
    for profile, result in results.items():
        prefix = f'profiles."{profile}".' if fields else ""
        if fields and _is_same(previous, result):
            continue
        previous = result
        if isinstance(result, OperatorError):
            # The model runs, so a backend under this profile may compute the node too.
            accepted = _like_an_input(op, natural, args, written) or as_written(encode(natural))
            reader.read(accepted)
            fields[f"{prefix}outcomes"] = [{"error": result.rule}, {"result": accepted}]
        elif alike := _like_an_input(op, result, args, written):
            reader.read(alike)
            fields[f"{prefix}result"] = alike
        else:
            budget.spend(steps[profile])
            fields[f"{prefix}result"] = "reference"
    return fields


def _result(profile: str, function: str, args: Named) -> Any:
    try:
        return getattr(reference_for(profile), function)(**args)
    except OperatorError as error:
        return error


def _is_same(first: Any, second: Any) -> bool:
    if isinstance(first, OperatorError) or isinstance(second, OperatorError):
        return getattr(first, "rule", None) == getattr(second, "rule", None)
    return difference(first, second) is None


def _like_an_input(op: str, result: Any, args: Named, written: Named) -> Named | None:
    """A result with the main argument's items is written as that is, and needs no reference."""
    name = OPERATORS[op].main_argument
    x = args.get(name)
    if not (isinstance(result, np.ndarray) and isinstance(x, np.ndarray) and x.size):
        return None
    if (result.dtype, result.tobytes()) != (x.dtype, x.tobytes()) or "shape" not in written[name]:
        return None
    fields = {key: value for key, value in written[name].items() if key != "object"}
    return fields | {"shape": list(result.shape)}
