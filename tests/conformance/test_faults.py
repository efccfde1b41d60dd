"""Faults: how failures are grouped, ranked, tried again, recorded and compared."""

import json
import shlex
import tomllib
from pathlib import Path

import pytest

from oarlock_conformance.run.messages import death_in, exception_in, without_numbers

RELEASES = Path(__file__).parents[1] / "releases"
OPS = ["--op", "concat", "--op", "gather", "--op", "roll", "--op", "transpose"]
PORT = """
import ctypes, numpy as np, oarlock
TAKES_LOD = False

def concat(xs, axis=0):
    result = oarlock.concat(xs, axis)
    if {narrow} and result.dtype == "int64":
        return result.astype("int32").astype("int64")
    return result

def gather(x, index, axis=0):
    try:
        return oarlock.gather(x, index, axis)
    except oarlock.OperatorError as error:
        if {unchecked} and error.rule == "gather.index_in_range":
            return x
        raise

def roll(x, shifts, axis=()):
    result = oarlock.roll(x, shifts, axis)
    if {rank} and x.ndim > 2:
        raise ValueError(f"rank {{x.ndim}} of {{x.dtype}} {{x.shape}} is too high")
    return result

def transpose(x, perm):
    if {segfault} and x.ndim == 0:
        ctypes.string_at(0)
    return oarlock.transpose(x, perm)
"""
FAULTS = ("segfault", "narrow", "rank", "unchecked")
STALE = """
import oarlock
cache = {}
def expand_v2(x, shape):
    result = oarlock.expand_v2(x, shape)
    return cache.setdefault((result.shape, result.dtype), result)
"""


@pytest.fixture
def port(write):
    return lambda *faults: write("port.py", PORT.format(**{f: f in faults for f in FAULTS}))


def failing(report):
    return [each for each in report["results"] if each["verdict"] not in ("pass", "unsupported")]


def test_four_planted_faults_are_four_in_the_order_to_fix_them(oarlock, port):
    run = oarlock("check", port(*FAULTS), *OPS)
    faults = run.report["faults"]
    assert [(each["op"], each["verdict"]) for each in faults] == [
        ("transpose", "crash"),
        ("concat", "wrong-result"),
        ("roll", "unexpected-error"),
        ("gather", "missed-error"),
    ]
    assert sorted(id_ for each in faults for id_ in each["cases"]) == sorted(
        each["id"] for each in failing(run.report)
    )
    assert "signal 11" in faults[0]["summary"]
    assert "every case of rank 0" in faults[0]["summary"]
    assert "int64" in faults[1]["summary"]
    assert faults[2]["summary"].startswith("ValueError: rank ")
    assert faults[2]["summary"].endswith("of a rank above 2")
    assert "gather.index_in_range" in faults[3]["summary"]
    assert "4 faults, the most serious first\n\n1. crash in transpose" in run.out


def test_two_causes_of_wrong_values_in_one_operator_are_two_faults(oarlock, backend):
    port = backend(
        "y = oarlock.expand_v2(x, shape)\n"
        "    if x.dtype == 'bool': return ~y\n"
        "    if x.dtype.kind == 'c': return y + 1"
    )
    faults = oarlock("check", port).report["faults"]
    assert faults[0]["summary"] == "wrong values; only bool"
    assert all("bool" not in id_ for each in faults[1:] for id_ in each["cases"])
    assert len(faults) > 1


def test_the_smallest_case_is_first(oarlock, backend):
    run = oarlock("check", backend("return oarlock.expand_v2(x, shape)[..., None]"))
    (fault,) = run.report["faults"]
    sizes = {each["id"]: len(each["evidence"]["expected"]) for each in failing(run.report)}
    assert sizes[fault["cases"][0]] < 30 < len(fault["cases"])


def test_a_fault_is_one_entry_and_each_case_is_still_held_to_its_kind(oarlock, port, backend):
    oarlock("check", port(*FAULTS), *OPS, "--write-known", "k.toml")
    entries = tomllib.loads(Path("k.toml").read_text())["known"]
    reasons = [each["reason"] for each in entries if each["verdict"] != "unsupported"]
    assert len(reasons) == 4
    assert any(reason.startswith("ValueError: rank ") for reason in reasons)

    wrong = "y = oarlock.expand_v2(x, shape)\n    if x.ndim > 3: return {}"
    oarlock("check", backend(wrong.format("y[None] + (x.ndim > 4)")), "--write-known", "e.toml")
    entries = tomllib.loads(Path("e.toml").read_text())["known"]
    (entry,) = [each for each in entries if each["verdict"] == "wrong-result"]
    assert {entry["kind"], entry["exceptions"][0]["kind"]} == {
        "wrong shape",
        "wrong shape and values",
    }
    assert (
        oarlock(
            "check", backend(wrong.format("y[None] + (x.ndim > 4)")), "--known", "e.toml"
        ).status
        == 0
    )
    for other in ("y[None]", "y[None] + True"):
        assert oarlock("check", backend(wrong.format(other)), "--known", "e.toml").status == 1


