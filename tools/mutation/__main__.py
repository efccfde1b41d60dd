"""Runs the tables against every mutant and faulty port. Fails on any unexplained survivor."""

import importlib
import multiprocessing
import resource
import signal
import sys
import tomllib
import warnings
from collections import Counter
from collections.abc import Iterable
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, SimpleNamespace
from typing import Any

from msgspec.structs import replace

import oarlock_reference
from oarlock_conformance.cases.case import Case
from oarlock_conformance.cases.tables import built_in_cases
from oarlock_conformance.run.judge import judge
from oarlock_conformance.run.protocol import Reply
from oarlock_reference.catalogue import OPERATORS
from tools.in_process import ask, generated_cases
from tools.mutation.mutants import Mutant, mutants_of
from tools.mutation.ports import ports

REFERENCE = Path(oarlock_reference.__file__).parent
NO_LOGIC = ("__init__", "_rules", "_profiles")
CASE_SECONDS = 20
AUDIT_EXAMPLES = 300  # an operator

TABLES = sorted(
    (case for case in built_in_cases() if not case.large), key=lambda c: len(str(c.expect))
)
AUDIT = [case for op in OPERATORS for case in generated_cases(op, AUDIT_EXAMPLES)]
MUTANTS = [
    mutant
    for path in sorted(REFERENCE.glob("*.py"))
    if path.stem not in NO_LOGIC
    for mutant in mutants_of(path)
    if "".join(sys.argv[1:]) in mutant.id
]


def fails_plainly(case: Case, profile: str, reply: Reply) -> bool:
    """By results and refusals alone, with no rule id or category to help."""
    bare = replace(reply, rule=None, category=None)
    return not case.own_api and judge(case, profile, bare, strict=False).verdict != "pass"


def load(mutant: Mutant) -> Any:
    """A second copy of the reference with the mutant in it. Only for a process that is to end."""
    original = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        is_mutated = Path(loader.path) == mutant.path
        return compile(mutant.tree, loader.path, "exec") if is_mutated else original(loader, name)

    SourceFileLoader.get_code = get_code  # type: ignore[assignment, method-assign]
    for name in [name for name in sys.modules if name.startswith("oarlock_reference")]:
        del sys.modules[name]
    return importlib.import_module("oarlock_reference")


def replies(
    reference: Any, cases: Iterable[Case], module: str
) -> Iterable[tuple[Case, str, Reply]]:
    backends = {profile: reference.for_profile(profile) for profile in oarlock_reference.PROFILES}
    backends["original"] = reference
    for case in cases:
        if (module in OPERATORS and case.op != module) or module == "run_op" != case.call:
            continue
        if module == "joining" and case.op not in ("concat", "concat_grad"):
            continue
        for profile in case.expect:
            if profile == "original" or module in ("expand_v2", "gather_tree", "run_op"):
                signal.alarm(CASE_SECONDS)
                yield case, profile, ask(backends[profile], case)


def time_out(*_: object) -> None:
    raise TimeoutError


def fate_of(index: int) -> str:
    mutant = MUTANTS[index]
    signal.signal(signal.SIGALRM, time_out)
    resource.setrlimit(resource.RLIMIT_AS, (2**32, 2**32))
    reference, module, fate = load(mutant), mutant.path.stem.lstrip("_"), "survived"
    for case, profile, reply in replies(reference, TABLES, module):
        if fails_plainly(case, profile, reply):
            return "caught"
        if judge(case, profile, reply, strict=True).verdict != "pass":
            fate = "caught under --strict"
    # Had a plain judge any way to tell? Generated inputs say so, and then the tables lack a case.
    for case, profile, reply in replies(reference, AUDIT, module):
        if fails_plainly(case, profile, reply):
            return f"missed: fuzzing tells it apart, under {profile}, by {case.args}"[:600]
    return fate


def main() -> int:
    warnings.simplefilter("ignore")
    equivalent = tomllib.loads(Path(__file__).with_name("equivalent.toml").read_text("utf-8"))
    excused = {id_: group["kind"] for group in equivalent["group"] for id_ in group["mutants"]}
    counts, problems = Counter[str](), []
    with multiprocessing.get_context("fork").Pool(maxtasksperchild=1) as pool:
        for mutant, fate in zip(MUTANTS, pool.imap(fate_of, range(len(MUTANTS)))):
            if fate == "survived" and mutant.id in excused:
                fate = excused[mutant.id]
            elif not fate.startswith("caught") or mutant.id in excused:
                problems.append(f"{fate}{', but listed' * (mutant.id in excused)}: {mutant.id}")
            counts[fate.partition(":")[0]] += 1
    if not sys.argv[1:]:
        problems += [
            f"listed, but no mutant: {id_}" for id_ in excused.keys() - {m.id for m in MUTANTS}
        ]

    faulty, caught = list(ports()), 0
    for port in faulty:
        backend = SimpleNamespace(**{port.call: port.function})
        cases = [case for case in TABLES if case.call == port.call and not case.own_api]
        answers = ((case, ask(backend, case)) for case in cases)
        # A port that merely breaks has not been caught at its mistake.
        if any(r.status != "broken" and fails_plainly(case, "original", r) for case, r in answers):
            caught += 1
        else:
            problems.append(f"survived: port {port.id}")

    print(*problems, sep="\n")
    print(
        f"{len(MUTANTS)} mutants: " + ", ".join(f"{n} {fate}" for fate, n in counts.most_common())
    )
    print(f"{len(faulty)} faulty ports: {caught} caught")
    return int(bool(problems))


sys.exit(main())
