from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest

from oarlock import InvalidArgumentError, LoDTensor, sequence_enumerate

LISTS = [[1, 2, 3], [], [4], [5, 6]]


@pytest.mark.parametrize(
    "lists", [LISTS, [], [[]], [[], [7]], [[0.5], []], [[[1, 2]], [], [[3, 4], [5, 6]]]]
)
def test_lists_come_back(lists):
    batch = LoDTensor.from_sequences(iter(lists))
    assert batch.to_lists() == batch.to_arrow().to_pylist() == lists
    assert LoDTensor.from_arrow(batch.to_arrow()).to_lists() == lists


def test_an_empty_list_does_not_change_the_dtype():
    assert LoDTensor.from_sequences([[], np.int32([1])]).data.dtype == np.int32
    assert LoDTensor.from_sequences([[], []]).data.dtype == np.int64


@pytest.mark.parametrize(
    "lists",
    [
        [(1, -(2**63)), [], [2**63 - 1]],
        [[], [0.5, -0.0], (1e300,)],
        [[1, 2.5], [3.5]],
        [[0.5, 1]],
        [[True], [False]],
        [[2**63]],
        [[1], range(2), [np.int64(3)], np.array([4], ">i8")],
    ],
)
def test_lists_get_the_dtype_that_numpy_gives_them(lists):
    expected = np.concatenate([np.array(each) for each in lists if len(each)])
    data = LoDTensor.from_sequences(lists).data
    assert (data.dtype, data.tobytes()) == (expected.dtype, expected.tobytes())


def test_a_nested_lod_gives_nested_lists():
    batch = LoDTensor([1, 2, 3, 4, 5], [[0, 2], [0, 3, 5]])
    assert batch.to_lists() == batch.to_arrow().to_pylist() == [[[1, 2, 3], [4, 5]]]
    assert LoDTensor([1, 2], [[0, 2], [0, 1, 2]]).to_lists() == [[[1], [2]]]


@pytest.mark.parametrize("method", [LoDTensor.to_lists, LoDTensor.to_arrow])
@pytest.mark.parametrize("lod", [[[0, 2, 3], [7]], [[0, 2, 3], [0, 1, 3]]])
def test_levels_that_do_not_nest_are_refused_though_level_0_counts_the_rows(method, lod):
    with pytest.raises(InvalidArgumentError, match="must rise from 0 to"):
        method(LoDTensor([1, 2, 3], lod))


def test_integers_past_int64_are_kept_exactly():
    batch = LoDTensor.from_sequences([[2**63 + 1, 1]])
    assert (batch.data.dtype, batch.to_lists()) == (np.uint64, [[2**63 + 1, 1]])


def test_a_batch_is_no_list_of_sequences():
    with pytest.raises(InvalidArgumentError, match="is a LoDTensor"):
        LoDTensor.from_sequences(LoDTensor.from_sequences([[0], [1]]))


@pytest.mark.parametrize(
    ("levels", "lists"),
    [(2, [[[1], [2, 3]], [], [[], [4]]]), (2, [[[1, 2]], [[3, 4]]]), (3, [[[[0.5]], []], []])],
)
def test_nested_lists_come_back(levels, lists):
    for batch in (
        LoDTensor.from_sequences(lists, levels=levels),
        LoDTensor.from_arrow(pa.array(lists)),
        LoDTensor.from_arrow(pa.chunked_array([pa.array(lists + lists)[len(lists) :]])),
    ):
        assert (len(batch.lod), batch.to_lists()) == (levels, lists)
        assert batch.to_arrow().to_pylist() == lists


@pytest.mark.parametrize(
    ("method", "arrow"),
    [
        ("__arrow_c_array__", pa.array(LISTS)[1:]),
        ("__arrow_c_stream__", pa.chunked_array([LISTS, LISTS])[3:]),
    ],
)
def test_anything_with_arrows_c_interface(method, arrow):
    column = SimpleNamespace(**{method: getattr(arrow, method)})
    assert LoDTensor.from_arrow(column).to_lists() == arrow.to_pylist()


def test_other_integers_are_told_how_to_convert():
    tokens = LoDTensor.from_arrow(pa.array(LISTS, pa.list_(pa.uint16())))
    with pytest.raises(InvalidArgumentError, match=r"x is uint16.*use x\.astype\(np\.int64\)"):
        sequence_enumerate(tokens, 2)
    converted = tokens.astype(np.int64)
    assert sequence_enumerate(converted, 2).to_lists()[2] == [[4, 0]]
    assert converted.astype(np.int64).data is converted.data


