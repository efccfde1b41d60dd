"""A backend as the runner sees it: a program that is asked cases, and restarted when it dies."""

import json
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from oarlock_conformance.cases.case import Case
from oarlock_conformance.cases.editions import first_edition
from oarlock_conformance.describe import printable
from oarlock_conformance.files import UsageError
from oarlock_conformance.run.child import Child, ChildDiedError
from oarlock_conformance.run.protocol import (
    Greeting,
    ProtocolError,
    Reply,
    read_greeting,
    read_reply,
    request_for,
)
from oarlock_conformance.run.records import plain_records
from oarlock_conformance.worker.load import OURS

GREETING_TIMEOUT = 120.0  # a framework's first import can take this long
DEFAULT_TIMEOUT = 30.0
EXIT_GRACE = 2.0  # for a backend to flush its own logs and coverage


@dataclass(frozen=True)
class Target:
    """Which backend to run and how: either `backend`, perhaps under `python`, or `command`."""

    backend: str = ""
    python: str | None = None
    command: str | None = None
    profile: str | None = None
    timeout: float = DEFAULT_TIMEOUT

    @property
    def is_ours(self) -> bool:
        return self.backend in (*OURS, *OURS.values())

    def argv(self) -> list[str]:
        if self.command is not None:
            if not (words := shlex.split(self.command)):
                raise ValueError("the command is empty")
            return words
        start = Path(__file__).parents[1] / "worker" / "start.py"
        return [self.python or sys.executable, "-u", str(start), self.backend, self.profile or ""]

    def introduction(self) -> bytes:
        """What our own worker reads before it greets. Another program speaks first."""
        return b"" if self.command is not None else json.dumps(plain_records()).encode() + b"\n"

    def arguments(self) -> list[str]:
        """What names this target on the command line."""
        words = [self.backend] if self.command is None else ["--command", self.command]
        words += ["--python", self.python] if self.python else []
        words += ["--profile", self.profile] if self.profile else []
        return words + (["--timeout", f"{self.timeout:g}"] * (self.timeout != DEFAULT_TIMEOUT))


class Backend:
    def __init__(self, target: Target) -> None:
        self.target = target
        self._child: Child | None = None
        self._asked = 0
        self._cannot_restart = ""
        self.greeting = self._start()
        self.name = printable(target.backend or self.greeting.name)
        self.profile = target.profile or self.greeting.profile

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        self.close(0 if error_type else EXIT_GRACE)

    def close(self, grace: float = 0) -> None:
        child, self._child = self._child, None
        if child:
            child.close(grace)

    def why_unsupported(self, op: str, call: str) -> str | None:
        """The reason that this call is not sent to the backend, if there is one."""
        if op in self.greeting.unsupported:
            return self.greeting.unsupported[op]
        # An older backend's run_op refuses a newer operator, which would pass its error cases.
        needed = op if call == "run_op" and first_edition(op) > 1 else call
        for function in (needed, call):
            if function not in self.greeting.operators:
                return (
                    f"the backend does not have {'this operator' if function == op else function}"
                )
        return None

    def ask(self, case: Case) -> Reply:
        if reason := self.why_unsupported(case.op, case.call):
            return Reply("unsupported", message=reason)
        if not self._child and not self._cannot_restart:
            try:
                self._start()
            except UsageError as error:
                self._cannot_restart = str(error)
        if not self._child:
            return Reply("broken", message=self._cannot_restart)
        self._asked += 1
        request = json.dumps(request_for(case, self._asked)).encode() + b"\n"
        try:
            return read_reply(self._child.exchange(request, self.target.timeout), self._asked)
        except ChildDiedError as error:
            return Reply("crash", message=self._give_up(error))
        except TimeoutError as error:
            return Reply("timeout", message=self._give_up(error))
        except ProtocolError as error:
            return Reply("broken", message=self._give_up(error))

    def _start(self) -> Greeting:
        try:
            self._child = Child(self.target.argv())
            return read_greeting(self._child.exchange(self.target.introduction(), GREETING_TIMEOUT))
        except (OSError, ValueError, ChildDiedError, ProtocolError) as error:
            name = self.target.backend or self.target.command
            raise UsageError(f"{name} cannot start: {self._give_up(error)}") from None

    def _give_up(self, error: Exception) -> str:
        output = self._child.output if self._child else ""
        self.close()
        return f"{error}. Its last output:\n{output}" if output else str(error)
