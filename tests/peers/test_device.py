"""Paddle on a plug-in device, built from device.cc: only the device's own work is judged."""

import re
import subprocess
from functools import cache
from pathlib import Path

import pytest

from oarlock_conformance.cases.selection import Filter
from oarlock_conformance.run.backend import Backend
from oarlock_conformance.run.runner import Runner
from oarlock_reference.catalogue import OPERATORS
from tools.peers import ROOT, Peer

pytestmark = pytest.mark.peers
DEVICE = "paddle:FakeCPU:0"
VIEWS = ("as_strided", "strided_copy")  # which judge the kernels `contiguous` and `strided_copy`


@pytest.fixture(scope="module", params=["current", "paddle-2.6"])
def environment(request):
    return request.param


@pytest.fixture(scope="module")
def wheel(environment):
    (folder,) = (ROOT / ".peers" / environment).glob("lib/*/site-packages/paddle")
    return folder


def build(wheel, folder, *options):
    command = ["c++", "-std=c++17", "-shared", "-fPIC", "-w", f"-I{wheel / 'include'}", *options]
    command += ["-DPADDLE_3"] * ("paddle-2.6" not in wheel.parts)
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
    assert {result["op"] for result in report["results"]} == operators_under(
        report["backends"][0]["profile"]
    )


def operators_under(profile):
    return {op for op in OPERATORS if profile in OPERATORS[op].profiles}


def test_a_device_whose_kernels_throw_passes_nothing(environment, wheel, tmp_path, monkeypatch):
    """It has only the kernels of the plainest names, so Paddle runs many a program on the CPU."""
    names = [*OPERATORS, *(op.replace("_v2", "") for op in OPERATORS if "_v2" in op)]
    monkeypatch.setenv("THROWING_KERNELS", " ".join(names))
    monkeypatch.setenv("CUSTOM_DEVICE_ROOT", build(wheel, tmp_path, "-DTHROWING"))
    with Backend(Peer("", DEVICE, environment).target) as device:
        valid = Filter(valid_only=True)
        cases = valid.select(valid.load(), device.profile, False, device.takes_graphs)
        # Dtypes, layouts and sizes of one row all take the same route to a kernel.
        rows = {re.split(r"\[|(?<=together)-", case.id)[0]: case for case in reversed(cases)}
        results = [*map(Runner(device, strict=False).build_and_run, rows.values())]
    assert {each.op for each in results} == operators_under(device.profile)
    assert [each.id for each in results if "pass" in each.forms.values()] == []
    failing = {each.op for each in results if "unexpected-error" in each.forms.values()}
    assert failing >= {"split", "strided_slice", "squeeze", "unsqueeze", "flatten", "set_value"}


def test_each_form_is_judged(results, environment):
    forms = ["eager", "pir", "legacy"] if environment == "current" else ["eager", "legacy"]
    assert results["concat/first-axis[float32]"]["forms"] == dict.fromkeys(forms, "pass")
    assert results["concat/last-axis[float32]"]["forms"] == dict.fromkeys(forms, "wrong-result")
    assert results["concat_grad/default-axis"]["forms"] == dict.fromkeys(forms, "pass")
    if environment == "current":
        result = results["reshape/bits-float64"]
        assert result["forms"] == {"eager": "pass", "pir": "broken", "legacy": "unsupported"}
        assert (result["verdict"], "kernel output args (2)" in result["detail"]) == ("broken", True)


@pytest.mark.usefixtures("plugged_in")
def test_a_kernels_last_words_get_past_the_reader_of_the_log(environment, write):
    source = """
        import os
        from oarlock_conformance.worker.load import load_backend
        load_backend("paddle:FakeCPU:0", {})
        def shape(x):
            os.write(2, b"the driver gave up\\n")
            os.abort()
    """
    (result,) = Peer("", str(write("p.py", source)), environment).check("-k", "shape/scalar")[
        "results"
    ][:1]
    assert "the driver gave up" in result["detail"]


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
        # Paddle's own code, where the device has the kernel: InferMeta, and its crashes.
        ("concat/dims-after-the-axis", "unsupported"),
        ("gather_tree/parents-more-steps", "unsupported"),
        ("concat/graph-no-inputs", "unsupported"),
        ("gather_tree/graph-without-output", "unsupported"),
        ("gather_tree/graph-two-tensors-in-a-slot", "unsupported"),
    ],
)
def test_each_route_judges_the_devices_kernels_alone(results, case, verdict):
    assert results[case]["verdict"] == verdict


