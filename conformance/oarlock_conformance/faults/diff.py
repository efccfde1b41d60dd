"""What changed between two reports."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal

import msgspec

from oarlock_conformance.faults.grouping import faults_in, grouped, ranked
from oarlock_conformance.faults.symptoms import symptom_of
from oarlock_conformance.files import UsageError
from oarlock_conformance.run.judge import is_failure
from oarlock_conformance.run.results import BackendInfo, Fault, Report, Result

Change = Literal["broke", "lost", "changed", "mended", "unjudged", "same"]


class Lost(msgspec.Struct):
    """Cases of an operator that passed, and are now unsupported for one reason."""

    backend: str
    op: str
    reason: str
    cases: list[str]


class Diff(msgspec.Struct):
    format: int = 1
    passed: bool = True
    broke: list[Fault] = []
    lost: list[Lost] = []
    problems: list[str] = []  # that only the new run has
    changed: list[Fault] = []
    mended: list[Fault] = []
    unjudged: list[Fault] = []  # they failed, and are now unsupported
    added: list[Fault] = []  # in cases that the old run lacks
    same: int = 0  # cases that fail as they did
    notes: list[str] = []


def diff_of(old: Report, new: Report) -> Diff:
    diff = Diff()
    for before, after in _pairs(old, new, diff):
        _compare(diff, old, before, new, after)
    for faults in (diff.broke, diff.changed, diff.mended, diff.unjudged, diff.added):
        faults[:] = ranked(faults)
    # The text of a death holds addresses, and the backend's name.
    if not any("died at shutdown" in problem for problem in old.problems):
        diff.problems = [problem for problem in new.problems if "died at shutdown" in problem]
    diff.passed = not (diff.broke or diff.lost or diff.problems)
    return diff


def _pairs(old: Report, new: Report, diff: Diff) -> list[tuple[BackendInfo, BackendInfo]]:
    """By name, unless each report has just one backend."""
    if len(old.backends) == len(new.backends) == 1:
        return [(old.backends[0], new.backends[0])]
    before, after = ({each.name: each for each in report.backends} for report in (old, new))
    if not before.keys() & after.keys():
        raise UsageError("the reports have no backend of the same name")
    diff.notes += [f"only one report has {name}" for name in sorted(before.keys() ^ after.keys())]
    return [(before[name], backend) for name, backend in after.items() if name in before]


def _compare(diff: Diff, old: Report, before: BackendInfo, new: Report, after: BackendInfo) -> None:
    was, now = _by_id(old, before), _by_id(new, after)
    common = [id_ for id_ in now if id_ in was]
    judged = [id_ for id_ in common if was[id_].verdict != "unsupported"]
    if _is_other_device(before, after):
        judged = [id_ for id_ in judged if now[id_].verdict != "unsupported"]
    if not judged:
        raise UsageError(f"no case was judged on both {before.name} and {after.name}")
    changes: dict[Change, list[str]] = defaultdict(list)
    for id_ in common:
        changes[_change(was[id_], now[id_])].append(id_)

    diff.broke += _faults(now, changes["broke"])
    diff.changed += _faults(now, changes["changed"])
    diff.added += _faults(now, [id_ for id_ in now if id_ not in was])
    diff.mended += _faults(was, changes["mended"])
    diff.unjudged += _faults(was, changes["unjudged"])
    diff.same += sum(is_failure(now[id_].verdict) for id_ in changes["same"])
    lost = [now[id_] for id_ in changes["lost"]]
    if not _is_other_device(before, after):
        by_reason = grouped(lost, lambda each: (each.op, each.detail.partition("\n")[0]))
        diff.lost += [Lost(after.name, *key, [r.id for r in own]) for key, own in by_reason.items()]
    elif lost:
        diff.notes.append(
            f"{after.name} does not support {len(lost)} cases that {before.name} passes"
        )
    diff.notes += _notes(before, after, len(was) - len(common))


def _by_id(report: Report, backend: BackendInfo) -> dict[str, Result]:
    """What a known-failure file said of a result has no bearing here."""
    return {
        result.id: msgspec.structs.replace(result, known=None, surprise=None)
        for result in report.results
        if result.backend == backend.name
    }


def _change(old: Result, new: Result) -> Change:
    if not is_failure(new.verdict):
        if is_failure(old.verdict):
            return "mended" if new.verdict == "pass" else "unjudged"
        return "lost" if (old.verdict, new.verdict) == ("pass", "unsupported") else "same"
    passed = [form for form, verdict in old.forms.items() if verdict == "pass"]
    if not is_failure(old.verdict) or any(is_failure(new.forms.get(f, "pass")) for f in passed):
        return "broke"
    # An earlier release wrote less, so each is compared only if both have it.
    details = [(old.differs_in, new.differs_in), (old.kind, new.kind)]
    details += [(old.forms[form], new.forms[form]) for form in old.forms.keys() & new.forms.keys()]
    is_alike = old.verdict == new.verdict and all(a == b for a, b in details if a and b)
    return "same" if is_alike and symptom_of(old).wording == symptom_of(new).wording else "changed"


def _faults(results: dict[str, Result], ids: list[str]) -> list[Fault]:
    failing = [results[id_] for id_ in ids if is_failure(results[id_].verdict)]
    return faults_in([*failing, *(each for each in results.values() if each.verdict == "pass")])


def _is_other_device(before: BackendInfo, after: BackendInfo) -> bool:
    """A device is not expected to have all that its framework has. A number is an opset."""
    old, new = (backend.name.partition(":")[2] for backend in (before, after))
    return new not in ("", "cpu", old) and not new.isdigit()


def _notes(before: BackendInfo, after: BackendInfo, dropped: int) -> Iterator[str]:
    if dropped:
        yield f"{dropped} cases of {before.name} are not in the new report, and were not compared"
    if before.profile != after.profile:
        yield f"the profile was {before.profile}, and is now {after.profile}"
