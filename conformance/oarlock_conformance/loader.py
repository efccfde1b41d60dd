"""Turns case tables into cases. docs/cases.md describes the format."""

import inspect
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

import oarlock_reference
from oarlock_conformance.cases import (
    OPERATORS,
    Case,
    Expectation,
    Level,
    Outcome,
    check_operators,
    level_of,
    reference_for,
)
from oarlock_conformance.files import Strict, UsageError, at, read_toml
from oarlock_conformance.spelling import MAX_CASE_ITEMS, VALUE_COST, Budget, Natural, Reader
from oarlock_conformance.worker.wire import DTYPES, LAYOUTS, decode, encode
from oarlock_reference.spec import element_limit

TABLES = Path(__file__).parent / "tables"
OWN_API_LAYOUTS = ("unaligned", "swapped")  # other backends are promised aligned, native arrays


class OutcomeRow(Strict):
    result: Any = None
    error: str | None = None


class ExpectationRow(OutcomeRow):
    outcomes: Annotated[list[OutcomeRow], msgspec.Meta(min_length=1)] | None = None
    level: Level | None = None


class Row(ExpectationRow, kw_only=True):
    name: Annotated[str, msgspec.Meta(pattern=r"\A[^\x00-\x1f/\[\]]{1,200}\Z")]
    why: Annotated[str, msgspec.Meta(min_length=1)]
    args: dict[str, Any]
    op: str | None = None
    call: str | None = None
    dtypes: list[str] = []
    layouts: list[str] = []
    profiles: dict[str, ExpectationRow] = {}
    may_overwrite: list[str] | None = None
    own_api: bool = False
    large: bool = False


class Table(Strict):
    format: int
    case: list[dict[str, Any]] = []
    op: str | None = None
    may_overwrite: list[str] = []


class SampledResult(Strict):
    shape: list[Natural]
    at: list[list[Natural]]
    data: list[Any]
    dtype: str | None = None


def load_cases(paths: Sequence[Path] = ()) -> list[Case]:
    """The cases of these files and folders, or else of the built-in tables."""
    cases: dict[str, Case] = {}
    for path in paths or [TABLES]:
        files = sorted(path.glob("*.toml")) if path.is_dir() else [path]
        if not files:
            raise UsageError(f"{path}: the folder has no .toml file")
        for file in files:
            for case in _load_table(file):
                if cases.setdefault(case.id, case) is not case:
                    raise UsageError(f"{file}: there are two cases {case.id}")
    return list(cases.values())


def _load_table(path: Path) -> Iterator[Case]:
    table, budget = read_toml(path, Table), Budget()
    for number, fields in enumerate(table.case, 1):
        with at(f"{path}: case {fields.get('name', number)!r}"):
            row = msgspec.convert(fields, Row)
            row.op = row.op or table.op or path.stem
            if row.op == path.stem and row.op not in OPERATORS:
                raise UsageError('`op` is missing: add a line such as op = "gather_tree"')
            check_operators([row.op])
            _check_call(row, row.op)
            _check_choices("dtypes", row.dtypes, DTYPES)
            _check_choices("layouts", row.layouts, list(LAYOUTS))
            _check_choices("profiles", list(row.profiles), oarlock_reference.PROFILES[1:])
            _check_choices("may_overwrite", row.may_overwrite or [], list(row.args))
            if row.may_overwrite is None:
                row.may_overwrite = table.may_overwrite
            for dtype, layout in itertools.product(row.dtypes or [""], row.layouts or [""]):
                budget.case = 0
                budget.spend(VALUE_COST)
                yield _variant(row, row.op, Reader(budget, dtype or None, layout or None))


def _check_choices(field: str, chosen: Sequence[str], choices: Sequence[str]) -> None:
    for choice in chosen:
        if choice not in choices:
            raise UsageError(f"`{field}` has {choice!r}; choose from {', '.join(choices)}")


def _check_call(row: Row, op: str) -> None:
    calls = [call for call in (op, f"infer_{op}", "run_op") if hasattr(oarlock_reference, call)]
    _check_choices("call", [row.call or op], calls)
    parameters = inspect.signature(getattr(oarlock_reference, row.call or op)).parameters
    _check_choices("args", list(row.args), list(parameters))
    for name, parameter in parameters.items():
        if parameter.default is parameter.empty and name not in row.args:
            raise UsageError(f"`args.{name}` is missing")
    if "out" in row.args and not row.own_api:
        raise UsageError("`args.out` needs `own_api = true`")


