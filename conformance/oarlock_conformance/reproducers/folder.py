"""Writes the scripts of a run in place of an earlier run's, and leaves any other file alone."""

import hashlib
import itertools
import os
import re
from collections.abc import Sequence
from pathlib import Path

from oarlock_conformance.files import UsageError, write_text, writing
from oarlock_conformance.run.results import Fault

SEAL = "# A later run replaces this script, unless it no longer has the digest "
# Each one, or why there is none, by its fault's backend and smallest case.
Scripts = dict[tuple[str, str], str | UsageError]


def write_scripts(folder: Path, faults: Sequence[Fault], scripts: Scripts) -> None:
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        replaceable = set(filter(_is_untouched, folder.glob("[0-9]*.py")))
        for number, fault in enumerate(faults, 1):
            if isinstance(text := scripts.get((fault.backend, fault.cases[0])), str):
                name = re.sub(r"[^A-Za-z0-9]+", "_", fault.cases[0]).strip("_")[:80]
                endings = itertools.chain([""], (f"_{count}" for count in itertools.count(2)))
                paths = (folder / f"{number:02}_{name}{ending}.py" for ending in endings)
                path = next(p for p in paths if p in replaceable or not os.path.lexists(p))
                write_text(path, _sealed(text))
                replaceable.discard(path)
                fault.reproducer = str(path)
        for path in replaceable:
            path.unlink()
    if errors := [str(each) for each in scripts.values() if isinstance(each, UsageError)]:
        raise UsageError("\n".join(errors))


def _sealed(text: str) -> str:
    return f"{text}\n{SEAL}{hashlib.sha256(text.encode()).hexdigest()[:8]}.\n"


def _is_untouched(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    text = path.read_text("utf-8", "replace")
    return _sealed(text.rpartition(f"\n{SEAL}")[0]) == text
