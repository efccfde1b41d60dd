"""The script for a fault in a model: the part that shows it, with made-up values."""

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from oarlock_conformance.reproducers.callers import HELPERS, Caller, caller_for
from oarlock_conformance.reproducers.helpers import generated
from oarlock_conformance.reproducers.layout import function, indented, laid_out
from oarlock_conformance.reproducers.models import unpacking
from oarlock_conformance.run.backend import Backend
from oarlock_conformance.run.results import BackendInfo, Fault
from oarlock_conformance.verify.judging import Judge, Outcome
from oarlock_conformance.verify.search import Finding
from oarlock_conformance.verify.sides import PaddleError
from oarlock_conformance.verify.subject import Run, Subject, UsersModel
from oarlock_conformance.worker.wire import Tensor

ATTEMPTS = 3


class Recipe(NamedTuple):
    """For `generated`. Of the real values it keeps only the range, to one digit."""

    seed: int
    dtype: str
    shape: list[int]
    low: float
    high: float


class _MadeUp:
    """A run with generated values. Sizes stay as they were."""

    def __init__(self, model: UsersModel, run: Run, seed: int) -> None:
        self._model, self._run, self._seed = model, run, seed

    def recipe(self, value: int) -> Recipe | None:
        graph, tensor = self._model.graph, self._run(value)
        if value not in graph.from_data or not tensor.size:
            return None
        seed = value + len(graph.values) * (self._seed if value in graph.from_inputs else 0)
        return Recipe(seed, tensor.dtype.name, list(tensor.shape), *_range_of(tensor))

    def __call__(self, value: int) -> Tensor:
        tensor: Tensor = generated(*recipe) if (recipe := self.recipe(value)) else self._run(value)
        return tensor


def _range_of(tensor: Tensor) -> tuple[float, float]:
    if tensor.dtype.kind in "biu":  # an index must stay in range, so these are rounded inwards
        return _towards_zero(min(int(tensor.min()), 0)), _towards_zero(max(int(tensor.max()), 0))
    items = np.asarray(tensor.real if tensor.dtype.kind == "c" else tensor, np.float64)
    finite = items[np.isfinite(items)]
    low, high = (
        (float(f"{end:.0e}") for end in (finite.min(), finite.max())) if finite.size else (0, 1)
    )
    return (low, high) if low < high else (min(low, low / 2), max(high, high / 2) or 1.0)


def _towards_zero(number: int) -> int:
    unit: int = 10 ** (len(str(abs(number))) - 1)
    return int(math.copysign(1, number)) * (abs(number) // unit * unit)


class PartScripts(NamedTuple):
    backend: Backend
    info: BackendInfo
    model: UsersModel
    judge: Judge
    may_hold_real_values: bool

    def script_for(self, fault: Fault, finding: Finding) -> str | None:
        """None if it needs the user's own values, and may not hold them."""
        part = self.model.graph.part(finding.nodes)
        holds_data = any(self.model.graph.nodes[number].holds_data for number in part.nodes)
        for attempt in range(0 if holds_data else ATTEMPTS):
            first = 1 + attempt * len(finding.runs)
            runs = [_MadeUp(self.model, run, seed) for seed, run in enumerate(finding.runs, first)]
            with suppress(PaddleError), self.model.cut(part, runs) as subject:
                if outcome := self.judge.first_failure(subject, finding.outcome):
                    return self._text(
                        fault, subject, outcome, "Its weights and inputs are generated."
                    )
        if not self.may_hold_real_values:
            return None
        with self.model.cut(part, finding.runs) as subject:
            return self._text(
                fault, subject, finding.outcome, "It holds the model's REAL weights and inputs."
            )

    def _text(self, fault: Fault, subject: Subject, outcome: Outcome, remark: str) -> str:
        caller = caller_for(self.backend)
        take, lines = caller.script.take, unpacking(caller, subject.path)
        if subject.parameters:
            tensors = _dict(caller, subject.parameters, subject.runs[0])
            write = take("models.parameters", "write_parameters")
            lines.append(f'{write}(Path(model).with_suffix(".pdiparams"), {tensors})')
        feeds = [_dict(caller, subject.fed, run) for run in subject.runs[: outcome.run + 1]]
        lines.append(f"feeds = [{', '.join(feeds)}]")
        target = self.backend.target
        if target.paddle_python or target.command:  # Paddle is not beside the backend
            lines.append(f"expected = [{', '.join(map(caller.literals.tensor, outcome.expected))}]")
        else:
            caller.script.add_import("import paddle")
            saved = take("adapters.paddle.saved", "SavedModel")
            lines.append(
                f"expected = {saved}(model, paddle.CPUPlace()).run_with_empties(feeds[-1])"
            )
        tolerances = [tuple(each) for each in self.judge.tolerances(subject, outcome.expected)]
        lines += [
            'print("Paddle runs the model", flush=True)',
            f"run = {caller.model_loader()}(model)",
            "for feed in feeds:",
            indented([f"actual = {take(HELPERS, 'outputs_of')}(run(feed))"]),
            f"{take('verify.closeness', 'assert_close')}(expected, actual, {tolerances})",
        ]
        nodes = [self.model.graph.nodes[number] for number in self.model.graph.real(subject.part)]
        listed = ", ".join(f"{node.name} ({node.type})" for node in nodes)
        remarks = [f"The model below is these nodes of a larger one: {listed}. {remark}"]
        return laid_out(fault, self.info, caller, remarks, [function("main", lines)])


def _dict(caller: Caller, values: dict[str, int], run: Run) -> str:
    entries = [f"{name!a}: {_source(caller, run, value)}," for name, value in values.items()]
    return "{\n" + indented(entries) + "\n}"


def _source(caller: Caller, run: Run, value: int) -> str:
    if not (isinstance(run, _MadeUp) and (recipe := run.recipe(value))):
        return caller.literals.tensor(run(value))
    seed, dtype, shape, low, high = recipe
    arguments = f"{seed}, {caller.literals.dtype(dtype)}, {shape}, {low}, {high}"
    return f"{caller.script.take(HELPERS, 'generated')}({arguments})"
