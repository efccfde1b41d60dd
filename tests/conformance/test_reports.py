import json
import re
import shlex
from collections import Counter
from xml.etree import ElementTree

import jsonschema
import numpy as np
import pytest

from oarlock_conformance.run.compare import difference
from oarlock_conformance.worker.wire import decode
from oarlock_reference import RULES

HOSTILE = "<img src=x onerror=document.title=1> [/bold] ]]> \x1b[2J \x00 \ud800"
SHOWN = r"<img src=x onerror=document.title=1> [/bold] ]]> \x1b[2J \x00 \ud800"


@pytest.fixture
def run(oarlock, backend, trio):
    line = (
        f"if x.ndim == 1: raise (NotImplementedError if shape == [1] else ValueError)({HOSTILE!a})"
    )
    port = backend(line, f"__version__ = {HOSTILE!a}")
    return oarlock("check", port, "numpy", *trio, "--junit", "r.xml", "--html", "new/r.html")


def test_json_and_terminal(run):
    assert run.report["format"] == 1
    assert {"oarlock", "python", "numpy"} <= run.report["versions"].keys()
    assert {"backend", "id", "op", "level", "verdict"} <= run.report["results"][0].keys()
    assert run.report["backends"][0]["version"] == SHOWN
    assert SHOWN in run.out


# Of the junit-10 schema, for each element that we write: its children, the attributes that it must
# have, and those that it may.
JUNIT = {
    "testsuites": ({"testsuite"}, set(), {"name", "time", "tests", "failures", "errors"}),
    "testsuite": (
        {"properties", "testcase"},
        {"name", "tests", "failures", "errors"},
        {"time", "skipped"},
    ),
    "properties": ({"property"}, set(), set()),
    "property": (set(), {"name", "value"}, set()),
    "testcase": ({"failure", "skipped"}, {"name"}, {"time", "classname"}),
    "failure": (set(), set(), {"type", "message"}),
    "skipped": (set(), set(), {"type", "message"}),
}


def read_junit(path):
    root = ElementTree.parse(path).getroot()
    for element in root.iter():
        children, required, optional = JUNIT[element.tag]
        assert {child.tag for child in element} <= children
        assert required <= element.attrib.keys() <= required | optional
    for parent in (root, *root):
        assert re.fullmatch(r"\d+(\.\d{0,3})?", parent.get("time"))
    return root


def test_junit(run, tmp_path):
    root = read_junit(tmp_path / "r.xml")
    counts = [[each.get(name) for name in ("tests", "failures", "skipped")] for each in root]
    assert counts == [["3", "1", "1"], ["3", "1", "0"]]
    assert (root.get("tests"), root.get("failures")) == ("6", "2")
    assert SHOWN in root.find(".//failure").text


def test_html_is_self_contained_and_escaped(run, tmp_path):
    page = (tmp_path / "new/r.html").read_text("utf-8")
    assert "&lt;img src=x" in page
    assert not any(text in page for text in ("<img", "<link", "<script src", "://"))


WRONG = "if x.size == 2: return x"
ENTRY = '[[known]]\ncases = ["expand_v2/{}"]\nverdict = "wrong-result"\nreason = "Mine."\n'


@pytest.mark.parametrize(
    ("line", "listed", "options", "status", "reason"),
    [
        ("pass", None, [], 0, None),
        (WRONG, ["valid"], [], 0, None),
        (WRONG, None, ["--write-known", "new.toml"], 0, None),
        (WRONG, None, [], 1, "1 case fails"),
        ("return x", [], [], 1, "2 failures are new"),
        ("pass", ["valid"], [], 1, "1 listed case now passes"),
        ("if x.size == 2: 1 / 0", ["valid"], [], 1, "1 listed case gets another verdict"),
        ("if x.size == 2: raise NotImplementedError", [], [], 1, "1 case is newly unsupported"),
        ("pass", ["gone"], [], 1, "expand_v2/gone is listed as known, but does not exist"),
        ("import atexit; atexit.register(os._exit, 3)", None, [], 1, "status 3"),
        ("raise NotImplementedError", None, [], 2, "no case was judged"),
    ],
)
def test_every_output_gives_the_same_outcome(
    line, listed, options, status, reason, oarlock, backend, trio, write, tmp_path
):
    if listed is not None:
        options = ["--known", write("k.toml", "format = 1\n" + "".join(map(ENTRY.format, listed)))]
    run = oarlock("check", backend(line), *trio, *options, "--junit", "r.xml", "--html", "r.html")
    page, outcome = (tmp_path / "r.html").read_text("utf-8"), "failed" if status else "passed"
    assert (run.status, run.report["passed"]) == (status, not status)
    assert (read_junit(tmp_path / "r.xml").get("failures") == "0") == (not status)
    assert run.out.splitlines()[-1].startswith(f"The run {outcome}: ")
    assert (f"<title>Run {outcome}" in page, f">The run {outcome}<" in page) == (True, True)
    if reason:
        assert reason in run.out.rpartition("\n- ")[2]
        assert reason in page.partition('id="outcome"')[2].partition("</section>")[0]


