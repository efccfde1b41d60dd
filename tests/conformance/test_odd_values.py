"""Empty tensors with billions of rows, and names that cannot be printed."""

import json
import resource
import subprocess
from xml.etree import ElementTree

import pytest
from msgspec.structs import replace

HUGE = "np.empty((2**31, 0), 'int64')"
NAME = "a\uffff\xa0\u202e\n'\\b"
SHOWN = r"a\uffff\xa0\u202e\n'\b"


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


@pytest.mark.parametrize(
    ("value", "choice"),
    [
        (HUGE, "concat_grad/default-axis"),
        (HUGE, "sequence_enumerate/one-row"),
        (HUGE, "expand_v2/negative-zero[float32]"),
        (HUGE, "expand_v2/size-past-31-bits"),
        ("np.empty((2, 2**31, 0), 'int64')", "concat_grad/default-axis"),
        (f"(right[0], {HUGE})", "sequence_enumerate/one-row"),
        (f"(right[0], [{HUGE}])", "sequence_enumerate/one-row"),
        ("(right[0], np.empty((1, 2, 2**31, 0), 'int64'))", "sequence_enumerate/one-row"),
        (f"({HUGE}, right[1], right[2])", "concat_p/unknown-on-the-axis"),
        ("np.empty((2**31, 2**20, 0), '>i8').T", "expand_v2/negative-zero[float32]"),
        ("np.empty((2**31, 0), object)", "expand_v2/negative-zero[float32]"),
    ],
)
def test_a_huge_empty_result_is_a_wrong_one(value, choice, start, write, tmp_path):
    port = f"""
        import numpy as np, oarlock
        def wrong(function):
            def call(**args):
                right = function(**args) if "right" in {value!r} else None
                return {value}
            return call
        for name in ("concat_grad", "sequence_enumerate", "expand_v2", "infer_concat_p"):
            globals()[name] = wrong(getattr(oarlock, name))
    """
    write("port.py", port)
    run = start("check", "port.py", "--large", "-k", choice, "--json", "r.json", setup=cap)
    assert (run.communicate()[1], run.returncode) == ("", 1)
    (result,) = json.loads((tmp_path / "r.json").read_bytes())["results"]
    assert result["verdict"] == "wrong-result"


def test_a_huge_empty_level_in_an_expected_lod(python):
    code = f"""
import numpy as np
from oarlock_conformance.run.compare import difference
print(difference((np.ones(1), [{HUGE}]), (np.ones(1), [[0, 1]])).text)
"""
    assert "not a tensor" in python("-c", code, preexec_fn=cap).stdout


def test_unprintable_text_in_a_case_reaches_no_report(
    oarlock, backend, cases, monkeypatch, tmp_path
):
    from oarlock_conformance.cases.selection import Filter

    # Put in past the table reader, which has checks of its own.
    case = next(case for case in cases if case.id == "expand_v2/minus-two")
    odd = replace(case, id=f"expand_v2/{NAME}", why=NAME.replace("\n", ""))
    (outline,) = Filter(keywords=[case.id]).load()[:1]
    monkeypatch.setattr(Filter, "load", lambda _: [replace(outline, id=odd.id, build=lambda: odd)])
    port = backend("return x").rename(tmp_path / "no\xa0break.py")
    run = oarlock("check", port, "--junit", "j", "--html", "h")
    (result,) = run.report["results"]
    assert (result["id"], f"missed-error: expand_v2/{SHOWN} (" in run.out) == (odd.id, True)
    assert ElementTree.parse(tmp_path / "j").find(".//testcase").get("name").endswith(SHOWN)
    for text in (run.out, *((tmp_path / name).read_text("utf-8") for name in "jh")):
        assert text.replace("\n", "").isprintable()

    script = f"printf '%s\\0' {result['evidence']['rerun']}"
    words = subprocess.run(["bash", "-c", script], capture_output=True).stdout.decode().split("\0")
    assert words == ["oarlock", "check", str(port), "-k", odd.id, ""]
    assert oarlock("check", port, "--write-known", "k.toml").status == 0
    assert oarlock("check", port, "--known", "k.toml").status == 0
