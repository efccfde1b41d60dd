"""The fuzzer's cases, for tests and tools. Generating is slow, so they are kept in build/."""

import hashlib
import os
import pickle
from functools import cache
from importlib.metadata import version
from pathlib import Path

from hypothesis.internal.conjecture import providers

import oarlock_conformance
import oarlock_reference
from oarlock_conformance.cases.case import Case
from oarlock_conformance.fuzz.generate import cases_of, for_each_case
from oarlock_conformance.worker.layouts import LAYOUTS

KEPT = Path(__file__).parents[1] / "build" / "generated"

# Hypothesis draws constants from whichever of a checkout's modules are imported, so what a seed
# gave would depend on the order of the tests. It has no setting for this.
vars(providers)["is_local_module_file"] = lambda path: False


@cache
def generated_cases(
    op: str, examples: int = 200, seed: int = 0, layouts: tuple[str, ...] = (*LAYOUTS,)
) -> list[Case]:
    file = KEPT / _digest_of_sources() / "-".join(map(str, [op, examples, seed, *layouts]))
    cases: list[Case] = []
    if file.exists():
        cases = pickle.loads(file.read_bytes())
    else:
        for_each_case(cases_of(op, layouts), cases.append, seed, examples)
        file.parent.mkdir(parents=True, exist_ok=True)
        scratch = file.with_suffix(f".{os.getpid()}")  # another process may read the file meanwhile
        scratch.write_bytes(pickle.dumps(cases))
        scratch.replace(file)
    return cases


@cache
def _digest_of_sources() -> str:
    digest = hashlib.sha256(f"{version('hypothesis')} {version('numpy')}".encode())
    for package in (oarlock_reference, oarlock_conformance):
        for source in sorted(Path(package.__path__[0]).rglob("*.py")):
            digest.update(source.read_bytes())
    return digest.hexdigest()[:16]
