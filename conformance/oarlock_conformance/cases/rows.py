"""A row of a case table: its fields, the mistakes that it may hold, and its variants."""

import inspect
import itertools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Annotated, Any, NamedTuple

import msgspec

import oarlock_reference
from oarlock_conformance.cases.case import Level, check_operators
from oarlock_conformance.files import Strict, UsageError
from oarlock_conformance.worker.layouts import LAYOUTS
from oarlock_conformance.worker.offer import MODEL_FORMATS, forms_of
from oarlock_conformance.worker.wire import DTYPES
from oarlock_reference.catalogue import OPERATORS

RUNGS = (1025, 4097, 65537)  # just past a block of threads, a fixed table and a 16-bit grid
PLACES = ("first", "middle", "last")
JOINERS = "\u200c\u200d"  # unseen, but part of Persian words and of emoji
FORMULA = re.compile(r"([0-9]{1,9})?n([+-][0-9]{1,9})?")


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
    ladder: bool | Annotated[list[int], msgspec.Meta(min_length=1)] = False
    places: bool = False
    profiles: dict[str, ExpectationRow] = {}
    may_overwrite: list[str] | None = None
    own_api: bool = False
    large: bool = False
    before: dict[str, Any] | None = None  # the arguments in which an earlier call differs
    nodes: list[dict[str, Any]] = []  # of a graph, whose inputs are `args`
    outputs: list[str] = []
    forms: list[str] = []
    declared: dict[str, list[list[Annotated[int, msgspec.Meta(ge=-1)]]]] = {}


class Variant(NamedTuple):
    """One of the cases that a row stands for."""

    dtype: str | None
    layout: str | None
    place: str | None
    rung: int | None

    @property
    def suffix(self) -> str:
        rung = None if self.rung is None else f"n={self.rung}"
        parts = ",".join(filter(None, [self.dtype, self.layout, self.place, rung]))
        return f"[{parts}]" if parts else ""


def variants_of(row: Row) -> Iterator[Variant]:
    rungs = RUNGS if row.ladder is True else row.ladder or ()
    choices = [row.dtypes, row.layouts, PLACES if row.places else (), rungs]
    return itertools.starmap(Variant, itertools.product(*(each or [None] for each in choices)))


def row_on_rung(row: Row, rung: int | None) -> Row:
    """With a number for each formula in n, such as "n", "n-1" or "2n+1"."""
    if rung is None:
        return row
    fields = _on_rung(msgspec.to_builtins(row), rung)
    return msgspec.convert(fields | {"name": row.name, "why": row.why}, Row)


def _on_rung(value: Any, rung: int) -> Any:
    if isinstance(value, dict):
        return {key: _on_rung(entry, rung) for key, entry in value.items()}
    if isinstance(value, list):
        return [_on_rung(entry, rung) for entry in value]
    formula = FORMULA.fullmatch(value) if isinstance(value, str) else None
    return int(formula[1] or 1) * rung + int(formula[2] or 0) if formula else value


def check_row(row: Row, op: str) -> None:
    if hidden := [each for each in row.name if not (each.isprintable() or each in JOINERS)]:
        raise UsageError(f"`name` holds U+{ord(hidden[0]):04X}, which cannot be seen or typed")
    check_operators([op])
    if row.nodes:
        _check_graph(row)
    else:
        _check_call(row, op)
    _check_choices("forms", row.forms, forms_of(MODEL_FORMATS))
    _check_choices(
        "declared", list(row.declared), [] if row.nodes else list(OPERATORS[op].arguments)
    )
    _check_choices("dtypes", row.dtypes, DTYPES)
    _check_choices("layouts", row.layouts, list(LAYOUTS))
    _check_choices("profiles", list(row.profiles), oarlock_reference.PROFILES[1:])
    _check_choices("may_overwrite", row.may_overwrite or [], list(row.args))
    if row.ladder and _on_rung(row.args, 0) == row.args:
        raise UsageError('`ladder` needs a formula in `args`, such as "n" or "2n+1"')


def _check_choices(field: str, chosen: Sequence[str], choices: Sequence[str]) -> None:
    for choice in chosen:
        if choice not in choices:
            raise UsageError(f"`{field}` has {choice!r}; choose from {', '.join(choices)}")


def _check_graph(row: Row) -> None:
    if row.result != "reference":
        raise UsageError('a graph has `result = "reference"`')
    keys = [
        "error",
        "outcomes",
        "level",
        "call",
        "layouts",
        "places",
        "profiles",
        "own_api",
        "large",
        "before",
    ]
    if given := [key for key in keys if getattr(row, key)]:
        raise UsageError(f"a graph takes no `{given[0]}`")


def _check_call(row: Row, op: str) -> None:
    if row.outputs:
        raise UsageError("`outputs` goes with `nodes`")
    calls = {each.__name__: each for each in [*OPERATORS[op].functions, oarlock_reference.run_op]}
    _check_choices("call", [row.call or op], list(calls))
    parameters = _parameters(calls[row.call or op])
    _check_choices("args", list(row.args), [name for name in parameters if name != "profile"])
    _check_choices(
        "before", list(row.before or ()), [n for n in parameters if n not in ("profile", "out")]
    )
    if row.before is not None and row.large:
        raise UsageError("a large case takes no `before`")
    for name, parameter in parameters.items():
        if parameter.default is parameter.empty and name not in row.args:
            raise UsageError(f"`args.{name}` is missing")
    if "out" in row.args and not row.own_api:
        raise UsageError("`args.out` needs `own_api = true`")


@cache
def _parameters(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(function).parameters


def check_error(rule_id: str, op: str) -> None:
    if rule_id not in oarlock_reference.RULES:
        raise UsageError(f"`error` is {rule_id!r}, which `oarlock rules` does not list")
    if oarlock_reference.RULES[rule_id].op not in (op, "call"):
        raise UsageError(f"`error` is {rule_id!r}, which is no rule of {op}")


def check_result(result: Any, may_be_list: bool) -> None:
    """Refuses a value on the wire that no operator returns, or that would pass any dtype."""
    parts = result
    if isinstance(result, dict):
        parts = list(result["map"].values()) if "map" in result else result.get("tuple")
    match parts:
        case None if _is_tensor(result):
            pass
        case [_, str(), str()]:  # a VarDesc
            pass
        case [data, list() | {"tuple": _}] if _is_tensor(data):  # a LoDTensor
            pass
        case [] if may_be_list:
            pass
        case [_, *_]:
            for part in filter(lambda part: part is not None, parts):
                check_result(part, may_be_list)
        case str():
            raise UsageError(f'{result!r} is no result; the only word here is "reference"')
        case _:
            raise UsageError(
                'a result needs its dtype: write a tensor as { dtype = "int64", data = [1, 1] }'
            )


def _is_tensor(value: Any) -> bool:
    return isinstance(value, dict) and "hex" in value
