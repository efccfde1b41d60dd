"""The kernels that write or add by index, and the gradients."""

import numpy as np
import pytest
from ml_dtypes import bfloat16

import oarlock
from oarlock._core.threads import force_paths
from oarlock_conformance.worker.wire import arrays_in, decode
from oarlock_reference.catalogue import OPERATORS
from tools.generated import generated_cases
from tools.racing import race

GRADIENTS = [op for op, operator in OPERATORS.items() if operator.gradient_of]


@pytest.mark.parametrize("op", GRADIENTS)
def test_a_gradient_is_the_adjoint_of_its_forward_kernel(op, cases):
    """For any x and g, forward(x) . g equals x . gradient(g). These products are exact."""
    forward, random, tried = OPERATORS[OPERATORS[op].gradient_of], np.random.default_rng(0), 0
    kernels = oarlock.for_profile("paddle-3.3")

    def drawn(like):
        if isinstance(like, list):
            return [*map(drawn, like)]
        return random.integers(-999, 1000, np.shape(like)).astype(np.float64)

    for case in [
        *(case for case in cases if case.op == forward.name),
        *generated_cases(forward.name),
    ]:
        is_valid = not case.expect["paddle-3.3"].outcomes[0].error
        if case.call == forward.name and is_valid and not (case.large or case.own_api):
            args = decode({"map": case.args})
            if not any(
                isinstance(each, tuple)
                for v in args.values()
                for each in (v if isinstance(v, list) else [v])
            ):
                data = {name: drawn(args[name]) for name in forward.having("data") if name in args}
                result = getattr(kernels, forward.name)(**args | data)
                out_grad = drawn(result)
                own = {k: v for k, v in (args | data).items() if k in OPERATORS[op].arguments}
                grads = arrays_in(getattr(kernels, op)(**own, out_grad=out_grad))
                pairs = zip(arrays_in(data), grads, strict=True)
                assert sum((x * grad).sum() for x, grad in pairs) == (result * out_grad).sum(), (
                    case.id
                )
                tried += 1
    assert tried > 50


def adding_calls(dtype, random):
    def floats(*shape):
        return random.normal(size=shape).astype(dtype)

    rows, items = random.integers(0, 9, 400), random.integers(0, 40, (9, 70))
    x, updates, values = floats(9, 520), floats(400, 520), floats(9, 70)
    return {
        "rows": lambda: oarlock.scatter_nd_add(x, rows[:, None], updates),
        "cleared": lambda: oarlock.scatter(x, rows, updates, False),
        "assigned": lambda: oarlock.scatter(x, rows, updates),
        "blocks": lambda: oarlock.gather_grad(x, items[0], values, 1),
        "items": lambda: oarlock.put_along_axis(x, items, values, 1, "add"),
    }


@pytest.mark.parametrize("dtype", [np.float16, bfloat16, np.float32, np.float64])
def test_sums_that_round_are_the_same_on_any_path(dtype):
    for name, call in adding_calls(dtype, np.random.default_rng(0)).items():
        results = set()
        try:
            for threads, portable in [(1, False), (2, False), (3, True), (7, False)]:
                force_paths(split=True, portable=portable)
                oarlock.set_num_threads(threads)
                results.add(call().tobytes())
        finally:
            force_paths()
            oarlock.set_num_threads(None)
        assert len(results) == 1, name


@pytest.mark.parametrize("dtype", [np.float16, bfloat16, np.float32, np.float64, np.int32])
@pytest.mark.parametrize("width", [1, 3, 8, 33, 300])
def test_rows_are_added_in_their_order_and_rounded_once(dtype, width, path):
    random = np.random.default_rng(width)
    x, updates = ((100 * random.normal(size=(rows, width))).astype(dtype) for rows in (50, 700))
    index = random.integers(0, 40, 700)
    wide = x.astype(np.float32 if x.itemsize == 2 else dtype)
    np.add.at(wide, index, updates.astype(wide.dtype))
    result = oarlock.scatter_nd_add(x, index[:, None], updates)
    assert result.tobytes() == wide.astype(dtype).tobytes()


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.int64])
@pytest.mark.parametrize("width", [1, 3, 21])
def test_a_broadcast_gradient_is_added_as_its_copy_is(dtype, width, path):
    random = np.random.default_rng(0)
    ids, table = random.integers(0, 9, (50, 3)), np.zeros((9, width), dtype)
    for shape in [(50, 1, width), (1, 3, width), (1, 1, width), (50, 1, 1)]:
        grad = np.broadcast_to((9 * random.normal(size=shape)).astype(dtype), (50, 3, width))
        for kernel, inputs in [
            (oarlock.embedding_grad, (ids, table)),
            (oarlock.gather_nd_grad, (table, ids[..., None])),
            (oarlock.scatter_nd_add, (table, ids[..., None])),
        ]:
            assert kernel(*inputs, grad).tobytes() == kernel(*inputs, grad.copy()).tobytes()


