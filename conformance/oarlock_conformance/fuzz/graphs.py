"""Valid graphs. The records say what sort of value each argument takes, and the reference sifts."""

import inspect
import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from random import Random
from typing import Any

import numpy as np

from oarlock_conformance.adapters.paddle.public import BUILDERS
from oarlock_conformance.cases.calls import each_tensor
from oarlock_conformance.cases.case import GRAPH, keywords_of
from oarlock_conformance.cases.graphs import Graph, Node
from oarlock_conformance.cases.owed import is_owed
from oarlock_conformance.cases.tables import built_in_outlines
from oarlock_conformance.cases.together import dtypes_of, ranks_of, sized_call, values_of
from oarlock_conformance.worker.wire import Tensor
from oarlock_reference import OperatorError
from oarlock_reference.catalogue import OPERATORS
from oarlock_reference.spec import work_limit

NODES = (2, 8)
SIZES = (1, 2, 2, 3, 3, 4, 6)
DTYPES = ("float32",) * 6 + ("int64", "int32")
MAX_ITEMS = 2048
PROPOSALS = 80  # for one operator, before another is tried
FRESH = 4  # the last of them start from a new input, for an operator that nothing so far suits

# Of a node, with its arguments and its results.
Objection = Callable[[str, dict[str, Any], Sequence[Tensor]], bool]


@cache
def _weights() -> Counter[str]:
    """The tables' graphs are those of real models, so their operators come up more."""
    graphs = (
        Graph.of(case.build()) for case in built_in_outlines(graphs=True) if case.call == GRAPH
    )
    return Counter(node.op for graph in graphs for node in graph.nodes)


def random_graph(
    random: Random, ops: Sequence[str], profile: str, is_avoided: Objection
) -> Graph | None:
    """None if two nodes of these operators did not come about."""
    builder, count = _Builder(random, profile, is_avoided), random.randint(*NODES)
    for _ in range(4 * count):
        if len(builder.nodes) < count:
            builder.add(*random.choices(ops, [5 + _weights()[op] for op in ops]))
    if len(builder.nodes) < NODES[0]:
        return None
    read = [name for node in builder.nodes for name in node.inputs]
    made = [name for node in builder.nodes for name in node.out]
    feed = {name: builder.values[name] for name in read if name not in made}
    return Graph(
        feed, builder.nodes, [name for name in made if name not in read or random.random() < 0.1]
    )


