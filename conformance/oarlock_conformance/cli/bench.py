"""`oarlock bench`: runs the race under pytest, then prints the ratios and draws them."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import oarlock
from oarlock_conformance.bench.chart import draw
from oarlock_conformance.bench.ratios import read_races
from oarlock_conformance.bench.workloads import BENCHMARKS, WORKLOADS
from oarlock_conformance.cases.case import check_operators
from oarlock_conformance.cli.bench_tables import show
from oarlock_conformance.files import UsageError, write_text
from oarlock_conformance.run.backend import Backend
from oarlock_conformance.run.target import Target
from oarlock_conformance.worker.load import OURS

# Each peer, with the modules that it needs.
PEERS = {
    "numpy": ["numpy"],
    "torch": ["torch"],
    "paddle": ["paddle"],
    "onnxruntime": ["onnx", "onnxruntime"],
    "openvino": ["openvino"],
}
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
    threads: Sequence[int]
    laps: int
    json: Path
    chart: Path
    passed_on: Sequence[str]  # options for pytest-benchmark

    def run(self) -> int:
        plan = self._plan()
        if self.chart.suffix not in (".png", ".svg", ".pdf"):
            raise UsageError(f"{self.chart}: a chart is a .png, .svg or .pdf file")
        write_text(self.json, "")
        folder = Path(__file__).parents[1] / "bench"
        command = [sys.executable, "-m", "pytest", str(folder / "race.py"), f"--rootdir={folder}"]
        command += [*PYTEST_OPTIONS, f"--benchmark-json={self.json}", "--benchmark-save=oarlock"]
        command += self.passed_on or ["--benchmark-quiet"]  # its own tables only on request
        environment = {name: text for name, text in os.environ.items() if "PYTEST_" not in name}
        environment["OARLOCK_BENCH_PLAN"] = json.dumps(plan)
        status = subprocess.run(command, env=environment, check=False).returncode

        races = read_races(self.json) if self.json.stat().st_size else []
        if not races:
            raise UsageError(f"nothing was timed: pytest ended with status {status}")
        show(races)
        draw(races, self.chart)
        print(f"The times are in {self.json}, and the chart in {self.chart}")
        return int(status != 0)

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
        if not all(1 <= threads <= 64 for threads in self.threads):
            raise UsageError("--threads takes a number from 1 to 64")
        named = [name for name in dict.fromkeys(self.backends) if name not in OURS]
        for name in named:
            with Backend(Target(name)):  # says why, if it cannot be loaded
                pass
        installed = [name for name, modules in PEERS.items() if all(map(find_spec, modules))]
        peers = [name for name in named if name in PEERS] or installed
        return {
            "workloads": workloads,
            "laps": self.laps,
            "threads": sorted(set(self.threads or [1, oarlock.get_num_threads()])),
            "peers": list(dict.fromkeys(["numpy", *peers])),
            "own": [name for name in named if name not in PEERS],
        }
