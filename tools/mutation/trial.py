"""Runs the tables against mutants of the reference."""

import multiprocessing
import resource
import signal
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from types import CodeType, FunctionType

from oarlock_conformance.cases.case import Case, reference_for
from oarlock_conformance.fuzz.generate import COMMON_LAYOUTS
from oarlock_conformance.run.judge import judge
from oarlock_conformance.run.protocol import Reply
from oarlock_reference.spec import Profile
from tools.generated import generated_cases
from tools.in_process import ask
from tools.mutation.mutants import Mutant
from tools.mutation.score import CAUGHT, CAUGHT_STRICTLY, SURVIVED, cost_of, fails_plainly

CASE_SECONDS = 5  # of CPU time, so that a busy machine catches nothing
MAX_COST = 12_000  # the reference has no path for large input, so larger cases tell no more
AUDIT_EXAMPLES = 300  # an operator
AUDIT_RUNS = 1000  # a mutant, which matters for code that every operator reaches

Run = tuple[Case, str]  # and its profile
# What the forked workers inherit: the mutants, and the runs that reach each function.
_mutants: list[Mutant] = []
_table_runs: dict[CodeType, list[Run]] = defaultdict(list)
_generated_runs: dict[CodeType, list[Run]] = defaultdict(list)


def fates_of(mutants: Sequence[Mutant], tables: Sequence[Case]) -> dict[str, str]:
    """From here on this process has a cap on its memory, which some mutants would exhaust."""
    resource.setrlimit(resource.RLIMIT_AS, (2**32, 2**32))
    forking = multiprocessing.get_context("fork")
    with forking.Pool() as pool:
        ops = sorted({case.op for case in tables})
        generate = partial(generated_cases, examples=AUDIT_EXAMPLES, layouts=COMMON_LAYOUTS)
        generated = pool.map(generate, ops, 1)
    _mutants[:] = mutants
    _trace(tables, _table_runs)
    _trace((case for cases in generated for case in cases), _generated_runs)
    with forking.Pool(initializer=signal.signal, initargs=(signal.SIGPROF, _time_out)) as pool:
        fates = pool.map(_fate_of, range(len(mutants)), 4)
    return {mutant.id: fate for mutant, fate in zip(mutants, fates)}


def _trace(cases: Iterable[Case], runs: dict[CodeType, list[Run]]) -> None:
    """Files each case under the functions that it reaches, the cheapest case first."""
    for case in sorted((case for case in cases if cost_of(case) <= MAX_COST), key=cost_of):
        for profile, expected in case.expect.items():
            reached = _functions_reached(case, profile)
            for code in reached:
                runs[code].append((case, profile))
            # Later profiles tell no more if the call compared none, and they all expect the same.
            if Profile.__lt__.__code__ not in reached and all(
                each == expected for each in case.expect.values()
            ):
                break


def _functions_reached(case: Case, profile: str) -> set[CodeType]:
    reached: set[CodeType] = set()
    sys.settrace(lambda frame, *_: reached.add(frame.f_code))
    reply = ask(reference_for(profile), case)
    sys.settrace(None)
    # Otherwise this case would seem to catch every mutant.
    assert judge(case, profile, reply, strict=True).verdict == "pass", (case.id, reply)
    return reached


def _fate_of(index: int) -> str:
    mutant, fate = _mutants[index], SURVIVED
    code = mutant.original.__code__
    for case, profile, reply in _replies(mutant, _table_runs[code]):
        if fails_plainly(case, profile, reply):
            return CAUGHT
        if judge(case, profile, reply, strict=True).verdict != "pass":
            fate = CAUGHT_STRICTLY
    # Had a plain judge any way to tell? Generated inputs say so, and then the tables lack a case.
    audit = _generated_runs[code]
    for case, profile, reply in _replies(mutant, audit[:: 1 + len(audit) // AUDIT_RUNS]):
        if fails_plainly(case, profile, reply):
            return f"missed: fuzzing tells it apart, under {profile}, by {case.args}"[:600]
    return fate


def _replies(mutant: Mutant, runs: Sequence[Run]) -> Iterator[tuple[Case, str, Reply]]:
    """The mutant is in place only during a call, since the judge uses the reference too."""
    changed = mutant.compiled()
    for case, profile in runs:
        _swap_bodies(mutant.original, changed)
        reply = _reply_in_time(reference_for(profile), case)
        _swap_bodies(mutant.original, changed)
        yield case, profile, reply


def _reply_in_time(backend: object, case: Case) -> Reply:
    """Time or memory can also run out after the call, while its result is written and read."""
    try:
        signal.setitimer(signal.ITIMER_PROF, CASE_SECONDS)
        try:
            return ask(backend, case)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    except TimeoutError:
        return Reply("timeout")
    except MemoryError:
        return Reply("broken")


def _swap_bodies(one: FunctionType, other: FunctionType) -> None:
    one.__code__, other.__code__ = other.__code__, one.__code__
    one.__defaults__, other.__defaults__ = other.__defaults__, one.__defaults__
    one.__kwdefaults__, other.__kwdefaults__ = other.__kwdefaults__, one.__kwdefaults__


def _time_out(*_: object) -> None:
    raise TimeoutError
