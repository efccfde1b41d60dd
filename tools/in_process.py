"""Judges a backend without a child process, for tests and tools that judge thousands of times."""

import json
from collections.abc import Callable
from typing import Any

from oarlock_conformance.cases.case import Case
from oarlock_conformance.cases.records import plain_records
from oarlock_conformance.run.backend import Backend
from oarlock_conformance.run.protocol import (
    Greeting,
    ProtocolError,
    Reply,
    read_greeting,
    read_reply,
    requests_for,
)
from oarlock_conformance.run.target import Target
from oarlock_conformance.worker.load import RECORDS
from oarlock_conformance.worker.serve import answer, greeting


def ask(backend: Any, case: Case) -> Reply:
    for request in requests_for(case):
        if (reply := _reply(backend, request)).status != "result":
            break
    return reply


class InProcess(Backend):
    """For a `Runner`. A crash would end this process too."""

    def __init__(self, backend: Any, forget: Callable[[], None]) -> None:
        """`forget` does to the backend's state what a new process would."""
        self._backend, self._forget = backend, forget
        super().__init__(Target("port"))

    def _start(self, meanwhile: object = None) -> Greeting:
        RECORDS.update(plain_records())
        return read_greeting(json.dumps(greeting(self._backend, "port")).encode())

    def kill(self) -> None:
        super().kill()
        self._forget()

    def send_once(self, case_id: str, request: dict[str, Any]) -> Reply:
        self._history.append(case_id)
        return _reply(self._backend, request)


def _reply(backend: Any, request: dict[str, Any]) -> Reply:
    try:
        return read_reply(json.dumps(answer(backend, {"id": 1, **request})).encode(), 1)
    except ProtocolError as error:  # as a run takes it
        return Reply("broken", message=str(error))
