"""What a model is run on: the sizes that the user gave, and then others for each dynamic one."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from oarlock_conformance.files import UsageError
from oarlock_conformance.harvest.inputs import Given, Input, feed_for
from oarlock_conformance.harvest.trace import describe_feed
from oarlock_conformance.verify.sides import Feed, PaddleError
from oarlock_conformance.worker.wire import Tensor, dtype_named

USUAL_SIZES = (64, 48, 224, 16)  # for a dynamic axis that is given no size, other than the first
FEW = 8  # items. An input of so few is taken to hold settings, such as an image's size

Shapes = dict[str, list[int]]


class Feeds:
    def __init__(
        self,
        inputs: Sequence[Input],
        given: Mapping[str, Given],
        seed: int,
        try_on: Callable[[Feed], None],
    ) -> None:
        """`try_on` raises PaddleError for a feed that Paddle cannot run the model on."""
        self._inputs, self._given, self._seed, self._try_on = inputs, given, seed, try_on
        self.notes: list[str] = []

    def __iter__(self) -> Iterator[Feed]:
        """Paddle has run the model on each."""
        yield (first := self._first())
        shapes = {name: list(tensor.shape) for name, tensor in first.items()}
        dynamic = [
            (each.name, axis)
            for each in self._inputs
            for axis, size in enumerate(each.shape)
            if size == -1
        ]
        batch = [place for place in dynamic if place[1] == 0]
        others = [place for place in dynamic if place[1] != 0]

        batches = [_resized(shapes, batch, lambda size: size + 1)] if batch else []
        if second := self._first_that_runs([*batches, shapes], draw=1):
            yield second
        if batch and not (second and _shapes_of(second) != shapes):
            self.notes.append(
                "Paddle does not run the model on another batch size, so none was tried"
            )
        # Sizes that are equal, as those of ids and their mask, may have to stay so.
        groups = [
            others,
            *(
                [p for p in others if p[1] == axis]
                for axis in sorted({a for _, a in others}, reverse=True)
            ),
        ]
        changes: list[Callable[[int], int]] = [
            _a_little_more,
            lambda size: 2 * size,
            lambda size: size // 2 or 1,
        ]
        choices = [
            _resized(shapes, group, change) for group in groups if group for change in changes
        ]
        if third := self._first_that_runs([each for each in choices if each != shapes], draw=2):
            yield third
        elif others:
            self.notes.append("Paddle runs the model on no other of the sizes that were tried")

    def _first(self) -> Feed:
        open_inputs = [
            each for each in self._inputs if -1 in each.shape and each.name not in self._given
        ]
        needs_guess = any(-1 in each.shape[1:] for each in open_inputs)
        errors = []
        for size in USUAL_SIZES[: None if needs_guess else 1]:
            guessed = {
                each.name: [
                    own if own != -1 else size if axis else 1 for axis, own in enumerate(each.shape)
                ]
                for each in open_inputs
            }
            feed = self._filled({**guessed, **self._given}, draw=0)
            try:
                self._try_on(feed)
                return feed
            except PaddleError as error:
                errors.append(f"Paddle cannot run the model on {describe_feed(feed)}: {error}")
        raise UsageError(errors[0] + "\nGive its sizes with --input NAME=SHAPE" * bool(open_inputs))

    def _first_that_runs(self, choices: list[Shapes], draw: int) -> Feed | None:
        random = np.random.default_rng([self._seed, draw])
        for shapes in choices:
            given = {
                name: _like(own, shape, random)
                if isinstance(own := self._given.get(name), np.ndarray)
                else shape
                for name, shape in shapes.items()
            }
            try:
                self._try_on(feed := self._filled(given, draw))
                return feed
            except (PaddleError, UsageError):  # the second is for a shape past the limit
                continue
        return None

    def _filled(self, given: Mapping[str, Given], draw: int) -> Feed:
        feed = feed_for(self._inputs, given, seed=3 * self._seed + draw)
        return {
            k: x.view(dtype_named("bfloat16")) if x.dtype == np.uint16 else x
            for k, x in feed.items()
        }


def _a_little_more(size: int) -> int:
    """An image's size often has to be a multiple of 32."""
    return size + (32 if size >= 32 else 3)


def _shapes_of(feed: Feed) -> Shapes:
    return {name: list(tensor.shape) for name, tensor in feed.items()}


def _resized(shapes: Shapes, places: list[tuple[str, int]], change: Callable[[int], int]) -> Shapes:
    return {
        name: [change(size) if (name, axis) in places else size for axis, size in enumerate(shape)]
        for name, shape in shapes.items()
    }


def _like(data: Tensor, shape: list[int], random: np.random.Generator) -> Tensor:
    """New data of the user's own values, so that an id stays an id."""
    return random.choice(data.ravel(), shape) if data.size > FEW else np.resize(data, shape)
