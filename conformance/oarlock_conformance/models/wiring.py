"""A saved model as nodes over numbered values, whatever its format.

A variable that is written twice is two values. These travel to the runner as plain data.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Optional

MAX_PLAIN_CONSTANT = 8  # floats. More of them may be weights
# Operators that choose items by their order: which output has the indices, and whether the
# greatest comes first unless an attribute says otherwise.
CHOOSERS = {
    **dict.fromkeys(["arg_max", "pd_op.argmax"], (0, True)),
    **dict.fromkeys(["arg_min", "pd_op.argmin"], (0, False)),
    **dict.fromkeys(["top_k", "top_k_v2", "pd_op.topk"], (1, True)),
    **dict.fromkeys(["argsort", "pd_op.argsort"], (1, False)),
}


@dataclass
class Value:
    name: str
    dtype: str  # "" for what is no plain tensor, and so can be neither fed nor fetched
    shape: list[int]  # as declared

    @property
    def may_be_weights(self) -> bool:
        return "int" not in self.dtype and math.prod(self.shape) > MAX_PLAIN_CONSTANT


@dataclass
class Choice:
    source: int
    indices: int
    axis: Optional[int]  # noqa: UP045 (it is read at run time)
    is_descending: bool
    is_sorted: bool
    has_free_ties: bool


@dataclass
class Node:
    type: str
    name: str
    inputs: list[int]
    outputs: list[int]
    layer: str = ""
    is_glue: bool = False  # a constant or a list, which comes along with the node that reads it
    is_identity: bool = False
    holds_data: bool = False  # in an attribute
    inner: list[str] = field(default_factory=list)  # the types in a loop's or a branch's body
    overwrites: list[int] = field(default_factory=list)
    choice: Optional[Choice] = None  # noqa: UP045


@dataclass
class Wiring:
    values: list[Value] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)
    inputs: list[int] = field(default_factory=list)
    parameters: list[int] = field(default_factory=list)
    outputs: list[int] = field(default_factory=list)

    def add(self, value: Value) -> int:
        self.values.append(value)
        return len(self.values) - 1


@dataclass
class Cut:
    """A model of some of the nodes. A value that is fed takes the place of a node's own."""

    nodes: list[int]
    fed: list[int]
    parameters: list[int]  # the model's own, and values that become parameters
    outputs: list[int]
    shapes: dict[str, list[int]]  # to declare for those that are fed or new parameters, by number


def choice_of(kind: str, source: int, outputs: list[int], attrs: Mapping[str, Any]) -> Choice:
    position, is_descending = CHOOSERS[kind]
    return Choice(
        source,
        outputs[position],
        None if attrs.get("flatten") else int(attrs.get("axis", -1)),
        bool(attrs.get("largest", attrs.get("descending", is_descending))),
        bool(attrs.get("sorted", True)),
        has_free_ties=position == 1,
    )
