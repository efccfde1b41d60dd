"""The real backends: where each runs, and its known-failure file. tools/build-peers makes them."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).parents[1]
TIMEOUT = 120  # OpenVINO compiles thousands of inputs slowly, and a busy machine must not fail it


class Peer(NamedTuple):
    name: str
    backend: str
    environment: str = "current"
    claims_paddle: bool = True  # so that its failures are bugs, and not differences

    @property
    def python(self) -> Path:
        return ROOT / ".peers" / self.environment / "bin" / "python"

    @property
    def known(self) -> Path:
        return ROOT / "peers" / "known" / f"{self.name}.toml"

    def check(self, *options: str) -> Any:
        """The JSON report of `oarlock check` with these options."""
        with tempfile.TemporaryDirectory() as folder:
            report = Path(folder, "report.json")
            command = [sys.executable, "-m", "oarlock_conformance", "check", self.backend]
            command += ["--python", str(self.python), "--json", str(report)]
            command += ["--timeout", str(TIMEOUT), *options]
            run = subprocess.run(command, capture_output=True, text=True, check=False)
            if not report.exists():
                raise RuntimeError(run.stderr)
            return json.loads(report.read_bytes())


PEERS = [
    Peer("paddle-2.6", "paddle", "paddle-2.6"),
    Peer("paddle-3.3", "paddle"),
    Peer("paddle-openvino", "paddle-openvino"),
    Peer("paddle-onnx", "paddle-onnx"),
    Peer("openvino", "openvino", claims_paddle=False),
    Peer("onnxruntime", "onnxruntime", claims_paddle=False),
    Peer("torch", "torch", claims_paddle=False),
    Peer("numpy", "numpy", claims_paddle=False),
]
