"""Turns case tables into cases. docs/cases.md describes the format."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import msgspec

from oarlock_conformance.cases.budget import Budget
from oarlock_conformance.cases.case import GRAPH, Case, Expectation, Outcome, Outline
from oarlock_conformance.cases.editions import edition_of
from oarlock_conformance.cases.families import rows_for
from oarlock_conformance.cases.gradient_rows import gradient_rows, with_fitting_gradient
from oarlock_conformance.cases.graphs import read_graph
from oarlock_conformance.cases.outcomes import Results, stated_in
from oarlock_conformance.cases.rows import Row, Variant, check_row, row_on_rung, variants_of
from oarlock_conformance.cases.situations import situation_rows
from oarlock_conformance.cases.stock import Stock, stock_rows
from oarlock_conformance.cases.values import Reader, check_overlaps
from oarlock_conformance.files import Strict, UsageError, at, read_toml
from oarlock_conformance.ops import table_of
from oarlock_conformance.worker.wire import decode
from oarlock_reference.catalogue import OPERATORS

OWN_API_LAYOUTS = ("unaligned", "swapped")  # other backends are promised aligned, native arrays


class Document(Strict):
    format: int
    case: list[dict[str, Any]] = []
    op: str | None = None
    may_overwrite: list[str] = []


class BuiltInDocument(Document):
    stock: list[Stock] = []


class Table:
    """A file's rows. A short row may stand for megabytes, so a case is built when it is wanted."""

    def __init__(self, path: Path, document: Document, is_built_in: bool = False) -> None:
        self._path, self._document, self._is_built_in = path, document, is_built_in
        self.budget = Budget()
        self._spent: dict[str, int] = {}  # by each case, since it counts once however often built

    def outlines(self) -> Iterator[Outline]:
        """A user's rows are checked now, for all but what only the reference can tell."""
        for number, fields in enumerate(self._document.case, 1):
            with at(place := f"{self._path}: case {fields.get('name', number)!r}"):
                row = self._row(fields)
                assert row.op
                expect = {name: own.outlined() for name, own in stated_in(row, row.op).items()}
                for variant in variants_of(row):
                    case_id = f"{row.op}/{row.name}{variant.suffix}"
                    build = partial(self._build, place, case_id, row, variant)
                    if row.nodes:  # only the reference can tell its profiles
                        graph = self._case(case_id, row, variant, Budget(), computes=True)
                        expect = dict.fromkeys(graph.expect, Expectation("required", [Outcome()]))
                    if not self._is_built_in:
                        self._check(case_id, row, variant)
                    yield Outline(
                        id=case_id,
                        op=row.op,
                        call=GRAPH if row.nodes else row.call or row.op,
                        expect=expect,
                        own_api=_needs_own_api(row, variant),
                        large=row.large,
                        edition=self._edition_of(case_id),
                        build=cache(build) if self._is_built_in else build,
                    )

    def _row(self, fields: dict[str, Any]) -> Row:
        row = msgspec.convert(fields, Row)
        row.op = row.op or self._document.op or self._path.stem
        if row.op == self._path.stem and row.op not in OPERATORS:
            raise UsageError('`op` is missing: add a line such as op = "gather_tree"')
        check_row(row, row.op)
        if row.may_overwrite is None:
            row.may_overwrite = self._document.may_overwrite
        return row

    def _edition_of(self, case_id: str) -> int | None:
        return edition_of(case_id) if self._is_built_in else None

    def _check(self, case_id: str, row: Row, variant: Variant) -> None:
        self._case(case_id, row, variant, self.budget, computes=False)
        self._spent[case_id] = self.budget.case

    def _build(self, place: str, case_id: str, row: Row, variant: Variant) -> Case:
        with at(place):
            case = self._case(case_id, row, variant, budget := Budget(), computes=True)
            self.budget.spend_in_file(budget.case - self._spent.get(case_id, 0))
            self._spent[case_id] = budget.case
        return case

    def _case(
        self, case_id: str, row: Row, variant: Variant, budget: Budget, computes: bool
    ) -> Case:
        assert row.op
        op, call = row.op, row.call or row.op
        budget.start_case()
        budget.spend(len(repr(msgspec.to_builtins(row))) if row.ladder else 0)  # a rung copies it
        row = row_on_rung(row, variant.rung)
        reader = Reader(budget, *variant[:3], is_large=row.large)
        args = reader.read_named(row.args, "args.")
        if self._is_built_in:
            args = with_fitting_gradient(op, args, reader)
        check_overlaps(args)
        common: dict[str, Any] = {"edition": self._edition_of(case_id), "forms": row.forms}
        if row.nodes:
            graph = read_graph(decode({"map": args}), row.nodes, row.outputs)
            with budget.reference_work():
                return graph.case(case_id, row.why, **common)
        results = Results(op, call, args, reader, computes)
        expect = results.expectations(stated_in(row, op))
        before = None
        if row.before is not None:
            before = args | replace(reader, objects={}).read_named(row.before, "before.")
            with at("before"):
                check_overlaps(before)
                first = Results(op, call, before, reader, computes)
                for profile in expect:
                    first.computed(profile)  # it must be valid
        return Case(
            id=case_id,
            op=op,
            why=row.why,
            call=call,
            args=args,
            expect=expect,
            may_overwrite=row.may_overwrite or [],
            own_api=_needs_own_api(row, variant),
            large=row.large,
            before=before,
            declared=row.declared,
            **common,
            **results.sampling,
        )


