"""torch on a device of our own making: only that device's own work is judged."""

import shutil
import subprocess
from pathlib import Path

import pytest

from oarlock_reference.catalogue import OPERATORS
from tools.peers import ROOT, Peer

pytestmark = pytest.mark.peers
SOURCE = Path(__file__).with_name("torch_device.cc")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("torch-device")
    (wheel,) = (ROOT / ".peers" / "current").glob("lib/*/site-packages/torch")
    command = ["c++", "-std=c++20", "-shared", "-fPIC", "-w", f"-I{wheel / 'include'}", SOURCE]
    command += [f"-I{wheel / 'include/torch/csrc/api/include'}", f"-L{wheel / 'lib'}"]
    subprocess.run([*command, "-ltorch_cpu", "-lc10", "-o", folder / "libfake.so"], check=True)
    shutil.copy(SOURCE.with_suffix(".py"), folder)
    (folder / "fake-1.dist-info").mkdir()
    (folder / "fake-1.dist-info/METADATA").write_text("Name: fake\nVersion: 1\n")
    entry_points = "[torch.backends]\nfake = torch_device:load\n"
    (folder / "fake-1.dist-info/entry_points.txt").write_text(entry_points)
    return folder


@pytest.fixture
def results_with(installed, monkeypatch):
    def results_with(kernels, *options):
        monkeypatch.setenv("PYTHONPATH", str(installed), prepend=":")
        monkeypatch.setenv("FAKE_KERNELS", kernels)
        return {each["id"]: each for each in Peer("", "torch:fake").check(*options)["results"]}

    return results_with


@pytest.mark.parametrize("kernels", ["none", "fallback", "registered"])
def test_a_device_with_no_kernels_of_its_own_is_not_judged(kernels, results_with):
    results = results_with(kernels).values()
    assert {each["op"] for each in results} == set(OPERATORS)
    judged = {each["id"]: each["verdict"] for each in results if each["verdict"] != "unsupported"}
    assert judged == {"split/count-wraps-32-bits": "broken"}  # torch itself runs out of memory


def test_a_device_whose_kernels_throw_passes_nothing(results_with):
    results = results_with("throwing").values()
    assert {each["op"] for each in results} == set(OPERATORS)
    assert [each["id"] for each in results if each["verdict"] == "pass"] == []
    failing = {each["op"] for each in results if each["verdict"] == "unexpected-error"}
    assert failing >= {"concat", "embedding", "expand_v2_grad", "roll", "set_value", "transpose"}


def test_a_devices_own_kernels_are_judged(results_with):
    results = results_with("right")
    for case, verdict in {
        "index_select/rows[float32]": "pass",
        "concat/last-axis[float32]": "pass",
        "concat/dims-after-the-axis": "pass",  # its kernel's own refusal
        "expand_v2/column[float32]": "pass",  # by its kernel that copies
        "concat_grad/last-axis[float32]": "pass",
        "concat/dtype-narrower-on-axis-0": "missed-error",
        "reshape/rows-regrouped[float32]": "unsupported",  # only a view
        "transpose/axis-twice": "unsupported",  # torch's own refusal
        "expand_v2_grad/new-axis-and-column[float32]": "unsupported",  # it has no sum
    }.items():
        assert (case, results[case]["verdict"]) == (case, verdict)


@pytest.mark.parametrize("kernels", ["dying", "half-dying"])
def test_a_dead_device_passes_no_refusal_whatever_its_words(kernels, results_with):
    results = results_with(kernels, "-k", "index_select/index-equals-size")
    assert {each["verdict"] for each in results.values()} == {"crash"}
    assert results_with("right", "-k", next(iter(results))).popitem()[1]["verdict"] == "pass"
