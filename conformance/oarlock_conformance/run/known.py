"""What a backend is expected to get where that is not `pass`, and how a run departs from it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple, Self

from oarlock_conformance.cases.case import Case, Outline
from oarlock_conformance.cases.editions import LATEST
from oarlock_conformance.describe import one_line, printable
from oarlock_conformance.run.judge import Kind, Verdict, is_failure
from oarlock_conformance.run.messages import gist
from oarlock_conformance.run.results import Report, Result
from oarlock_conformance.run.trial import NO_CHOSEN_FORM

UNSUPPORTED: tuple[Verdict, ...] = ("unsupported",)


class Expected(NamedTuple):
    """Each tuple has several choices where undefined behaviour makes the outcome vary."""

    verdicts: tuple[Verdict, ...]
    reason: str
    kinds: tuple[Kind, ...] = ()  # of a wrong result; any, if there are none
    forms: tuple[tuple[str, tuple[Kind, ...]], ...] = ()  # those that do not pass; any, if none

    def departure(self, result: Result) -> str | None:
        if result.verdict not in self.verdicts:
            return (
                f"the case is listed as {' or '.join(self.verdicts)}, but now gets {result.verdict}"
            )
        if self.kinds and result.kind and result.kind not in self.kinds:
            return f"the case is listed with {' or '.join(self.kinds)}, but now has {result.kind}"
        has_forms = self.forms and result.verdict != "unsupported"
        return _changed_forms(dict(self.forms), result) if has_forms else None

    def departure_within(self, chosen: Collection[str], result: Result) -> str | None:
        """For a run of only some forms, in which the case's verdict may well be another."""
        listed = {form: kinds for form, kinds in self.forms if form in chosen}
        if self.forms and (result.forms or listed or _has_no_chosen_form(result)):
            return _changed_forms(listed, result)
        return self.departure(result) if is_failure(result.verdict) or self.forms else None

    def with_details_of(self, result: Result) -> "Expected":
        if result.forms and result.verdict != "unsupported":
            forms = tuple((form, (kind,)) for form, kind in result.kinds.items())
            return self._replace(kinds=(), forms=forms)
        return self._replace(kinds=(result.kind,) if result.kind else (), forms=())

    def lacks_details_of(self, result: Result) -> bool:
        """Whether the result could get worse unseen, though its verdict is not said to vary."""
        is_plain = len(self.verdicts) == 1 and not (self.kinds or self.forms)
        return is_plain and self.with_details_of(result) != self


def _has_no_chosen_form(result: Result) -> bool:
    return result.verdict == "unsupported" and result.detail.startswith(NO_CHOSEN_FORM)


def _changed_forms(listed: Mapping[str, Sequence[Kind]], result: Result) -> str | None:
    changes = []
    for form in dict.fromkeys([*listed, *result.kinds]):
        kinds, now = listed.get(form, ["pass"]), result.kinds.get(form, "pass")
        if now not in kinds:
            gets = f"now gets {now}" if form in result.forms else "no longer counts"
            changes.append(f"the form {form} is expected to get {' or '.join(kinds)}, but {gets}")
    return "\n".join(changes) or None


