"""Has Paddle run a model in a process of its own, and gives back the nodes with their tensors."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple

import msgspec
import numpy as np

from oarlock_conformance.adapters.paddle.release import profiles_of
from oarlock_conformance.files import UsageError, writing
from oarlock_conformance.harvest.inputs import Given, Input, feed_for
from oarlock_conformance.harvest.model import PARAMETERS, Model
from oarlock_conformance.run.child import Child, ChildDiedError
from oarlock_conformance.run.protocol import ProtocolError
from oarlock_conformance.worker.wire import MAX_TENSOR_BYTES, Tensor, dtype_named

TRACER = Path(__file__).parents[1] / "models" / "tracer.py"
SHOWN_OUTPUT = 1000
# Paddle's own sentence follows the stack of the program that saved the model.
PADDLES_ERROR = re.compile(r"^\s*(\(\w+\) |\w+Error: )", re.MULTILINE)


class Reply(msgspec.Struct):
    value: Any = None
    error: str = ""


class Recorded(msgspec.Struct):
    """A tensor that a node took or gave."""

    number: int
    variable: str
    is_constant: bool
    shape: list[int] = []  # as declared


Slots = dict[str, Recorded | list[Recorded]]


class Node(msgspec.Struct):
    type: str
    name: str
    within: str  # the type of the loop or branch that holds it, if one does
    layer: str = ""
    obstacle: str = ""  # why its tensors were not recorded
    attrs: dict[str, Any] = {}
    inputs: Slots = {}
    outputs: Slots = {}


class Trace(NamedTuple):
    version: str  # Paddle's
    feed: dict[str, Tensor]
    nodes: list[Node]
    folder: Path

    @property
    def profiles(self) -> list[str]:
        """Two, for a release between them."""
        return [profile for profile in profiles_of(self.version) if profile]

    def tensor(self, recorded: Recorded) -> Tensor:
        file = self.folder / f"{recorded.number}.npy"
        is_huge = file.stat().st_size > MAX_TENSOR_BYTES  # so that only its shape will be read
        array = np.asarray(np.load(file, "r" if is_huge else None))
        return array.view(dtype_named("bfloat16")) if array.dtype == np.uint16 else array


class Paddle(NamedTuple):
    python: str
    timeout: float

    def trace(
        self, model: Model, given: Mapping[str, Given], types: Sequence[str], folder: Path
    ) -> Trace:
        """Records the nodes of these types. Their tensors last as long as `folder` does."""
        # Paddle wants both files under one name, and cannot spell every path.
        program = folder / f"model{model.program.suffix}"
        program.symlink_to(model.program.absolute())
        program.with_suffix(PARAMETERS).symlink_to(model.params.absolute())
        with closing(Child([self.python, str(TRACER)], Event())) as child:

            def ask(failure: str, step: str, **arguments: Any) -> Any:
                try:
                    return self._ask(child, {"step": step, **arguments})
                except UsageError as error:
                    reason = str(error).replace(str(program), str(model.program))
                    reason = reason.replace(str(program.with_suffix(PARAMETERS)), str(model.params))
                    raise UsageError(f"{failure}: {reason}") from None

            version = ask(f"{self.python} cannot start Paddle (--python names another)", "start")
            failure = f"{model.program} cannot be read as a Paddle model"
            if ask(failure, "read", model=str(program)) and not model.params.is_file():
                raise UsageError(f"the parameters are not in {model.params}: give --params FILE")
            failure = f"{model.params} cannot be read as the parameters of {model.program}"
            inputs = ask(failure, "load", prefix=str(program.with_suffix("")))

            feed = feed_for(msgspec.convert(inputs, list[Input]), given)
            files = {name: str(folder / f"input-{number}.npy") for number, name in enumerate(feed)}
            with writing(folder):
                for name, file in files.items():
                    np.save(file, feed[name])
            failure = f"Paddle {version} cannot run {model.program} on {describe_feed(feed)}"
            nodes = ask(failure, "run", feed=files, types=types, folder=str(folder))
        return Trace(version, feed, msgspec.convert(nodes, list[Node]), folder)

    def _ask(self, child: Child, request: dict[str, Any]) -> Any:
        try:
            line = child.exchange(json.dumps(request).encode() + b"\n", self.timeout)
            reply = msgspec.convert(json.loads(line, object_hook=with_complex), Reply)
        except TimeoutError as error:
            raise UsageError(f"{error}; --timeout allows more") from None
        except (OSError, ValueError, msgspec.MsgspecError, ChildDiedError, ProtocolError) as error:
            output = child.output[-SHOWN_OUTPUT:]
            raise UsageError(f"{error}" + f". Its last output:\n{output}" * bool(output)) from None
        if reply.error:
            raise UsageError(paddles_sentence(reply.error))
        return reply.value


def paddles_sentence(error: str) -> str:
    start = max((each.start() for each in PADDLES_ERROR.finditer(error)), default=0)
    return " ".join(error[start:].split())


def describe_feed(feed: Mapping[str, Tensor]) -> str:
    inputs = [f"{name} {each.dtype}{list(each.shape)}" for name, each in feed.items()]
    return ", ".join(inputs) or "no input"


def with_complex(fields: dict[str, Any]) -> Any:
    return complex(*fields["complex"]) if fields.keys() == {"complex"} else fields
