"""What reaches the frameworks, and what comes back of their errors."""

import pytest

import oarlock
import oarlock_reference
from oarlock_conformance.cases.plainest import plainest_case
from oarlock_conformance.worker.wire import decode, encode
from oarlock_reference.catalogue import OPERATORS
from tools.peers import PEERS

pytestmark = pytest.mark.peers
BY_NAME = {peer.name: peer for peer in PEERS}
on_both_paddles = pytest.mark.parametrize("environment", ["current", "paddle-2.6"])

VIEWS = """
from oarlock_conformance.worker.layouts import LAYOUTS
dense = np.broadcast_to(np.arange(24, dtype="float32").reshape(2, 3, 1, 4), (2, 3, 2, 4)).copy()
names = "strided", "transposed", "channels-last", "broadcast", "reversed"
views = [LAYOUTS[name](dense) for name in names] + [dense[:, ::-1, :, 1::2]]
"""
STRIDES = [
    *([48, 16, 8, 2], [1, 2, 6, 12], [24, 1, 12, 3], [12, 4, 0, 1]),
    *([-24, -8, -4, -1], [24, -8, 4, 2]),
]


@on_both_paddles
def test_paddle_gets_the_strides_and_each_object_once(environment, beside_adapter):
    code = """
from paddle import _C_ops
real, seen = _C_ops.concat, []
def watched(xs, axis):
    seen.append((xs[0].strides, xs[0] is xs[1], xs[0] is xs[2]))
    return real(xs, axis)
_C_ops.concat = watched
for view in views:
    xs = [view, view, view.copy()]
    assert (backend.concat(xs=xs) == np.concatenate(xs)).all()
print(seen)
"""
    seen = beside_adapter(environment, "paddle", VIEWS + code)
    assert seen == [(strides, True, False) for strides in STRIDES]


def test_torch_gets_the_strides_that_it_can_hold_and_each_object_once(beside_adapter):
    code = """
real, seen = backend.torch.cat, []
def watched(xs, axis):
    seen.append((list(xs[0].stride()), xs[0] is xs[1], xs[0] is xs[2]))
    return real(xs, axis)
backend.torch.cat = watched
print(([outcome(backend.concat, xs=[view, view, view.copy()]) for view in views], seen))
"""
    outcomes, seen = beside_adapter("current", "torch", VIEWS + code)
    assert outcomes == ["result"] * 4 + ["unsupported"] * 2
    assert seen == [(strides, True, False) for strides in STRIDES[:4]]


@pytest.mark.parametrize("name", ["onnxruntime", "openvino"])
def test_a_backend_of_dense_tensors_is_not_given_a_copy(name, beside_adapter):
    code = "print([outcome(backend.concat, xs=[x], axis=0) for x in [dense, *views]])"
    assert beside_adapter("current", name, VIEWS + code) == ["result"] + ["unsupported"] * 6


def test_an_object_given_twice_is_one_input_of_a_graph(beside_adapter):
    code = """
        import onnx
        from oarlock_conformance.adapters.onnx import models as _onnx
        from oarlock_conformance.adapters.openvino import backend as openvino
        from oarlock_conformance.adapters.paddle import graph as _paddle_graph, rows, slots
        x, y = np.ones(2, "float32"), np.ones(2, "float32")
        with _paddle_graph.new_graph() as graph:
            graph.add(slots.node_for(rows.concat, dict(xs=[x, y, x])))
        built = _onnx.Graph([x, y])
        model = built.model([built.node("Concat", x, y, x, axis=0)])
        joined = openvino.MODELS["concat"]([x, y, x], 0)[0].get_result().input_value(0).node
        print([
            graph.block.ops[0].input("X"),
            list(onnx.load_from_string(model).graph.node[0].input),
            [port.any_name for port in joined.input_values()],
        ])
    """
    names = beside_adapter("current", "paddle", code)
    assert names == [["in0", "in1", "in0"], ["x0", "x1", "x0"], ["x2", "x1", "x2"]]


