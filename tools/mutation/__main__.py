"""Runs the tables against every faulty port and mutant. Fails on any unexplained survivor.

With no option, it also rewrites the counts in docs/assurance.md.
"""

import argparse
import pkgutil
import sys
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib import import_module

from oarlock_conformance.cases.tables import built_in_cases
from oarlock_reference import spec
from oarlock_reference.catalogue import OPERATORS
from tools.mutation import ports, trial
from tools.mutation.mutants import Mutant, mutants_of
from tools.mutation.score import (
    BEYOND,
    CAUGHT,
    CAUGHT_STRICTLY,
    EQUIVALENT,
    SURVIVED,
    excuses,
    problems_in,
)
from tools.pages import DOCS, table, write_part

# These declare what rules, profiles and records are. A case names a profile that has its operator,
# so it cannot tell how another is refused.
NOT_MUTATED = ("errors", "owed", "plainest", "profiles", "record", "roles", "rules", "work")
# These word a message or make a record, or no table can spell what reaches them. Tests hold them.
PYTHON_ONLY = (
    "gradient_record",
    "_record",
    "_place_record",
    "__getattr__",
    "_later_profile",
    "for_profile",
    "has_masked_item",
    "_leaves_of",
    "is_lod_tensor",
    "_with_exact_integers",
)


def all_mutants(ops: Sequence[str], shared: bool) -> Iterator[Mutant]:
    modules = list(dict.fromkeys(f"ops.{OPERATORS[op].family}" for op in ops))
    if shared:
        parts = [part.name for part in pkgutil.iter_modules(spec.__path__)]
        modules += ["catalogue", *(f"spec.{part}" for part in parts if part not in NOT_MUTATED)]
    for name in modules:
        for mutant in mutants_of(import_module(f"oarlock_reference.{name}")):
            if mutant.definition.name not in PYTHON_ONLY:
                yield mutant


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.mutation", description=__doc__)
    add = parser.add_argument
    add(
        "--op",
        action="append",
        choices=OPERATORS,
        metavar="NAME",
        help="only its family; repeatable",
    )
    add("-k", dest="keyword", default="", metavar="TEXT", help="only those whose id holds TEXT")
    add("--ports", action="store_true", help="only the faulty ports")
    add("--large", action="store_true", help="also the ports that need the large cases")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    families, shared = {OPERATORS[op].family for op in options.op or OPERATORS}, not options.op
    ops = [op for op, operator in OPERATORS.items() if operator.family in families]

    tables = built_in_cases(ops)
    faulty = {op: ports.ports_of(op, tables) for op in ops}
    mutants = list(all_mutants(ops, shared))
    excused = excuses(ops, shared)
    ids = {name for own in faulty.values() for name in own} | {mutant.id for mutant in mutants}
    problems = [f"listed, but there is none: {name}" for name in excused if name not in ids]

    scores: dict[str, dict[str, str]] = {"faulty ports": {}, "mutants": {}}
    for op, own in faulty.items():
        chosen = {
            name: port
            for name, port in own.items()
            if options.keyword in name and (options.large or not port.large)
        }
        scores["faulty ports"] |= ports.fates_of(op, chosen, tables)
    if not options.ports and (mutants := [each for each in mutants if options.keyword in each.id]):
        scores["mutants"] = trial.fates_of(mutants, [case for case in tables if not case.large])
    if not (scores := {kind: fates for kind, fates in scores.items() if fates}):
        parser.error("nothing is selected")

    for fates in scores.values():
        problems += problems_in(fates, excused)
    for problem in problems:
        print(problem)
    tallies = {}
    for kind, fates in scores.items():
        counts = tallies[kind] = Counter(
            excused.get(name, fate) if fate == SURVIVED else fate.partition(":")[0]
            for name, fate in fates.items()
        )
        print(f"{len(fates)} {kind}:", ", ".join(f"{n} {fate}" for fate, n in counts.most_common()))
    if not (problems or sys.argv[1:]):
        rows = [
            [fate.capitalize(), *(f"{counts[fate]:,}" for counts in tallies.values())]
            for fate in (CAUGHT, CAUGHT_STRICTLY, EQUIVALENT, BEYOND)
        ]
        write_part(
            DOCS / "assurance.md", "mutation", table(["Fate", *map(str.capitalize, tallies)], rows)
        )
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())
