"""Generated cases: a strategy's call, with the outcomes that the reference gives it."""

import hashlib
import json
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis import strategies as st

import oarlock_reference
from oarlock_conformance.cases.case import Case, Expectation, Outcome, level_of, reference_for
from oarlock_conformance.cases.owed import is_owed
from oarlock_conformance.fuzz.nodes import as_graph
from oarlock_conformance.fuzz.parts import Call, Draw, position
from oarlock_conformance.ops import declared_for
from oarlock_conformance.worker.wire import decode, encode, tensors_in
from oarlock_reference.catalogue import OPERATORS
from oarlock_reference.spec.profiles import Profile

COMMON_LAYOUTS = ("strided", "transposed", "channels-last", "reversed")
MAX_VARIED = 8  # of thousands of inputs, only the first get layouts or are shared


@st.composite
def cases_of(draw: Draw, op: str, layouts: Sequence[str] = COMMON_LAYOUTS) -> Case:
    """The operator's own strategy gives the call. Graphs, layouts and sharing are added here."""
    strategy = declared_for(op, "fuzz", "calls")
    assert strategy, f"{op} has no fuzz.py"
    call: Call = draw(strategy())
    if OPERATORS[op].executable and draw(st.integers(0, 4)) == 4:
        call = as_graph(draw, OPERATORS[op], call)
    args = {name: encode(value) for name, value in call.args.items()}
    tensors = list(tensors_in(args))
    if draw(st.integers(0, 2)) == 2:
        for tensor in tensors[:MAX_VARIED]:
            if (layout := draw(st.sampled_from(["contiguous", *layouts]))) != "contiguous":
                tensor["layout"] = layout
    if call.natural is None and call.required_from and not call.may_overwrite:
        _share(draw, tensors[:MAX_VARIED])
    function = call.function or op
    digest = hashlib.sha256(json.dumps([function, args]).encode()).hexdigest()
    return Case(
        id=f"{op}/fuzz-{digest[:10]}",
        op=op,
        why="Found by fuzzing.",
        call=function,
        args=args,
        expect={
            profile: _expectation(op, profile, function, args, call)
            for profile in map(str, OPERATORS[op].profiles)
        },
        may_overwrite=call.may_overwrite,
    )


def _share(draw: Draw, tensors: list[dict[str, Any]]) -> None:
    """Now and then makes one object of two tensors with the same dtype and shape."""
    pairs = [
        (first, second)
        for first, second in combinations(tensors, 2)
        if (first["dtype"], first["shape"]) == (second["dtype"], second["shape"])
    ]
    if pairs and draw(st.integers(0, 7)) == 7:
        first, second = pairs[position(draw, len(pairs))]
        second["object"] = 1
        first.clear()
        first.update(second)


def _expectation(
    op: str, profile: str, function: str, args: dict[str, Any], call: Call
) -> Expectation:
    arguments = decode({"map": args})
    try:
        result = getattr(reference_for(profile), function)(**arguments)
    except oarlock_reference.OperatorError as error:
        refusal = Outcome.refusal(error.rule)
        natural = [] if call.natural is None else [Outcome(result=encode(call.natural))]
        return Expectation(level_of(refusal, profile), [refusal, *natural])
    is_usual = call.required_from and Profile(profile) >= call.required_from
    is_required = is_usual and is_owed(op, profile, arguments, result)
    return Expectation("required" if is_required else "safety", [Outcome(result=encode(result))])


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