class _Builder:
    def __init__(self, random: Random, profile: str, is_avoided: Objection) -> None:
        self._random, self._profile, self._is_avoided = random, profile, is_avoided
        self.nodes: list[Node] = []
        self.values: dict[str, Tensor] = {}
        self._inputs = 0
        shape = [random.choice(SIZES) for _ in range(random.randint(1, 4))]
        self._flowing = [self._new_input(random.choice(DTYPES), shape)]  # what a node may build on

    def add(self, op: str) -> None:
        random, before = self._random, (dict(self.values), self._inputs)
        x = self._flowing[-1] if random.random() < 0.8 else random.choice(self._flowing)
        main = OPERATORS[op].main_argument
        plain, is_index = OPERATORS[op].plainest[main], main in OPERATORS[op].having("index")
        for proposal in range(PROPOSALS):
            if proposal >= PROPOSALS - FRESH and isinstance(plain, np.ndarray):
                x = self._new_input(plain.dtype, plain.shape, below=2 * is_index)
            is_late = proposal >= PROPOSALS // 2 and self._has_sized_call(op, x)
            node = Node(op, self._sized(op, x) if is_late else self._arguments(op, x), [])
            try:
                with work_limit(8 * MAX_ITEMS):
                    results = node.results(self.values, self._profile)
            except (OperatorError, NotImplementedError):
                results = ()
            if self._is_wanted(node, results):
                node.out.extend(
                    f"{op}_{len(self.nodes)}" + f"_{i}" * (len(results) > 1)
                    for i in range(len(results))
                )
                self.values.update(zip(node.out, results))
                self._flowing += random.sample(node.out, len(node.out))
                self.nodes.append(node)
                return
            self.values, self._inputs = dict(before[0]), before[1]

    def _has_sized_call(self, op: str, x: str) -> bool:
        tensor, takes_x = self.values[x], OPERATORS[op].main_argument == "x"
        return takes_x and tensor.ndim in ranks_of(op) and tensor.dtype.name in dtypes_of(op)

    def _is_wanted(self, node: Node, results: Sequence[Tensor]) -> bool:
        """Empty tensors are left to the tables, since few converters get past one."""
        if not results or not all(0 < each.size <= MAX_ITEMS for each in results):
            return False
        if not node.has_one_result(self.values):
            return False
        arguments = node.arguments(self.values)
        try:
            BUILDERS[node.op](**arguments)
        except NotImplementedError:  # no public function of Paddle's makes such a node
            return False
        return is_owed(node.op, self._profile, arguments, list(results)) and not self._is_avoided(
            node.op, arguments, results
        )

    def _arguments(self, op: str, x: str) -> dict[str, Any]:
        operator, args = OPERATORS[op], dict[str, Any]()
        parameters = inspect.signature(operator.functions[0]).parameters
        for name in keywords_of(operator.functions[0]):
            default = parameters[name].default
            if default is not inspect.Parameter.empty and self._random.random() < 0.4:
                continue
            plain, role = operator.plainest.get(name, default), operator.arguments[name].role
            is_list = isinstance(plain, list | tuple)
            if name in operator.meaning("dtype"):
                args[name] = self._random.choice(operator.owed.dtypes)
            elif name == operator.main_argument:
                args[name] = self._several(x) if is_list else x
            elif role in ("data", "index", "mask"):
                companion = self._companion(role, self.values[x])
                args[name] = [companion] if is_list else companion
            elif role == "axis":
                args[name] = self._axes(self.values[x].ndim, is_list)
            elif role == "sizes":
                length = next((len(each) for each in args.values() if isinstance(each, list)), None)
                can_be_fed = any(slot.argument == name for slot in operator.inputs)
                args[name] = self._sizes(list(self.values[x].shape), is_list, length, can_be_fed)
            elif plain is not None:
                args[name] = plain
        return args

    def _sized(self, op: str, x: str) -> dict[str, Any]:
        """For an operator whose tensors must fit each other more closely than chance has them."""
        shape, dtype = self.values[x].shape, self.values[x].dtype.name
        call = values_of(op, sized_call(op, shape, self._random.randrange(len(shape))), dtype)

        def named(tensor: Tensor) -> Any:
            self.values[name := self._new_input(tensor.dtype, tensor.shape)] = tensor
            return name

        return {
            name: x if name == "x" else each_tensor(named, value) for name, value in call.items()
        }

    def _new_input(self, dtype: Any, shape: Sequence[int], below: int = 0) -> str:
        """Its items differ from those of every other input, unless they must be `below` a bound."""
        name, count = f"x{self._inputs}", math.prod(shape)
        items = (
            [self._random.randrange(below) for _ in range(count)]
            if below
            else np.arange(count) + 1000 * self._inputs + 1
        )
        self.values[name] = np.array(items, dtype).reshape(shape)
        self._inputs += 1
        return name

    def _several(self, x: str) -> list[str]:
        tensor, random = self.values[x], self._random
        alike = [
            name
            for name in self._flowing
            if (self.values[name].dtype, self.values[name].ndim) == (tensor.dtype, tensor.ndim)
        ]
        others = [
            random.choice([x, *alike])
            if random.random() < 0.7
            else self._new_input(tensor.dtype, tensor.shape)
            for _ in range(random.choice([0, 1, 1, 1, 2]))
        ]
        return random.sample([x, *others], len(others) + 1)

    def _companion(self, role: str, x: Tensor) -> str:
        random = self._random
        small = [random.randint(1, 3) for _ in range(random.choice([1, 1, 2]))]
        if role == "index":
            return self._new_input(
                "int64", random.choice([small, small, x.shape]), min(x.shape, default=1)
            )
        if role == "mask":
            return self._new_input("bool", x.shape, 2)
        return self._new_input(x.dtype, random.choice([[1], small, x.shape, x.shape[1:]]))

    def _axes(self, rank: int, is_list: bool) -> Any:
        random = self._random
        if not is_list:
            return random.randint(-rank, rank)
        some = sorted(random.sample(range(rank + 1), random.randint(1, min(rank + 1, 2))))
        return random.choice([random.sample(range(rank), rank), some, some])

    def _sizes(self, shape: list[int], is_list: bool, length: int | None, can_be_fed: bool) -> Any:
        random = self._random
        if not is_list:  # such an argument may also take a list of parts
            size = random.choice(shape or [1])
            cut = random.randint(1, size)
            return random.choice([2, 3, [cut, size - cut], [cut, -1]])
        if length is not None:  # it goes with a list of axes
            return [random.choice([0, 1, 1, 2, 3, -1, -2, 2**31 - 1]) for _ in range(length)]
        grown = [
            random.choice(SIZES) if size == 1 else size
            for size in [1] * random.randint(0, 1) + shape
        ]
        repeats = [random.randint(1, 2) for _ in range(random.choice([1, len(shape) or 1]))]
        sizes: list[Any] = random.choice(
            [self._regrouped(shape), self._regrouped(shape), grown, repeats]
        )
        if sizes and random.random() < 0.4:
            sizes[random.randrange(len(sizes))] = random.choice([-1, -1, 0])
        computed = [
            name
            for name in self._flowing[1:]
            if self.values[name].dtype.kind == "i"
            and self.values[name].size <= 6
            and self.values[name].max() <= max(SIZES) ** 2
        ]
        if can_be_fed and computed and random.random() < 0.7:
            if self.values[name := random.choice(computed)].size > 1:
                return name
            sizes = [name if size == self.values[name].item() else size for size in sizes]
        return sizes

    def _regrouped(self, shape: list[int]) -> list[int]:
        """Of as many items, with neighbours merged or a size split, as models do."""
        random, sizes = self._random, list(shape) or [1]
        for _ in range(random.randint(1, 2)):
            at = random.randrange(len(sizes))
            if at and random.random() < 0.6:
                sizes[at - 1 : at + 1] = [sizes[at - 1] * sizes[at]]
            else:
                factor = random.choice([n for n in range(1, sizes[at] + 1) if sizes[at] % n == 0])
                sizes[at : at + 1] = [factor, sizes[at] // factor]
        return sizes
