"""Gives the verdict on a backend's reply to a case."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, cast

from oarlock_conformance.cases.case import GRAPH, Case, Expectation
from oarlock_conformance.cases.records import own_arguments
from oarlock_conformance.run.compare import Aspect, difference
from oarlock_conformance.run.freedoms import is_allowed
from oarlock_conformance.run.protocol import Reply
from oarlock_conformance.worker.slots import as_list
from oarlock_conformance.worker.wire import Tensor, decode, is_ragged
from oarlock_reference.catalogue import OPERATORS

Verdict = Literal[
    "pass",
    "wrong-result",
    "missed-error",
    "wrong-error",
    "unexpected-error",
    "changed-input",
    "crash",
    "timeout",
    "broken",
    "unsupported",
]


# What a known-failure file holds a backend to: the verdict, and what is wrong with a result.
WrongResult = Literal[
    "wrong structure",
    "wrong dtype",
    "wrong shape",
    "wrong values",
    "wrong dtype and values",
    "wrong shape and values",
]
Kind = Literal[Verdict, WrongResult]


class Judgement(NamedTuple):
    verdict: Verdict
    detail: str = ""
    differs_in: Aspect | None = None  # of a wrong result
    items: str = ""  # those around its first difference
    also_in_values: bool = False  # beside a wrong dtype or shape

    @property
    def kind(self) -> Kind:
        if not self.differs_in:
            return self.verdict
        return cast(Kind, f"wrong {self.differs_in}{' and values' * self.also_in_values}")


def is_failure(verdict: str) -> bool:
    return verdict not in ("pass", "unsupported")


def judge(case: Case, profile: str, reply: Reply, strict: bool) -> Judgement:
    expected = case.expect[profile]
    if strict:
        expected = Expectation("required", expected.outcomes[:1])
    if reply.status == "result":
        judgement = _judge_result(case, profile, expected, reply.value, strict)
    elif reply.status == "refusal":
        judgement = _judge_refusal(expected, reply, strict)
    elif reply.status == "abort":
        if expected.outcomes[0].error is None:  # a device may decline valid input, but not so
            return Judgement("crash", f"it aborted on valid input: {reply.message}")
        judgement = _judge_refusal(expected, reply, strict)
    else:
        return Judgement(reply.status, reply.message)
    allowed = ["out"] if strict else case.may_overwrite
    changed = [name for name in reply.changed if name not in allowed]
    if changed and judgement.verdict == "pass":
        return Judgement("changed-input", f"the call changed {', '.join(changed)}")
    return judgement


def names_right_category(case: Case, profile: str, reply: Reply) -> bool:
    errors = [outcome for outcome in case.expect[profile].outcomes if outcome.error]
    return any(reply.category == error.category for error in errors)


def judge_declared(outputs: Sequence[Tensor], declared: Sequence[tuple[Any, Any]]) -> Judgement:
    """Holds a model's outputs to their declared shapes and dtypes, of which any may be unknown."""
    for number, (output, (shape, dtype)) in enumerate(zip(outputs, declared)):
        where = f"output {number} is declared"
        if dtype not in (None, output.dtype.name):
            return Judgement("wrong-result", f"{where} {dtype}, and is {output.dtype}", "dtype")
        if shape is not None and (
            len(shape) != output.ndim
            or any(isinstance(a, int) and a not in (-1, b) for a, b in zip(shape, output.shape))
        ):
            text = f"{where} with shape {shape}, and has {list(output.shape)}"
            return Judgement("wrong-result", text, "shape")
    return Judgement("pass")


def _judge_result(
    case: Case, profile: str, expected: Expectation, value: Any, strict: bool
) -> Judgement:
    def allows(wanted: Any, found: Any) -> bool:
        args = decode({"map": case.args})
        has_one_result = case.large or case.call == GRAPH
        return not has_one_result and is_allowed(case.op, args, wanted, found, strict, profile)

    if OPERATORS[case.op].lod_argument and not strict:
        value = _without_stale_lod(value, case)
    results = [decode(outcome.result) for outcome in expected.outcomes if not outcome.error]
    if not results:
        return Judgement("missed-error", "it returned a result for input that it must refuse")
    differences = [difference(result, value, allows) for result in results]
    if all(differences) and (first := differences[0]):
        return Judgement(
            "wrong-result", first.text, first.aspect, first.items, first.also_in_values
        )
    return Judgement("pass")


def _without_stale_lod(value: Any, case: Case) -> Any:
    """Paddle leaves the input's LoD on some results whose rows it no longer counts."""
    if isinstance(value, dict):
        return {slot: _without_stale_lod(each, case) for slot, each in value.items()}
    if is_ragged(value):
        args = own_arguments(case.op, decode({"map": case.args}))
        for given in as_list(args.get(OPERATORS[case.op].lod_argument or ""))[:1]:
            is_stale = is_ragged(given) and given[0].shape[:1] != value[0].shape[:1]
            if is_stale and not difference(given[1], value[1]):
                return value[0]
    return value


def _judge_refusal(expected: Expectation, reply: Reply, strict: bool) -> Judgement:
    if expected.level == "safety":
        return Judgement("pass")
    errors = [outcome for outcome in expected.outcomes if outcome.error]
    if not errors:
        return Judgement("unexpected-error", "it refused valid input")
    if (strict or reply.category) and all(reply.category != error.category for error in errors):
        return Judgement(
            "wrong-error", f"the category is {reply.category}, not {errors[0].category}"
        )
    if strict and reply.rule != errors[0].error:
        return Judgement("wrong-error", f"the rule is {reply.rule}, not {errors[0].error}")
    return Judgement("pass")
