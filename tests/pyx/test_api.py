"""What the compiled module promises beyond the case tables."""

import builtins
import doctest
import inspect
import pickle
import sys

import numpy as np
import pytest

import oarlock
import oarlock_reference
from oarlock import InvalidArgumentError, LoDTensor, VarDesc
from oarlock_conformance.worker.wire import arrays_in, decode
from oarlock_reference.catalogue import OPERATORS

FUNCTIONS = [
    *(function.__name__ for op in OPERATORS.values() for function in op.functions),
    "run_op",
]
both = pytest.mark.parametrize("module", [oarlock, oarlock_reference], ids=["kernels", "reference"])


def valid_calls(cases):
    for case in cases:
        if not (case.large or "out" in case.args or case.expect["original"].outcomes[0].error):
            yield case, decode({"map": case.args})


@pytest.mark.parametrize("name", [*FUNCTIONS, "for_profile", "set_num_threads", "LoDTensor"])
def test_docstring_examples(name):
    member = getattr(oarlock, name)
    texts = [member.__doc__] + [getattr(member, m).__doc__ for m in dir(member) if "from_" in m]
    names = vars(oarlock) | {"np": np}
    test = doctest.DocTestParser().get_doctest(
        "\n\n".join(map(inspect.cleandoc, texts)), names, name, None, 0
    )
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert (failed, attempted > 0) == (0, True)


@both
def test_importing_everything_hides_no_built_in(module):
    assert set(module.__all__) & set(dir(builtins)) == set()


@pytest.mark.parametrize("package", ["oarlock", "oarlock_reference"])
def test_imports_nothing_but_numpy(package, python):
    """And threadpoolctl where it is installed, to register with it."""
    code = f"import sys, numpy, threadpoolctl; old = {{*sys.modules}}; import {package}; "
    code += "print(*sys.modules.keys() - old)"
    loaded = {name.partition(".")[0] for name in python("-c", code, check=True).stdout.split()}
    foreign = loaded - set(sys.stdlib_module_names) - {"numpy", "cython_runtime"}
    assert {name for name in foreign if not name.startswith("_cython")} == {package}


@both
@pytest.mark.parametrize(
    ("call", "built_in", "category"),
    [
        (lambda m: m.expand_v2([1], [0]), ValueError, "InvalidArgument"),
        (lambda m: m.assign_pos(None, [1], 1), RuntimeError, "NotFound"),
        (lambda m: m.concat_p([], 0), NotImplementedError, "Unimplemented"),
    ],
)
def test_errors_are_built_in_types_and_pickle(module, call, built_in, category):
    with pytest.raises(module.OperatorError) as caught:
        call(module)
    error = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(error, built_in)
    assert (error.category, error.rule, str(error)) == (
        category,
        caught.value.rule,
        str(caught.value),
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: oarlock.gather_tree([[[1, 2]], [[3, 4]]], [[[0, 0]], [[0, 7]]]),
            r"gather_tree: parents\[1, 0, 1\] is 7",
        ),
        (lambda: oarlock.assign_pos([0, 5], [1], 1), r"x.flat\[1\] is 5"),
        (
            lambda: oarlock.assign_pos([0, 0], [1, 2], 2),
            "2 slots of expert 0, but cum_count gives it 1",
        ),
        (lambda: oarlock.expand_v2([1, 2], [3, 3]), r"shape\[1\] is 3, but x has size 2"),
        (lambda: oarlock.expand_v2([1], [2, 2**70]), r"shape\[1\] is an integer of 72 bits"),
        (lambda: oarlock.sequence_enumerate(([[1]], [0, 1]), 2), r"write \[lod\]"),
        (lambda: oarlock.sequence_enumerate(([1], [[0, 1]]), 2), r"reshape\(-1, 1\)"),
        (lambda: oarlock.concat([[1], [2], [3.0]]), "input 3 is float64"),
        (
            lambda: oarlock.infer_concat_p([VarDesc([1], "bool"), VarDesc([1, 1], "bool")], 0),
            "input 2 has rank 2",
        ),
        (lambda: oarlock.prune_gate_by_capacity([0] * 11 + [3] * 9, [1], 1, 1), r"flat\[11\] is 3"),
        (lambda: oarlock.concat([[1], [[2]]]), "input 2 has rank 2, but input 1 has rank 1"),
        (lambda: oarlock.stack([[1], [2, 3]]), r"shape \(2,\), but input 1 has shape \(1,\)"),
        (lambda: oarlock.concat([[1]], np.float32([1])), "axis is the float32 1.0"),
        (lambda: oarlock.number_count(np.int32([0]), 1), r"use numbers.astype\(np.int64\)"),
        (lambda: oarlock.assign_pos(np.int32([0]), [1], 1), r"use x.astype\(np.int64\) \("),
        (
            lambda: oarlock.prune_gate_by_capacity(np.int32([0]), np.int32([1]), 1, 1),
            r"use \w+.astype\(np.int64\) and \w+.astype\(np.int64\)",
        ),
        (lambda: oarlock.gather([1], np.uint32([0])), r"use index.astype\(np.int64\)"),
        (lambda: oarlock.sequence_pad((np.float32([[1]]), [[0, 1]]), 0.0), "pad_value, 'float32'"),
    ],
)
def test_messages_name_the_value_and_its_place(call, message):
    with pytest.raises(InvalidArgumentError, match=message):
        call()