def test_an_exception_must_be_one_of_its_entrys_cases(oarlock, backend, write):
    text = """
        format = 3
        edition = 3
        [[known]]
        verdict = "crash"
        reason = "It dies."
        cases = ["expand_v2/minus-two"]
        exceptions = [{ case = "expand_v2/other", verdict = "timeout" }]
    """
    run = oarlock("check", backend(), "--known", write("k.toml", text))
    assert (run.status, "not among its `cases`" in run.err) == (2, True)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_failure_that_needs_earlier_cases_has_a_command_that_repeats_it(jobs, oarlock, write):
    run = oarlock(
        "check",
        write("stale.py", STALE),
        "-k",
        "scalar",
        "-k",
        "layouts",
        "-k",
        "rank",
        "-k",
        "minus-one",
        "--jobs",
        jobs,
    )
    (fault,) = run.report["faults"]
    assert fault["summary"] == "wrong values; only after earlier cases"
    assert {each["alone"] for each in failing(run.report)} == {"pass"}
    first = next(each for each in run.report["results"] if each["id"] == fault["cases"][0])
    assert len(first["needs"]) == 1
    assert "It needs earlier cases" in run.out
    again = oarlock(*shlex.split(first["evidence"]["rerun"])[1:])
    assert [*again.verdicts.values()] == ["pass", "wrong-result"]


def test_a_failure_that_stands_alone_is_not_said_to_need_others(oarlock, port):
    assert [
        each for each in oarlock("check", port(*FAULTS), *OPS).report["results"] if "alone" in each
    ] == []


DEVICE = """
import oarlock
OARLOCK_FORMS, TAKES_LOD, state = ["eager", "graph"], False, {}
def use_device(name): state["device"] = name
def use_form(name): state["form"] = name
def expand_v2(x, shape):
    result = oarlock.expand_v2(x, shape)
    if x.dtype == "bool":
        return ~result
    if x.dtype == "int32" and state == {"device": "npu", "form": "graph"}:
        raise ValueError("no int32")
    return result
"""


def test_an_inherited_fault_is_marked_and_last(oarlock, write):
    write("device.py", DEVICE)
    own, inherited = oarlock("check", "device:npu", "--valid-only").report["faults"]
    assert (own["verdict"], own["inherited"]) == ("unexpected-error", False)
    assert own["summary"].endswith("only int32; only the form graph")
    assert (inherited["verdict"], inherited["inherited"]) == ("wrong-result", True)


def test_form_chooses_and_a_known_file_still_holds(oarlock, write):
    write("device.py", DEVICE)
    chosen = "check", "device:npu", "-k", "int32"
    assert [oarlock(*chosen, "--form", form).status for form in ("eager", "graph")] == [0, 1]
    assert "--form graph" in oarlock(*chosen, "--form", "graph").out
    assert "choose from eager, graph" in oarlock(*chosen, "--form", "pir").err
    assert oarlock(*chosen, "--form", "eager", "--write-known", "k.toml").status == 2
    oarlock(*chosen, "--write-known", "k.toml")
    known = [*chosen, "--known", "k.toml", "--form"]
    assert [oarlock(*known, form).status for form in ("eager", "graph")] == [0, 0]
    write("device.py", DEVICE.replace('"form": "graph"', '"form": "eager"'))
    assert [oarlock(*known, form).status for form in ("eager", "graph")] == [1, 1]


def test_export_takes_a_keyword(oarlock):
    assert oarlock("export", "out", "-k", "roll/no-axis", "-k", "tile/no-repeats").status == 0
    cases = json.loads(Path("out/cases.json").read_text())["cases"]
    assert [case["id"] for case in cases] == ["roll/no-axis", "tile/no-repeats"]
    assert oarlock("export", "out", "-k", "no such case").status == 2


def test_reasons_for_unsupported_that_differ_late_are_told_apart(oarlock, backend, trio):
    lead = "this device, in the present configuration of its driver and runtime, has no kernel "
    port = backend(
        f"if len(shape) == 1: raise NotImplementedError({lead!r} + str(x.dtype != 'int8'))"
    )
    out = oarlock("check", port, *trio).out
    assert f"1 unsupported: {lead}True" in out
    assert f"1 unsupported: {lead}False" in out