class Known:
    def __init__(self, edition: int = LATEST, lists_forms: bool = True, text: str = "") -> None:
        """With `lists_forms`, a case that passes is listed too if one of its forms does not."""
        self.edition, self.lists_forms = edition, lists_forms
        self.text = text  # of the file that it comes from, whose comments and order are kept
        self.by_case: dict[str, Expected] = {}
        self.by_op: dict[str, Expected] = {}
        # For each of the user's own cases, the --cases that has it; "" if no run has shown which.
        self.table_of: dict[str, str] = {}

    def expected(self, case: Case | Outline | Result) -> Expected | None:
        return self.by_case.get(case.id) or self.by_op.get(case.op)

    def missing_from(self, ids: Collection[str], tables: Collection[str] = ()) -> list[str]:
        """A message for each listed case that does not exist. `tables` are those that were read."""
        return [
            one_line(f"{listed} is listed as known, but does not exist")
            for listed in self.by_case
            if listed not in ids and self.table_of.get(listed) in (None, *tables)
        ]

    def mark(self, result: Result, forms: Collection[str] = ()) -> None:
        """`forms` are those that were chosen, if not all were."""
        if expected := self.expected(result):
            surprise = (
                expected.departure_within(forms, result) if forms else expected.departure(result)
            )
            if surprise:
                result.surprise, result.listed = printable(surprise), list(expected.verdicts)
            else:
                result.known = printable(expected.reason)
        elif forms and _has_no_chosen_form(result):
            return
        elif result.verdict != "pass":
            result.surprise = f"{result.verdict} is new: the case is not listed"
        elif self.lists_forms and result.kinds:
            result.surprise, result.listed = _changed_forms({}, result), ["pass"]

    def notes_on(self, results: Iterable[Result]) -> list[str]:
        listed = ((self.expected(each), each) for each in results if is_failure(each.verdict))
        count = sum(
            bool(entry and each.known and entry.lacks_details_of(each)) for entry, each in listed
        )
        note = (
            f"{count} of the known failures are listed without their kind or forms, and could get "
            "worse unseen. To record those, run once with --write-known FILE"
        )
        return [note] if count else []

    def rewritten(self, report: Report, cases: Sequence[Outline], usual: set[str]) -> Self:
        """What expects these results, and keeps its word on cases that were not run.

        `usual` holds the ids that a run with no filter covers.
        """
        new = type(self)(report.edition, text=self.text)
        ran = {result.id: result for result in report.results}
        summaries = {id_: fault.summary for fault in report.faults for id_ in fault.cases}
        ids_of = defaultdict(list)
        for case in cases:
            ids_of[case.op].append(case.id)
            if result := ran.get(case.id):
                expected = self._expecting(result, summaries.get(case.id))
            else:
                is_kept = case.id in self.by_case or case.id in usual
                expected = self.expected(case) if is_kept else None
            if expected:
                new.by_case[case.id] = expected
        for op, ids in ids_of.items():
            new._merge_operator(op, ids, usual, self)
        return new

    def _expecting(self, result: Result, summary: str | None) -> Expected | None:
        old = self.expected(result)
        if old and not old.departure(result) and not old.lacks_details_of(result):
            return old
        if old and result.verdict in old.verdicts:
            new = old.with_details_of(result)
            return new if new.forms or new.verdicts != ("pass",) else None
        if result.verdict == "pass" and not result.kinds:
            return None
        reason = old.reason if old and result.id in self.by_case else summary or _reason(result)
        return Expected((result.verdict,), reason).with_details_of(result)

    def keep_own_cases(
        self, old: "Known", ids: Collection[str], tables: Mapping[str, Collection[str]]
    ) -> None:
        """Takes over the entries of `old` that this run knows nothing of, as it knows only `ids`.

        `tables` holds the ids in each of the user's tables that was read.
        """
        self.table_of = dict(old.table_of)
        for listed, expected in old.by_case.items():
            if listed not in ids and self.table_of.setdefault(listed, "") not in tables:
                self.by_case[listed] = expected
        self.table_of |= {id_: table for table, own in tables.items() for id_ in own}

    def _merge_operator(self, op: str, ids: list[str], usual: set[str], old: "Known") -> None:
        """One entry stands for an operator's unsupported cases, if none of its cases passes.

        A case that was listed on its own stays so, with its reason.
        """
        if any(id_ in usual and id_ not in self.by_case for id_ in ids):
            return
        merged = [
            id_
            for id_ in ids
            if id_ in self.by_case
            and id_ not in old.by_case
            and self.by_case[id_].verdicts == UNSUPPORTED
        ]
        listed = [self.by_case[id_] for id_ in ids if id_ in self.by_case]
        if op in old.by_op and (merged or all(id_ in old.by_case for id_ in ids if id_ in usual)):
            self.by_op[op] = old.by_op[op]
        elif merged and len(merged) == len(listed):
            self.by_op[op] = Counter(listed).most_common(1)[0][0]
        else:
            return
        for id_ in merged:
            del self.by_case[id_]


def _reason(result: Result) -> str:
    """One to start from, for a case that does not fail."""
    if result.verdict == "pass":
        return "It passes in its other forms."
    return gist(result.detail.strip().partition("\n")[0]) or result.verdict
