"""Who races: each entrant turns a workload into a call that is ready to be timed.

A `peer_NAME` module has `VERSION`, `ways(op)` to label its ways of computing an operator, and
`contender(op, way, args, threads)`, which raises NotImplementedError if this release cannot.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np

import oarlock
from oarlock_conformance.bench.record import Args
from oarlock_conformance.bench.workloads import BENCHMARKS

# A peer is a framework, and a recycling one writes each result into the memory of its last. A
# specialist is any other library that a user might turn to for speed.
Role = Literal["ours", "reference", "copy", "peer", "recycling peer", "specialist", "own"]


class Contender(NamedTuple):
    name: str
    role: Role
    call: Callable[[], Any]
    # Untimed, for checking the result. What shares an input's memory must still do so afterwards.
    as_arrays: Callable[[Any], Any] = lambda result: map_tensors(np.asarray, result)


def map_tensors(convert: Callable[[Any], Any], result: Any) -> Any:
    """Over one tensor, or a list of them."""
    result = without_lod(result)
    return [*map(convert, result)] if isinstance(result, list | tuple) else convert(result)


def without_lod(result: Any) -> Any:
    """Of a LoDTensor, only the data is compared."""
    has_lod = isinstance(result, tuple) and isinstance(result[-1], list | tuple)
    return result[0] if has_lod else result


def function_of(backend: Any, op: str) -> Any:
    chain = BENCHMARKS[op].chain
    return chain(backend) if chain else getattr(backend, op, None)


def ours(op: str, args: Args, threads: int) -> Contender:
    oarlock.set_num_threads(threads)
    return Contender("oarlock", "ours", partial(function_of(oarlock, op), *args.values()))


def plain(name: str, role: Role, backend: Any, op: str, args: Args) -> Contender:
    """A backend as `oarlock check` calls it."""
    if not (function := function_of(backend, op)):
        raise NotImplementedError(f"it has no {op}")
    keywords = {keyword: _with_lod_as_lists(value) for keyword, value in args.items()}
    return Contender(name, role, partial(function, **keywords))


def _with_lod_as_lists(value: Any) -> Any:
    if isinstance(value, tuple):
        return value[0], [level.tolist() for level in value[1]]
    return value
