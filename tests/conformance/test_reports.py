import json
import shutil
from xml.etree import ElementTree

import jsonschema
import pytest

from oarlock_conformance.worker.wire import decode
from oarlock_reference import RULES

HOSTILE = "<img src=x onerror=document.title=1> [/bold] ]]> \x1b[2J \x00 \ud800"
SHOWN = r"<img src=x onerror=document.title=1> [/bold] ]]> \x1b[2J \x00 \ud800"


@pytest.fixture
def run(oarlock, backend, trio):
    line = f"raise (NotImplementedError if shape == [1] else ValueError)({HOSTILE!a})"
    port = backend(line, f"__version__ = {HOSTILE!a}")
    return oarlock("check", port, "numpy", *trio, "--junit", "r.xml", "--html", "new/r.html")


def test_json_and_terminal(run):
    assert run.report["format"] == 1
    assert {"oarlock", "python", "numpy"} <= run.report["versions"].keys()
    assert {"backend", "id", "op", "level", "verdict"} <= run.report["results"][0].keys()
    assert run.report["backends"][0]["version"] == SHOWN
    assert SHOWN in run.out


def test_junit(run, tmp_path):
    root = ElementTree.parse(tmp_path / "r.xml").getroot()
    assert [root.get(count) for count in ("tests", "failures", "skipped")] == ["6", "2", "1"]
    assert SHOWN in root.find(".//failure").text


def test_html_is_self_contained_and_escaped(run, tmp_path):
    page = (tmp_path / "new/r.html").read_text("utf-8")
    assert "&lt;img src=x" in page
    assert not any(text in page for text in ("<img", "<link", "<script src", "http"))


@pytest.mark.browser
def test_html_in_chromium(run, tmp_path):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto((tmp_path / "new/r.html").as_uri())
        shown = page.locator("details:visible")
        assert (page.title(), shown.count()) == ("Oarlock conformance report", 2)
        page.get_by_label("with unsupported").check()
        assert shown.count() == 3
        page.get_by_label("Filter by any text").fill("CAFÉ")
        shown.click()
        assert SHOWN in shown.inner_text()
        page.get_by_role("button", name="expand_v2").click()
        page.locator("button[data-backend=numpy][data-rule='expand_v2.size_not_zero']").click()
        assert shown.all_inner_texts() == ["missed-error expand_v2/zero · numpy · required"]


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
