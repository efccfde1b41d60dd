"""The pytest module that `oarlock bench --cases` runs: one benchmark a case and backend."""

import json
import os
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import product
from pathlib import Path
from typing import Any

import pytest

import oarlock
from oarlock_conformance.cases.case import Case, Outline
from oarlock_conformance.cases.records import plain_records
from oarlock_conformance.cases.selection import Filter
from oarlock_conformance.worker.load import load_backend
from oarlock_conformance.worker.wire import decode

PLAN = json.loads(Path(os.environ["OARLOCK_BENCH_PLAN"]).read_bytes())
OUTLINES = {each.id: each for each in Filter([*map(Path, PLAN["tables"])]).load()}
BACKENDS = {spec: load_backend(spec, plain_records()) for spec in PLAN["backends"]}


@lru_cache(maxsize=1)
def built(case_id: str) -> Case:
    return OUTLINES[case_id].build()


def entries() -> Iterator[Any]:
    for case_id, passing in PLAN["cases"].items():
        for lap, threads, name in product(range(PLAN["laps"]), PLAN["threads"], ["", *passing]):
            title = f"{case_id}, {threads} threads, lap {lap}, {name or 'oarlock'}"
            yield pytest.param(OUTLINES[case_id], threads, name, id=title)


@pytest.mark.filterwarnings("ignore")  # recording one would add to a call's time
@pytest.mark.parametrize(("workload", "threads", "name"), [*entries()])
def test_speed(benchmark: Any, workload: Outline, threads: int, name: str) -> None:
    """With no name, it times our kernel under a profile that takes the call."""
    case, backend = built(workload.id), BACKENDS.get(name, oarlock)
    getattr(backend, "set_num_threads", lambda _: None)(threads)
    if not name:
        valid = next(label for label, each in case.expect.items() if not each.outcomes[0].error)
        backend = oarlock if valid == "original" else oarlock.for_profile(valid)
    benchmark.group, benchmark.params = f"{case.id}, {threads} threads", None
    benchmark.extra_info.update(
        op=case.op,
        workload=case.id.partition("/")[2],
        threads=threads,
        contender=name or "oarlock",
        role="peer" if name else "ours",
    )
    benchmark(partial(getattr(backend, case.call), **decode({"map": case.args})))
