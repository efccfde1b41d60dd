"""Arguments that only Python can spell. tests/pyx holds the kernels to the same."""

import numpy as np
import pytest

from oarlock_reference import InvalidArgumentError, gather, reshape


@pytest.mark.parametrize(
    ("x", "cause"),
    [
        (np.ma.array([1, 2], mask=[False, True]), "masked"),
        ([2**63, -1], "neither int64 nor uint64"),
        ([2**53 + 1, 0.5], "no float equals"),
    ],
)
def test_what_numpy_would_misread_is_refused(x, cause):
    with pytest.raises(InvalidArgumentError, match=cause):
        reshape(x, -1)


def test_a_lod_tensor_is_no_list_of_its_data_and_offsets():
    with pytest.raises(InvalidArgumentError, match="LoDTensor"):
        gather([1, 2, 3], (np.ones((2, 1), int), [[0], [2]]))


def test_integers_are_not_rounded():
    assert reshape([2**63 + 1, 1], -1).tolist() == [2**63 + 1, 1]
