"""Ports that take every tensor to own its memory, or that keep something from call to call."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from oarlock_conformance.cases.calls import each_tensor
from oarlock_conformance.worker.layouts import Buffer, buffer_of, offset_of
from oarlock_conformance.worker.wire import Tensor, arrays_in, encode, has_lod
from tools.mutation.subject import RESULT, Fault, Subject
from tools.ops import Function, refusing

# Where a dense view is then read from, in items: by its own offset, its size and its buffer's.
MISREADINGS: dict[str, Callable[[int, Tensor, Buffer], int]] = {
    "a dense view of {} loses its offset": lambda at, x, _: 0 if at * x.itemsize % 16 == 0 else at,
    "a view of the start of {} is misread": lambda at, x, buffer: at or buffer.size - x.size,
    "loads of {} assume 16 bytes' alignment": lambda at, x, _: at - at % max(16 // x.itemsize, 1),
}


def view_faults(subject: Subject) -> Iterator[Fault]:
    for name in subject.tensors:
        hint = f"view-as-{name}"
        for words, place in MISREADINGS.items() if name not in subject.notes.unread else ():
            yield Fault(
                words.format(name), subject.changing_tensors(name, partial(_read_at, place)), hint
            )
        for where in ("between", "after"):
            port = partial(_scribbling, subject.kernel, name, where)
            yield Fault(f"writes {where} the items of {name}", port, hint)
    if (
        len(
            arrays_in(
                [values[0] for name, values in subject.values.items() if name in subject.tensors],
                with_lod=False,
            )
        )
        > 1
    ):
        yield Fault("refuses tensors that overlap", refusing(subject.kernel, _overlap), "overlap")


def _overlap(**args: Any) -> bool:
    tensors = {id(each): each for each in arrays_in(args)}.values()
    return any(np.shares_memory(*pair) for pair in combinations(list(tensors)[:4], 2))


def _read_at(place: Callable[[int, Tensor, Buffer], int], tensor: Tensor) -> Tensor:
    if (buffer := buffer_of(tensor)) is None or not tensor.flags.c_contiguous:
        return tensor
    start = place(offset_of(tensor, buffer) // tensor.itemsize, tensor, buffer)
    return np.array(buffer[start : start + tensor.size]).reshape(tensor.shape)


def _scribbling(kernel: Function, name: str, where: str, /, **args: Any) -> Any:
    result = kernel(**args)
    for tensor in arrays_in(args[name], with_lod=False):
        buffer, is_dense = buffer_of(tensor), tensor.flags.c_contiguous and tensor.size > 1
        if buffer is not None and (where == "after" or not is_dense):
            first = offset_of(tensor, buffer) // tensor.itemsize
            buffer[first + (tensor.size if where == "after" else 1)] = 0
    return result


def state_faults(subject: Subject) -> Iterator[Fault]:
    if not subject.operator.executable:
        return
    keys: dict[str, Callable[[dict[str, Any]], Any]] = {
        "its first shape": lambda args: [each.shape for each in arrays_in(args)[:1]],
    }
    if subject.data:
        keys["shapes and attributes"] = partial(_without, seen=lambda x: (x.shape, x.dtype))
    if len({each.dtype for each in arrays_in(subject.required[RESULT], with_lod=False)}) > 1:
        keys["everything but dtypes"] = lambda args: _without(
            args | {"dtype": None}, lambda x: x.astype(complex).tolist()
        )
    for name in subject.data:
        keys[f"everything but the items of {name}"] = partial(_without_items_of, name)
    lod_shows_in = [RESULT] if subject.operator.lod_argument else subject.tensors
    if any(has_lod(value) for name in lod_shows_in for value in subject.values[name]):
        keys["everything but the LoD"] = lambda args: (
            encode(arrays_in(args, with_lod=False)) + [v for v in args.values() if not arrays_in(v)]
        )
    for words, key in keys.items():
        state: dict[Any, Any] = {}
        yield Fault(
            f"caches results by {words}",
            partial(_caching, subject.kernel, key, state),
            "after",
            state=state,
        )
    state = {}
    port = partial(_in_scratch, subject.kernel, state)
    yield Fault("returns each result in the same memory", port, "after", state=state)
    if subject.tensors:
        state = {}
        port = partial(_reusing, subject.kernel, state)
        yield Fault("takes an earlier input for scratch", port, "after", state=state)


def _without(args: dict[str, Any], seen: Function) -> Any:
    return [each_tensor(seen, value) for value in args.values()]


def _without_items_of(name: str, args: dict[str, Any]) -> Any:
    return encode(args | {name: each_tensor(np.zeros_like, args[name])})


def _caching(kernel: Function, key: Function, state: dict[Any, Any], /, **args: Any) -> Any:
    result = kernel(**args)
    return state.setdefault(repr(key(args)), result)


def _in_scratch(kernel: Function, state: dict[Any, Any], /, **args: Any) -> Any:
    """The results of one call lie one after another, so that only a later call overwrites them."""
    scratch, used = state.setdefault("memory", np.empty(2**16, np.uint8)), 0

    def moved(result: Tensor) -> Tensor:
        nonlocal used
        if (used := used + result.nbytes) > scratch.size:
            return result
        view: Tensor = scratch[used - result.nbytes : used].view(result.dtype).reshape(result.shape)
        view[...] = result
        return view

    return each_tensor(moved, kernel(**args))


def _reusing(kernel: Function, state: dict[Any, Any], /, **args: Any) -> Any:
    result = kernel(**args)
    if (earlier := state.get("input")) is not None and earlier.flags.writeable:
        earlier.fill(0)
    state["input"] = next(iter(arrays_in(args)), None)
    return result
