"""Turns case tables into cases. docs/cases.md describes the format."""

import inspect
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

import oarlock_reference
from oarlock_conformance.cases.case import (
    Case,
    Expectation,
    Level,
    Outcome,
    check_operators,
    level_of,
    reference_for,
)
from oarlock_conformance.cases.editions import edition_of
from oarlock_conformance.cases.values import MAX_CASE_ITEMS, VALUE_COST, Budget, Natural, Reader
from oarlock_conformance.files import Strict, UsageError, at, read_toml
from oarlock_conformance.ops import folder_of
from oarlock_conformance.worker.wire import DTYPES, LAYOUTS, decode, encode
from oarlock_reference.catalogue import OPERATORS
from oarlock_reference.spec import element_limit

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


def built_in_cases(ops: Sequence[str] = (), keyword: str = "") -> list[Case]:
    """Those of these operators, or of all, whose id holds the keyword."""
    end_of_op, slash, _ = keyword.partition("/")
    tables = [
        folder_of(op) / "cases.toml"
        for op in OPERATORS
        if (not ops or op in ops) and (not slash or op.endswith(end_of_op))
    ]
    return [
        msgspec.structs.replace(case, edition=edition_of(case.op, case.id))
        for case in _load_tables(tables, keyword)
    ]


def load_cases(paths: Sequence[Path]) -> list[Case]:
    """The cases of the user's own files and folders."""
    tables = []
    for path in paths:
        files = sorted(path.glob("*.toml")) if path.is_dir() else [path]
        if not files:
            raise UsageError(f"{path}: the folder has no .toml file")
        tables += files
    return _load_tables(tables)


def _load_tables(tables: Sequence[Path], keyword: str = "") -> list[Case]:
    cases: dict[str, Case] = {}
    for table in tables:
        for case in _load_table(table, keyword):
            if cases.setdefault(case.id, case) is not case:
                raise UsageError(f"{table}: there are two cases {case.id}")
    return list(cases.values())


def _load_table(path: Path, keyword: str) -> Iterator[Case]:
    table, budget = read_toml(path, Table), Budget()
    for number, fields in enumerate(table.case, 1):
        with at(f"{path}: case {fields.get('name', number)!r}"):
            row = msgspec.convert(fields, Row)
            op = row.op or table.op or path.stem
            if op == path.stem and op not in OPERATORS:
                raise UsageError('`op` is missing: add a line such as op = "gather_tree"')
            _check_row(row, op)
            if row.may_overwrite is None:
                row.may_overwrite = table.may_overwrite
            for dtype, layout in itertools.product(row.dtypes or [""], row.layouts or [""]):
                suffix = ",".join(filter(None, [dtype, layout]))
                case_id = f"{op}/{row.name}" + (f"[{suffix}]" if suffix else "")
                if keyword in case_id:
                    budget.case = 0
                    budget.spend(VALUE_COST)
                    yield _variant(case_id, row, op, Reader(budget, dtype or None, layout or None))


def _check_row(row: Row, op: str) -> None:
    check_operators([op])
    _check_call(row, op)
    _check_choices("dtypes", row.dtypes, DTYPES)
    _check_choices("layouts", row.layouts, list(LAYOUTS))
    _check_choices("profiles", list(row.profiles), oarlock_reference.PROFILES[1:])
    _check_choices("may_overwrite", row.may_overwrite or [], list(row.args))


def _check_choices(field: str, chosen: Sequence[str], choices: Sequence[str]) -> None:
    for choice in chosen:
        if choice not in choices:
            raise UsageError(f"`{field}` has {choice!r}; choose from {', '.join(choices)}")


def _check_call(row: Row, op: str) -> None:
    calls = {each.__name__: each for each in [*OPERATORS[op].functions, oarlock_reference.run_op]}
    _check_choices("call", [row.call or op], list(calls))
    parameters = _parameters(calls[row.call or op])
    _check_choices("args", list(row.args), [name for name in parameters if name != "profile"])
    for name, parameter in parameters.items():
        if parameter.default is parameter.empty and name not in row.args:
            raise UsageError(f"`args.{name}` is missing")
    if "out" in row.args and not row.own_api:
        raise UsageError("`args.out` needs `own_api = true`")


@cache
def _parameters(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(function).parameters


def _variant(case_id: str, row: Row, op: str, reader: Reader) -> Case:
    case = Case(
        id=case_id,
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
    outcomes: list[Outcome] = []
    level: Level | None = None
    for profile in map(str, OPERATORS[op].profiles):
        if not outcomes:
            outcomes, level = _outcomes(row, case, profile, reader, samples), row.level
        elif stated := row.profiles.get(profile):  # otherwise it is as in the profile before
            level = stated.level
            if stated != ExpectationRow(level=level) or not level:
                with at(f"profiles.{profile}"):
                    outcomes = _outcomes(stated, case, profile, reader, samples)
        case.expect[profile] = Expectation(level or level_of(outcomes[0], profile), outcomes)
    if any(sample != samples[0] for sample in samples):
        raise UsageError("all results of a large case must be sampled at the same positions")
    return msgspec.structs.replace(case, sample=samples[0] if samples else None)


def _outcomes(
    row: ExpectationRow, case: Case, profile: str, reader: Reader, samples: list[list[int]]
) -> list[Outcome]:
    is_single = row.result is not None or row.error is not None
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
    return outcomes


def _sampled(written: Any, reader: Reader, samples: list[list[int]]) -> Any:
    result = msgspec.convert(written, SampledResult)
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