@pytest.mark.parametrize("op", VIEWS)
def test_a_faulty_kernel_for_views_is_caught(op, results, environment):
    verdicts = [
        results[f"{op}/reversed-in-wide-items[{each}]"]["verdict"] for each in ("int64", "float64")
    ]
    # Before Paddle 3, a plug-in must also bring the kernel that makes a view.
    assert verdicts == (
        ["pass", "wrong-result"] if environment == "current" else ["unsupported"] * 2
    )


def test_nothing_is_judged_but_the_registered_kernels(results):
    judged = [each for each in results.values() if each["verdict"] != "unsupported"]
    judged = [each for each in judged if each["op"] != "reshape"]  # only under Paddle 3
    dtypes = {
        (each["op"], dtype)
        for each in judged
        for dtype in re.findall(r"\[(bool|[a-z]+\d+)[],]", each["id"])
    }
    own = {"gather_tree": "int64", "concat": "float32", "concat_grad": "float32"}
    judged = [each for each in judged if each["op"] not in VIEWS]
    dtypes -= {(op, dtype) for op in VIEWS for dtype in ("int64", "float64")}
    assert dtypes == {*own.items(), ("expand_v2", "int32")}
    assert {each["op"] for each in judged} == {*own, "expand_v2"}


def test_only_a_kernels_own_refusal_passes(results):
    refused = [each for each in results.values() if each["reply"] == "refusal"]
    # device.cc checks the parents and the gradient's length, and reads the parents as int64.
    rules = {each["rule"] for each in refused if each["op"] != "concat_grad"}
    own = "parent_below_width", "parent_not_negative", "same_dtype"
    assert rules == {f"gather_tree.{rule}" for rule in own}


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


@pytest.mark.usefixtures("plugged_in")
def test_a_plug_in_that_is_only_installed_does_not_take_the_cpus_cases(environment):
    results = Peer("", "paddle", environment).check("-k", "concat/graph-")["results"]
    verdicts = {each["id"]: each["verdict"] for each in results}
    assert verdicts["concat/graph-axis"] == verdicts["concat/graph-axis-tensor-wins"] == "pass"


SAVING = """
import sys, paddle
paddle.enable_static()
x = paddle.static.data("x", [-1, 3], "float32")
y = {"own": lambda: paddle.concat([x, x]).exp(), "none": lambda: x.exp()}[sys.argv[1]]()
paddle.static.save_inference_model(sys.argv[1], [x], [y], paddle.static.Executor())
"""


@pytest.mark.parametrize(
    ("model", "status", "words"),
    [("own", 0, "These kernels ran on the CPU"), ("none", 2, "no kernel of paddle:FakeCPU:0 ran")],
)
def test_a_whole_model_says_what_ran_on_the_device(
    model, status, words, environment, plugged_in, python, tmp_path
):
    own = Peer("", DEVICE, environment).python
    subprocess.run([own, "-c", SAVING, model], cwd=tmp_path, check=True)
    run = python("-m", "oarlock_conformance", "verify", model, DEVICE, "--python", own)
    if environment == "paddle-2.6":  # whose executor needs a kernel to fetch anything from a device
        status, words = 1, "registered in the memcpy_d2h operator"
    assert (run.returncode, words in run.stdout + run.stderr) == (status, True)


def test_a_script_shows_a_fault_of_the_device(environment, plugged_in, tmp_path):
    peer = Peer("", DEVICE, environment)
    faults = peer.check("--op", "expand_v2", "--reproducers", str(tmp_path))["faults"]
    own = next(each for each in faults if not each["inherited"])
    run = subprocess.run([peer.python, "-I", own["reproducer"]], capture_output=True, text=True)
    assert "AssertionError" in run.stderr
