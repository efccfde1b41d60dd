"""Paddle on a plug-in device, built from device.cc: only the device's own work is judged."""

import re
import subprocess
from functools import cache
from pathlib import Path

import pytest

from tools.peers import ROOT, Peer

pytestmark = pytest.mark.peers
DEVICE = "paddle:FakeCPU:0"


@pytest.fixture(scope="module", params=["current", "paddle-2.6"])
def environment(request):
    return request.param


@pytest.fixture(scope="module")
def wheel(environment):
    (folder,) = (ROOT / ".peers" / environment).glob("lib/*/site-packages/paddle")
    return folder


def build(wheel, folder, *options):
    command = ["c++", "-std=c++17", "-shared", "-fPIC", "-w", f"-I{wheel / 'include'}", *options]
    command += ["-DPADDLE_WITH_CUSTOM_DEVICE", "-DPADDLE_WITH_CUSTOM_KERNEL"]
    command += [Path(__file__).with_name("device.cc"), wheel / "base" / "libpaddle.so"]
    subprocess.run([*command, "-o", folder / "device.so"], check=True)
    return str(folder)


@pytest.fixture(scope="module")
def built(wheel, tmp_path_factory):
    return build(wheel, tmp_path_factory.mktemp("device"), "-DKERNELS")


@pytest.fixture
def plugged_in(built, monkeypatch):
    monkeypatch.setenv("CUSTOM_DEVICE_ROOT", built)


@cache
def results_on(environment):
    return {each["id"]: each for each in Peer("", DEVICE, environment).check()["results"]}


@pytest.fixture
def results(environment, plugged_in):
    return results_on(environment)


def test_a_device_with_no_kernels_is_not_judged(environment, wheel, tmp_path, monkeypatch):
    monkeypatch.setenv("CUSTOM_DEVICE_ROOT", build(wheel, tmp_path))
    report = Peer("", DEVICE, environment).check()
    assert {result["verdict"] for result in report["results"]} == {"unsupported"}


@pytest.mark.parametrize(
    ("case", "verdict"),
    [
        # An eager call: the right kernel, its own check, and the wrong kernel.
        ("gather_tree/two-steps[int64]", "pass"),
        ("gather_tree/parent-equals-beam-width[int64]", "pass"),
        ("concat/first-axis[float32]", "pass"),
        ("concat/last-axis[float32]", "wrong-result"),
        ("gather_tree/two-steps[int32]", "unsupported"),
        ("concat/last-axis[float16]", "unsupported"),
        # A legacy call, which ignores the flag against falling back.
        ("expand_v2/column[int32]", "wrong-result"),
        ("expand_v2/column[float32]", "unsupported"),
        # A static program, which ignores it too.
        ("gather_tree/graph", "pass"),
        ("gather_tree/graph-checks-parents", "pass"),
        ("concat/graph-axis", "wrong-result"),
        ("concat_grad/graph", "pass"),
        ("expand_v2/graph-attribute", "unsupported"),
        # Autograd, and a gradient that it cannot ask for.
        ("concat_grad/default-axis", "pass"),
        ("concat_grad/last-axis[float32]", "wrong-result"),
        ("concat_grad/gradient-too-short", "pass"),
        ("concat_grad/gradient-too-long", "missed-error"),
        ("concat_grad/last-axis[float64]", "unsupported"),
        # Paddle's own code, where the device has the kernel: InferMeta, Python, and its crashes.
        ("concat/dims-after-the-axis", "unsupported"),
        ("gather_tree/parents-more-steps", "unsupported"),
        ("gather_tree/rank-two", "unsupported"),
        ("concat/graph-no-inputs", "unsupported"),
        ("gather_tree/graph-without-output", "unsupported"),
        ("gather_tree/graph-two-tensors-in-a-slot", "unsupported"),
    ],
)
def test_each_route_judges_the_devices_kernels_alone(results, case, verdict):
    assert results[case]["verdict"] == verdict


def test_nothing_is_judged_but_the_registered_kernels(results):
    judged = [each for each in results.values() if each["verdict"] != "unsupported"]
    dtypes = {
        (each["op"], dtype)
        for each in judged
        for dtype in re.findall(r"\[(bool|[a-z]+\d+)[],]", each["id"])
    }
    own = {"gather_tree": "int64", "concat": "float32", "concat_grad": "float32"}
    assert dtypes == {*own.items(), ("expand_v2", "int32")}
    assert {each["op"] for each in judged} == {*own, "expand_v2"}


def test_only_a_kernels_own_refusal_passes(results):
    refused = [each for each in results.values() if each["reply"] == "refusal"]
    # device.cc checks the parents and the gradient's length, and nothing else.
    rules = {each["rule"] for each in refused if each["op"] != "concat_grad"}
    assert rules == {"gather_tree.parent_below_width", "gather_tree.parent_not_negative"}


def test_a_view_needs_the_devices_contiguous_kernel(results, environment):
    assert results["concat/layouts[strided]"]["verdict"] == "unsupported"
    # Before Paddle 3, a plug-in must also bring the kernel that makes a view.
    expected = "pass" if environment == "current" else "unsupported"
    assert results["gather_tree/layouts[int64,strided]"]["verdict"] == expected


@pytest.mark.usefixtures("plugged_in")
def test_every_category_is_read(environment, wheel, beside_adapter):
    header = (wheel / "include/paddle/common/errors.h").read_text()
    names = [name.title().replace("_", "") for name in re.findall(r"(\w+) = \d+,", header)]
    code = f"""
        def both_routes(code):
            ids, parents = np.full((1, 1, 1), -719), np.full((1, 1, 1), code)
            return (
                outcome(backend.gather_tree, ids=ids, parents=parents),
                outcome(backend.run_op, type="gather_tree", inputs=dict(Ids=ids, Parents=parents)),
            )
        print([both_routes(code) for code in range(-1, {len(names)})])
    """
    special = {"Legacy": "refusal", "ResourceExhausted": "MemoryError"}
    expected = ["refusal", *(special.get(name, name) for name in names)]
    assert "External" in expected
    assert ("InvalidType" in expected) == (environment == "current")
    assert beside_adapter(environment, DEVICE, code) == [(each, each) for each in expected]


@pytest.mark.usefixtures("plugged_in")
def test_a_device_error_is_a_crash_though_any_refusal_would_pass(environment, write):
    table = """
        format = 1
        [[case]]
        name = "device-error"
        why = "device.cc takes 12 for the code of External."
        args.ids = { dtype = "int64", data = [[[-719]]] }
        args.parents = { dtype = "int64", data = [[[12]]] }
        level = "safety"
        result = { dtype = "int64", data = [[[-719]]] }
    """
    report = Peer("", DEVICE, environment).check("--cases", str(write("gather_tree.toml", table)))
    assert [result["verdict"] for result in report["results"]] == ["crash"]


@pytest.mark.usefixtures("plugged_in")
def test_a_device_past_the_last_is_not_available(environment):
    # Paddle 2.6 says so itself, and exits.
    words = (
        "the device FakeCPU:1 is not available" if environment == "current" else "Invalid Custom"
    )
    with pytest.raises(RuntimeError, match=words):
        Peer("", "paddle:FakeCPU:1", environment).check("-k", "concat/rank-one")