def _variant(row: Row, op: str, reader: Reader) -> Case:
    suffix = ",".join(filter(None, [reader.dtype, reader.layout]))
    case = Case(
        id=f"{op}/{row.name}" + (f"[{suffix}]" if suffix else ""),
        op=op,
        why=row.why,
        call=row.call or op,
        args=reader.read_named(row.args, "args."),
        expect={},
        may_overwrite=row.may_overwrite or [],
        own_api=row.own_api or reader.layout in OWN_API_LAYOUTS,
        large=row.large,
    )
    samples: list[list[int]] = []
    expectation = None
    for profile in oarlock_reference.PROFILES:
        if not hasattr(reference_for(profile), op):
            continue
        if expectation is None:
            expectation = _expectation(row, None, case, profile, reader, samples)
        elif profile in row.profiles:  # otherwise it is as in the profile before
            with at(f"profiles.{profile}"):
                stated = row.profiles[profile]
                expectation = _expectation(stated, expectation, case, profile, reader, samples)
        case.expect[profile] = expectation
    if any(sample != samples[0] for sample in samples):
        raise UsageError("all results of a large case must be sampled at the same positions")
    return msgspec.structs.replace(case, sample=samples[0] if samples else None)


def _expectation(
    row: ExpectationRow,
    inherited: Expectation | None,
    case: Case,
    profile: str,
    reader: Reader,
    samples: list[list[int]],
) -> Expectation:
    is_single = row.result is not None or row.error is not None
    if inherited and row.level and not is_single and not row.outcomes:
        return Expectation(row.level, inherited.outcomes)
    if is_single == bool(row.outcomes):
        raise UsageError("give one of `result`, `error` and `outcomes`")
    outcomes = []
    for stated in row.outcomes or [row]:
        if (stated.result is None) == (stated.error is None):
            raise UsageError("an outcome has either `result` or `error`")
        if stated.error is not None:
            if stated.error not in oarlock_reference.RULES:
                raise UsageError(
                    f"`error` is {stated.error!r}, which `oarlock rules` does not list"
                )
            outcomes.append(Outcome.refusal(stated.error))
            continue
        with at("result"):
            if case.large:
                result = _sampled(stated.result, replace(reader, layout=None), samples)
            elif stated.result == "reference":
                result = _computed(case, profile, reader.budget)
            else:
                result = replace(reader, layout=None).read(stated.result)
        outcomes.append(Outcome(result=result))
    return Expectation(row.level or level_of(outcomes[0]), outcomes)


def _sampled(spelling: Any, reader: Reader, samples: list[list[int]]) -> Any:
    result = msgspec.convert(spelling, SampledResult)
    if not result.at or len(result.at) != len(result.data):
        raise UsageError("`at` and `data` must list the same number of items, one or more")
    samples.append([int(np.ravel_multi_index(index, result.shape)) for index in result.at])
    items = reader.read({"data": result.data} | ({"dtype": result.dtype} if result.dtype else {}))
    return {"map": {"shape": encode(result.shape), "items": items}}


def _computed(case: Case, profile: str, budget: Budget) -> Any:
    args = {name: decode(value) for name, value in case.args.items()}
    try:
        with element_limit(MAX_CASE_ITEMS - budget.case):
            result = encode(getattr(reference_for(profile), case.call)(**args))
    except oarlock_reference.OperatorError as error:
        raise UsageError(f"the reference refuses this call: {error}") from None
    except (NotImplementedError, MemoryError):
        raise UsageError(f"a case may hold {MAX_CASE_ITEMS} items at most") from None
    budget.spend(_count_items(result))
    return result


def _count_items(value: Any) -> int:
    if isinstance(value, dict) and "hex" in value:
        return len(value["hex"]) // (2 * np.dtype(value["dtype"]).itemsize)
    if isinstance(value, dict | list):
        return sum(map(_count_items, value.values() if isinstance(value, dict) else value))
    return 1
