"""Finds the faults that graphs show, and steers round those that one node shows."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from random import Random
from typing import Any

from oarlock_conformance.cases.case import Case, Expectation, Outcome
from oarlock_conformance.cases.graphs import Graph
from oarlock_conformance.cases.traits import Trait, traits_of
from oarlock_conformance.describe import listing
from oarlock_conformance.faults.graphs import generated_case, smallest_graph
from oarlock_conformance.faults.grouping import faults_in, grouped
from oarlock_conformance.faults.shared import Held, shared_among
from oarlock_conformance.faults.symptoms import symptom_of
from oarlock_conformance.fuzz.graphs import random_graph
from oarlock_conformance.run.results import Fault, Result
from oarlock_conformance.run.runner import Runner
from oarlock_conformance.worker.wire import Tensor, encode

ATTEMPTS = 3  # for each example, since a graph that Paddle cannot save or run does not count
PATIENCE = 6  # failures of a lone node with nothing in common, before its operator is left out


class Steering:
    """Learns for each operator and form which nodes fail alone."""

    def __init__(self) -> None:
        self._passing: dict[tuple[str, str], list[Held]] = defaultdict(list)
        self._failing: dict[tuple[str, str], dict[object, list[Held]]] = defaultdict(dict)
        self._avoided: dict[tuple[str, str], dict[object, set[Trait]]] = defaultdict(dict)

    def is_avoided(
        self, form: str, op: str, args: dict[str, Any], results: Sequence[Tensor]
    ) -> bool:
        avoided = self._avoided[op, form].values()
        return bool(avoided) and any(map(_traits(op, args, results).issuperset, avoided))

    def learn(self, graph: Graph, profile: str, form: str, result: Result) -> None:
        if result.verdict != "pass" and len(graph.nodes) > 1:
            return
        values = graph.values(profile)
        for node in graph.nodes:
            key, held = (
                (node.op, form),
                _traits(node.op, node.arguments(values), [values[n] for n in node.out]),
            )
            if result.verdict == "pass":
                self._passing[key].append(held)
                continue
            failing = self._failing[key].setdefault(symptom := symptom_of(result), [])
            failing.append(held)
            traits = shared_among(failing, self._passing[key]).traits
            if traits or len(failing) >= PATIENCE:
                self._avoided[key][symptom] = set(traits)


def _traits(op: str, args: dict[str, Any], results: Sequence[Tensor]) -> Held:
    expect = {"": Expectation("required", [Outcome(result=encode(list(results)))])}
    return traits_of(
        Case(id="", op=op, why="", call=op, args=encode(args)["map"], expect=expect)
    ).held


class GraphSearch:
    def __init__(self, runner: Runner, ops: Sequence[str], seed: int, examples: int) -> None:
        self._runner, self._ops, self._seed, self._examples = runner, ops, seed, examples
        self._steering = Steering()
        self.cases: dict[str, Case] = {}
        self.found: dict[str, Result] = {}  # a graph that fails is there as its smallest part
        self.judged = 0

    def explore(self, on_example: Callable[[Result], None]) -> None:
        """Each graph is saved in one form, and the forms take turns."""
        backend = self._runner.backend
        forms = [form for form in backend.model_forms if "fed" not in form.split("-")]
        if backend.model_maker().greeting.version.startswith("2."):
            forms = [form for form in forms if not form.startswith("json")]
        for number in range(ATTEMPTS * self._examples * bool(forms)):
            form, random = forms[number % len(forms)], Random(f"{self._seed} {number}")
            graph = random_graph(
                random, self._ops, backend.profile, partial(self._steering.is_avoided, form)
            )
            if graph and (result := self._try(graph, form)).verdict != "unsupported":
                on_example(result)
            if self.judged == self._examples:
                return

    def _try(self, graph: Graph, form: str) -> Result:
        result = self._runner.run(case := generated_case(graph, form))
        self.judged += result.verdict != "unsupported"
        if result.fails_run:
            case, result = smallest_graph(self._runner, case, result)
        self.cases[case.id], self.found[case.id] = case, result
        if result.verdict != "unsupported":
            self._steering.learn(Graph.of(case), self._runner.backend.profile, form, result)
        return result

    def faults(self) -> list[Fault]:
        """A wrong result says nothing of its cause, so its operators tell two apart."""

        def operators(result: Result) -> tuple[str, ...]:
            return tuple(node.op for node in Graph.of(self.cases[result.id]).nodes)

        failing = (each for each in self.found.values() if each.fails_run)
        groups = grouped(failing, lambda each: operators(each) * (each.verdict == "wrong-result"))
        faults = [fault for group in groups.values() for fault in faults_in(group)]
        for fault in faults:
            ops = operators(fault.results[0])
            fault.summary = fault.summary.replace(
                f"{len(ops)} nodes together", f"{listing([*ops], 8)} together"
            )
        return faults