def test_values_are_not_copied():
    values = np.arange(12)[::2]
    assert np.shares_memory(LoDTensor.from_lengths(values, np.uint8([4, 2])).data, values)
    array = pa.array(LISTS)
    for arrow in (array, array[2:], pa.chunked_array([array])):
        batch = LoDTensor.from_arrow(arrow)
        assert np.shares_memory(batch.data, array.values.to_numpy())
        assert np.shares_memory(batch.to_arrow().values.to_numpy(), batch.data)


@pytest.mark.parametrize(
    "array",
    [
        pa.array(LISTS, pa.list_(pa.int32())),
        pa.array(LISTS, pa.large_list(pa.int64()))[1:3],
        pa.array(LISTS)[4:],
        pa.array([None, [1, None], [2]])[2:],
        pa.array([[1, 2], [3, 4], [5, 6]], pa.list_(pa.int64(), 2))[1:],
        pa.array([[], []]),
        pa.array([]),
        pa.ListViewArray.from_arrays([2, 0, 1], [1, 3, 0], [7, 8, 9]),
        pa.chunked_array([pa.array([[1, 2], [3, 4]], pa.list_(pa.int32(), 2))] * 2)[1:3],
        pa.chunked_array([pa.array(LISTS)[2:], pa.array(LISTS)[:0], pa.array(LISTS)[:2]]),
        pa.chunked_array([], pa.list_(pa.int32())),
    ],
)
def test_arrow_as_people_hold_it(array):
    batch = LoDTensor.from_arrow(array)
    assert batch.to_lists() == array.to_pylist()
    windows = [[[*ids[i : i + 2], 0][:2] for i in range(len(ids))] for ids in array.to_pylist()]
    assert sequence_enumerate(batch, 2).to_arrow().to_pylist() == windows


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: LoDTensor.from_arrow(pa.array([[1], None])), "sequence 1 is null"),
        (
            lambda: LoDTensor.from_arrow(pa.chunked_array([[[1]], [[], [2, None]]])),
            r"sequence 2 holds a null at \[1\] ",
        ),
        (
            lambda: LoDTensor.from_arrow(
                pa.array([[[1, 2]], [[3, None]]], pa.list_(pa.list_(pa.int8(), 2)))
            ),
            r"sequence 1 holds a null at \[0\]\[1\] ",
        ),
        (lambda: LoDTensor.from_arrow(pa.array([None])), "sequence 0 is null"),
        (
            lambda: LoDTensor.from_arrow(pa.array([None, [[1]], [], [[], None]])[1:]),
            r"sequence 2 holds a null at \[1\] ",
        ),
        (lambda: LoDTensor.from_lengths(pa.array([1, None]), [2]), r"values .* null at \[1\]"),
        (lambda: LoDTensor.from_sequences([[[1]], [[2], [0.5]]], levels=2), r"1\[1\] has float64"),
        (lambda: LoDTensor.from_sequences([[[1]], 2], levels=2), "sequence 1 is 2"),
        (lambda: LoDTensor.from_sequences([], levels=0), "levels is 0"),
        (lambda: LoDTensor.from_sequences([[1], [2**64]]), "sequence 1 .* past 64 bits"),
        (lambda: LoDTensor([1], [[0, 2], [0, 1]]).to_lists(), r"1 sequences of lod\[1\]"),
        (lambda: LoDTensor([1j], [[0, 1]]).to_arrow(), "cannot hold complex128"),
        (lambda: LoDTensor.from_arrow(pa.array([1, 2])), "list array is needed, not int64"),
        (lambda: LoDTensor.from_arrow(LISTS), "list array is needed, not list"),
        (lambda: LoDTensor.from_arrow(pa.array([["a"]])), "hold string"),
        (lambda: LoDTensor.from_sequences([[1], [2.5]]), "sequence 1 has float64"),
        (lambda: LoDTensor.from_sequences([[1], None]), "sequence 1 holds None"),
        (lambda: LoDTensor.from_sequences([1, 2]), "sequence 0 is 1, but must be a sequence"),
        (lambda: LoDTensor.from_sequences([[[1], [2, 3]]]), "not rectangular"),
        (lambda: LoDTensor.from_lengths([1, 2], [3, -1]), r"lengths\[0\] is 3"),
        (lambda: LoDTensor.from_lengths([1, 2], [1]), "add up to 1"),
        (lambda: LoDTensor.from_lengths([1, 2], [2.0]), "integers"),
        (lambda: LoDTensor([1, 2], [[0, 3]]).to_lists(), "must rise from 0 to the 2 rows"),
        (lambda: LoDTensor([1, 2], []).to_arrow(), "must rise"),
        (lambda: LoDTensor(np.ones((1, 0)), [[0, 1]]).to_arrow(), "cannot hold rows"),
    ],
)
def test_bad_batches_name_their_fault(call, message):
    with pytest.raises(InvalidArgumentError, match=message):
        call()
