"""NumPy's functions, or the best idioms that we could write. An idiom checks nothing."""

from collections.abc import Iterator

import numpy as np
from threadpoolctl import threadpool_limits

from oarlock_conformance.bench.contenders import Contender
from oarlock_conformance.bench.record import Args
from oarlock_conformance.bench.workloads import BENCHMARKS

VERSION = np.__version__


def contenders(op: str, args: Args, threads: int) -> Iterator[Contender]:
    threadpool_limits(threads, "blas")
    for label, prepare in BENCHMARKS[op].numpy.items():
        yield Contender(f"numpy {label}", "peer", prepare(*args.values()))
