"""cast on every 16-bit float and every halfway case, against values that follow from the bits."""

import subprocess
import sys

import numpy as np
import pytest

import oarlock
import oarlock_reference
from oarlock_conformance.worker.wire import dtype_named
from oarlock_reference.spec.numbers import PARTS, REALS

FRACTION_BITS = {"float16": 10, "bfloat16": 7}
PATTERNS = np.arange(2**16, dtype=np.uint16)


def magnitudes(name):
    """Of the patterns from 0 to that of infinity, which counts as the next power of two."""
    fraction = FRACTION_BITS[name]
    exponents, digits = np.divmod(np.arange(2**15 - 2**fraction + 1), 2**fraction)
    bias = 2 ** (14 - fraction) - 1
    leading = np.minimum(exponents, 1) * 2**fraction
    return np.ldexp((leading + digits).astype(float), np.maximum(exponents, 1) - bias - fraction)


def values_of_every_pattern(name):
    positive = np.append(
        magnitudes(name)[:-1], [np.inf] + [np.nan] * (2 ** FRACTION_BITS[name] - 1)
    )
    return np.append(positive, np.where(np.isnan(positive), np.nan, -positive))


@pytest.mark.parametrize("name", FRACTION_BITS)
@pytest.mark.parametrize("wide", ["float32", "float64"])
def test_every_pattern_widens_exactly(name, wide, path):
    found = oarlock.cast(PATTERNS.view(dtype_named(name)), wide)
    assert found.tobytes() == values_of_every_pattern(name).astype(wide).tobytes()


@pytest.mark.parametrize("name", FRACTION_BITS)
@pytest.mark.parametrize("dtype", [*REALS, *PARTS])
def test_every_pattern_in_every_dtype_is_the_references(name, dtype):
    x = PATTERNS.view(dtype_named(name))
    assert oarlock.cast(x, dtype).tobytes() == oarlock_reference.cast(x, dtype).tobytes()


def around_every_halfway_case(name, wide):
    """Each midpoint, and the float32 just below and above it, with the pattern that is right."""
    steps = magnitudes(name)
    middles, below = ((steps[:-1] + steps[1:]) / 2).astype("float32"), PATTERNS[: len(steps) - 1]
    x = np.concatenate([np.nextafter(middles, -1), middles, np.nextafter(middles, np.inf)])
    patterns = np.concatenate([below, below + below % 2, below + 1])
    return np.append(x, -x).astype(wide), np.append(patterns, patterns | 0x8000)


@pytest.mark.parametrize("name", FRACTION_BITS)
@pytest.mark.parametrize("wide", ["float32", "float64"])
def test_every_halfway_case_rounds_to_even(name, wide, path):
    x, patterns = around_every_halfway_case(name, wide)
    assert np.array_equal(oarlock.cast(x, name).view(np.uint16), patterns)


@pytest.mark.parametrize("name", FRACTION_BITS)
def test_the_reference_rounds_them_so_too(name):
    x, patterns = around_every_halfway_case(name, "float32")
    assert np.array_equal(oarlock_reference.cast(x, name).view(np.uint16), patterns)


@pytest.mark.parametrize("source", [*REALS, *PARTS])
def test_random_bits_in_every_pair_of_dtypes(source, path):
    dtype = dtype_named(source)
    x = np.random.default_rng(0).integers(0, 256, 603 * dtype.itemsize, np.uint8).view(dtype)
    x[::2] = np.linspace(-3, 300, 302).astype(int).astype(dtype)
    for target in [*REALS, *PARTS]:
        if target != source:
            assert (
                oarlock.cast(x, target).tobytes() == oarlock_reference.cast(x, target).tobytes()
            ), target


@pytest.mark.parametrize("module", ["oarlock", "oarlock_reference"])
def test_a_float8_is_known_by_name_in_a_new_process(module):
    code = f"import {module} as m; m.cast([1], 'float8_e5m2')"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert "cast.dtype" in run.stderr
