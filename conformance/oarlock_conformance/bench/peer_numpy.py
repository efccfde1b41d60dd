"""NumPy's functions, or the best idioms that we could write. An idiom checks nothing."""

import numpy as np
from threadpoolctl import ThreadpoolController

from oarlock_conformance.bench.contenders import Contender
from oarlock_conformance.bench.record import Args
from oarlock_conformance.bench.workloads import BENCHMARKS

VERSION = np.__version__
BLAS = ThreadpoolController().select(user_api="blas")  # found once, since the search is slow


def ways(op: str) -> list[str]:
    return [*BENCHMARKS[op].numpy]


def contender(op: str, way: str, args: Args, threads: int) -> Contender:
    BLAS.limit(limits=threads)
    return Contender(f"numpy {way}", "peer", BENCHMARKS[op].numpy[way](*args.values()))
