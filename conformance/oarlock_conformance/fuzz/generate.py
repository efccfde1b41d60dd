"""Generated cases: a strategy's call, with the outcomes that the reference gives it."""

import hashlib
import json
from collections.abc import Callable, Sequence
from typing import Any

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis import strategies as st

import oarlock_reference
from oarlock_conformance.cases.case import Case, Expectation, Outcome, level_of, reference_for
from oarlock_conformance.fuzz import routing_strategies, tensor_strategies
from oarlock_conformance.fuzz.parts import Call, Draw
from oarlock_conformance.worker.wire import decode, encode
from oarlock_reference.catalogue import OPERATORS

COMMON_LAYOUTS = ("strided", "transposed", "reversed")


@st.composite
def cases_of(draw: Draw, op: str, layouts: Sequence[str] = COMMON_LAYOUTS) -> Case:
    strategy = getattr(tensor_strategies, op, None) or getattr(routing_strategies, op)
    call: Call = draw(strategy())
    args = {name: encode(value) for name, value in call.args.items()}
    if draw(st.integers(0, 2)) == 2:
        _lay_out(args, lambda: draw(st.sampled_from(["contiguous", *layouts])))
    function = call.function or op
    digest = hashlib.sha256(json.dumps([function, args]).encode()).hexdigest()
    return Case(
        id=f"{op}/fuzz-{digest[:10]}",
        op=op,
        why="Found by fuzzing.",
        call=function,
        args=args,
        expect={
            profile: _expectation(profile, function, args, call)
            for profile in map(str, OPERATORS[op].profiles)
        },
        may_overwrite=call.may_overwrite,
    )


def _lay_out(value: Any, choose: Callable[[], str]) -> None:
    if isinstance(value, dict) and "hex" in value:
        if (layout := choose()) != "contiguous":
            value["layout"] = layout
    elif isinstance(value, dict | list):
        for entry in value.values() if isinstance(value, dict) else value:
            _lay_out(entry, choose)


def _expectation(profile: str, function: str, args: dict[str, Any], call: Call) -> Expectation:
    try:
        result = getattr(reference_for(profile), function)(**decode({"map": args}))
    except oarlock_reference.OperatorError as error:
        refusal = Outcome.refusal(error.rule)
        natural = [] if call.natural is None else [Outcome(result=encode(call.natural))]
        return Expectation(level_of(refusal, profile), [refusal, *natural])
    return Expectation("safety" if call.optional else "required", [Outcome(result=encode(result))])


def for_each_case(
    strategy: st.SearchStrategy[Case], visit: Callable[[Case], None], seed: int, examples: int
) -> None:
    """Visits the same cases for the same seed. If `visit` raises, that case is shrunk."""

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=examples,
        phases=[Phase.generate, Phase.shrink],
        database=None,
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    @hypothesis.given(strategy)
    def run(case: Case) -> None:
        visit(case)

    run()