def _needs_own_api(row: Row, variant: Variant) -> bool:
    return row.own_api or variant.layout in OWN_API_LAYOUTS


def built_in_outlines(
    ops: Sequence[str] = (), keyword: str = "", graphs: bool = False
) -> list[Outline]:
    """Those of these operators, or of all, whose id holds the keyword."""
    end_of_op, slash, _ = keyword.partition("/")
    return [
        outline
        for op in OPERATORS
        if (not ops or op in ops) and (not slash or op.endswith(end_of_op))
        for outline in _built_in_table(op).values()
        if keyword in outline.id and (graphs or outline.call != GRAPH)
    ]


def built_in_cases(ops: Sequence[str] = (), keyword: str = "", graphs: bool = False) -> list[Case]:
    return [outline.build() for outline in built_in_outlines(ops, keyword, graphs)]


def built_in_case(op: str, case_id: str) -> Case | None:
    outline = _built_in_table(op).get(case_id) if op in OPERATORS else None
    return outline.build() if outline else None


@cache
def _read_built_in(path: Path) -> BuiltInDocument:
    return read_toml(path, BuiltInDocument)


def _built_in_document(op: str) -> BuiltInDocument:
    document = copy.copy(_read_built_in(table_of(op)))
    if not document.op:
        document.op, document.case = op, list(rows_for(OPERATORS[op], document.case))
        document.stock = [stock for stock in document.stock if op in (stock.ops or [op])]
    return document


@cache
def _built_in_table(op: str) -> dict[str, Outline]:
    path, operator = table_of(op), OPERATORS[op]
    document = _built_in_document(op)
    with at(path):
        document.case = list(document.case)
        if operator.is_adjoint:
            forward = _built_in_document(str(operator.gradient_of))
            document.case += gradient_rows(operator, forward.case)
        document.case[:0] = [row for stock in document.stock for row in stock_rows(op, stock)]
        document.case += situation_rows(op, document.case, document.may_overwrite)
    outlines: dict[str, Outline] = {}
    add_distinct(outlines, Table(path, document, is_built_in=True).outlines(), path)
    return outlines


def load_outlines(path: Path) -> list[Outline]:
    """Those of a file of the user's, or of a folder of them."""
    files = sorted(path.glob("*.toml")) if path.is_dir() else [path]
    if not files:
        raise UsageError(f"{path}: the folder has no .toml file")
    outlines: dict[str, Outline] = {}
    for file in files:
        add_distinct(outlines, Table(file, read_toml(file, Document)).outlines(), file)
    return list(outlines.values())


def load_cases(paths: Sequence[Path]) -> list[Case]:
    return [outline.build() for path in paths for outline in load_outlines(path)]


def add_distinct(outlines: dict[str, Outline], more: Iterable[Outline], source: Path) -> None:
    for outline in more:
        if outlines.setdefault(outline.id, outline) is not outline:
            raise UsageError(f"{source}: there are two cases {outline.id}")
