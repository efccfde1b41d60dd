"""The pytest module that `oarlock bench` runs: one benchmark a workload, thread count and call."""

import importlib
import json
import os
import time
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import islice, product
from typing import Any

import pytest

import oarlock
import oarlock_reference
from oarlock_conformance.bench import contenders, peer_numpy
from oarlock_conformance.bench.contenders import Contender
from oarlock_conformance.bench.workloads import BENCHMARKS, WORKLOADS, Workload
from oarlock_conformance.run.compare import Difference, difference
from oarlock_conformance.run.freedoms import is_allowed
from oarlock_conformance.run.records import plain_records
from oarlock_conformance.worker.load import load_backend
from oarlock_conformance.worker.wire import arrays_in

PLAN = json.loads(os.environ["OARLOCK_BENCH_PLAN"])
PEERS = {
    name: importlib.import_module(f"oarlock_conformance.bench.peer_{name}")
    for name in PLAN["peers"]
}
OWN = {spec: load_backend(spec, plain_records()) for spec in PLAN["own"]}
VERSIONS = {"oarlock": oarlock.__version__} | {name: peer.VERSION for name, peer in PEERS.items()}
SETTLE_SECONDS = 0.05  # for the last contender's threads to stop spinning


def without_lod(result: Any) -> Any:
    """Of a LoDTensor, only the data is compared."""
    has_lod = isinstance(result, tuple) and isinstance(result[-1], list | tuple)
    return result[0] if has_lod else result


class PreparedWorkload:
    """A workload's arguments and right answer, and its contenders."""

    def __init__(self, workload: Workload) -> None:
        self.op, self.args = workload.op, workload.args()
        # The reference is too slow for most workloads, so all are checked against NumPy's idiom.
        self.expected = without_lod(next(peer_numpy.contenders(self.op, self.args, 1)).call())
        self.inputs, self.outputs = arrays_in(self.args), arrays_in(self.expected)
        self._faults: dict[tuple[str, int], Difference | None] = {}

    def contenders(self, entrant: str, threads: int) -> Iterator[Contender]:
        written = sum(array.nbytes for array in self.outputs)
        if entrant == "oarlock":
            yield from contenders.ours(self.op, self.args, self.expected, threads)
        elif entrant == "reference":
            if (
                sum(array.size for array in self.inputs + self.outputs)
                <= contenders.REFERENCE_ITEMS
            ):
                yield from contenders.plain(
                    entrant, "reference", oarlock_reference, self.op, self.args
                )
        elif entrant == "limit":
            if written >= contenders.LIMIT_BYTES:
                read = sum(array.nbytes for array in self.inputs)
                yield contenders.memory_limit(read, written, threads)
        elif entrant in PEERS:
            yield from PEERS[entrant].contenders(self.op, self.args, threads)
        else:
            getattr(OWN[entrant], "set_num_threads", lambda _: None)(threads)
            yield from contenders.plain(entrant, "own", OWN[entrant], self.op, self.args)

    def fault_in(self, contender: Contender, threads: int) -> Difference | None:
        result = contender.call()  # which also warms it up
        if contender.role == "limit":
            return None
        if (contender.name, threads) not in self._faults:  # once, not in every lap
            self._faults[contender.name, threads] = self._difference(contender, result)
        return self._faults[contender.name, threads]

    def _difference(self, contender: Contender, result: Any) -> Difference | None:
        if isinstance(self.expected, list | tuple):
            result = [contender.as_array(piece) for piece in result]
        else:
            result = contender.as_array(without_lod(result))
        allows = BENCHMARKS[self.op].allows or partial(is_allowed, self.op)
        return difference(self.expected, result, partial(allows, self.args))


@lru_cache(maxsize=1)  # only the current workload stays in memory
def prepare(workload: Workload) -> PreparedWorkload:
    return PreparedWorkload(workload)


def most_calls(entrant: str, op: str) -> int:
    benchmark = BENCHMARKS[op]
    counts = {"oarlock": 2, "numpy": len(benchmark.numpy), "torch": len(benchmark.torch)}
    return counts.get(entrant, 1)


def entries() -> Iterator[Any]:
    for workload in (WORKLOADS[i] for i in PLAN["workloads"]):
        for lap, threads in product(range(PLAN["laps"]), PLAN["threads"]):
            for entrant in ["oarlock", *OWN, *PEERS, "limit", "reference"]:
                name = f"{workload.op} {workload.name}, {threads} threads, lap {lap}, {entrant}"
                for variant in range(most_calls(entrant, workload.op)):
                    yield pytest.param(workload, threads, entrant, variant, id=f"{name} {variant}")


@pytest.mark.parametrize(("workload", "threads", "entrant", "variant"), [*entries()])
def test_speed(
    request: pytest.FixtureRequest, workload: Workload, threads: int, entrant: str, variant: int
) -> None:
    prepared = prepare(workload)
    contender = next(islice(prepared.contenders(entrant, threads), variant, None), None)
    if contender is None:
        pytest.skip("it has no such call")
    try:
        fault = prepared.fault_in(contender, threads)
    except NotImplementedError as error:
        pytest.skip(str(error))
    if fault:
        pytest.fail(f"{contender.name} is wrong, and was not timed: {fault}", pytrace=False)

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
    time.sleep(SETTLE_SECONDS)
    benchmark(contender.call)
