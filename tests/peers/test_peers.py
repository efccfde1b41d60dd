"""Every adapter against the real framework. A missing environment is a failure."""

import subprocess
import sysconfig
from pathlib import Path

import pytest

import oarlock
from oarlock_conformance.cases.tables import load_cases
from oarlock_conformance.cli import main
from oarlock_conformance.run.backend import Backend
from oarlock_conformance.run.judge import is_failure
from oarlock_conformance.run.target import Target
from oarlock_conformance.worker.wire import decode
from tests.peers.judged import judged
from tools.peers import PEERS, ROOT

pytestmark = pytest.mark.peers
BY_NAME = {peer.name: peer for peer in PEERS if not peer.is_converter}


@pytest.mark.parametrize("peer", PEERS, ids=lambda peer: peer.name)
def test_known_failures_hold(peer):
    results, problems = judged(peer)
    assert [(result.id, result.surprise) for result in results if result.surprise] == []
    assert problems == []
    assert len({result.op for result in results if result.verdict == "pass"}) >= 14


@pytest.mark.parametrize(
    ("name", "case"),
    [
        ("paddle-2.6", "gather_tree/parent-minus-one[int64]"),
        ("paddle-2.6", "concat_p/no-inputs"),
        ("paddle-2.6", "concat_p/rank-zero"),
        ("paddle-2.6", "sequence_enumerate/pad-past-32-bits"),
        ("paddle-2.6", "sequence_enumerate/window-past-32-bits"),
        ("paddle-2.6", "expand_v2_grad/float16-accumulates-wider"),
        ("paddle-3.3", "expand_v2/minus-two"),
        ("openvino", "expand_v2/past-32-bits"),
        ("openvino", "concat/past-32-bits"),
        ("openvino", "gather_tree/ids-past-32-bits"),
    ],
)
def test_the_tables_find_a_reported_fault(name, case):
    assert is_failure(next(each.verdict for each in judged(BY_NAME[name])[0] if each.id == case))


def test_paddle_2_cuts_a_size_to_32_bits():
    (result,) = BY_NAME["paddle-2.6"].check("--large", "-k", "expand_v2/size-past-32-bits")[
        "results"
    ]
    assert "is 2, not 4294967298" in result["detail"]


def test_paddle_2_refuses_for_the_reason_that_the_table_gives(cases):
    """A refusal for another reason would pass the case, and prove nothing about our reading."""
    differing = {}
    with Backend(Target("paddle", str(BY_NAME["paddle-2.6"].python))) as paddle:
        for case in cases:
            expected = case.expect["paddle-2.6"]
            if expected.level == "required" and expected.outcomes[0].error and not case.own_api:
                reply = paddle.ask(case)
                if reply.status == "refusal" and reply.rule != expected.outcomes[0].error:
                    differing[case.id] = reply.rule
    # It reads the last size of an index that has none before it checks the rank, so this varies.
    differing.pop("scatter_nd_add/index-of-rank-zero", None)
    # set_lod refuses these before the operator sees them. Others reach its own check of the rows.
    rows = "one-row-too-many one-row-too-few rows-but-empty-sequence row-vector rows-before-rank"
    early = [f"sequence_enumerate/{name}" for name in [*rows.split(), "last-offset-wraps-32-bits"]]
    early += [f"sequence_erase/one-row-too-{name}" for name in ("many", "few")]
    early += ["sequence_erase/only-level-zero-matches", "sequence_pad/one-row-too-many"]
    early += ["sequence_pad/no-sequences"]
    early += [f"sequence_pool/level-zero-{name}" for name in ("ends-early", "counts-rows")]
    # Paddle misses its own check, and then cannot allocate the result. All are known failures.
    early += ["full/minus-one-in-a-tensor"]
    early += [case.id for case in cases if case.id.endswith("/dtypes-differ-and-empty")]
    # Each of these has two faults, and Paddle finds the later one first.
    assert differing == dict.fromkeys(early) | {
        "expand_v2/mismatch-left-of-zero": "expand_v2.size_not_zero",
        "expand_v2/new-axis-left-of-zero": "expand_v2.size_not_zero",
        "gather_tree/only-ids-empty": "gather_tree.same_shape",
        "gather_tree/only-parents-empty": "gather_tree.same_shape",
        "set_value/axis-before-step": "set_value.step_not_zero",
        "slice/axis-before-bounds": "slice.bounds_in_order",
        "stack/dtype-before-empty": "stack.not_empty",
        "scatter/row-shape-before-dtype": "scatter.same_dtype",
        "pad3d/reflect-without-an-edge": "pad3d.reflects_once",
        # One check of Paddle's is two rules of ours.
        "index_select/bad-index-of-empty-rows": "index_select.index_in_range",
        "index_select/bad-index-of-an-empty-batch": "index_select.index_in_range",
        "scatter/bad-index-of-empty-rows": "scatter.index_in_range",
        "scatter_nd_add/bad-index-of-empty-rows": "scatter_nd_add.index_in_range",
        # Paddle misses its own check, and refuses by accident. Both are known failures.
        "gather/axis-below-minus-rank": "gather.index_in_range",
        "slice/end-before-start-at-run-time": None,
    }


