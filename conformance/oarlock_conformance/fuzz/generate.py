"""Generated cases: a strategy's call, with the outcomes that the reference gives it."""

import hashlib
import json
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import combinations, islice, permutations
from typing import Any

import hypothesis
import numpy as np
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis import strategies as st

import oarlock_reference
from oarlock_conformance.cases.calls import first_valid, other_values
from oarlock_conformance.cases.case import Case, Expectation, Outcome, level_of, reference_for
from oarlock_conformance.cases.owed import is_owed
from oarlock_conformance.fuzz.nodes import as_graph
from oarlock_conformance.fuzz.parts import Call, Draw, position
from oarlock_conformance.fuzz.variations import with_any_dtype, with_lod
from oarlock_conformance.ops import declared_for
from oarlock_conformance.worker.layouts import VIEWS
from oarlock_conformance.worker.wire import decode, encode, tensors_in
from oarlock_reference.catalogue import OPERATORS
from oarlock_reference.spec import work_limit
from oarlock_reference.spec.profiles import Profile

COMMON_LAYOUTS = ("strided", "transposed", "channels-last", "reversed", *VIEWS)
MAX_FIRST_STEPS = 20_000  # of the reference, to find an earlier call
MAX_VARIED = 8  # of thousands of inputs, only the first get layouts or are shared


@st.composite
def cases_of(draw: Draw, op: str, layouts: Sequence[str] = COMMON_LAYOUTS) -> Case:
    """The operator's own strategy gives the call. Graphs, layouts and sharing are added here."""
    strategy = declared_for(op, "fuzz", "calls")
    assert strategy, f"{op} has no fuzz.py"
    call: Call = draw(strategy())
    if OPERATORS[op].executable and call.natural is None and not call.function:
        call = with_lod(draw, OPERATORS[op], with_any_dtype(draw, OPERATORS[op], call))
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
        _overlap(draw, tensors[:MAX_VARIED])
    function = call.function or op
    before = _first_call(draw, op, function, args)
    digest = hashlib.sha256(
        json.dumps([function, args, *filter(None, [before])]).encode()
    ).hexdigest()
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
        before=before,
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


def _overlap(draw: Draw, tensors: list[dict[str, Any]]) -> None:
    """Now and then puts two tensors in one buffer, as far into each other as their items allow."""
    plain = [each for each in tensors if each["hex"] and not each.keys() & {"layout", "object"}]
    pairs = [pair for pair in permutations(plain, 2) if pair[0]["dtype"] == pair[1]["dtype"]]
    if pairs and draw(st.integers(0, 7)) == 7:
        first, second = pairs[position(draw, len(pairs))]
        sizes = [math.prod(each["shape"]) for each in (first, second)]
        shared = draw(st.integers(1, min(sizes)))
        digits = shared * len(first["hex"]) // sizes[0]
        first["hex"] = first["hex"][:-digits] + second["hex"][:digits]
        for tensor, offset in [(first, 0), (second, sizes[0] - shared)]:
            tensor["within"] = {"buffer": 1, "size": sum(sizes) - shared, "offset": offset}


def _first_call(draw: Draw, op: str, function: str, args: dict[str, Any]) -> dict[str, Any] | None:
    """Now and then, a valid call that differs in one argument."""
    is_plain = not any(each.keys() & {"within", "object"} for each in tensors_in(args))
    if (
        function != op
        or not OPERATORS[op].executable
        or not is_plain
        or draw(st.integers(0, 5)) != 5
    ):
        return None
    values = decode({"map": args})
    name = list(values)[position(draw, len(values))]
    with suppress(NotImplementedError), work_limit(MAX_FIRST_STEPS), np.errstate(all="ignore"):
        calls = (values | {name: other} for other in islice(other_values(values[name]), 8))
        if first := first_valid(OPERATORS[op], calls):
            return args | {name: encode(first[name])}
    return None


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
