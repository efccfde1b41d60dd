"""Turns case tables into cases. docs/cases.md describes the format."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

import oarlock_reference
from oarlock_conformance.cases.budget import MAX_CASE_ITEMS, Budget, check_sendable
from oarlock_conformance.cases.case import (
    Case,
    Expectation,
    Level,
    Outcome,
    level_of,
    reference_for,
)
from oarlock_conformance.cases.editions import edition_of
from oarlock_conformance.cases.items import Natural
from oarlock_conformance.cases.rows import (
    ExpectationRow,
    Row,
    check_error,
    check_result,
    check_row,
    row_on_rung,
    variants_of,
)
from oarlock_conformance.cases.values import Reader
from oarlock_conformance.files import Strict, UsageError, at, read_toml
from oarlock_conformance.ops import folder_of
from oarlock_conformance.worker.wire import decode, dtype_named, encode, tensors_in
from oarlock_reference.catalogue import OPERATORS
from oarlock_reference.spec import element_limit

OWN_API_LAYOUTS = ("unaligned", "swapped")  # other backends are promised aligned, native arrays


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
    return [
        msgspec.structs.replace(case, edition=edition_of(case.op, case.id))
        for op in OPERATORS
        if (not ops or op in ops) and (not slash or op.endswith(end_of_op))
        for case in _built_in_table(op, keyword)
    ]


@cache
def _built_in_table(op: str, keyword: str) -> list[Case]:
    return _load_tables([folder_of(op) / "cases.toml"], keyword)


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
            check_row(row, op)
            if row.may_overwrite is None:
                row.may_overwrite = table.may_overwrite
            for variant in variants_of(row):
                case_id = f"{op}/{row.name}{variant.suffix}"
                if keyword in case_id:
                    budget.start_case()
                    budget.spend(len(repr(fields)) if row.ladder else 0)  # each rung copies it
                    reader = Reader(budget, *variant[:3], is_large=row.large)
                    yield _variant(case_id, row_on_rung(row, variant.rung), op, reader)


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
            check_error(stated.error, case.op)
            outcomes.append(Outcome.refusal(stated.error))
            continue
        with at("result"):
            plain = replace(reader, layout=None, is_large=False)
            if case.large and isinstance(stated.result, dict) and "at" in stated.result:
                result = _sampled(stated.result, plain, samples)
            elif stated.result == "reference":
                result = _computed(case, profile, reader.budget)
            else:
                result = plain.read(stated.result)
                check_result(result)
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
    if any(tensor.get("cycle") for tensor in tensors_in(case.args)):
        raise UsageError("a large case's input is too much for the reference: write the result")
    args = decode({"map": case.args})
    try:
        with element_limit(MAX_CASE_ITEMS - budget.case):
            computed = getattr(reference_for(profile), case.call)(**args)
    except oarlock_reference.OperatorError as error:
        raise UsageError(f"the reference refuses this call: {error}") from None
    except (NotImplementedError, MemoryError):
        raise UsageError(f"a case may hold {MAX_CASE_ITEMS} items at most") from None
    check_sendable(computed)
    result = encode(computed)
    budget.spend(sum(map(_count_items, tensors_in(result))))
    return result


def _count_items(tensor: dict[str, Any]) -> int:
    return len(tensor["hex"]) // (2 * dtype_named(tensor["dtype"]).itemsize)