def test_fuzzing_shrinks_openvinos_int64_fault_to_one_element(tmp_path):
    target, saved = (
        ["openvino", "--python", str(BY_NAME["openvino"].python)],
        tmp_path / "found.toml",
    )
    assert main(["fuzz", *target, "--op", "concat", "--save", str(saved)]) == 1
    inputs = [decode(case.args["xs"]) for case in load_cases([saved])]
    assert [[x.size for x in xs] for xs in inputs if xs[0].dtype == "int64"] == [[1]]
    assert main(["check", *target, "--cases", str(saved)]) == 1
    assert main(["check", "--cases", str(saved)]) == 0


@pytest.mark.parametrize("backend", ["torch", "paddle"])
def test_a_device_is_passed_on(backend):
    peer = BY_NAME["torch"]
    report = peer._replace(backend=f"{backend}:cpu").check("-k", "concat/rank-one")
    assert report["results"][0]["verdict"] == "pass"
    with pytest.raises(RuntimeError, match="cannot start"):
        peer._replace(backend=f"{backend}:abacus").check("-k", "concat/rank-one")


@pytest.mark.parametrize(
    ("name", "modules"),
    [
        ("torch", "oarlock, torch, paddle"),
        ("torch", "torch, paddle, oarlock"),
        ("paddle-2.6", "oarlock, paddle"),  # these two run on NumPy 1.26
        ("paddle-2.6", "paddle, oarlock"),
    ],
)
def test_kernels_beside_the_frameworks(name, modules, tmp_path):
    (tmp_path / "oarlock").symlink_to(Path(oarlock.__file__).parent)
    code = f"""
import os, {modules}
tensors = [paddle.ones([999, 1])] + ([torch.ones(999, 1)] if "torch" in dir() else [])
def work():
    return all(oarlock.expand_v2(x, [-1, 999]).sum() == 999**2 for x in arrays)
[(x.expand([999, 999]) + 1).sum() for x in tensors]  # starts their own threads
arrays = tensors
oarlock.set_num_threads(2)
assert work()
arrays = [x.numpy() for x in tensors]
if os.fork() == 0:
    os._exit(not work())
assert os.wait()[1] == 0
"""
    subprocess.run([BY_NAME[name].python, "-c", code], cwd=tmp_path, check=True, timeout=300)


def test_paddle_3_0_may_follow_either_profile():
    peer, options = (
        BY_NAME["paddle-3.3"]._replace(environment="paddle-3.0"),
        ["--op", "index_select"],
    )

    def failing(report):
        return {each["id"] for each in report["results"] if is_failure(each["verdict"])}

    report = peer.check(*options)
    assert "lies between paddle-2.6 and paddle-3.3" in report["notes"][0]
    under_each = [failing(peer.check(*options, "--profile", name)) for name in oarlock.PROFILES[1:]]
    assert failing(report) == under_each[0] & under_each[1] != under_each[1]


@pytest.mark.parametrize("runtime", ["onnxruntime", "openvino"])
def test_the_benchmarks_graphs_give_numpys_result(runtime, tmp_path):
    code = f"""
import site
site.addsitedir({sysconfig.get_path("purelib")!r})  # ours, after the peer's own packages
import numpy as np
from oarlock_conformance.bench import peer_numpy, peer_{runtime} as peer
from oarlock_conformance.bench.contenders import without_lod
from oarlock_conformance.bench.workloads import WORKLOADS
from oarlock_conformance.worker.wire import arrays_in
raced = set()
for op, workload in {{each.op: each for each in reversed(WORKLOADS)}}.items():
    for way in peer.ways(op):
        args = workload.args()
        expected = without_lod(peer_numpy.contender(op, peer_numpy.ways(op)[0], args, 1).call())
        contender = peer.contender(op, way, args, 1)
        actual = contender.as_arrays(contender.call())
        assert all(map(np.array_equal, arrays_in(expected), arrays_in(actual))), op
        raced.add(op)
assert raced >= {{"concat", "gather", "split", "stack", "transpose"}}, raced
"""
    subprocess.run([BY_NAME[runtime].python, "-c", code], cwd=tmp_path, check=True, timeout=300)


def test_the_benchmarks_specialists_give_numpys_result(tmp_path):
    code = f"""
import site
site.addsitedir({sysconfig.get_path("purelib")!r})
site.addsitedir({str(ROOT / ".peers" / "specialists")!r})
from contextlib import suppress
from oarlock_conformance.bench import peer_numpy
from oarlock_conformance.bench.specialists import peer_numba, peer_opencv, peer_polars, peer_xnnpack
from oarlock_conformance.bench.contenders import without_lod
from oarlock_conformance.bench.workloads import WORKLOADS
from oarlock_conformance.run.compare import difference
for peer, least in [(peer_numba, 30), (peer_opencv, 10), (peer_polars, 5), (peer_xnnpack, 6)]:
    raced = {{"assign_pos"}}  # whose order is free; expert_dispatch calls its loop
    for workload in WORKLOADS:
        if (op := workload.op) not in raced and peer.ways(op):
            with suppress(NotImplementedError):
                contender = peer.contender(op, peer.ways(op)[0], args := workload.args(), 1)
                expected = peer_numpy.contender(op, peer_numpy.ways(op)[0], args, 1).call()
                actual = contender.as_arrays(contender.call())
                assert not difference(without_lod(expected), actual, None), (peer, workload)
                raced.add(op)
    assert len(raced) > least, (peer, raced)
"""
    subprocess.run([BY_NAME["torch"].python, "-c", code], cwd=tmp_path, check=True, timeout=600)
