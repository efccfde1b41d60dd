"""A set_value node's constant, over more dtypes and extreme numbers than its table has."""

import itertools

import numpy as np

import oarlock
import oarlock_reference
from oarlock_conformance.worker.wire import DTYPES, dtype_named

NUMBERS = [
    *(True, 0, -1, 255, 256, -129, 2**31, 2**53 + 1, 2**63 - 1, -(2**63), 2**64 - 1, 2**64),
    2**60 + 2**36 + 1,  # by way of a double, it would round twice to float32
    *(-0.0, -0.5, 0.1, 255.9, 65520.0, 2.0**63, 2.0**64, 1e300, np.inf, np.nan, 1 + 2j),
    *(dtype_named(name).type(3) for name in ("bfloat16", "float16", "uint8")),
]


def outcome(module, dtype, number):
    try:
        attrs = {"axes": [], "values": [number], "shape": [1]}
        return module.run_op("set_value", {"Input": np.zeros(1, dtype)}, attrs)["Out"].tobytes()
    except module.OperatorError as error:
        return error.rule


def test_a_constant_is_converted_as_the_reference_converts_it():
    for dtype, number in itertools.product([*map(dtype_named, DTYPES), ">i4", "m8[s]"], NUMBERS):
        ours, theirs = (outcome(module, dtype, number) for module in (oarlock, oarlock_reference))
        assert ours == theirs, (dtype, number)
