"""Polars, with each tensor as one column, on one thread.

Its comparisons and logic are left out: they give a bit for each item, where the result has a byte.
"""

import os
from functools import partial
from typing import Any

import numpy as np

from oarlock_conformance.bench.contenders import Contender
from oarlock_conformance.bench.record import Args, Call, Prepare

os.environ["POLARS_MAX_THREADS"] = "1"  # read on import, and never again

import polars as pl

VERSION = pl.__version__


def column(x: Any) -> Any:
    return pl.Series(x.ravel())


def taking(x: Any, index: Any, axis: int) -> Call:
    if x.ndim != 1:
        raise NotImplementedError("it takes single items")
    return partial(column(x).gather, column(index.astype(np.uint32)))


def casting(x: Any, dtype: str) -> Call:
    if "bfloat16" in (x.dtype.name, dtype):
        raise NotImplementedError("it has no bfloat16")
    return partial(column(x).cast, column(np.empty(0, dtype)).dtype, strict=False)


WAYS: dict[str, Prepare] = {
    "gather": taking,
    "index_select": taking,
    "cast": casting,
    "masked_select": lambda x, mask: partial(column(x).filter, column(mask)),
    "where": lambda condition, x, y: partial(column(x).zip_with, column(condition), column(y)),
}


def ways(op: str) -> list[str]:
    return [op] * (op in WAYS)


def contender(op: str, way: str, args: Args, threads: int) -> Contender:
    shape = args["x"].shape if op in ("cast", "where") else -1
    call = WAYS[op](*args.values())
    return Contender("polars", "specialist", call, lambda found: found.to_numpy().reshape(shape))
