"""A model's runs and its faults, as a report holds them."""

from collections.abc import Sequence
from typing import NamedTuple

from oarlock_conformance.describe import counted, describe, listing, one_line, printable
from oarlock_conformance.harvest.trace import describe_feed
from oarlock_conformance.run.messages import gist
from oarlock_conformance.run.results import Evidence, Fault, Result
from oarlock_conformance.verify.blame import Blame
from oarlock_conformance.verify.judging import Outcome
from oarlock_conformance.verify.parts import Graph, op_of
from oarlock_conformance.verify.search import Finding
from oarlock_conformance.verify.sides import Feed

WHOLE = "model"  # in place of an operator


class Reporter(NamedTuple):
    backend: str
    graph: Graph
    rerun: str

    def of_run(self, name: str, why: str, feed: Feed, outcome: Outcome) -> Result:
        return self._result(f"{WHOLE}/{name}", WHOLE, why, describe_feed(feed), outcome)

    def of_finding(self, finding: Finding, blame: Blame | None, backend: str) -> Fault:
        places = [(finding.nodes, finding.outcome), *finding.repeats]
        results = [self._of_part(nodes, outcome, blame) for nodes, outcome in places]
        for result in results:
            result.backend = backend
        first, ops = results[0], [op_of(self.graph.nodes[number]) for number in finding.nodes]
        remarks = [gist(printable(finding.outcome.words)) or finding.outcome.judgement.kind]
        if not finding.is_minimal:
            remarks.append(f"narrowed only to {counted(len(ops), 'node')}")
        elif len(ops) > 1:
            remarks.append(f"only with {listing(ops)} together")
        remarks += ["only when a loaded model is run again"] * (len(finding.runs) > 1)
        remarks += [f"in {len(places)} places"] * (len(places) > 1)
        remarks += ["Paddle is wrong, and the backend right"] * bool(blame and blame.is_paddles)
        fault = Fault(
            backend=backend,
            op=first.op if finding.is_minimal else WHOLE,
            verdict=first.verdict,
            summary="; ".join(remarks),
            cases=[each.id for each in results],
            nodes=first.nodes,
        )
        fault.results = results
        return fault

    def _of_part(self, numbers: Sequence[int], outcome: Outcome, blame: Blame | None) -> Result:
        graph, nodes = self.graph, [self.graph.nodes[number] for number in numbers]
        part, last = graph.part(numbers), nodes[-1] if nodes else None
        fed = [graph.values[value] for value in part.sources]
        inputs = listing([f"{each.name} {each.dtype}{each.shape}" for each in fed])
        layers = dict.fromkeys(node.layer for node in nodes if node.layer.strip("/"))
        why = [f"It shows in a model of only {'these nodes' if nodes[1:] else 'this node'}."]
        why += [f"The layer is {listing([*layers])}."] * bool(layers)
        why += [f"{blame.words}."] if blame else []
        op, name = (op_of(last), last.name) if last else (WHOLE, "whole")
        if namesakes := [n for n in graph.real_nodes if graph.nodes[n].name == name][1:]:
            name += f"#{namesakes.index(numbers[-1]) + 2}" if numbers[-1] in namesakes else ""
        result = self._result(f"{op}/{one_line(name)}", op, " ".join(why), inputs, outcome)
        result.nodes = [one_line(node.name) for node in nodes]
        return result

    def _result(self, id_: str, op: str, why: str, inputs: str, outcome: Outcome) -> Result:
        judgement, at = outcome.judgement, slice(outcome.output, outcome.output + 1)
        evidence = Evidence(
            why=printable(why),
            input=printable(inputs),
            expected=printable("".join(map(describe, outcome.expected[at]))),
            actual=printable("".join(map(describe, outcome.actual[at]))) or "no result",
            items=printable(judgement.items),
            rerun=self.rerun,
        )
        return Result(
            backend=self.backend,
            id=id_,
            op=op,
            level="required",
            verdict=judgement.verdict,
            reply=outcome.reply,
            seconds=round(outcome.seconds, 4),
            detail=printable(judgement.detail.removeprefix("PaddleRefusalError: ")),
            differs_in=judgement.differs_in,
            kind=judgement.kind if judgement.differs_in else None,
            evidence=evidence,
        )