@on_both_paddles
def test_a_gradient_goes_through_autograd_where_that_can_ask_for_it(environment, beside_adapter):
    code = """
        real, calls = backend.paddle.grad, []
        backend.paddle.grad = lambda *args, **options: calls.append(0) or real(*args, **options)
        x, grad = np.zeros(1, "float32"), np.arange(4, dtype="float32")
        def pieces(out_grad):
            found = backend.concat_grad(xs=[x, x, x], out_grad=out_grad, no_grad=[1])
            return [None if piece is None else piece.tolist() for piece in found], len(calls)
        print([pieces(grad[1:]), pieces(grad)])
    """
    expected = [([[1], None, [3]], 1), ([[0], None, [2]], 1)]
    assert beside_adapter(environment, "paddle", code) == expected


@on_both_paddles
def test_run_op_takes_every_attribute_of_a_real_node(environment, beside_adapter):
    nodes = {op: plainest_case(op, as_node=True) for op in OPERATORS}
    nodes = {op: case.args for op, case in nodes.items() if case.call == "run_op"}
    code = f"""
        from oarlock_conformance.adapters.paddle import graph, slots
        from oarlock_conformance.worker.wire import decode
        found = {{}}
        for op, args in {nodes!r}.items():
            has_node = op in backend.SPELLINGS and backend.SPELLINGS[op].only != "eagerly"
            if backend.PROFILE in RECORDS[op]["profiles"] and has_node:
                args = decode(dict(map=args))
                with graph.new_graph() as program:
                    program.add(slots.node_of_type(backend.SPELLINGS[op], *args.values()))
                found[op] = program.block.ops[0].desc.attr_names()
        print(found)
    """
    found = beside_adapter(environment, "paddle", code)
    assert len(found) > 25
    for op, names in found.items():
        args = decode({"map": nodes[op]})
        own = [attribute.name for attribute in OPERATORS[op].attributes]
        args["attrs"] |= {name: True for name in names if name not in own}
        assert encode(oarlock.run_op(**args)) == encode(oarlock_reference.run_op(**args))


@pytest.mark.parametrize("name", ["paddle-2.6", "paddle-3.3", "torch", "onnxruntime", "openvino"])
def test_a_lack_of_memory_is_no_refusal(name, beside_adapter):
    code = """
        import resource
        resource.setrlimit(resource.RLIMIT_AS, (2**40, 2**40))  # whatever the kernel would promise
        print([outcome(backend.expand_v2, x=np.ones(1, "float32"), shape=[2**20, 2**20])])
    """
    peer = BY_NAME[name]
    assert beside_adapter(peer.environment, peer.backend, code) == ["MemoryError"]


@on_both_paddles
def test_a_mistake_of_the_adapter_is_no_refusal_of_paddles(environment, beside_adapter):
    code = """
        from oarlock_conformance.adapters.paddle.errors import translated
        def inside(action):
            with translated():
                action()
        x = backend.paddle.ones([2])
        print([outcome(inside, action=action) for action in [
            lambda: np.ones(3).reshape(2),
            lambda: np.stack([]),
            lambda: len(3),
            lambda: backend.paddle.flatten(x, 5),
            lambda: x.get_tensor().set_lod([[0, -1]]),
            lambda: backend.paddle._C_ops.concat([x], 5),
        ]])
    """
    mistakes, refusals = ["ValueError", "ValueError", "TypeError"], ["refusal", "refusal"]
    assert beside_adapter(environment, "paddle", code) == [*mistakes, *refusals, "InvalidArgument"]


