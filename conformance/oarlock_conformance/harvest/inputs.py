"""What the model is run on: the user's `--input` options, and values for what they leave open."""

import math
import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec
import numpy as np

from oarlock_conformance.files import UsageError, at
from oarlock_conformance.worker.wire import Tensor, dtype_named

MAX_FILLED_ITEMS = 2**27
SHAPE = re.compile(r"[\[(]? *([0-9]{1,18} *(, *|(?=[\])]?\Z)))+[\])]?")
Given = list[int] | Tensor


class Input(msgspec.Struct):
    """As the model declares it. A size of -1 is dynamic, and Paddle calls bfloat16 uint16."""

    name: str
    shape: list[int]
    dtype: str


def read_inputs(options: Sequence[str]) -> dict[str, Given]:
    """Each input's shape or data, by its name."""
    given: dict[str, Given] = {}
    for option in options:
        with at(f"--input {option}"):
            name, _, text = option.partition("=")
            if name in given:
                raise UsageError(f"{name} is given twice")
            if name and text.lower().endswith(".npy"):
                given[name] = _read_array(Path(text))
            elif name and SHAPE.fullmatch(text):
                given[name] = [int(size) for size in re.findall("[0-9]+", text)]
            else:
                raise UsageError(
                    "give NAME=SHAPE with sizes of 0 or more, as in x=1,3,48,320, or NAME=FILE.npy"
                )
    return given


def _read_array(path: Path) -> Tensor:
    try:
        array: Tensor = np.lib.format.open_memmap(path.expanduser(), "r")  # which never unpickles
    except OSError as error:
        raise UsageError(error.strerror) from None
    except Exception as error:  # NumPy lets those of its header's parser through
        raise UsageError(f"it is no whole .npy file of numbers: {error}") from None
    return np.array(array, array.dtype.newbyteorder("="), order="C")


def feed_for(
    inputs: Sequence[Input], given: Mapping[str, Given], seed: int = 0
) -> dict[str, Tensor]:
    names = [each.name for each in inputs]
    for name in given:
        if name not in names:
            listed = ", ".join(f"{each.name} {each.shape}" for each in inputs) or "none"
            raise UsageError(f"the model has no input {name}; it has {listed}")
    if missing := [each for each in inputs if -1 in each.shape and each.name not in given]:
        raise UsageError("\n".join(map(_ask_for, missing)))
    feed, random = {}, np.random.default_rng(seed)
    for each in inputs:
        with at(f"the input {each.name}"):
            feed[each.name] = _tensor(each, given.get(each.name, each.shape), random)
    return feed


def _ask_for(dynamic: Input) -> str:
    sizes = ",".join("N" if size == -1 else str(size) for size in dynamic.shape)
    return (
        f"the input {dynamic.name} has the dynamic shape {dynamic.shape}: give "
        f"--input {shlex.quote(f'{dynamic.name}={sizes}')} with a size for each N, or a .npy file"
    )


def _tensor(declared: Input, given: Given, random: np.random.Generator) -> Tensor:
    shape = given if isinstance(given, list) else list(given.shape)
    if len(shape) != len(declared.shape) or any(
        wanted not in (-1, size) for wanted, size in zip(declared.shape, shape)
    ):
        raise UsageError(f"the model takes the shape {declared.shape}, not {shape}")
    if isinstance(given, list):
        return _filled(shape, declared.dtype, random)
    if given.dtype != declared.dtype:
        raise UsageError(f"the model takes {declared.dtype}, and the file holds {given.dtype}")
    return given


def _filled(shape: list[int], dtype: str, random: np.random.Generator) -> Tensor:
    """Floats from 0 to 1. Integers are 0 or 1, which nearly any table or mask can take."""
    if math.prod(size or 1 for size in shape) > MAX_FILLED_ITEMS:
        raise UsageError(f"the shape {shape} has more than {MAX_FILLED_ITEMS} items")
    values = np.asarray(random.random(shape, np.float32))
    if dtype == "uint16":
        return values.astype(dtype_named("bfloat16")).view(dtype)
    return np.asarray(values >= 0.5 if np.dtype(dtype).kind in "biu" else values, dtype)
