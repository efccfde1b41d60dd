"""OpenCV, on the workloads that are images or batches of them. It writes into one new result."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np

from oarlock_conformance.bench.contenders import Contender
from oarlock_conformance.bench.record import Args, Call, Prepare

VERSION = cv2.__version__


def by_image(function: Callable[..., Any], images: Any, shape: Any, size: Any) -> Call:
    """`function(image, dst=...)` writes an image of this `size`, and all of them have `shape`."""

    def call() -> Any:
        result = np.empty(shape, images.dtype)
        for image, target in zip(images, result.reshape(len(images), *size)):
            function(image, dst=target)
        return result

    return call


def transposing(x: Any, perm: list[int]) -> Call:
    """Where the axes after some first ones only change places as two groups."""
    first = next(axis for axis, source in enumerate(perm) if axis != source)
    if perm[first:] != [*range(perm[first], x.ndim), *range(first, perm[first])]:
        return partial(cv2.transposeND, x, perm)
    rows, columns = math.prod(x.shape[first : perm[first]]), math.prod(x.shape[perm[first] :])
    shape = [x.shape[axis] for axis in perm]
    return by_image(cv2.transpose, x.reshape(-1, rows, columns), shape, [columns, rows])


def flipping(x: Any, axis: list[int]) -> Call:
    if axis not in ([0], [x.ndim - 1]):
        raise NotImplementedError("it flips rows or columns")
    image = x.reshape(-1, x.shape[-1]) if axis[0] else x.reshape(len(x), -1)
    return lambda: cv2.flip(image, min(axis[0], 1)).reshape(x.shape)


def resizing(x: Any, size: list[int]) -> Call:
    resize = partial(cv2.resize, dsize=size[::-1], interpolation=cv2.INTER_NEAREST)
    return by_image(resize, x.reshape(-1, *x.shape[2:]), [*x.shape[:2], *size], size)


def padding(x: Any, paddings: list[int], mode: str) -> Call:
    left, right, top, bottom = paddings[:4]
    border = {"constant": cv2.BORDER_CONSTANT, "reflect": cv2.BORDER_REFLECT_101}[mode]
    size = [x.shape[3] + top + bottom, x.shape[4] + left + right]

    def pad(image: Any, dst: Any) -> None:
        cv2.copyMakeBorder(image, top, bottom, left, right, border, dst)

    return by_image(pad, x.reshape(-1, *x.shape[3:]), [*x.shape[:3], *size], size)


def on_bits(name: str, *inputs: Any) -> Call:
    if any(x.ndim != 2 for x in inputs):
        raise NotImplementedError("it does not broadcast")
    return partial(getattr(cv2, name), *inputs)


def reducing(how: int, x: Any, axis: list[int]) -> Call:
    """Along the rows of a matrix, or down its columns."""
    shape, is_last = np.delete(x.shape, axis), axis[0] == x.ndim - 1
    image = x.reshape(-1, x.shape[-1]) if is_last else x.reshape(x.shape[axis[0]], -1)
    return lambda: cv2.reduce(image, int(is_last), how).reshape(shape)


WAYS: dict[str, Prepare] = {
    "transpose": transposing,
    "transpose_grad": lambda x, out_grad, perm: transposing(out_grad, np.argsort(perm).tolist()),
    "flip": flipping,
    "nearest_interp": resizing,
    "pad3d": padding,
    "max": partial(reducing, cv2.REDUCE_MAX),
    "min": partial(reducing, cv2.REDUCE_MIN),
    **{f"bitwise_{how}": partial(on_bits, f"bitwise_{how}") for how in ("and", "or", "xor", "not")},
}


def ways(op: str) -> list[str]:
    return [op] * (op in WAYS)


def contender(op: str, way: str, args: Args, threads: int) -> Contender:
    cv2.setNumThreads(threads)
    return Contender("opencv", "specialist", WAYS[op](*args.values()))
