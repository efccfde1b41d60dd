"""Asks the reference which side is wrong, where it has every operator of a part."""

import json
from typing import NamedTuple

import msgspec
import numpy as np

from oarlock_conformance.adapters.arrays import as_bits
from oarlock_conformance.cases.budget import MAX_CASE_ITEMS
from oarlock_conformance.cases.outputs import flat_outputs
from oarlock_conformance.harvest.calls import OP_OF_TYPE, calls_in
from oarlock_conformance.harvest.outcomes import paddles_departure, reference_results
from oarlock_conformance.harvest.trace import Node, Trace, with_complex
from oarlock_conformance.run.compare import difference
from oarlock_conformance.verify.judging import Outcome
from oarlock_conformance.verify.parts import Graph, is_exact, op_of
from oarlock_conformance.verify.sides import PaddleError, Sides
from oarlock_conformance.verify.subject import Subject
from oarlock_conformance.worker.wire import arrays_in
from oarlock_reference import OperatorError


class Blame(NamedTuple):
    words: str
    is_paddles: bool = False


def blame_for(sides: Sides, graph: Graph, subject: Subject, outcome: Outcome) -> Blame:
    nodes = [graph.nodes[number] for number in subject.part.nodes]
    if lacking := dict.fromkeys(
        op_of(n) for n in nodes if not is_exact(n) and n.type not in OP_OF_TYPE
    ):
        return Blame(f"The reference lacks {', '.join(lacking)}, so Paddle is taken to be right")
    try:
        return _traced(sides, subject, outcome)
    except OperatorError as error:
        return Blame(
            f"Paddle runs a node that the reference refuses, so neither side need be right: {error}"
        )
    except (PaddleError, NotImplementedError) as error:
        return Blame(f"The reference was not asked, so Paddle is taken to be right: {error}")


def _traced(sides: Sides, subject: Subject, outcome: Outcome) -> Blame:
    feed = dict(subject.feed(outcome.run))
    with sides.scratch() as folder:
        files = {name: str(folder / f"input-{number}.npy") for number, name in enumerate(feed)}
        for name, file in files.items():
            np.save(file, as_bits(feed[name]))
        text = sides.ask_paddle(
            "trace", model=str(subject.path), feed=files, types=list(OP_OF_TYPE), folder=str(folder)
        )
        nodes = msgspec.convert(json.loads(text, object_hook=with_complex), list[Node])
        for _, call in calls_in(Trace(sides.paddle.greeting.version, feed, nodes, folder)):
            if not call:
                raise NotImplementedError("a node's tensors cannot be recorded")
            if sum(each.size for each in arrays_in([call.args, call.result])) > MAX_CASE_ITEMS:
                raise NotImplementedError("the tensors are too large")
            if departure := paddles_departure(call):
                right = [
                    x for result in reference_results(call) for x in flat_outputs(call.op, result)
                ]
                differing = [
                    a for e, a in zip(outcome.expected, outcome.actual) if difference(e, a)
                ]
                if differing and all(any(not difference(x, a) for x in right) for a in differing):
                    return Blame(
                        f"The reference agrees with the backend, and not with Paddle: {departure}",
                        True,
                    )
                return Blame(f"Paddle's {call.op} departs from the reference too: {departure}")
    return Blame("The reference agrees with Paddle, so the backend is wrong")
