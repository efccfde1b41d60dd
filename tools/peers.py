"""The real backends: where each runs, and its known-failure file. tools/build-peers makes them.

`python -m tools.peers [NAME...]` holds each to that file, on every case, and saves its report
for `tools.results_page`.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from oarlock_conformance.cases.editions import built_in_ids
from oarlock_conformance.cases.selection import Filter, up_to_edition
from oarlock_conformance.faults.grouping import faults_in
from oarlock_conformance.reproducers.folder import Scripts, write_scripts
from oarlock_conformance.reproducers.script import script_for
from oarlock_conformance.run.backend import Backend
from oarlock_conformance.run.judge import is_failure
from oarlock_conformance.run.known import Known
from oarlock_conformance.run.known_file import read_known
from oarlock_conformance.run.results import Fault, Report, Result
from oarlock_conformance.run.runner import Runner
from oarlock_conformance.run.target import Target
from tools.forking import forking_python

ROOT = Path(__file__).parents[1]
TIMEOUT = 120  # OpenVINO compiles thousands of inputs slowly, and a busy machine must not fail it

CHECK_TOO_LITTLE = ("paddle", "paddle-inference", "paddle-openvino", "openvino")
SLOW_IMPORTS = {
    "paddle": ["paddle"],
    "paddle-inference": ["paddle"],
    "paddle-onnx": ["onnx", "paddle2onnx"],
}


class Peer(NamedTuple):
    name: str
    backend: str
    environment: str = "current"
    claims_paddle: bool = True  # so that its failures are bugs, and not differences
    is_converter: bool = False

    @property
    def python(self) -> Path:
        return ROOT / ".peers" / self.environment / "bin" / "python"

    @property
    def known(self) -> Path:
        return ROOT / "peers" / "known" / f"{self.name}.toml"

    @property
    def target(self) -> Target:
        return Target(self.backend, str(self.python), timeout=TIMEOUT)

    @property
    def report(self) -> Path:
        return ROOT / ".peers" / "reports" / f"{self.name}.json"

    @contextmanager
    def forking_target(self) -> Iterator[Target]:
        """One whose processes start at once, however often a case ends them."""
        with ExitStack() as servers:
            target = self.target
            if modules := SLOW_IMPORTS.get(self.backend):
                python = servers.enter_context(forking_python(self.python, *modules))
                target = replace(target, python=python)
            if self.claims_paddle:  # which saves models in a process of its own
                python = servers.enter_context(forking_python(self.python, "paddle"))
                target = replace(target, paddle_python=python)
            yield target

    def command(self, target: Target, *options: str) -> list[str]:
        command = [sys.executable, "-m", "oarlock_conformance", "check", self.backend]
        command += ["--python", str(target.python), "--timeout", str(TIMEOUT)]
        command += ["--paddle-python", target.paddle_python] if target.paddle_python else []
        return [*command, *options]

    def check_all(self) -> bool:
        """Whether every case ends as the known-failure file says."""
        self.report.parent.mkdir(exist_ok=True)
        self.report.unlink(missing_ok=True)
        options = "--known", str(self.known), "--json", str(self.report)
        with self.forking_target() as target:
            status = subprocess.call(self.command(target, *options))
        return status == 0 or (status == 1 and not self.saved_report().fails)

    def saved_report(self) -> Report:
        report = msgspec.json.decode(self.report.read_bytes(), type=Report)
        for place, result in enumerate(report.results):
            if self.is_victim(result):
                print(f"{self.name}: {result.id} died of an earlier case, so it is run alone")
                [report.results[place]], problems = self.judged(self.target, result.id.__eq__)
                report.problems += problems
        return report

    def is_victim(self, result: Result) -> bool:
        """Of a damaged heap. Which case that hits differs by run, so no file can list it."""
        is_unrepeated = result.verdict == "crash" and result.alone is not None
        return self.backend in CHECK_TOO_LITTLE and is_unrepeated and result.fails_run

    def check(self, *options: str) -> Any:
        """The JSON report of `oarlock check` with these options."""
        with tempfile.TemporaryDirectory() as folder:
            report = Path(folder, "report.json")
            command = self.command(self.target, "--json", str(report), *options)
            run = subprocess.run(command, capture_output=True, text=True, check=False)
            if not report.exists():
                raise RuntimeError(run.stderr)
            return json.loads(report.read_bytes())

    def judged(
        self, target: Target, is_chosen: Callable[[str], bool]
    ) -> tuple[list[Result], list[str]]:
        """Its results against its known failures, and the problems of the run as a whole.

        These frameworks damage their own heaps on some bad input. So a process ends after each case
        in which one lets such input through, and no later case can suffer from it.
        """
        known, results = read_known(self.known), []
        with Backend(target) as backend:
            outlines = Filter().select(
                Filter().load(), backend.profile, False, backend.takes_graphs
            )
            problems = known.missing_from(built_in_ids())
            runner = Runner(backend, strict=False)
            for outline in up_to_edition(outlines, known.edition):
                if is_chosen(outline.id):
                    known.mark(result := runner.build_and_run(outline))
                    results.append(result)
                    if self._may_have_damaged_its_heap(result, known):
                        backend.close()
            shutdown = backend.finish()
        return results, problems + ([shutdown.text] if shutdown else [])

    def write_reproducers(self, results: list[Result], folder: Path) -> list[Fault]:
        faults, cases = faults_in(results), {case.id: case for case in Filter().load()}
        with Backend(self.target) as backend:
            runner = Runner(backend, strict=False)
            scripts: Scripts = {
                (fault.backend, fault.cases[0]): script_for(
                    fault, runner, lambda id_: cases[id_].build()
                )
                for fault in faults
            }
        write_scripts(folder, faults, scripts)
        return faults

    def _may_have_damaged_its_heap(self, result: Result, known: Known) -> bool:
        listed = known.expected(result)
        varies = listed is not None and len(listed.verdicts) > 1
        lets_through = result.rule is not None and result.reply in ("result", "broken")
        is_unsafe = result.level == "safety" and is_failure(result.verdict)
        return self.backend in CHECK_TOO_LITTLE and (varies or lets_through or is_unsafe)


PEERS = [
    Peer("paddle-2.6", "paddle", "paddle-2.6"),
    Peer("paddle-3.3", "paddle"),
    Peer("paddle-openvino", "paddle-openvino", is_converter=True),
    Peer("paddle-onnx", "paddle-onnx", is_converter=True),
    Peer("paddle-inference", "paddle-inference", is_converter=True),
    Peer("openvino", "openvino", claims_paddle=False),
    Peer("onnxruntime", "onnxruntime", claims_paddle=False),
    Peer("torch", "torch", claims_paddle=False),
    Peer("numpy", "numpy", claims_paddle=False),
]


def named(names: list[str]) -> list[Peer]:
    """All of them, if none is named."""
    by_name = {peer.name: peer for peer in PEERS}
    if unknown := [name for name in names if name not in by_name]:
        sys.exit(f"there is no peer {unknown[0]}; choose from {', '.join(by_name)}")
    return [by_name[name] for name in names or by_name]


def main() -> None:
    with ThreadPoolExecutor(2) as pool:
        passes = list(pool.map(Peer.check_all, named(sys.argv[1:])))
    sys.exit(not all(passes))


if __name__ == "__main__":
    main()