def test_rows_of_several_axes_that_repeat_within_themselves():
    grad = np.broadcast_to(np.float32([1, 2]), (3, 1, 2))
    assert oarlock.gather_grad(np.zeros((2, 1, 2), "f4"), [1, 1, 0], grad).tolist() == [
        [[1, 2]],
        [[2, 4]],
    ]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("width", "slots"), [(1, 1), (16, 2), (27, 3), (155, 1), (8, 1030)])
def test_bags_are_summed_in_order_across_batches(dtype, width, slots, path):
    random = np.random.default_rng(0)
    offsets = np.cumsum([0, 0, 3, 1, 0, 1500 // slots, 2, 700 // slots, 0])
    ids = random.integers(0, 20, (offsets[-1], slots, 1))
    table = random.normal(size=(20, width)).astype(dtype)
    sums = np.zeros((len(offsets) - 1, slots, width), dtype)
    np.add.at(sums, np.arange(len(sums)).repeat(np.diff(offsets)), table[ids[..., 0]] * (ids != 7))
    found = oarlock.fused_embedding_seq_pool((ids, [offsets]), table, 7)
    assert np.array_equal(found, sums.reshape(len(sums), -1))


@pytest.mark.parametrize("dtype", ["int8", "float16", "int32", "float64", "complex128"])
@pytest.mark.parametrize("axis", [0, 1, 2])
def test_items_along_each_axis(dtype, axis, path):
    random, kernels = np.random.default_rng(0), oarlock.for_profile("paddle-3.3")
    x, values = (random.integers(0, 9, shape).astype(dtype) for shape in [(7, 8, 9), (5, 8, 6)])
    index = random.integers(-7, 7, values.shape, "int32" if axis else "int64")
    places = [*np.indices(index.shape)]
    places[axis] = index
    assert np.array_equal(kernels.take_along_axis(x, index, axis), x[*places])
    expected = x.copy()
    expected[*places] = values
    assert np.array_equal(kernels.put_along_axis(x, index, values, axis), expected)
    if dtype not in ("int8", "complex128"):
        np.add.at(expected := x.copy(), tuple(places), values)
        assert np.array_equal(kernels.put_along_axis(x, index, values, axis, "add"), expected)


def test_a_narrow_row_that_is_not_named_keeps_a_signalling_nan():
    x = np.uint16([0x7C01, 0x3C00]).view(np.float16)
    assert oarlock.scatter_nd_add(x, [[1]], x[1:]).view(np.uint16).tolist() == [0x7C01, 0x4000]


def test_a_refused_call_has_written_nothing_to_out():
    out = np.full(3, 7)
    with pytest.raises(IndexError, match=r"index\[2\] is 3, but axis 0 of x has size 3"):
        oarlock.scatter([1, 2, 3], [0, 1, 3], [4, 5, 6], out=out)
    assert out.tolist() == [7, 7, 7]


def test_a_gradient_names_the_fault_of_its_forward_call():
    with pytest.raises(oarlock.InvalidArgumentError, match=r"ids\[0, 1\] is 9.*forward_valid"):
        oarlock.embedding_grad([[0, 9]], np.ones((2, 1)), np.ones((1, 2, 1)))


def test_an_index_of_countless_empty_tuples_is_refused_at_once():
    with pytest.raises(oarlock.InvalidArgumentError, match="grad_shape"):
        oarlock.gather_nd_grad([1.0], np.zeros((2**50, 0), int), [[1.0]])


ONES = np.ones(2**16, np.int64)


@pytest.mark.parametrize(
    "add",
    [
        lambda index: oarlock.scatter_nd_add([0, 0], index[:, None], ONES),
        lambda index: oarlock.index_put([0, 0], [index], [1], True),
        lambda index: oarlock.put_along_axis([0, 0], index, ONES, 0, "add"),
        lambda index: oarlock.gather_grad([0, 0], index, ONES),
    ],
)
def test_each_update_lands_inside_while_another_thread_rewrites_the_indices(add):
    race(lambda index: add(index).sum() == len(index), len(ONES))
