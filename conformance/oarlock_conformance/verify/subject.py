"""The user's model, and the models that are cut from it."""

import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from oarlock_conformance.files import UsageError, writing
from oarlock_conformance.harvest.inputs import Input
from oarlock_conformance.harvest.model import PARAMETERS, Model
from oarlock_conformance.models.parameters import read_parameters, write_parameters
from oarlock_conformance.models.wiring import Cut, Wiring
from oarlock_conformance.verify.parts import Graph, Part
from oarlock_conformance.verify.sides import Feed, PaddleError, Sides
from oarlock_conformance.worker.model_runs import from_file
from oarlock_conformance.worker.wire import Tensor

Run = Callable[[int], Tensor]  # gives each value's tensor in one run of the model


class Subject(NamedTuple):
    """A model file, and the runs to make of it."""

    path: Path
    part: Part
    runs: Sequence[Run]
    fed: dict[str, int]  # each value, by its name
    parameters: dict[str, int]

    def feed(self, run: int) -> Feed:
        return {name: self.runs[run](value) for name, value in self.fed.items()}


class UsersModel:
    def __init__(self, sides: Sides, files: Model) -> None:
        """Both sides get a copy, so that nothing can change or add to the user's files."""
        self._sides, self.files = sides, files
        folder = sides.new_folder()
        self.path = folder / f"model{files.program.suffix}"
        with writing(folder):
            shutil.copyfile(files.program, self.path)
        try:
            sides.ask_paddle("describe", model=str(self.path), file=str(folder / "wiring"))
        except PaddleError as error:
            raise UsageError(f"{files.program} cannot be read as a Paddle model: {error}") from None
        self.graph = Graph(msgspec.json.decode((folder / "wiring").read_bytes(), type=Wiring))
        (folder / "wiring").unlink()
        wiring = self.graph.wiring
        if not wiring.outputs:
            raise UsageError(f"{files.program} has no output")
        for value in (self.graph.values[each] for each in wiring.inputs):
            if not value.dtype:
                raise UsageError(f"the input {value.name} is no plain tensor, and cannot be fed")
        self._stored = self._read_parameters(self._named(wiring.parameters))
        if self._stored:
            with writing(folder):
                shutil.copyfile(files.params, self.path.with_suffix(PARAMETERS))

    def _read_parameters(self, named: dict[str, int]) -> dict[int, Tensor]:
        program, params = self.files
        if not named:
            return {}
        if not params.is_file():
            raise UsageError(f"the parameters are not in {params}: give --params FILE")
        try:
            tensors = read_parameters(params, list(named))
            for name, tensor in tensors.items():
                declared = self.graph.values[named[name]].shape
                if -1 not in declared and tensor.size != np.prod(declared):
                    raise ValueError(
                        f"{name} has shape {list(tensor.shape)}, where the model has {declared}"
                    )
        except (OSError, ValueError) as error:
            raise UsageError(
                f"{params} cannot be read as the parameters of {program}: {error}"
            ) from None
        values = self.graph.values
        return {value: tensors[values[value].name] for value in self.graph.wiring.parameters}

    def _named(self, values: Sequence[int]) -> dict[str, int]:
        """Of two values of one variable, the first is the one that it starts with."""
        named: dict[str, int] = {}
        for value in values:
            named.setdefault(self.graph.values[value].name, value)
        return named

    @property
    def inputs(self) -> list[Input]:
        values = (self.graph.values[value] for value in self.graph.wiring.inputs)
        return [
            Input(each.name, each.shape, each.dtype.replace("bfloat16", "uint16"))
            for each in values
        ]

    def whole(self, runs: Sequence[Run]) -> Subject:
        wiring = self.graph.wiring
        names = self._named(wiring.inputs), self._named(wiring.parameters)
        return Subject(self.path, self.graph.whole, runs, *names)

    def run_on(self, feed: Feed) -> Run:
        given = {value: feed[self.graph.values[value].name] for value in self.graph.wiring.inputs}
        return _Recording(self, self._stored | given)

    def record(self, run: Run) -> dict[int, Any]:
        """The file of each value that a part may need."""
        part = self.graph.whole._replace(outputs=self.graph.recordable)
        with self.cut(part, [run]) as subject:
            files = self._sides.files_from_paddle(
                subject.path, subject.feed(0), self._sides.new_folder()
            )
        return dict(zip(part.outputs, files))

    @contextmanager
    def cut(self, part: Part, runs: Sequence[Run]) -> Iterator[Subject]:
        if not part.outputs:
            raise PaddleError("these nodes have no output")
        fixed = [value for value in part.sources if self._is_fixed(value, part, runs)]
        fed = self._named([value for value in part.sources if value not in fixed])
        parameters = self._named(fixed)
        shapes = {str(value): self._shape(value, runs) for value in fed.values()}
        shapes |= {str(v): list(runs[0](v).shape) for v in fixed if v not in self._stored}
        cut = Cut(part.nodes, [*fed.values()], [*parameters.values()], part.outputs, shapes)
        with self._sides.scratch() as folder:
            path = folder / self.path.name
            self._sides.ask_paddle("cut", model=str(self.path), part=asdict(cut), file=str(path))
            if parameters:
                tensors = {name: runs[0](value) for name, value in parameters.items()}
                write_parameters(path.with_suffix(PARAMETERS), tensors)
            yield Subject(path, part, runs, fed, parameters)

    def _is_fixed(self, value: int, part: Part, runs: Sequence[Run]) -> bool:
        """A converter knows such a value ahead in the whole model, and may need to in the part."""
        if value in self._stored:
            return True
        if value in self.graph.from_inputs or any(
            value in self.graph.nodes[n].overwrites for n in part.nodes
        ):
            return False
        return all(np.array_equal(run(value), runs[0](value)) for run in runs[1:])

    def _shape(self, value: int, runs: Sequence[Run]) -> list[int]:
        """As the model declares it, unless that is not how it turns out."""
        shapes, declared = [run(value).shape for run in runs], self.graph.values[value].shape
        if len(declared) != len(shapes[0]):
            declared = list(shapes[0])
        return [
            size if all(shape[axis : axis + 1] == (size,) for shape in shapes) else -1
            for axis, size in enumerate(declared)
        ]


class _Recording:
    """The values inside the model take another run, which is made when the first is wanted."""

    def __init__(self, model: UsersModel, given: Mapping[int, Tensor]) -> None:
        self._model, self._given = model, given

    def __call__(self, value: int) -> Tensor:
        return self._given[value] if value in self._given else from_file(self._files[value])

    @cached_property
    def _files(self) -> dict[int, Any]:
        return self._model.record(self)
