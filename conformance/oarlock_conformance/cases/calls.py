"""Valid calls that follow from an operator's plainest: a larger one, and others just like it."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from oarlock_conformance.cases.case import keywords_of, reference_for
from oarlock_conformance.cases.owed import is_owed
from oarlock_conformance.worker.layouts import MARGIN, new_buffer
from oarlock_conformance.worker.slots import Named
from oarlock_conformance.worker.wire import Tensor, arrays_in, encode, is_ragged
from oarlock_reference import OperatorError
from oarlock_reference.spec import Operator

GROWTH = 6  # which takes the plainest tensors past a vector's width


def results_of(operator: Operator, args: Named) -> list[Any] | None:
    """On the wire, under each profile. None unless every backend owes them."""
    results = []
    for profile in map(str, operator.profiles):
        try:
            result = getattr(reference_for(profile), operator.name)(**args)
        except OperatorError:
            return None
        if not is_owed(operator.name, profile, args, result):
            return None
        results.append(encode(result))
    return results


def first_valid(operator: Operator, calls: Iterable[Named], unlike: Any = None) -> Named | None:
    """`unlike` are results that it must not give."""
    return next((args for args in calls if results_of(operator, args) not in (None, unlike)), None)


def each_tensor(change: Callable[[Tensor], Tensor], value: Any) -> Any:
    """The value with its tensors changed. A LoD stays as it is."""
    if is_ragged(value):
        return change(value[0]), value[1]
    if isinstance(value, list | tuple):
        return type(value)(each_tensor(change, entry) for entry in value)
    return change(value) if isinstance(value, np.ndarray) else value


def plainest_call(operator: Operator) -> Named:
    keywords = keywords_of(operator.functions[0])
    return {k: each_tensor(np.array, v) for k, v in operator.plainest.items() if k in keywords}


def roomy_call(operator: Operator) -> Named:
    """The plainest with one axis longer, and data that differs from item to item, if it may."""
    plain = plainest_call(operator)
    tensors = [name for name, value in plain.items() if arrays_in(value)]
    data = [name for name in tensors if name in operator.having("data")]
    indices = [name for name in tensors if name not in data]
    args = plain
    # The data and the indices may have to grow together, or may be free to grow apart.
    for names in (tensors, data, indices):
        if names and all(
            np.size(arrays_in(args[n])[0]) == np.size(arrays_in(plain[n])[0]) for n in names
        ):
            ways = product((-1, 0, 1), (False, True))
            args = first_valid(operator, (_grown(args, names, *way) for way in ways)) or args
    args = first_valid(operator, [with_counted_data(operator, args)]) or args
    for count, name in enumerate(tensors, 1):
        lowered = (each_tensor(partial(_with_first_item, item), args[name]) for item in (1, 0))
        calls = (args | {name: value} for value in [args[name], *lowered])
        telling = (c for c in calls if all(_matters(operator, c, each) for each in tensors[:count]))
        args = first_valid(operator, telling) or args
    return args


def _with_first_item(item: int, tensor: Tensor) -> Tensor:
    tensor = tensor.copy()
    tensor.flat[0] = item
    return tensor


def _matters(operator: Operator, args: Named, name: str) -> bool:
    """Whether reading it too early would show. A limit that is never reached would not."""

    def early(count: int, tensor: Tensor) -> Tensor:
        markers = np.array(new_buffer(tensor.size, tensor.dtype)[: min(count, tensor.size)])
        return np.concatenate([markers, tensor.ravel()])[: tensor.size].reshape(tensor.shape)

    misread = (args | {name: each_tensor(partial(early, by), args[name])} for by in (1, MARGIN))
    return results_of(operator, args) not in (results_of(operator, call) for call in misread)


def with_counted_data(operator: Operator, args: Named, dtype: Any = None) -> Named:
    count = 0

    def counted(tensor: Tensor) -> Tensor:
        nonlocal count
        count += tensor.size
        return (
            np.arange(count - tensor.size + 1, count + 1)
            .astype(dtype or tensor.dtype)
            .reshape(tensor.shape)
        )

    return {
        k: each_tensor(counted, v) if k in operator.having("data") else v for k, v in args.items()
    }


def _grown(args: Named, names: Sequence[str], axis: int, with_sizes: bool) -> Named:
    first = arrays_in(args[names[0]])[0]
    size = first.shape[min(axis, first.ndim - 1)]

    def longer(tensor: Tensor) -> Tensor:
        return np.concatenate([tensor] * GROWTH, min(axis, tensor.ndim - 1))

    grown = dict(args)
    for name, value in args.items():
        if name in names:
            grown[name] = each_tensor(longer, value)
            if is_ragged(value) and axis == 0:
                grown[name] = grown[name][0], [[GROWTH * offset for offset in value[1][0]]]
        elif with_sizes and isinstance(value, list) and not arrays_in(value):
            grown[name] = [GROWTH * entry if entry == size else entry for entry in value]
    return grown


def other_values(value: Any, words: Sequence[str] = ()) -> Iterator[Any]:
    """Candidates of the same form and shape. `words` are those for a string."""
    if arrays_in(value):
        changes: list[Callable[[Tensor], Tensor]] = [
            np.flip,
            lambda x: np.roll(x, 1),
            lambda x: x + np.ones_like(x),
            lambda x: ~x if x.dtype == bool else x - np.ones_like(x),
            np.zeros_like,
        ]
        for change in changes:  # a 0-d tensor would come back as a scalar
            yield each_tensor(partial(_as_array, change), value)
    elif isinstance(value, str):
        yield from words
    elif isinstance(value, bool):
        yield not value
    elif isinstance(value, list | tuple):
        yield list(value[::-1])
        for at, entry in enumerate(value):
            yield from ([*value[:at], other, *value[at + 1 :]] for other in other_values(entry))
        yield from ([entry] for entry in (0, 1) if not value)
        yield from [[*value[1:], 1]] * bool(value)
    elif isinstance(value, int | float):
        yield from (value + step for step in (1, -1, 2, -2, value, -value))


def _as_array(change: Callable[[Tensor], Tensor], tensor: Tensor) -> Tensor:
    return np.array(change(tensor), order="C")


def defaults_of(operator: Operator) -> Named:
    parameters = inspect.signature(operator.functions[0]).parameters
    defaults = {name: parameters[name].default for name in keywords_of(operator.functions[0])}
    return {name: value for name, value in defaults.items() if value is not inspect.Parameter.empty}