def test_errors_of_a_torch_device(beside_adapter):
    """torch's own hook raises what a device that is built into it would."""
    code = """
        torch = backend.torch
        def raising(function, error):
            class Failing(torch.overrides.TorchFunctionMode):
                def __torch_function__(self, called, types, args=(), options=None):
                    if called is function:
                        raise error
                    return called(*args, **(options or {}))
            with Failing():
                return outcome(backend.concat, xs=[np.ones(1)])
        print([
            raising(torch.cat, torch.AcceleratorError("lost")),
            raising(torch.Tensor.cpu, RuntimeError("CUDA error: unspecified launch failure")),
            raising(torch.cat, torch.OutOfMemoryError("CUDA out of memory")),
            raising(torch.Tensor.to, TypeError("no float64 here")),
            raising(torch.cat, RuntimeError("sizes differ")),
        ])
    """
    expected = ["External", "External", "MemoryError", "unsupported", "refusal"]
    assert beside_adapter("current", "torch", code) == expected


@pytest.mark.parametrize("backend", ["torch:mps", "torch:cuda", "torch:meta", "paddle:gpu:0"])
def test_a_missing_device_gets_one_clear_line(backend):
    with pytest.raises(RuntimeError, match=r"the device \S+ is not available: \w") as raised:
        BY_NAME["torch"]._replace(backend=backend).check("-k", "concat/rank-one")
    assert "Traceback" not in str(raised.value)


@pytest.mark.parametrize("name", ["paddle-2.6", "paddle-3.3", "torch"])
def test_a_change_to_the_frameworks_copy_shows_in_the_argument(name, beside_adapter):
    code = """
        holder = getattr(backend, "torch", None) or backend.paddle._C_ops
        holder.cat = holder.concat = lambda xs, axis: xs[0].zero_()
        x = np.ones(2, "float32")
        backend.concat(xs=[x])
        print(x.tolist())
    """
    assert beside_adapter(BY_NAME[name].environment, BY_NAME[name].backend, code) == [0, 0]


@on_both_paddles
@pytest.mark.parametrize("form", [None, "legacy"])
def test_a_gradient_with_two_outputs(environment, form, beside_adapter):
    code = f"""
        from oarlock_conformance.adapters.paddle.spelling import Spelling
        slots = {{"X": "x", "Y": "y", "Out@GRAD": "out_grad"}}
        RECORDS["multiply_grad"] = RECORDS["expand_v2_grad"] | dict(
            graph_type="elementwise_mul_grad",
            functions=dict(multiply_grad=list(slots.values())),
            roles=dict.fromkeys(slots.values(), "data"),
            inputs=[dict(name=n, argument=slots[n], form="tensor", required=True) for n in slots],
            attributes=[],
            outputs=[dict(name=name, form="tensor") for name in ("X@GRAD", "Y@GRAD")],
        )
        spelling = Spelling("multiply_grad", lambda x, y, out_grad: x * y)
        spelling = spelling._replace(attributes=lambda _: dict(axis=-1))
        backend._route.form = {form!r}
        x, y, grad = np.float32([[1, 2], [3, 4], [10, 100]])
        print([each.tolist() for each in backend._route.call(spelling, x=x, y=y, out_grad=grad)])
    """
    assert beside_adapter(environment, "paddle", code) == [[30, 400], [10, 200]]


@pytest.mark.parametrize(
    ("environment", "backend"),
    [("current", "torch"), ("current", "paddle"), ("paddle-2.6", "paddle")],
)
def test_a_view_keeps_its_place_in_its_buffer(environment, backend, beside_adapter):
    code = """
    from oarlock_conformance.worker.layouts import as_offset
    x = as_offset(np.arange(6, dtype=np.float32))
    if sys.argv[1] == "torch":
        from oarlock_conformance.adapters.torch.calls import call_with_tensors
        seen = []
        call_with_tensors(lambda tensor, x: seen.append(tensor(x).storage_offset()) or [], {"x": x})
        print(seen[0])
    else:
        from oarlock_conformance.adapters.paddle.tensors import Tensors
        print(Tensors().eager(x).offset // 4)
    """
    assert beside_adapter(environment, backend, code) == 64
