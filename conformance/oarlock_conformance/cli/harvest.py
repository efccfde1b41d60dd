"""`oarlock harvest`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from oarlock_conformance.files import UsageError


@dataclass(frozen=True)
class Harvest:
    model: Path
    params: Path | None
    inputs: Sequence[str]
    python: str
    timeout: float
    save: Path

    def run(self) -> int:
        raise UsageError("this build cannot harvest a model yet")
