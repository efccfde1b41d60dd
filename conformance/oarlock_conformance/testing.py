"""The suite inside your own pytest run."""

from collections.abc import Callable, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import pytest

from oarlock_conformance.cases.case import Outline, check_operators
from oarlock_conformance.cases.editions import LATEST, built_in_ids, read_edition
from oarlock_conformance.cases.selection import Filter, newer_cases_note, up_to_edition
from oarlock_conformance.describe import printable
from oarlock_conformance.files import UsageError
from oarlock_conformance.reports.terminal import explain
from oarlock_conformance.run.backend import Backend
from oarlock_conformance.run.judge import is_failure
from oarlock_conformance.run.known_file import read_known
from oarlock_conformance.run.results import Result
from oarlock_conformance.run.runner import Runner
from oarlock_conformance.run.target import DEFAULT_TIMEOUT, Target

__all__ = ["conformance_tests"]


class KnownFailureError(AssertionError):
    """A case failed just as the known-failure file says."""


class _ProcessShare:
    """The cases that one pytest process runs, and the faults that show only after the last."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._selected: list[Outline] = []
        self._asked: set[str] = set()
        self._has_judged = False

    def run(self, case: Outline, request: pytest.FixtureRequest) -> Result:
        if not self._selected:
            tests = [item for item in request.session.items if isinstance(item, pytest.Function)]
            cases = [t.callspec.params["case"] for t in tests if t.function is request.function]
            self._selected = [each for each in cases if isinstance(each, Outline)]
            request.session.addfinalizer(self._finish)  # under xdist, the last may run elsewhere
        if case is self._selected[-1]:  # not left to a later test, whose xfail would hide an error
            request.addfinalizer(self._finish)
        return self._judge(case)

    def _judge(self, case: Outline) -> Result:
        result = self._runner.build_and_run(case)
        self._asked.add(case.id)
        self._has_judged |= result.verdict != "unsupported"
        return result

    def _finish(self) -> None:
        if not self._asked:
            return
        backend = self._runner.backend
        for case in self._selected:  # this process may have had only the unsupported ones
            if not self._has_judged and case.id not in self._asked:
                self._judge(case)
        self._asked.clear()
        if (ending := backend.finish()) and ending.is_fault:
            pytest.fail(ending.text, pytrace=False)
        if not self._has_judged:
            message = f"no case was judged on {backend.name}: it supports none of those selected"
            pytest.fail(message, pytrace=False)


def conformance_tests(
    backend: str | PathLike[str] = "",
    *,
    known: str | PathLike[str] | None = None,
    ops: Sequence[str] = (),
    profile: str | None = None,
    python: str | None = None,
    command: str | None = None,
    strict: bool = False,
    timeout: float = DEFAULT_TIMEOUT,
    edition: int | str | None = None,
    valid_only: bool = False,
) -> Callable[..., None]:
    """A test function with one test a case. Assign it to a name that starts with `test_`.

    The arguments are those of `oarlock check`. Known failures are strict xfails, and unsupported
    cases are skipped, unless a known-failure file says that they should not be. It is an error
    if every case is skipped, or if the backend dies at shutdown.
    """
    check_operators(ops)
    chosen = Filter(ops=ops, valid_only=valid_only)
    cases = chosen.load()
    listed = read_known(Path(known)) if known else None
    if listed and (missing := listed.missing_from(built_in_ids())):
        raise UsageError("\n".join(missing))
    # The greeting says which profile's cases to collect. The first test starts the child again.
    with Backend(Target(fspath(backend), python, command, profile, timeout)) as child:
        runner = Runner(child, strict)
    number = read_edition(edition) if edition is not None else listed.edition if listed else LATEST
    matching = chosen.select(cases, child.profile, runner.strict, child.takes_graphs)
    selected = up_to_edition(matching, number)
    if all(child.why_unsupported(case.op, case.call) for case in selected):
        raise UsageError(f"{child.name} has none of the operators")

    def parameter(case: Outline) -> Any:
        expected = listed.expected(case) if listed else None
        if not expected or not any(map(is_failure, expected.verdicts)):
            return pytest.param(case, id=case.id)
        must_fail = "pass" not in expected.verdicts
        reason = printable(expected.reason)
        mark = pytest.mark.xfail(reason=reason, raises=KnownFailureError, strict=must_fail)
        return pytest.param(case, id=case.id, marks=mark)

    parameters = [parameter(case) for case in selected]
    if left_out := len(matching) - len(selected):
        # A skip, and not a warning, which some projects' settings would turn into a failure.
        how = "run `oarlock check` once with --edition latest --write-known FILE"
        skip = pytest.mark.skip(newer_cases_note(left_out, number, how))
        parameters.append(pytest.param(None, id=f"{left_out}-newer-cases", marks=skip))

    share = _ProcessShare(runner)

    @pytest.mark.parametrize("case", parameters)
    def test_conformance(case: Outline, request: pytest.FixtureRequest) -> None:
        result = share.run(case, request)
        if listed:
            listed.mark(result)
        if result.fails_run:
            pytest.fail(f"{result.verdict}\n{explain(result)}", pytrace=False)
        if result.verdict == "unsupported":
            pytest.skip(result.detail)
        if result.verdict != "pass":
            raise KnownFailureError(explain(result))

    return test_conformance