def test_results_are_new_native_arrays(cases):
    for case, args in valid_calls(cases):
        given = arrays_in(args)
        for result in arrays_in(getattr(oarlock, case.call)(**args)):
            flags = result.flags
            assert (flags.c_contiguous, flags.writeable, result.dtype.isnative) == (True,) * 3
            # What owns its memory shares none with an input, unless it is that input.
            assert flags.owndata, case.id
            assert id(result) not in map(id, given), case.id


def test_out_is_filled_whatever_it_held_and_wherever_it_lies(cases, path):
    for case, args in valid_calls(cases):
        function = getattr(oarlock, case.call)
        if "out" in inspect.signature(function).parameters:
            expected = arrays_in(function(**args))[0]
            buffer = np.full(expected.nbytes + 2, 0xA5, np.uint8)
            out = np.ndarray(expected.shape, expected.dtype, buffer.data, 1)
            assert arrays_in(function(**args, out=out))[0] is out
            assert buffer.tobytes() == b"\xa5" + expected.tobytes() + b"\xa5", case.id


@both
@pytest.mark.parametrize(
    "call",
    [
        lambda m, a: m.gather_tree(
            a[:4].reshape(2, 1, 2), np.zeros((2, 1, 2), int), out=a[3:7].reshape(2, 1, 2)
        ),
        lambda m, a: m.gather_tree(
            np.zeros((2, 1, 2), int), a[:4].reshape(2, 1, 2), out=a[:4].reshape(2, 1, 2)
        ),
        lambda m, a: m.expand_v2(a[::-4], [2, 2], out=a[:4].reshape(2, 2)),
        lambda m, a: m.expand_v2([7], a[1:2], out=a[1:2]),
        lambda m, a: m.expand_v2([7], [a[1:2]], out=a[1:2]),
        lambda m, a: m.concat([[1], a[2:3].view(">i8")], out=a[1:3]),
        lambda m, a: m.assign_pos([0], a[1:2], 1, out=a[1:2]),
        lambda m, a: m.assign_pos([0], [1], a[1:2], out=a[1:2]),
        lambda m, a: m.sequence_enumerate(([[5]], [a[:2]]), 2, out=a[:2].reshape(1, 2)),
        lambda m, a: m.sequence_erase(([[5]], [[0, 1]]), a[:1], out=a[:1, None]),
        lambda m, a: m.hash(([[5]], [a[:2]]), 1, 9, out=a[:1, None, None]),
        lambda m, a: m.sequence_pool(([1.0], [a[:2]]), "SUM", out=a[:1].view(float)),
        lambda m, a: m.sequence_unpad([[5]], a[1:2], out=a[1:2, None]),
        lambda m, a: m.gather_tree_with_end([[[5]]], [[[0]]], a[:1], 9, out=a[:1, None, None]),
        lambda m, a: m.number_count(a[:2], 2, out=a[1:3]),
        lambda m, a: m.limit_by_capacity([1], a[:1], 1, out=a[:1]),
        lambda m, a: m.prune_gate_by_capacity(a[:1], [1], 1, 1, out=a[:1]),
        lambda m, a: m.random_routing(a[None, :2], [[0.0, 0.0]], [1.0], out=a[None, :2]),
        lambda m, a: m.expand_v2_grad([0], a[:3], out=a[2:3]),
    ],
)
def test_out_that_overlaps_an_input_is_refused_unwritten(module, call):
    memory = np.arange(8)
    with pytest.raises(module.InvalidArgumentError, match="overlaps"):
        call(module, memory)
    assert memory.tolist() == list(range(8))


def test_out_may_lie_beside_an_input_or_in_its_gaps():
    memory = np.arange(6)
    assert oarlock.expand_v2(memory[:1], [2], out=memory[1:3]).tolist() == [0, 0]
    assert oarlock.concat([memory[::5]], out=memory[2:4]).tolist() == [0, 5]


def test_memory_maps_as_input_and_out(tmp_path):
    np.arange(1000, dtype="int32").tofile(tmp_path / "x")
    x = np.memmap(tmp_path / "x", "int32", "r", shape=(1000, 1))
    out = np.memmap(tmp_path / "out", "int32", "w+", shape=(1000, 999))
    assert oarlock.expand_v2(x, [-1, 999], out=out) is out
    out.flush()
    assert np.array_equal(np.fromfile(tmp_path / "out", "int32"), np.arange(1000).repeat(999))


