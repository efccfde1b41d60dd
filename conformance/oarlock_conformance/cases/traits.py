"""What can be said of a case's input, to tell the cases of a fault from those that pass."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from oarlock_conformance.cases.case import GRAPH, Case
from oarlock_conformance.cases.graphs import Graph
from oarlock_conformance.cases.records import own_arguments
from oarlock_conformance.worker.layouts import buffer_of
from oarlock_conformance.worker.wire import Tensor, arrays_in, decode, is_ragged, tensors_in
from oarlock_reference.catalogue import OPERATORS

# Just under a vector's width, a block of threads, a fixed table and a 16-bit grid.
WIDTHS = (4, 8, 16, 32, 64, 256)
LIMITS = (1024, 4096, 65535)
INTEGER_BITS = (8, 16, 24, 32, 53)
NARROWER_FLOAT = {"float32": "float16", "float64": "float32"}


class Trait(NamedTuple):
    obscurity: float  # of two that tell as much, the plainer is named
    words: str  # they follow "every case"


SECOND_CALL = Trait(1.5, "that is a second call")


class Traits(NamedTuple):
    held: frozenset[Trait] = frozenset()
    size: int = 0  # in items, with a surcharge for whatever is unusual


def traits_of(case: Case) -> Traits:
    outcomes = (each for expected in case.expect.values() for each in expected.outcomes)
    result = next((each.result for each in outcomes if not each.error), None)
    if case.large:  # its tensors take gigabytes
        return Traits(frozenset([Trait(2, "that needs --large")]), 2**62)
    if case.call == GRAPH:
        return _of_graph(Graph.of(case))
    args = decode({"map": case.args})
    tensors = arrays_in(args, with_lod=False)
    held = {Trait(4, "through run_op")} if case.call == "run_op" else set()
    if len(set(map(id, tensors))) < len(tensors):
        held.add(Trait(2, "that passes one tensor twice"))
    layouts = {each["layout"] for each in tensors_in(case.args) if "layout" in each}
    held |= {Trait(2.2, f"with the layout {layout}") for layout in layouts - {"contiguous"}}
    if not all(each.flags.c_contiguous for each in tensors):
        held.add(Trait(2.1, "with a tensor that is not contiguous"))
    if any("within" in each for each in tensors_in(case.args)):
        held.add(Trait(2.2, "whose tensors overlap"))
    if any(buffer_of(each) is not None for each in tensors):
        held.add(Trait(2.3, "with a view into a larger buffer"))
    if case.before is not None:
        held.add(SECOND_CALL)
    try:
        args = own_arguments(case.op, args)
    except (TypeError, ValueError, AttributeError):  # the case is about a malformed node
        args = {}
    operator = OPERATORS[case.op]
    for name, value in args.items():
        role = operator.arguments[name].role if name in operator.arguments else "scalar"
        if role in ("data", "index", "mask"):
            held.update(_of_tensors(name, value, name == operator.main_argument))
        if role != "data":
            held.update(_of_numbers(name, value, may_be_listed=role != "index"))
    results = arrays_in(decode(result), with_lod=False)
    held.update(_of_sizes("the result", results))
    held.update(Trait(5, f"with a result of rank {each.ndim}") for each in results)
    largest = max((size for each in tensors + results for size in each.shape), default=0)
    for trait in list(held):  # one narrow type or fixed limit may serve several arguments
        if general := re.match(
            r"with u?int\d+ values past \d+ bits|with a value above [\d,]+", trait.words
        ):
            held.add(Trait(trait.obscurity + 0.5, general[0]))
    held.update(_past("with an axis longer than {}", largest, LIMITS, 5))
    if not all(each.size for each in tensors + results):
        held.add(Trait(2.5, "with an empty tensor"))
    oddities = sum(not (each.size and each.ndim and each.flags.c_contiguous) for each in tensors)
    oddities += sum(each.dtype.name not in ("float32", "int64", "int32") for each in tensors)
    oddities += len(tensors) - len(set(map(id, tensors)))
    oddities += (case.before is not None) + sum(buffer_of(each) is not None for each in tensors)
    size = sum(each.size + 1 for each in tensors + results)
    return Traits(frozenset(held), size + 50 * (oddities + (case.call == "run_op")))


def _of_graph(graph: Graph) -> Traits:
    makers = {name: node.op for node in graph.nodes for name in node.out}
    held = {Trait(1, "that is a graph")}
    for node in graph.nodes:
        held.add(Trait(2, f"that is a graph with {node.op}"))
        held.update(
            Trait(2.5, f"where {makers[name]} feeds {node.op}")
            for name in node.inputs
            if name in makers
        )
    return Traits(
        frozenset(held), 1000 * len(graph.nodes) + sum(x.size for x in graph.feed.values())
    )


def _of_tensors(name: str, value: Any, is_main: bool) -> Iterator[Trait]:
    tensors = arrays_in(value, with_lod=False)
    of = "of" if is_main else f"with {name} of"
    if is_ragged(value):
        yield Trait(1.8, "with a LoD")
        yield Trait(4, f"with a LoD of {len(value[1])} levels")
        for level in value[1][:1]:
            if np.ndim(level) == 1 and len(level) > 1 and set(map(type, level)) == {int}:
                lengths = [end - start for start, end in pairwise(level)]
                yield from [Trait(3, "with an empty sequence")] * (0 in lengths)
                yield from _past("with more than {} sequences", len(lengths), LIMITS)
                yield from _past("with a sequence longer than {}", max(lengths), LIMITS)
    elif isinstance(value, list):
        yield from _past(f"with more than {{}} tensors in {name}", len(value), (1, 2, *LIMITS))
    yield from _of_sizes(name, tensors)
    for tensor in {(each.dtype, each.ndim): each for each in tensors}.values():
        yield Trait(1 - is_main, f"{of} {tensor.dtype.name}")
        yield Trait(2 - is_main, f"{of} rank {tensor.ndim}")
        yield from _past(f"{of} a rank above {{}}", tensor.ndim, range(1, 8))
    if not all(each.flags.c_contiguous for each in tensors):
        yield Trait(2, f"where {name} is not contiguous")
    for dtype in {each.dtype for each in tensors}:
        yield from _of_values(
            name, np.concatenate([x.ravel() for x in tensors if x.dtype == dtype])
        )


def _of_sizes(name: str, tensors: list[Tensor]) -> Iterator[Trait]:
    for shape in {each.shape for each in tensors}:
        if 0 in shape:
            yield Trait(2, f"where {name} is empty")
        count = int(np.prod(shape, dtype=object))
        yield from _past(f"where {name} has more than {{}} items", count, WIDTHS + LIMITS, 5)
        for place, sizes in [("first", shape[:1]), ("middle", shape[1:-1]), ("last", shape[-1:])]:
            words = f"where the {place} axis of {name} is longer than {{}}"
            yield from _past(words, max(sizes, default=0), LIMITS)


def _of_values(name: str, items: Tensor) -> Iterator[Trait]:
    dtype = items.dtype.name
    if items.size and items.dtype.kind in "iu":
        bits = max(int(items.max()), ~int(items.min())).bit_length() + 1
        yield from _past(f"with integers past {{}} bits in {name}", bits, INTEGER_BITS, 3)
        yield from _past(f"with {dtype} values past {{}} bits in {name}", bits, INTEGER_BITS, 2)
    elif items.dtype.kind == "f":
        with np.errstate(all="ignore"):
            finite = items[np.isfinite(items)]
            if finite.size < items.size:
                yield Trait(2, f"with a NaN or an infinity in {name}")
            if dtype in NARROWER_FLOAT and (finite.astype(NARROWER_FLOAT[dtype]) != finite).any():
                yield Trait(4, f"with {dtype} values that {NARROWER_FLOAT[dtype]} cannot hold")


def _of_numbers(name: str, value: Any, may_be_listed: bool) -> Iterator[Trait]:
    if isinstance(value, str):
        yield Trait(1, f"where {name} is {value[:20]!r}")
        return
    entries = value if isinstance(value, list) else [value]
    if may_be_listed and arrays_in(value):
        yield Trait(2, f"with {name} in {'a list of tensors' if entries is value else 'a tensor'}")
    numbers = [
        number
        for entry in entries
        for number in (entry.ravel().tolist() if isinstance(entry, np.ndarray) else [entry])
        if type(number) is int
    ]
    if may_be_listed and isinstance(value, list):
        yield Trait(3 + 2 * bool(value), f"where the length of {name} is {len(value)}")
    if numbers:
        bits = max(max(numbers), ~min(numbers)).bit_length() + 1
        facts = {
            f"with a negative value in {name}": min(numbers) < 0,
            f"with 0 in {name}": 0 in numbers,
            f"with -1 in {name}": -1 in numbers,
            f"with a value past 32 bits in {name}": bits > 32,
        }
        yield from (Trait(3, words) for words, holds in facts.items() if holds)
        yield from [Trait(5, f"with a repeat in {name}")] * (len({*numbers}) < len(numbers))
        yield from [Trait(5, f"where {name} is not ascending")] * (numbers != sorted(numbers))
        yield from _past(f"with a value above {{}} in {name}", max(numbers), LIMITS)


def _past(words: str, size: int, limits: Iterable[int], obscurity: int = 4) -> Iterator[Trait]:
    """Of the limits that tell as much, the lowest says most."""
    for rung, limit in enumerate(each for each in limits if size > each):
        yield Trait(obscurity + rung / 100, words.format(f"{limit:,}"))
