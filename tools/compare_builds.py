"""Times the kernels beside another build of them: `python -m tools.compare_builds PACKAGE`.

PACKAGE is the other build's `oarlock` folder. Both builds run in this process, in turns and on the
same arrays, and each is given its best time. A ratio above 1 means that this build is slower.
"""

import argparse
import importlib.util
import statistics
import sys
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import oarlock
from oarlock_conformance.bench.contenders import function_of
from oarlock_conformance.bench.workloads import WORKLOADS

TURN_SECONDS = 0.002


def load_build(package: Path) -> Any:
    """Imports it as `oarlock`, which its modules require, and then puts ours back."""

    def unload() -> dict[str, Any]:
        names = [name for name in sys.modules if name.partition(".")[0] == "oarlock"]
        return {name: sys.modules.pop(name) for name in names}

    spec = importlib.util.spec_from_file_location("oarlock", package / "__init__.py")
    assert spec
    assert spec.loader
    ours = unload()
    build = sys.modules["oarlock"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(build)
    unload()
    sys.modules.update(ours)
    return build


def ones(*shape: int, dtype: str = "float32") -> Any:
    return np.ones(shape, dtype)


def picks(count: int, among: int) -> Any:
    return np.random.default_rng(0).integers(among, size=count)


# Inputs that are not contiguous, and shapes of copy that the benchmark lacks.
EXTRAS: dict[str, Callable[[], list[Any]]] = {
    "concat tiny, transposed": lambda: [[ones(4, 3).T] * 2, 0],
    "concat transposed": lambda: [[ones(1024, 1024).T] * 2, 0],
    "concat channels-last": lambda: [[ones(8, 28, 28, 64).transpose(0, 3, 1, 2)] * 2, 1],
    "concat 3 channels last": lambda: [[ones(480, 640, 3, dtype="u1").transpose(2, 0, 1)] * 2, 0],
    "concat every other column": lambda: [[ones(512, 1024)[:, ::2]] * 2, 1],
    "concat reversed": lambda: [[ones(2**18)[::-1]] * 2, 0],
    "concat columns of a table": lambda: [[*ones(65536, 8).T[:4, :, None]], 1],
    "concat 2 x [2,3], axis 1": lambda: [[ones(2, 3)] * 2, 1],
    "concat 191 x [2,3], axis 1": lambda: [[ones(2, 3)] * 191, 1],
    "concat 200 x [256,32], axis 1": lambda: [[ones(256, 32)] * 200, 1],
    "concat [65536,3] + [65536,1], axis 1": lambda: [[ones(65536, 3), ones(65536, 1)], 1],
    "concat_grad transposed": lambda: [[ones(512, 512)] * 2, ones(1024, 512).T, 1],
    "expand_v2 a column": lambda: [ones(65536, 4)[:, :1], [-1, 3]],
    "expand_v2 transposed": lambda: [ones(256, 256).T, [8, -1, -1]],
    "expand_v2_grad transposed": lambda: [ones(1024), ones(1024, 1024).T],
    "expand_v2_grad rows of 7": lambda: [ones(16384, 1), ones(16384, 7)],
    "expand_v2_grad rows of 40": lambda: [ones(4096, 1), ones(4096, 40)],
    "expand_v2_grad columns": lambda: [ones(768), ones(256, 768)],
    "expand_v2_grad by turns": lambda: [ones(16, 1, 16, 1, 4), ones(16, 4, 16, 3, 4)],
    "expand_v2_grad float16 rows": lambda: [ones(512, 1, dtype="f2"), ones(512, 512, dtype="f2")],
    "expand_v2_grad float64 rows": lambda: [ones(256, 1, dtype="f8"), ones(256, 256, dtype="f8")],
    "expand_v2_grad int32 rows": lambda: [ones(512, 1, dtype="i4"), ones(512, 256, dtype="i4")],
    "expand_v2_grad int32 columns": lambda: [ones(768, dtype="i4"), ones(256, 768, dtype="i4")],
    "gather 5000 of [50000,3]": lambda: [ones(50000, 3), picks(5000, 50000), 0],
    "gather 3000 of [20000,100]": lambda: [ones(20000, 100), picks(3000, 20000), 0],
    "gather 2048 of [50257,512]": lambda: [ones(50257, 512), picks(2048, 50257), 0],
    "gather 300 of [1000,1000], axis 1": lambda: [ones(1000, 1000), picks(300, 1000), 1],
    "slice 3 of 4 channels": lambda: [ones(720, 1280, 4, dtype="u1"), [2], [0], [3]],
    "slice a crop": lambda: [ones(16, 3, 256, 256), [2, 3], [16, 16], [240, 240]],
    "split 5 x [25200,17]": lambda: [ones(25200, 85), 5, 1],
    "split [4,512,3072] in two": lambda: [ones(4, 512, 3072), 2, 2],
    "stack 3 planes last": lambda: [[ones(720, 1280, dtype="u1") for _ in range(3)], 2],
    "stack 6 x [4000,40]": lambda: [[ones(4000, 40) for _ in range(6)], 1],
    "strided_slice mirrored": lambda: [ones(3, 500, 700), [2], [699], [-701], [-1]],
    "strided_slice every third": lambda: [ones(480000, dtype="i2"), [0], [0], [480000], [3]],
    "tile [300,7] by [2,9]": lambda: [ones(300, 7), [2, 9]],
    "transpose [1000,777]": lambda: [ones(1000, 777), [1, 0]],
    "transpose [3001,2999] uint8": lambda: [ones(3001, 2999, dtype="u1"), [1, 0]],
    "transpose [513,300] float64": lambda: [ones(513, 300, dtype="f8"), [1, 0]],
    "transpose [4,77,1280] float16": lambda: [ones(4, 77, 1280, dtype="f2"), [0, 2, 1]],
    "transpose [4,3,300,300] to channels last": lambda: [ones(4, 3, 300, 300), [0, 2, 3, 1]],
    "transpose pixel shuffle": lambda: [ones(1, 16, 2, 2, 90, 160), [0, 1, 4, 2, 5, 3]],
    "gather_tree transposed": lambda: [np.zeros((128, 256, 10), int).transpose(1, 0, 2)] * 2,
    "limit_by_capacity columns": lambda: [*ones(65536, 2, dtype="int64").T, 1],
    "limit_by_capacity tiny, reversed": lambda: [*ones(2, 32, dtype="int64")[:, ::-1], 1],
}


def workloads(keyword: str) -> Iterator[tuple[str, list[Any]]]:
    for workload in WORKLOADS:
        if keyword in (name := f"{workload.op} {workload.name}"):
            yield name, [*workload.args().values()]
    yield from ((name, make()) for name, make in EXTRAS.items() if keyword in name)


def best_times(calls: list[Callable[[], Any]], turns: int) -> list[float]:
    timers = [timeit.Timer(call) for call in calls]
    number = 1 + int(TURN_SECONDS / min(timers[0].repeat(3, 1)))
    times = [[timer.timeit(number) / number for timer in timers] for _ in range(turns)]
    return [min(column) for column in zip(*times)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("package", type=Path)
    parser.add_argument("-k", "--keyword", default="", help="only workloads with this in the name")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--turns", type=int, default=25)
    options = parser.parse_args()
    builds = [load_build(options.package), oarlock]
    ratios: dict[int, list[float]] = {threads: [] for threads in options.threads}
    print(f"{'µs there, µs here, ratio':70}", *(f"{f'threads: {n}':>26}" for n in ratios))
    for name, args in workloads(options.keyword):
        if not all(function_of(build, name.split()[0]) for build in builds):
            continue
        calls = [partial(function_of(build, name.split()[0]), *args) for build in builds]
        print(f"{name:70}", end="")
        for threads, column in ratios.items():
            for build in builds:
                build.set_num_threads(threads)
            there, here = best_times([*calls], options.turns)
            column.append(here / there)
            print(f" {there * 1e6:10.2f}{here * 1e6:10.2f}{here / there:6.2f}", end="")
        print(flush=True)
    means = map(statistics.geometric_mean, ratios.values())
    print(f"{'geometric mean':70}", *(f"{mean:26.2f}" for mean in means))


if __name__ == "__main__":
    main()
