"""Runs a model file on each side: in Paddle on the CPU, and in the backend."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from oarlock_conformance.files import writing
from oarlock_conformance.harvest.trace import paddles_sentence
from oarlock_conformance.run.backend import Backend
from oarlock_conformance.run.models import Computed, read_computed
from oarlock_conformance.run.protocol import Reply
from oarlock_conformance.worker.model_runs import from_file, to_file
from oarlock_conformance.worker.offer import RUN_MODEL
from oarlock_conformance.worker.wire import MAX_TENSOR_BYTES, Tensor, encode

Feed = Mapping[str, Tensor]


class PaddleError(Exception):
    """Paddle cannot read or run a model, which therefore says nothing of the backend."""


class Sides:
    def __init__(self, backend: Backend, folder: Path) -> None:
        self.backend, self.paddle, self._folder = backend, backend.model_maker(), folder

    def new_folder(self) -> Path:
        with writing(self._folder):
            return Path(tempfile.mkdtemp(dir=self._folder))

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        folder = self.new_folder()
        try:
            with writing(folder):
                yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def ask_paddle(self, call: str, **arguments: Any) -> Any:
        reply = self.paddle.send(call, {"call": call, "args": encode(arguments)["map"]})
        if reply.status == "timeout":
            raise PaddleError(f"{reply.message}; --timeout allows more")
        if reply.status != "result":
            raise PaddleError(paddles_sentence(reply.message.removeprefix("PaddleRefusalError: ")))
        return reply.value

    def files_from_paddle(
        self, model: Path, feed: Feed, folder: Path, jitter: int = 0, names: Sequence[str] = ()
    ) -> list[dict[str, Any]]:
        files: list[dict[str, Any]] = self.ask_paddle(
            "run_saved",
            model=str(model),
            feed=_in_files(feed, folder),
            folder=str(folder),
            jitter=jitter,
            names=list(names),
        )
        if not all(isinstance(each, dict) for each in files):
            raise PaddleError("an output is no plain tensor")
        return files

    def in_paddle(
        self, model: Path, feed: Feed, jitter: int = 0, names: Sequence[str] = ()
    ) -> list[Tensor]:
        with self.scratch() as folder:
            return [*map(from_file, self.files_from_paddle(model, feed, folder, jitter, names))]

    def in_backend(self, model: Path, feed: Feed, again: bool) -> Computed | Reply:
        """A reply stands for a failure. `again` lets it use the model that it has loaded."""
        with self.scratch() as folder:
            request: dict[str, Any] = {"call": RUN_MODEL}
            if self.backend.target.command is None:
                args = {"model": str(model), "feed": _in_files(feed, folder), "folder": str(folder)}
                request |= {"by_files": True, "args": encode(args | {"again": again})["map"]}
            elif any(tensor.nbytes > MAX_TENSOR_BYTES for tensor in feed.values()):
                raise PaddleError(
                    f"the protocol takes no tensor of over {MAX_TENSOR_BYTES >> 20} MiB"
                )
            else:
                request["args"] = {"model": str(model), "feed": encode(dict(feed))}
            reply = self.backend.send_once(model.name, request)
            computed = read_computed(reply) if reply.status == "result" else reply
            if isinstance(computed, Reply) or "by_files" not in request:
                return computed
            outputs = [_read(each, folder) for each in computed.outputs]
            return msgspec.structs.replace(computed, outputs=outputs)


def _in_files(feed: Feed, folder: Path) -> dict[str, Any]:
    return {name: to_file(feed[name], folder / f"input-{i}") for i, name in enumerate(feed)}


def _read(output: Any, folder: Path) -> Any:
    is_file = isinstance(output, dict) and Path(str(output.get("file"))).parent == folder
    return from_file(output) if is_file else output
