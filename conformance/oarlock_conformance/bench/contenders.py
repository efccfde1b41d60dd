"""Who races: each entrant turns a workload into calls that are ready to be timed."""

import inspect
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any, Literal, NamedTuple

import numpy as np

import oarlock
from oarlock_conformance.bench.record import Args
from oarlock_conformance.bench.workloads import BENCHMARKS

Role = Literal["ours", "ours, out=", "reference", "limit", "peer", "recycling peer", "own"]
REFERENCE_ITEMS = 20_000  # the most that the reference is given
LIMIT_BYTES = 8_000_000  # from here on, a call's cost is that of its memory traffic


class Contender(NamedTuple):
    """A recycling peer reuses its output memory, so it is compared with our `out=`."""

    name: str
    role: Role
    call: Callable[[], Any]
    as_array: Callable[[Any], Any] = np.asarray  # untimed, for checking the result


def function_of(backend: Any, op: str) -> Any:
    chain = BENCHMARKS[op].chain
    return chain(backend) if chain else getattr(backend, op, None)


def takes_out(function: Callable[..., Any]) -> bool:
    return "out" in inspect.signature(function).parameters


def ours(op: str, args: Args, expected: Any, threads: int) -> Iterator[Contender]:
    oarlock.set_num_threads(threads)
    function, values = function_of(oarlock, op), list(args.values())
    yield Contender("oarlock", "ours", partial(function, *values))
    if takes_out(function):
        out = np.empty(expected.shape, expected.dtype)
        yield Contender("oarlock out=", "ours, out=", partial(function, *values, out=out))


def plain(name: str, role: Role, backend: Any, op: str, args: Args) -> Iterator[Contender]:
    """A backend as `oarlock check` calls it."""
    if function := function_of(backend, op):
        keywords = {keyword: _with_lod_as_lists(value) for keyword, value in args.items()}
        yield Contender(name, role, partial(function, **keywords))


def _with_lod_as_lists(value: Any) -> Any:
    if isinstance(value, tuple):
        return value[0], [level.tolist() for level in value[1]]
    return value


def memory_limit(read: int, written: int, threads: int) -> Contender:
    """NumPy copying as many of the result's bytes as the inputs have, and filling the rest."""
    source, target = np.ones(min(read, written), np.uint8), np.ones(written, np.uint8)
    shares = [
        np.array_split(whole, threads)
        for whole in (source, target[: len(source)], target[len(source) :])
    ]

    def write(part: int) -> None:
        np.copyto(shares[1][part], shares[0][part])
        np.copyto(shares[2][part], 7)

    def call() -> None:
        others = [_pool().submit(write, part) for part in range(1, threads)]
        write(0)
        for other in others:
            other.result()

    return Contender("memory limit", "limit", call)


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(64)
