"""Which backend to run, and how it is started."""

import json
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

from oarlock_conformance.cases.records import plain_records
from oarlock_conformance.worker.load import OURS

DEFAULT_TIMEOUT = 30.0


@dataclass(frozen=True)
class Target:
    """Which backend to run and how: either `backend`, perhaps under `python`, or `command`."""

    backend: str = ""
    python: str | None = None
    command: str | None = None
    profile: str | None = None
    timeout: float = DEFAULT_TIMEOUT
    paddle_python: str | None = None  # saves a converter's models, if `python` is not to
    forms: tuple[str, ...] = ()  # the only ones to try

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

    def arguments(self, usual_timeout: float = DEFAULT_TIMEOUT) -> list[str]:
        """What names this target on the command line."""
        words = [self.backend] if self.command is None else ["--command", self.command]
        words += ["--python", self.python] if self.python else []
        words += ["--paddle-python", self.paddle_python] if self.paddle_python else []
        words += [word for form in self.forms for word in ("--form", form)]
        words += ["--profile", self.profile] if self.profile else []
        return words + (["--timeout", f"{self.timeout:g}"] * (self.timeout != usual_timeout))
