"""What a row expects under each profile: as it is stated, and then as values."""

from dataclasses import replace
from typing import Any, NamedTuple

import msgspec
import numpy as np

import oarlock_reference
from oarlock_conformance.cases.budget import check_sendable
from oarlock_conformance.cases.case import Expectation, Level, Outcome, level_of, reference_for
from oarlock_conformance.cases.items import Natural
from oarlock_conformance.cases.rows import (
    ExpectationRow,
    OutcomeRow,
    Row,
    check_error,
    check_result,
)
from oarlock_conformance.cases.values import Reader
from oarlock_conformance.files import Strict, UsageError, at
from oarlock_conformance.worker.wire import decode, encode, tensors_in
from oarlock_reference.catalogue import OPERATORS


class SampledResult(Strict):
    shape: list[Natural]
    at: list[list[Natural]]
    data: list[Any]
    dtype: str | None = None


class Stated(NamedTuple):
    level: Level
    outcomes: list[OutcomeRow]
    since: str  # the profile for which the row states these outcomes

    def outlined(self) -> Expectation:
        return Expectation(self.level, [_without_result(each) for each in self.outcomes])


def stated_in(row: Row, op: str) -> dict[str, Stated]:
    """A profile that the row does not name is as the one before it."""
    first, *later = map(str, OPERATORS[op].profiles)
    outcomes, level, since = _outcomes_of(row, op), row.level, first
    stated = {}
    for profile in [first, *later]:
        if profile != first and (own := row.profiles.get(profile)):
            level = own.level
            if own != ExpectationRow(level=level) or not level:
                with at(f"profiles.{profile}"):
                    outcomes, since = _outcomes_of(own, op), profile
        usual = level_of(_without_result(outcomes[0]), profile)
        stated[profile] = Stated(level or usual, outcomes, since)
    return stated


def _outcomes_of(row: ExpectationRow, op: str) -> list[OutcomeRow]:
    is_single = row.result is not None or row.error is not None
    if is_single == bool(row.outcomes):
        raise UsageError("give one of `result`, `error` and `outcomes`")
    outcomes = row.outcomes or [row]
    for outcome in outcomes:
        if (outcome.result is None) == (outcome.error is None):
            raise UsageError("an outcome has either `result` or `error`")
        if outcome.error is not None:
            check_error(outcome.error, op)
    return outcomes


def _without_result(outcome: OutcomeRow) -> Outcome:
    return Outcome() if outcome.error is None else Outcome.refusal(outcome.error)


class Results:
    """Reads the results of one case, and notes where a large one is sampled."""

    def __init__(
        self, op: str, call: str, args: dict[str, Any], reader: Reader, computes: bool
    ) -> None:
        """Unless it `computes`, a result that is left to the reference stays None."""
        self._call, self._args, self._computes = call, args, computes
        self._gives_list = any(slot.form == "list" for slot in OPERATORS[op].outputs)
        self._is_large, self._reader = reader.is_large, replace(reader, layout=None, is_large=False)
        self.sampling: dict[str, Any] = {}  # the case's `sample` or `samples`

    def expectations(self, stated: dict[str, Stated]) -> dict[str, Expectation]:
        outcomes: dict[str, list[Outcome]] = {}
        for profile, own in stated.items():
            if own.since == profile:
                with at(f"profiles.{profile}: result" if outcomes else "result"):
                    outcomes[profile] = [self._outcome(each, profile) for each in own.outcomes]
        return {name: Expectation(own.level, outcomes[own.since]) for name, own in stated.items()}

    def _outcome(self, stated: OutcomeRow, profile: str) -> Outcome:
        written = stated.result
        if stated.error is not None:
            return Outcome.refusal(stated.error)
        if written == "reference":
            return Outcome(result=self.computed(profile))
        if self._is_large and _is_sampled(written):
            positions, result = self._sampled(written)
            self._sample_at(sample=positions)
        elif self._is_large and isinstance(written, list) and any(map(_is_sampled, written)):
            positions, result = map(list, zip(*map(self._sampled, written)))
            self._sample_at(samples=positions)
        else:
            check_result(result := self._reader.read(written), self._gives_list)
        return Outcome(result=result)

    def _sampled(self, written: Any) -> tuple[Any, Any]:
        result = msgspec.convert(written, SampledResult)
        if not result.at or len(result.at) != len(result.data):
            raise UsageError("`at` and `data` must list the same number of items, one or more")
        positions = [int(np.ravel_multi_index(index, result.shape)) for index in result.at]
        dtype = {"dtype": result.dtype} if result.dtype else {}
        items = self._reader.read({"data": result.data} | dtype)
        return positions, {"map": {"shape": encode(result.shape), "items": items}}

    def _sample_at(self, **sampling: Any) -> None:
        if self.sampling not in ({}, sampling):
            raise UsageError("all results of a large case must be sampled at the same positions")
        self.sampling = sampling

    def computed(self, profile: str) -> Any:
        if any(tensor.get("cycle") for tensor in tensors_in(self._args)):
            raise UsageError("a large case's input is too much for the reference: write the result")
        if not self._computes:
            return None
        args = decode({"map": self._args})
        try:
            with self._reader.budget.reference_work():
                computed = getattr(reference_for(profile), self._call)(**args)
        except oarlock_reference.OperatorError as error:
            raise UsageError(f"the reference refuses this call: {error}") from None
        check_sendable(computed)
        return encode(computed)


def _is_sampled(written: Any) -> bool:
    return isinstance(written, dict) and "at" in written