def test_the_terminal_has_totals_and_a_row_only_where_something_fails(oarlock, backend):
    ops = "--op", "expand_v2", "--op", "shape", "--op", "concat_p"
    run = oarlock("check", "oarlock", backend("return x"), *ops, "-k", "empty")
    counts = Counter((each["backend"], each["verdict"]) for each in run.report["results"])
    ours, theirs = run.out.split("profile original")[1:]
    assert ("all pass: concat_p, expand_v2, shape" in ours, "operator" in ours) == (True, False)
    assert "all unsupported: concat_p, shape" in theirs
    assert re.search(r"^ expand_v2 +\d+ +[1-9]", theirs, re.MULTILINE)
    assert re.search(rf"^ oarlock +{counts['oarlock', 'pass']} +0 +0", theirs, re.MULTILINE)


def test_a_report_says_which_cases_were_chosen(oarlock, backend, trio):
    choice = *trio, "--op", "expand_v2", "-k", "l", "--level", "required", "--valid-only", "--large"
    report = oarlock("check", backend(), *choice).report
    assert shlex.split(report["selection"]) == [*map(str, choice)]


NANS = np.uint32([0x7FC00000, 0x7FC00001]).view("float32")


@pytest.mark.parametrize(
    ("expected", "actual", "lines"),
    [
        (np.array(1), np.array(2), ["result differs in 1 of 1", "[] 1 2 <- differs"]),
        (
            np.int8([[1, 2], [3, 4]]).T,
            np.int8([[1, 0], [2, 0]]),
            [
                "result differs in 2 of 4",
                *("[0, 0] 1 1", "[0, 1] 3 0 <- differs", "[1, 0] 2 2", "[1, 1] 4 0 <- differs"),
            ],
        ),
        (
            NANS[:1],
            NANS[1:],
            ["result differs in 1 of 1", "[0] nan (0x7fc00000) nan (0x7fc00001) <- differs"],
        ),
        (
            (NANS, [[*range(99)]]),
            (NANS, [[*range(98), 0]]),
            [
                "result.lod[0] differs in 1 of 99",
                *("[95] 95 95", "[96] 96 96", "[97] 97 97", "[98] 98 0 <- differs"),
            ],
        ),
    ],
    ids=["rank-0", "transposed", "nan", "lod"],
)
def test_the_items_around_a_difference(expected, actual, lines):
    count, _, *rows = difference(expected, actual).items.splitlines()
    assert [count, *(" ".join(row.split()) for row in rows)] == lines


def test_export_is_exact_and_fits_its_schema(oarlock, cases, tmp_path):
    assert oarlock("export", "out").status == 0
    # As JavaScript reads it: every number is a float.
    text = (tmp_path / "out/cases.json").read_text("utf-8")
    export = json.loads(text, parse_int=lambda digits: int(float(digits)))
    assert [case["args"] for case in export["cases"]] == [case.args for case in cases]
    extreme = next(case for case in export["cases"] if case["id"] == "concat/extreme-int64")
    assert decode(extreme["args"]["xs"][0]).tolist() == [2**63 - 1]
    schema = json.loads((tmp_path / "out/schema.json").read_bytes())
    # Validation takes minutes over the ladders' long lists, which hold no other kind of value.
    short = [case for case in export["cases"] if json.dumps(case).count(",") < 500]
    assert len(short) > 0.95 * len(cases)
    jsonschema.validate(export | {"cases": short}, schema)
    extreme["args"]["xs"][0]["dtype"] = "int128"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(export | {"cases": [extreme]}, schema)


def test_rules(oarlock):
    assert all(rule in oarlock_out for oarlock_out in [oarlock("rules").out] for rule in RULES)
    one = oarlock("rules", "gather_tree").out
    assert ("gather_tree/parent-equals-beam-width" in one, "expand_v2" in one) == (True, False)
    assert oarlock("rules", "nothing").status == 2
