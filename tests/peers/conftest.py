import ast
import json
import subprocess
import textwrap

import pytest

from oarlock_conformance.cases.records import plain_records
from tools.peers import ROOT, Peer

PREAMBLE = """
import json, sys
import numpy as np
from oarlock_conformance.worker.load import RECORDS, load_backend
backend = load_backend(sys.argv[1], json.load(sys.stdin))

def outcome(function, **arguments):
    try:
        function(**arguments)
    except NotImplementedError:
        return "unsupported"
    except getattr(backend, "REFUSALS", (ValueError, RuntimeError)) as error:
        return getattr(error, "category", None) or "refusal"
    except Exception as error:
        return type(error).__name__
    return "result"
"""


@pytest.fixture
def beside_adapter():
    """Runs code in a peer's environment with `backend` loaded, and gives what it last printed."""

    def run(environment, backend, code):
        command = [
            Peer("", "", environment).python,
            "-c",
            PREAMBLE + textwrap.dedent(code),
            backend,
        ]
        records = json.dumps(plain_records())
        done = subprocess.run(
            command, input=records, cwd=ROOT / "conformance", capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return ast.literal_eval(done.stdout.splitlines()[-1])

    return run
