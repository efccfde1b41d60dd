"""Judges a backend without a child process, for tests and tools that judge thousands of times."""

import json
from typing import Any

from oarlock_conformance.cases.case import Case
from oarlock_conformance.run.protocol import Reply, read_reply, request_for
from oarlock_conformance.worker.serve import answer


def ask(backend: Any, case: Case) -> Reply:
    return read_reply(json.dumps(answer(backend, {"id": 1, **request_for(case)})).encode(), 1)