def test_messages():
    assert without_numbers("bad shape (2, 3) of int64") == without_numbers("bad shape (7,) of bool")
    assert without_numbers("bad shape (2, 3)") != without_numbers("bad axis (2, 3)")
    traceback = 'Traceback:\n  File "a.py", line 1, in f\n    g()\nKeyError: one\ntwo'
    assert exception_in(traceback) == "KeyError: one\ntwo"
    output = "it died. Its last output:\nstarting\n[ERROR] no luck\n" + "-" * 30 + "\nFatalError"
    assert death_in(output) == "it died: [ERROR] no luck"


@pytest.fixture
def report_of(oarlock, port):
    def report_of(name, *faults, options=OPS):
        Path(name).write_text(json.dumps(oarlock("check", port(*faults), *options).report))
        return name

    return report_of


def test_diff_tells_what_broke_and_what_was_mended(oarlock, report_of):
    old = report_of("old.json", "rank", "unchecked")
    new = report_of("new.json", "segfault", "unchecked")
    run = oarlock("diff", old, new, "--json", "diff.json")
    diff = json.loads(Path("diff.json").read_text())
    assert run.status == 1
    assert [[each["op"] for each in diff[key]] for key in ("broke", "mended", "changed")] == [
        ["transpose"],
        ["roll"],
        [],
    ]
    assert run.out.startswith("Broke: 1 fault\n\n1. crash in transpose")
    assert oarlock("diff", new, new).status == 0
    assert oarlock("diff", old, report_of("better.json", "unchecked")).status == 0
    assert oarlock("diff", old, new, "--json", new).status == 2


@pytest.mark.parametrize(
    ("after", "status", "words"),
    [
        ("if x.size == 2: raise ValueError('no')", 0, "Changed its way of failing: 1 fault"),
        ("if x.size == 2: raise NotImplementedError", 0, "Failed, and is now unsupported"),
        ("if shape == [1]: raise NotImplementedError", 1, "No longer supported, in expand_v2"),
        ("import atexit; atexit.register(os._exit, 3)", 1, "died at shutdown"),
    ],
)
def test_diff_on_other_changes(after, status, words, oarlock, backend, trio):
    for name, line in [("old.json", "if x.size == 2: return x"), ("new.json", after)]:
        Path(name).write_text(json.dumps(oarlock("check", backend(line), *trio).report))
    run = oarlock("diff", "old.json", "new.json")
    assert (run.status, words in run.out) == (status, True)


def test_diff_of_a_device_against_its_cpu(oarlock, write):
    write(
        "device.py",
        DEVICE
        + "\n".join(
            [
                "",
                "def tile(x, repeat_times):",
                "    if state['device'] == 'npu': raise NotImplementedError",
                "    return oarlock.tile(x, repeat_times)",
            ]
        ),
    )
    for name in ("cpu", "npu"):
        report = oarlock(
            "check", f"device:{name}", "--valid-only", "--op", "tile", "--op", "expand_v2"
        ).report
        Path(f"{name}.json").write_text(json.dumps(report))
    run = oarlock("diff", "cpu.json", "npu.json")
    assert (run.status, "Faults: 1 broke" in run.out, "does not support" in run.out) == (
        1,
        True,
        True,
    )


@pytest.mark.parametrize("release", ["release_1", "release_2"])
def test_diff_reads_every_release(release, oarlock):
    old = RELEASES / release / "report.json"
    assert oarlock("diff", old, old).status == 0
    report = json.loads(old.read_text())
    next(each for each in report["results"] if each["verdict"] == "pass")["verdict"] = "crash"
    Path("new.json").write_text(json.dumps(report))
    assert [oarlock("diff", *pair).status for pair in [(old, "new.json"), ("new.json", old)]] == [
        1,
        0,
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_diff_reads_a_report_that_a_shell_saved(encoding, oarlock):
    Path("saved.json").write_text((RELEASES / "release_2" / "report.json").read_text(), encoding)
    assert oarlock("diff", "saved.json", RELEASES / "release_2" / "report.json").status == 0


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda text: text[:100], "cannot be read as a JSON report"),
        (lambda text: "[]", "writes one"),
        (lambda text: json.dumps(json.loads(text) | {"format": 2}), "reads format 1"),
        (lambda text: json.dumps(json.loads(text) | {"results": []}), "no case was judged"),
        (lambda text: json.dumps(json.loads(text) | {"incomplete": True}), "cut short"),
    ],
)
def test_diff_never_passes_on_a_report_that_shows_nothing(change, words, oarlock):
    old = RELEASES / "release_2" / "report.json"
    Path("new.json").write_text(change(old.read_text()))
    run = oarlock("diff", old, "new.json")
    assert (run.status, words in run.err) == (2, True)
