import json
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest

from oarlock_conformance.cli import main


@pytest.fixture
def oarlock(tmp_path, monkeypatch, capsys):
    """Runs the command in a scratch folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        report = tmp_path / "report.json"
        report.unlink(missing_ok=True)
        extra = ["--json", str(report)] if arguments[0] == "check" else []
        status = main([*map(str, arguments), *extra])
        out, err = capsys.readouterr()
        content = json.loads(report.read_bytes()) if report.exists() else {"results": []}
        verdicts = {each["id"].partition("/")[2]: each["verdict"] for each in content["results"]}
        return SimpleNamespace(status=status, out=out, err=err, report=content, verdicts=verdicts)

    return run


@pytest.fixture
def trio(write):
    """Arguments that run three small cases: a result, a required refusal and a safety one."""
    table = """
        format = 1
        op = "expand_v2"

        [[case]]
        name = "valid"
        why = "Café."
        args.x = { dtype = "int64", data = [1, 2] }
        args.shape = [2, 2]
        result = { dtype = "int64", data = [[1, 2], [1, 2]] }

        [[case]]
        name = "zero"
        why = "Required."
        args.x = { dtype = "int64", data = [1] }
        args.shape = [0]
        error = "expand_v2.size_not_zero"

        [[case]]
        name = "optional"
        why = "Safety."
        level = "safety"
        args.x = { dtype = "int8", data = [7] }
        args.shape = [1]
        result = { dtype = "int8", data = [7] }
    """
    return ["--cases", write("my cases.toml", table)]


@pytest.fixture
def backend(write):
    """Writes a backend that runs one line, and then does what the kernels do."""

    def backend(line="pass", top=""):
        return write(
            "my port.py",
            f"import os, sys, time, oarlock, numpy as np\nTAKES_LOD = False\n{top}\n"
            f"def expand_v2(x, shape):\n    {line}\n    return oarlock.expand_v2(x, shape)\n",
        )

    return backend


@pytest.fixture
def start(tmp_path):
    """Starts the command as a process of its own, in the scratch folder."""
    started = []

    def start(*arguments, setup=lambda: None, **options):
        def prepare():  # a background job ignores some signals, and its children inherit that
            for number in (signal.SIGINT, signal.SIGHUP):
                signal.signal(number, signal.SIG_DFL)
            setup()

        command = [sys.executable, "-m", "oarlock_conformance", *map(str, arguments)]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        started.append(subprocess.Popen(command, cwd=tmp_path, preexec_fn=prepare, **options))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def eventually():
    def eventually(condition):
        deadline = time.monotonic() + 60
        while not condition() and time.monotonic() < deadline:
            time.sleep(0.02)
        return condition()

    return eventually