@both
def test_anything_that_numpy_takes_is_an_input(module):
    class Size(int):
        pass

    class Wrapped:
        def __array__(self, dtype=None, copy=None):
            return np.array([3])

    assert module.expand_v2(Wrapped(), [np.int8(1), Size(2), Wrapped()]).tolist() == [[[3] * 3] * 2]
    assert module.concat([range(2), Wrapped()], np.int64(0)).tolist() == [0, 1, 3]
    assert module.number_count([2], Wrapped()).tolist() == [0, 0, 1]
    assert module.concat([np.zeros(1, "long"), np.ones(1, "longlong")]).tolist() == [0, 1]


@both
@pytest.mark.parametrize("shape", [[[2], [2, 3]], iter([2]), {2}, b"2", [np.array([2], "M8[ns]")]])
def test_odd_shapes_are_refused(module, shape):
    with pytest.raises(module.InvalidArgumentError, match="shape_valid"):
        module.expand_v2([1], shape)


def test_a_result_too_large_to_allocate_is_a_memory_error():
    with pytest.raises(MemoryError):
        oarlock.expand_v2([1], [2**29, 2**29])


@both
def test_the_highest_rank_is_numpys(module):
    rank = 32 if np.__version__.startswith("1.") else 64
    assert module.expand_v2([7], [1] * rank).ndim == rank
    with pytest.raises(module.InvalidArgumentError, match="result_fits"):
        module.expand_v2([7], [1] * (rank + 1))


@both
def test_a_list_of_numpy_scalars_in_a_slot_is_one_tensor(module):
    inputs = {"X": np.ones(1), "Shape": [np.int64(2), np.int64(3)]}
    assert module.run_op("expand_v2", inputs)["Out"].shape == (2, 3)


@pytest.mark.parametrize("name", sorted({*oarlock.__all__, *FUNCTIONS} - {"PROFILES"}))
def test_functions_and_classes_pickle(name):
    assert pickle.loads(pickle.dumps(getattr(oarlock, name))) is getattr(oarlock, name)


def test_values_pickled_by_release_1_load():
    assert pickle.loads(b"coarlock._values\nLoDTensor\n(I1\nI2\ntR.") == LoDTensor(1, 2)
    assert pickle.loads(b"coarlock._values\nVarDesc\n(I1\nI2\ntR.") == VarDesc(1, 2)


def test_results_are_named_tuples():
    windows = oarlock.sequence_enumerate(([[1]], [[0, 1]]), 2)
    assert (type(windows), type(windows.lod), windows.lod[0].dtype) == (LoDTensor, tuple, np.int64)
    assert oarlock.infer_concat_p([([2], "bool", "lod_tensor")], 0) == VarDesc((2,), "bool")


@pytest.mark.parametrize(
    ("no_grad", "expected"),
    [
        ((), [[1], [], [2, 3]]),
        ([0], [None, [], [2, 3]]),
        ((2, np.int8(1), 2), [[1], None, None]),
        ([0, 1, 2], [None] * 3),
    ],
)
def test_an_input_that_wants_no_gradient_gets_none(no_grad, expected):
    pieces = oarlock.concat_grad([[0], np.zeros(0, int), [0, 0]], [1, 2, 3], 0, no_grad)
    assert [piece if piece is None else piece.tolist() for piece in pieces] == expected


def test_an_unwanted_gradient_is_never_allocated():
    grad = np.broadcast_to(np.int8(7), 2**60)
    assert oarlock.concat_grad([grad[1:], grad[:1]], grad, no_grad=[0])[1].tolist() == [7]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        *(({"no_grad": [0, at]}, f"holds {at}.*no_grad_in_range") for at in (-1, 2, 2**63 - 1)),
        *(
            ({"no_grad": odd, "xs": []}, "no_grad.*argument_form")
            for odd in (None, 0, {0}, range(1), np.array([0]), [True], [0.0], [[0]], [2**63])
        ),
        ({"no_grad": None, "axis": None}, "axis is None"),
        ({"no_grad": [2], "out_grad": [1]}, "grad_shape"),
    ],
)
def test_no_grad_is_read_after_the_axis_and_checked_last(changes, message):
    with pytest.raises(InvalidArgumentError, match=message):
        oarlock.concat_grad(**{"xs": [[0], [0]], "out_grad": [1, 2]} | changes)


@pytest.mark.parametrize("shape", [(0, 2, 4), (1, 2, 3)])
def test_empty_ids_do_not_excuse_parents_of_another_shape(shape):
    with pytest.raises(InvalidArgumentError, match="same_shape"):
        oarlock.gather_tree(np.zeros((0, 2, 3), int), np.zeros(shape, int), profile="paddle-3.3")
