"""How a LoD travels through the dense operators. It is handed on, and not checked.

Paddle also leaves a LoD on some results whose rows it no longer counts. Here those have none.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from oarlock_reference.spec.arguments import Tensor, as_list, as_tensor, is_lod_tensor
from oarlock_reference.spec.ragged import Ragged, as_batch, ragged
from oarlock_reference.spec.rules import OUT_VALID

Lod = list[list[int]]


def tensor_and_lod(
    op: str, name: str, value: Any, out: Any, read: Callable[[str, str, Any], Tensor] = as_tensor
) -> tuple[Tensor, Lod]:
    """A plain tensor has no levels."""
    if not is_lod_tensor(value):
        return read(op, name, value), []
    data, lod, held = as_batch(op, value, read, name)
    if any(np.shares_memory(out, level) for level in held[1:]):
        raise OUT_VALID.broken("out overlaps a LoD", op)
    return data, lod


def tensors_and_lods(op: str, xs: Any, out: Any) -> tuple[list[Tensor], list[Lod]]:
    pairs = [
        tensor_and_lod(op, f"input {n}", x, out) for n, x in enumerate(as_list(op, "xs", xs), 1)
    ]
    return [x for x, _ in pairs], [lod for _, lod in pairs]


def with_lod(result: Tensor, x: Tensor, lod: Lod) -> Tensor | Ragged:
    """The result has the LoD of `x` if it has as many rows."""
    return ragged(result, lod) if lod and result.shape[:1] == x.shape[:1] else result
