"""Groups failing cases into faults, the most serious first."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from oarlock_conformance.faults.causes import (
    Group,
    are_in_other_forms,
    comparable,
    joined_by_cause,
    split_by_cause,
)
from oarlock_conformance.faults.shared import in_words
from oarlock_conformance.faults.symptoms import Symptom, headline, severity, symptom_of
from oarlock_conformance.run.judge import is_failure
from oarlock_conformance.run.results import Fault, Result

Key = TypeVar("Key", bound=Hashable)


def grouped(results: Iterable[Result], key: Callable[[Result], Key]) -> dict[Key, Group]:
    groups = defaultdict(list)
    for result in results:
        groups[key(result)].append(result)
    return dict(groups)


def faults_in(results: Iterable[Result]) -> list[Fault]:
    """Every failing case is in exactly one. Those that pass show what is particular to each."""
    operators = grouped(results, lambda result: (result.backend, result.op))
    return ranked(fault for own in operators.values() for fault in _faults_of_operator(own))


def ranked(faults: Iterable[Fault]) -> list[Fault]:
    return sorted(faults, key=rank)


def rank(fault: Fault) -> tuple[bool, bool, int, bool, int]:
    worst = min(map(severity, fault.results))
    is_optional = all(each.level == "safety" for each in fault.results)
    return fault.known, fault.inherited, worst, is_optional, -len(fault.cases)


def _faults_of_operator(results: Group) -> list[Fault]:
    failing = [each for each in results if is_failure(each.verdict)]
    if not failing:
        return []
    passing = [each for each in results if each.verdict == "pass"]
    groups = [
        part
        for alike in grouped(sorted(failing, key=simplicity), _looks).values()
        for in_form in _by_form(alike)
        for part in split_by_cause(in_form, comparable(passing, in_form))
    ]
    faults = [
        _fault(group, comparable(passing, group)) for group in joined_by_cause(groups, passing)
    ]
    summaries = Counter(fault.summary for fault in faults)
    for fault in faults:
        if summaries[fault.summary] > 1:
            fault.summary += f"; as in {fault.results[0].title}"
    return faults


def simplicity(result: Result) -> tuple[bool, int]:
    return result.level == "safety", result.traits.size


def _looks(result: Result) -> tuple[Symptom, str | None]:
    return symptom_of(result), result.differs_in


def _by_form(results: Group) -> list[Group]:
    parts: list[Group] = []
    for result in results:
        for part in parts:
            if not are_in_other_forms(part[0], result):
                part.append(result)
                break
        else:
            parts.append([result])
    return parts


def _fault(results: Group, passing: Sequence[Result]) -> Fault:
    first = results[0]
    if first.alone:
        remarks = ["only after earlier cases"]
    elif any(each.alone for each in results):
        remarks = ["only after an earlier call"]
    else:
        remarks = in_words(results, passing) + ["also on the CPU"] * first.inherited
    if len(first.nodes) > 1:
        remarks.insert(0, f"only with {len(first.nodes)} nodes together")
    if others := Counter(each.verdict for each in results if each.verdict != first.verdict):
        remarks.append("also " + ", ".join(f"{count} {name}" for name, count in others.items()))
    fault = Fault(
        backend=first.backend,
        op=first.op,
        verdict=first.verdict,
        summary="; ".join([headline(first), *remarks]),
        cases=[each.id for each in results],
        nodes=first.nodes,
        known=not first.fails_run,
        inherited=first.inherited,
    )
    fault.results = results
    return fault
