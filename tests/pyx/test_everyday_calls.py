"""Calls as Paddle's own Python functions take them, and refusals that say where to turn."""

import re

import numpy as np
import pytest

import oarlock
import oarlock_reference
from oarlock_conformance.worker.wire import decode

pytestmark = pytest.mark.parametrize(
    "module", [oarlock, oarlock_reference], ids=lambda m: m.__name__
)
X = np.arange(6, dtype="float32").reshape(1, 2, 3)


@pytest.mark.parametrize("integer", [int, np.int32, np.uint8])
def test_one_integer_stands_for_a_list(module, integer):
    assert module.unsqueeze(X, integer(0)).shape == (1, 1, 2, 3)
    assert module.squeeze(X, integer(0)).shape == (2, 3)
    assert module.reshape(X, integer(6)).shape == module.reshape(X, -1).shape == (6,)
    assert module.tile(X, integer(2)).shape == (1, 2, 6)
    assert module.roll(X, integer(1), integer(2)).tolist() == [[[2, 0, 1], [5, 3, 4]]]
    assert module.roll(X, integer(1)).tolist() == [[[5, 0, 1], [2, 3, 4]]]


@pytest.mark.parametrize("value", [True, 0.0, "0", 2**64])
def test_what_is_no_integer_stands_for_no_list(module, value):
    with pytest.raises(module.InvalidArgumentError, match="argument_form"):
        module.unsqueeze(X, value)


@pytest.mark.parametrize(
    ("dtype", "number", "written"),
    [
        ("float32", 7, 7),
        ("float16", 0.1, np.float16(0.1)),
        ("int32", 2.9, 2),
        ("int64", 2**60 + 1, 2**60 + 1),
        ("uint64", 2**64 - 1, 2**64 - 1),
        ("bool", 2, True),
        ("float64", True, 1),
        ("complex64", 1j, 1j),
        ("int8", 128, None),
        ("uint8", -1, None),
        ("int32", float("nan"), None),
        ("float32", 1j, None),
        ("int64", 2**70, None),
    ],
)
def test_a_python_number_takes_the_dtype_of_x(module, dtype, number, written):
    arguments = np.zeros(2, dtype), number, [0], [1], [2], [1]
    if written is None:
        with pytest.raises(module.InvalidArgumentError, match="argument_form"):
            module.set_value(*arguments)
    else:
        result = module.set_value(*arguments)
        assert (result.dtype, result.tolist()) == (dtype, [0, written])


def test_a_refusal_names_the_first_profile_that_takes_the_call(module, cases):
    hinted = 0
    for case in cases:
        rules = {profile: each.outcomes[0].error for profile, each in case.expect.items()}
        takers = [profile for profile, rule in rules.items() if not rule]
        if case.large or not rules["original"] or "out" in case.args:
            continue
        with pytest.raises(module.OperatorError) as caught:
            getattr(module, case.call)(**decode({"map": case.args}))
        named = re.findall(r'profile="(.*?)" allows', str(caught.value))
        if takers:
            assert named == takers[:1], case.id
            hinted += 1
        elif named and case.call != "run_op" and rules[named[0]] == rules["original"]:
            with pytest.raises(module.OperatorError) as later:  # it has a second fault of the kind
                getattr(module, case.call)(**decode({"map": case.args}), profile=named[0])
            assert "allows" not in str(later.value), case.id
    assert hinted > 50


def test_an_index_that_no_profile_takes_names_none(module):
    with pytest.raises(module.OutOfRangeError) as caught:
        module.gather([1, 2], [-3])
    assert "profile" not in str(caught.value)


def test_a_profile_says_that_it_lacks_an_operator(module):
    with pytest.raises(AttributeError, match=r"profile paddle-3\.3 has no .*sequence_pad"):
        _ = module.for_profile("paddle-3.3").sequence_pad
    with pytest.raises(AttributeError, match=r"^(oarlock|the reference) has no matmul"):
        _ = module.for_profile("paddle-3.3").matmul
