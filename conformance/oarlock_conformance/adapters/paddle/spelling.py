"""How Paddle spells an operator: its eager call, and what its record does not say."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

Named = dict[str, Any]
NO_AXES: list[int] = []  # a tuple would be taken for a LoDTensor


class Spelling(NamedTuple):
    op: str
    # Takes Paddle's tensors. For a gradient it is the forward pass, from the gradient's arguments.
    eager: Callable[..., Any]
    # Words of Paddle's messages, each with the name of the rule that they state.
    rules: Mapping[str, str] = {}
    only: Literal["eagerly", "in a program"] | None = None  # if Paddle cannot run it both ways
    views_x: bool = False  # it makes a view of the memory of `x`, which must then be all its own
    takes_sizes_eagerly: bool = False  # as tensors, for which its node has no slot
    unknown_size: int = -1  # stands in the node's attribute for a size that comes as a tensor
    attributes: Callable[[Named], Named] = lambda arguments: {}  # that the node needs besides
    list_length: Callable[[Named, Named], int] = lambda inputs, attrs: 1  # of a list output
    check_node: Callable[[Named], object] = lambda attrs: None  # declines what Paddle would ignore


def spelt(**options: Any) -> Callable[[Callable[..., Any]], Spelling]:
    """For an eager call, under its operator's name."""
    return lambda eager: Spelling(eager.__name__, eager, **options)
