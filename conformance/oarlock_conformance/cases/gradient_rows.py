"""A gradient's rows, from those of its forward operator: the same call, with an `out_grad`."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import msgspec
import numpy as np

from oarlock_conformance.cases.case import keywords_of, reference_for
from oarlock_conformance.cases.outcomes import Stated, stated_in
from oarlock_conformance.cases.rows import Row
from oarlock_conformance.cases.sizing import FITTING, SUMMABLE, data, with_items
from oarlock_conformance.cases.values import Reader
from oarlock_conformance.worker.slots import Named
from oarlock_conformance.worker.wire import arrays_in, decode, dtype_named
from oarlock_reference import OperatorError
from oarlock_reference.catalogue import OPERATORS
from oarlock_reference.spec import Operator

PERIOD = 251  # 65,537 items below this have an exact sum in float32
KEPT_FIELDS = ("name", "layouts", "ladder", "places")


def gradient_rows(operator: Operator, forward_rows: Sequence[Named]) -> Iterator[Named]:
    """No backward pass follows a call that is refused, so only our own API is asked about those.

    The exception is the first index out of range, which a gradient's kernel would write to.
    """
    forward, seen = OPERATORS[str(operator.gradient_of)], set[str]()
    for fields in forward_rows:
        row = msgspec.convert(fields, Row)
        stated = stated_in(row, forward.name)
        if _is_derivable(row, stated):
            args = {
                name: _plain(value, name in forward.having("data"))
                for name, value in row.args.items()
            }
            errors = [each.outcomes[0].error for each in stated.values()]
            if (call := repr([args, row.layouts, row.ladder])) not in seen:
                seen.add(call)
                is_stray = (
                    re.search(r"\.(index|id)_in_range", str(errors[0])) and errors[0] not in seen
                )
                seen.update(filter(None, errors) if all(errors) else [])
                kept = {name: fields[name] for name in KEPT_FIELDS if name in fields}
                own_api = all(errors) and not is_stray
                yield kept | _fields(operator, row, args, stated) | {"own_api": own_api}


def _is_derivable(row: Row, stated: dict[str, Stated]) -> bool:
    """It must be a plain call with one result, and not be about a dtype or a LoD."""
    outcomes = [outcome for each in stated.values() for outcome in each.outcomes]
    errors = [each.error for each in outcomes if each.error]
    results = {each.since for each in stated.values() if not each.outcomes[0].error}
    is_seldom_held = (
        row.level == "safety" and not errors and "float32" not in repr([row.args, row.dtypes])
    )
    return not (
        any([row.call, row.own_api, row.large, row.nodes, row.before, is_seldom_held])
        or row.name.startswith(("bits-", "exact-", "extreme-"))
        or len(outcomes) > len(stated)
        or len(results) > 1
        or any(error.startswith("call.") or error.endswith("same_dtype") for error in errors)
        or "'lod'" in repr(row.args)
    )


def _fields(operator: Operator, row: Row, args: Named, stated: dict[str, Stated]) -> Named:
    expectations = [
        {"error": f"{operator.name}.forward_valid"}
        if each.outcomes[0].error
        else {"result": "reference", "level": each.level}
        for each in stated.values()
    ]
    profiles = {}
    for profile, before, own in zip([*stated][1:], expectations, expectations[1:]):
        if own != before:
            profiles[profile] = {"level": own["level"]} if own.keys() == before.keys() else own
    result = next(
        (o.result for each in stated.values() for o in each.outcomes if not o.error), None
    )
    out_grad = (
        _plain(result, True) | {"start": sum(row.name.encode())}
        if isinstance(result, dict)
        else FITTING
    )
    has_index_dtypes = row.dtypes and set(row.dtypes) <= {"int32", "int64"} and _lacks_dtype(args)
    return expectations[0] | {
        "why": f"As for {operator.gradient_of}: {row.why}",
        "args": args | {"out_grad": out_grad},
        "dtypes": row.dtypes if has_index_dtypes else row.dtypes[:1] * _lacks_dtype(args),
        "profiles": profiles,
    }


def _plain(value: Any, is_data: bool) -> Any:
    """It shares no memory, and data is float32 that counts from 1."""
    if isinstance(value, list):
        return [_plain(entry, is_data) for entry in value]
    if not isinstance(value, dict):
        return value
    if "many" in value:
        return {key: _plain(entry, is_data) for key, entry in value.items()}
    if not is_data:
        return {key: entry for key, entry in value.items() if key not in ("object", "within")}
    shape = (
        value["shape"]
        if "shape" in value
        else [*np.shape(value["data" if "data" in value else "bits"])]
    )
    layout = {key: value[key] for key in value.keys() & {"layout"}}
    return {"dtype": "float32", "shape": shape, "start": 1, "modulo": PERIOD} | layout


def _lacks_dtype(value: Any) -> bool:
    if isinstance(value, dict) and value.keys() & {"data", "start", "seed", "bits"}:
        return "dtype" not in value
    if isinstance(value, dict) and value.keys() == {"shape"} and isinstance(value["shape"], list):
        return True
    entries = (
        value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    )
    return any(map(_lacks_dtype, entries))


def with_fitting_gradient(op: str, args: Named, reader: Reader) -> Named:
    """Gives a FITTING `out_grad` the forward result's shape. `args` are on the wire."""
    if args.get("out_grad") != FITTING:
        return args
    values = decode({"map": args})
    tensors = arrays_in(values[OPERATORS[op].main_argument])
    dtype = tensors[0].dtype.name if tensors else "float32"
    is_summed = any(rule.id == f"{op}.dtype" for rule in OPERATORS[op].rules)
    period = (SUMMABLE if dtype_named(dtype).itemsize == 2 else PERIOD) if is_summed else None
    written = with_items({"out_grad": data(forward_shape(op, values) or (), period)}, dtype)
    return args | {"out_grad": reader.read(written["out_grad"] | {"dtype": dtype})}


def forward_shape(op: str, arguments: Named) -> tuple[int, ...] | None:
    """Under the first profile that takes the call."""
    forward = OPERATORS[str(OPERATORS[op].gradient_of)]
    own = {name: arguments[name] for name in keywords_of(forward.functions[0]) if name in arguments}
    for profile in forward.profiles:
        with suppress(OperatorError):
            return tuple(np.shape(getattr(reference_for(profile), forward.name)(**own)))
    return None
