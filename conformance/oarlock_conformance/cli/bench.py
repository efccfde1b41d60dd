"""`oarlock bench`: runs the race under pytest, then prints the ratios and draws them."""

import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import oarlock
from oarlock_conformance.bench.chart import draw
from oarlock_conformance.bench.ratios import read_races
from oarlock_conformance.bench.workloads import BENCHMARKS, WORKLOADS
from oarlock_conformance.cases.case import GRAPH, check_operators
from oarlock_conformance.cases.selection import Filter
from oarlock_conformance.cli.bench_tables import show, show_cases
from oarlock_conformance.describe import printable
from oarlock_conformance.files import UsageError, write_text
from oarlock_conformance.run.backend import Backend
from oarlock_conformance.run.judge import is_failure
from oarlock_conformance.run.runner import Runner
from oarlock_conformance.run.target import Target
from oarlock_conformance.worker.load import OURS

# Each peer, with the modules that it needs.
FRAMEWORKS = {
    "numpy": ["numpy"],
    "torch": ["torch"],
    "paddle": ["paddle"],
    "onnxruntime": ["onnx", "onnxruntime"],
    "openvino": ["openvino"],
}
SPECIALISTS = {
    "numba": ["numba"],
    "opencv": ["cv2"],
    "polars": ["polars"],
    "xnnpack": ["ai_edge_litert"],
}
PEERS = FRAMEWORKS | SPECIALISTS
PYTEST_OPTIONS = [
    *("-q", "--tb=short", "-rf", "-p", "no:cacheprovider", "--import-mode=importlib"),
    *("-c", os.devnull, "--noconftest", "--disable-warnings"),  # not the caller's pytest setup
    *("-p", "oarlock_conformance.bench.progress", "-o", "console_output_style=classic"),
    *("--benchmark-max-time=0.05", "--benchmark-min-rounds=5", "--benchmark-min-time=0.0002"),
]


@dataclass(frozen=True)
class Bench:
    backends: Sequence[str]
    ops: Sequence[str]
    keyword: str
    tables: Sequence[Path]  # whose cases are timed, in place of the workloads
    threads: Sequence[int]
    laps: int
    json: Path
    chart: Path
    passed_on: Sequence[str]  # options for pytest-benchmark

    def run(self) -> int:
        if not all(1 <= threads <= 64 for threads in self.threads):
            raise UsageError("--threads takes a number from 1 to 64")
        if self.chart.suffix not in (".png", ".svg", ".pdf"):
            raise UsageError(f"{self.chart}: a chart is a .png, .svg or .pdf file")
        plan, failed = self._plan_cases() if self.tables else (self._plan(), 0)
        plan["laps"] = self.laps
        write_text(self.json, "")
        folder = Path(__file__).parents[1] / "bench"
        module = folder / ("race_cases.py" if self.tables else "race.py")
        command = [sys.executable, "-m", "pytest", str(module), f"--rootdir={folder}"]
        command += [*PYTEST_OPTIONS, f"--benchmark-json={self.json}", "--benchmark-save=oarlock"]
        command += self.passed_on or ["--benchmark-quiet"]  # its own tables only on request
        environment = {name: text for name, text in os.environ.items() if "PYTEST_" not in name}
        with tempfile.NamedTemporaryFile("w") as file:  # a variable cannot hold thousands of ids
            json.dump(plan, file)
            file.flush()
            environment["OARLOCK_BENCH_PLAN"] = file.name
            status = subprocess.run(command, env=environment, check=False).returncode

        races = read_races(self.json) if self.json.stat().st_size else []
        if not races:
            raise UsageError(f"nothing was timed: pytest ended with status {status}")
        (show_cases if self.tables else show)(races)
        draw(races, self.chart)
        print(f"The times are in {self.json}, and the chart in {self.chart}")
        return int(status != 0 or failed != 0)

    def _plan(self) -> dict[str, object]:
        check_operators(op for op in self.ops if op not in BENCHMARKS)
        workloads = [
            i
            for i, workload in enumerate(WORKLOADS)
            if workload.op in (self.ops or [workload.op])
            and self.keyword in f"{workload.op} {workload.name}"
        ]
        if not workloads:
            raise UsageError("no workload is selected")
        named = [name for name in dict.fromkeys(self.backends) if name not in OURS]
        installed = [name for name, modules in PEERS.items() if all(map(find_spec, modules))]
        for name in named:
            if name not in SPECIALISTS:
                Backend(Target(name)).finish()  # says why, if it cannot be loaded
            elif name not in installed:
                raise UsageError(f"{name} is not installed: it needs {SPECIALISTS[name][0]}")
        peers = [name for name in named if name in PEERS] or installed
        return {
            "workloads": workloads,
            "threads": sorted(set(self.threads or [1, oarlock.get_num_threads()])),
            "peers": {
                name: "specialists." * (name in SPECIALISTS) + f"peer_{name}"
                for name in ["numpy", *peers]
            },
            "own": [name for name in named if name not in PEERS],
        }

    def _plan_cases(self) -> tuple[dict[str, object], int]:
        """A backend is timed on the valid cases that it passes. Also gives how many it fails."""
        check_operators(self.ops)
        if not (names := [name for name in dict.fromkeys(self.backends) if name != "oarlock"]):
            raise UsageError("with --cases, name the backend that is to be timed")
        chosen = Filter(self.tables, self.ops, [self.keyword], valid_only=True)
        passing: dict[str, list[str]] = defaultdict(list)
        failed = 0
        for name in names:
            with Backend(Target(name)) as backend:
                if backend.paddle:
                    raise UsageError(f"{name} is a converter, and has no kernels to time")
                cases = chosen.select(chosen.load(), backend.profile, strict=False)
                runner = Runner(backend, strict=False)
                for result in (runner.build_and_run(c) for c in cases if c.call != GRAPH):
                    if result.verdict == "pass":
                        passing[result.id].append(name)
                    else:
                        failed += is_failure(result.verdict)
                        print(printable(f"{name} is not timed on {result.id}: {result.verdict}"))
        if not passing:
            raise UsageError("no valid case passes, so there is nothing to time")
        return {
            "tables": [*map(str, self.tables)],
            "backends": names,
            "cases": dict(sorted(passing.items())),
            "threads": sorted(set(self.threads or [1])),
        }, failed
