"""The pytest module that `oarlock bench` runs: one benchmark a workload, thread count and call."""

import importlib
import json
import math
import os
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import oarlock
import oarlock_reference
from oarlock_conformance.bench import contenders, peer_numpy
from oarlock_conformance.bench.contenders import Contender, without_lod
from oarlock_conformance.bench.ratios import RIVALS
from oarlock_conformance.bench.workloads import BENCHMARKS, WORKLOADS, Workload
from oarlock_conformance.cases.records import plain_records
from oarlock_conformance.run.compare import difference
from oarlock_conformance.run.freedoms import is_allowed
from oarlock_conformance.worker.load import load_backend
from oarlock_conformance.worker.wire import arrays_in
from oarlock_reference.catalogue import OPERATORS

PLAN = json.loads(Path(os.environ["OARLOCK_BENCH_PLAN"]).read_bytes())
PEERS = {
    name: importlib.import_module(f"oarlock_conformance.bench.{module}")
    for name, module in PLAN["peers"].items()
}
OWN = {spec: load_backend(spec, plain_records()) for spec in PLAN["own"]}
VERSIONS = {"oarlock": oarlock.__version__} | {name: peer.VERSION for name, peer in PEERS.items()}
REFERENCE_ITEMS = 20_000  # the most that the reference is given
# A rival that twice takes this long, and this many times the fastest one's time, gets one round.
SLOW_SECONDS, FAR_BEHIND = 0.005, 3
NAP_SECONDS, MOST_NAPS = 0.005, 50


class PreparedWorkload:
    """A workload's arguments and right answer, and its contenders."""

    def __init__(self, workload: Workload) -> None:
        self.op, self.args = workload.op, workload.args()
        # The reference is too slow for most workloads, so all are checked against NumPy's idiom.
        idiom = peer_numpy.contender(self.op, peer_numpy.ways(self.op)[0], self.args, 1)
        self.expected = without_lod(idiom.call())
        self.fastest_peer: dict[int, float] = defaultdict(lambda: math.inf)  # by thread count
        self._inputs = arrays_in(self.args)
        self._faults: dict[tuple[str, int], str | None] = {}

    def contender(self, entrant: str, way: str, threads: int) -> Contender:
        if entrant == "oarlock":
            return contenders.ours(self.op, self.args, threads)
        if entrant == "copy":
            return Contender("plain copy", "copy", self.expected.copy)
        if entrant == "reference":
            if sum(array.size for array in arrays_in([self.args, self.expected])) > REFERENCE_ITEMS:
                raise NotImplementedError("it would take too long")
            return contenders.plain(entrant, "reference", oarlock_reference, self.op, self.args)
        if entrant in PEERS:
            peer: Contender = PEERS[entrant].contender(self.op, way, self.args, threads)
            return peer
        getattr(OWN[entrant], "set_num_threads", lambda _: None)(threads)
        return contenders.plain(entrant, "own", OWN[entrant], self.op, self.args)

    def fault_in(self, result: Any, contender: Contender, threads: int) -> str | None:
        if (contender.name, threads) not in self._faults:  # once, not in every lap
            self._faults[contender.name, threads] = self._fault(contender, result)
        return self._faults[contender.name, threads]

    def _fault(self, contender: Contender, result: Any) -> str | None:
        result = contender.as_arrays(result)
        pairs = product(arrays_in(result), self._inputs)
        if contender.role != "own" and any(np.may_share_memory(*pair) for pair in pairs):
            return "its result is a view of an input"
        if is_identical(self.expected, result):
            return None
        freedom = partial(is_allowed, self.op) if self.op in OPERATORS else None
        allows = BENCHMARKS[self.op].allows or freedom
        found = difference(self.expected, result, allows and partial(allows, self.args))
        return found.text if found else None


def is_identical(expected: Any, actual: Any) -> bool:
    """Two tensors, bit for bit, without the copies that `difference` makes of them."""
    if not isinstance(expected, np.ndarray) or not isinstance(actual, np.ndarray):
        return False
    bits = f"u{expected.itemsize}"
    return actual.dtype == expected.dtype and np.array_equal(expected.view(bits), actual.view(bits))


def timed_call(contender: Contender) -> tuple[Any, float]:
    start = time.perf_counter()
    return contender.call(), time.perf_counter() - start


@lru_cache(maxsize=1)  # only the current workload stays in memory
def prepare(workload: Workload) -> PreparedWorkload:
    return PreparedWorkload(workload)


def settle() -> None:
    """Waits for the last contender's threads to stop spinning."""
    for _ in range(MOST_NAPS):
        used = time.process_time()
        time.sleep(NAP_SECONDS)
        if time.process_time() - used < NAP_SECONDS / 5:
            return


def ways_by_entrant(op: str) -> dict[str, list[str]]:
    peers = {name: peer.ways(op) for name, peer in PEERS.items()}
    rivals = {"copy": [""]} if BENCHMARKS[op].only_copies else peers
    return {name: [""] for name in ("oarlock", *OWN)} | rivals | {"reference": [""]}


def entries() -> Iterator[Any]:
    """`--benchmark-compare` finds a stored time by its id."""
    for workload in (WORKLOADS[i] for i in PLAN["workloads"]):
        for lap, threads in product(range(PLAN["laps"]), PLAN["threads"]):
            for entrant, ways in ways_by_entrant(workload.op).items():
                name = f"{workload.op} {workload.name}, {threads} threads, lap {lap}, {entrant}"
                for number, way in enumerate(ways):
                    yield pytest.param(workload, threads, entrant, way, id=f"{name} {number}")


@pytest.mark.filterwarnings("ignore")  # recording one would add to a call's time
@pytest.mark.parametrize(("workload", "threads", "entrant", "way"), [*entries()])
def test_speed(
    request: pytest.FixtureRequest, workload: Workload, threads: int, entrant: str, way: str
) -> None:
    prepared = prepare(workload)
    try:
        contender = prepared.contender(entrant, way, threads)
        settle()
        result, first_seconds = timed_call(contender)  # which also warms it up
    except NotImplementedError as error:
        pytest.skip(str(error))
    if fault := prepared.fault_in(result, contender, threads):
        pytest.fail(f"{contender.name} is wrong, and was not timed: {fault}", pytrace=False)
    del result  # as a caller in a loop would

    benchmark = request.getfixturevalue("benchmark")
    benchmark.group = f"{workload.op} {workload.name}, {threads} threads"
    benchmark.params = None
    benchmark.extra_info.update(
        op=workload.op,
        workload=workload.name,
        threads=threads,
        contender=contender.name,
        role=contender.role,
        versions=VERSIONS,
    )
    seconds = min(first_seconds, timed_call(contender)[1])
    is_far_behind = seconds > max(SLOW_SECONDS, FAR_BEHIND * prepared.fastest_peer[threads])
    if is_far_behind and contender.role not in ("ours", "own"):
        benchmark.pedantic(contender.call)
    else:
        benchmark(contender.call)
    if contender.role in RIVALS:
        prepared.fastest_peer[threads] = min(seconds, prepared.fastest_peer[threads])
