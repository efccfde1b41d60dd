"""Rows that every operator gets from its record: views into larger buffers, and second calls.

A real program seldom passes a fresh tensor that owns its memory, and never does so just once.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from operator import methodcaller

import numpy as np

from oarlock_conformance.cases.calls import (
    defaults_of,
    each_tensor,
    first_valid,
    other_values,
    plainest_call,
    results_of,
    roomy_call,
    with_counted_data,
)
from oarlock_conformance.cases.lod_rows import lod_rows
from oarlock_conformance.cases.together import together_rows, values_of
from oarlock_conformance.cases.values import as_written
from oarlock_conformance.ops import declared_for
from oarlock_conformance.worker.layouts import VIEWS
from oarlock_conformance.worker.slots import Named
from oarlock_conformance.worker.wire import arrays_in, encode, is_ragged, tensors_in
from oarlock_reference.catalogue import OPERATORS
from oarlock_reference.spec import Operator


def situation_rows(op: str, written: Sequence[Named], may_overwrite: Sequence[str]) -> list[Named]:
    """`written` are the table's own rows."""
    operator = OPERATORS[op]
    if not operator.executable:
        return []
    roomy = declared_for(op, "sized", "ROOMY")
    args = values_of(op, roomy, operator.owed.usual) if roomy else roomy_call(operator)
    rows = [*_views(operator, args), *_overlaps(operator, args, may_overwrite)]
    rows += _second_calls(operator, args, written)
    later = {str(profile): {"result": "reference"} for profile in operator.profiles[1:]}
    rows = [row | {"result": "reference", "profiles": later} for row in rows]
    return rows + lod_rows(operator) + together_rows(op)


def _written(encoded: Named) -> Named:
    return {name: as_written(value) for name, value in encoded.items()}


def _views(operator: Operator, args: Named) -> Iterator[Named]:
    """Each argument in turn. Sizes come in a tensor too, where a node has a slot for one."""
    slots = {slot.argument for slot in operator.inputs}
    for name, value in args.items():
        call: Named | None = args
        if not arrays_in(value):
            is_fed = name in slots and isinstance(value, list)
            call = (
                first_valid(operator, [args | {name: np.array(value, np.int64)}])
                if is_fed
                else None
            )
        if call:
            encoded = encode(call)["map"]
            for tensor in tensors_in({other: encoded[other] for other in encoded if other != name}):
                tensor["layout"] = "contiguous"
            why = f"{name} is a view into a larger buffer. The rest is neither read nor written."
            yield {
                "name": f"view-as-{name}",
                "why": why,
                "args": _written(encoded),
                "layouts": list(VIEWS),
            }


def _overlaps(operator: Operator, args: Named, may_overwrite: Sequence[str]) -> Iterator[Named]:
    """Each pair of tensors. The end of one takes the values that the other starts with."""
    owners = [name for name, value in args.items() for _ in arrays_in(value, with_lod=False)]
    pairs = combinations(range(len(owners)), 2)
    for names, pair in {
        tuple(dict.fromkeys(owners[at] for at in pair)): pair for pair in pairs
    }.items():
        ways = (_overlapping(operator, args, *way) for way in (pair, pair[::-1]))
        if not set(names) & set(may_overwrite) and (encoded := next(filter(None, ways), None)):
            why = "Two of its tensors overlap in memory."
            yield {"name": f"overlap-{'-'.join(names)}", "why": why, "args": _written(encoded)}


def _overlapping(operator: Operator, args: Named, first: int, second: int) -> Named | None:
    dtype = arrays_in(args, with_lod=False)[second].dtype
    call = {name: each_tensor(np.array, value) for name, value in args.items()}
    if arrays_in(args, with_lod=False)[first].dtype != dtype:
        call = with_counted_data(operator, call, dtype)
    tensors = arrays_in(call, with_lod=False)
    one, other = tensors[first], tensors[second]
    shared = max(min(one.size, other.size) // 2, 1)
    if one.dtype != other.dtype:
        return None
    one.reshape(-1)[-shared:] = other.reshape(-1)[:shared]
    if not results_of(operator, call):
        return None
    encoded: Named = encode(call)["map"]
    places = list(tensors_in(encoded))
    for position, offset in [(first, 0), (second, one.size - shared)]:
        places[position]["within"] = {
            "buffer": 1,
            "size": one.size + other.size - shared,
            "offset": offset,
        }
    return encoded


def _second_calls(operator: Operator, args: Named, written: Sequence[Named]) -> Iterator[Named]:
    """Each after a call that differs in one thing, and whose result a cache would give again."""
    results = results_of(operator, args)
    firsts: dict[str, list[Named]] = {}
    for name, value in (defaults_of(operator) | args).items():
        words = [word for row in written if isinstance(word := row["args"].get(name), str)]
        others = other_values("" if value is None else value, words)
        firsts[name] = [args | {name: other} for other in others]
        if is_ragged(value):
            (offsets,) = value[1]
            lods = [[[0, middle, offsets[-1]]] for middle in (1, offsets[-1] - 1)]
            firsts["lod"] = [args | {name: (value[0], lod)} for lod in lods]
    firsts["input-dtype" if "dtype" in firsts else "dtype"] = [
        args
        | {
            name: each_tensor(methodcaller("astype", dtype), args[name])
            for name in names
            if name in args
        }
        for dtype in sorted(
            operator.owed.dtypes, key=lambda each: each == "bool"
        )  # it loses values
        for names in (operator.having("data"), list(args))
    ]
    firsts["size"] = [plainest_call(operator)]
    for name, calls in firsts.items():
        if first := first_valid(operator, calls, unlike=results):
            encoded, own = encode(first)["map"], encode(args)["map"]
            yield {
                "name": f"after-another-{name}",
                "why": f"A call with another {name} leaves nothing behind, and keeps its result.",
                "args": _written(own),
                "before": _written(
                    {key: value for key, value in encoded.items() if value != own.get(key)}
                ),
            }
