"""The HTML report, as its readers use it in Chromium."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from types import SimpleNamespace
from typing import get_args
from urllib.parse import urlencode

import pytest

from oarlock_conformance.cases.case import Level
from oarlock_conformance.run.judge import Verdict

pytestmark = pytest.mark.browser

MARKUP = "</script><img src=x onerror=document.title=1> & #a=b %41 '\"$(touch run)`touch run`"
ODD_PORT = "<b>&#%41 \"'$(touch run)+  é.py"
# What each backend does before it calls the kernels. The worst is neither first nor last.
FAULTS = {
    "sound.py": "pass",
    "narrow.py": "if x.dtype == 'int32': raise ValueError('too narrow')",
    "lazy.py": "if x.ndim > 1: return x",
    "partial.py": "if x.ndim == 2: raise NotImplementedError('no matrices')",
    ODD_PORT: f"if x.dtype == 'bool': raise ValueError({MARKUP!r})",
}
PORT = """\
import oarlock
TAKES_LOD = False

def expand_v2(x, shape):
    {0}
    return oarlock.expand_v2(x, shape)

def tile(x, repeat_times):
    {0}
    return oarlock.tile(x, repeat_times)
"""
PHONE = {"viewport": {"width": 375, "height": 667}, "is_mobile": True, "has_touch": True}


def shell(command, folder):
    """Runs a command as it would be pasted, and gives its JSON report."""
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    arguments = ["bash", "-c", f"{command} --json /dev/stdout"]
    run = subprocess.run(arguments, cwd=folder, env=environment, capture_output=True)
    return json.loads(run.stdout)


@pytest.fixture(scope="module")
def five(tmp_path_factory):
    """One run of five backends, on two operators that they have and one that they lack."""
    folder = tmp_path_factory.mktemp("five")
    for name, line in FAULTS.items():
        (folder / name).write_text(PORT.format(line), "utf-8")
    options = "--op expand_v2 --op tile --op roll --html r.html"
    results = shell(f"oarlock check {shlex.join(FAULTS)} {options}", folder)["results"]
    return SimpleNamespace(folder=folder, page=folder / "r.html", results=results)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser):
    """Opens a page in a new window. No page may raise, log or fetch anything."""
    contexts, noise = [], []

    def visit(place, **options):
        options = {"permissions": ["clipboard-read", "clipboard-write"]} | options
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", noise.append)
        page.on("console", noise.append)
        page.on("request", lambda each: each.is_navigation_request() or noise.append(each))
        page.goto(place if isinstance(place, str) else place.as_uri())
        return page

    yield visit
    for context in contexts:
        context.close()
    assert noise == []


@pytest.fixture
def against_known(oarlock, backend, trio, visit, tmp_path):
    """The page of one backend, held to the known failures of another."""

    def against_known(before, after):
        oarlock("check", backend(before), *trio, "--write-known", "k.toml")
        run = oarlock("check", backend(after), *trio, "--known", "k.toml", "--html", "r.html")
        return run.status, visit(tmp_path / "r.html")

    return against_known


def fails(result):
    return result["verdict"] not in ("pass", "unsupported")


def listed(page):
    """The id and the verdict of every case in the list."""
    while page.locator("#more").is_visible():
        page.locator("#more").click()
    parts = [page.locator(f"#list .{part}").all_text_contents() for part in ("id", "verdict")]
    return sorted(zip(*parts, strict=True))


def among(results, **wanted):
    """The same of a JSON report: by default, of its failures."""
    return sorted(
        (result["id"], result["verdict"])
        for result in results
        if wanted.items() <= result.items() and ("verdict" in wanted or fails(result))
    )


def lines_of(case):
    labels, texts = (case.locator(tag).all_inner_texts() for tag in ("dt", "dd"))
    return dict(zip(labels, texts, strict=True))


def copied(page, button):
    page.get_by_role("button", name=button).click()
    page.get_by_text("Copied.").wait_for()
    return page.evaluate("navigator.clipboard.readText()")


WRONG = "if x.size == 2: return x"


@pytest.mark.parametrize(
    ("after", "reason", "case"),
    [
        ("pass", "1 listed case now passes", ("expand_v2/valid", "pass")),
        (
            WRONG + "\n    if shape == [1]: raise NotImplementedError",
            "1 case is newly unsupported",
            ("expand_v2/optional", "unsupported"),
        ),
    ],
    ids=["now-passes", "newly-unsupported"],
)
def test_a_run_with_no_new_failure_says_at_once_why_it_failed(after, reason, case, against_known):
    status, page = against_known(WRONG, after)
    assert (status, "failed" in page.title(), "passed" in page.title()) == (1, True, False)
    outcome = page.get_by_role("region", name="Outcome")
    assert outcome.inner_text().splitlines()[:2] == ["The run failed", reason]
    assert outcome.bounding_box()["y"] < 200
    badge = ".mended .badge" if case[1] == "pass" else ".bad .new"
    assert page.locator(f"#matrix td{badge}:visible").inner_text() in ("1 new", "1 now passing")
    assert page.locator("#list .id").first.inner_text() == case[0]
    outcome.get_by_role("link", name=reason).click()
    assert listed(page) == [case]


def test_a_run_with_known_failures_passes(against_known):
    status, page = against_known(WRONG, WRONG)
    assert (status, "passed" in page.title(), "failed" in page.title()) == (0, True, False)
    assert page.locator(".bad, .new").count() == 0
    assert page.locator("#list .status").all_inner_texts() == ["known"]
    assert page.locator("#matrix td:visible").inner_text().split() == ["2", "pass", "1", "known"]


def test_another_verdict_is_new(against_known):
    _, page = against_known("return x", "if x.size == 2: raise ValueError\n    return x")
    assert page.locator("#list .status").all_inner_texts() == ["new", "known"]
    page.get_by_role("link", name="1 listed case gets another verdict").click()
    lines = lines_of(page.locator("#list details"))
    assert lines["new"] == "the case is listed as wrong-result, but now gets unexpected-error"
    assert "known" not in lines
    page.get_by_label("Known or new").select_option("known")
    assert listed(page) == [("expand_v2/zero", "missed-error")]


def test_each_backend_has_totals_and_the_worst_is_first(five, visit):
    page, counts = visit(five.page), {name: Counter() for name in FAULTS}
    for result in five.results:
        counts[result["backend"]]["fail" if fails(result) else result["verdict"]] += 1
    columns = ["fail", "pass", "unsupported"]
    assert page.locator("#totals thead th").all_inner_texts()[3:6] == [*map(str.title, columns)]
    shown = {
        row.locator("th").evaluate("cell => cell.firstChild.data"): [
            int(text) for text in row.locator("td").all_inner_texts()[2:5]
        ]
        for row in page.locator("#totals tbody tr").all()
    }
    assert shown == {name: [count[each] for each in columns] for name, count in counts.items()}
    assert [*shown][-2:] == ["sound.py", "partial.py"]
    assert [*shown][:1] == ["lazy.py"]


def test_a_link_opens_one_failure(five, visit):
    page = visit(five.page)
    page.get_by_label("Backend").last.select_option(ODD_PORT)
    case = page.locator("#list details").last
    case.locator("summary").click()
    colleague = visit(copied(page, "Copy link"))
    assert colleague.locator("#list details").all_inner_texts() == [
        case.inner_text().removesuffix("Copied.").rstrip()
    ]
    assert (
        colleague.locator("summary:focus").bounding_box()["y"] < colleague.viewport_size["height"]
    )


def test_filters_survive_reload_and_back(five, visit):
    def state():
        controls = page.locator("form :is(input, select)").all()
        return [control.input_value() for control in controls], listed(page)

    page = visit(five.page)
    states = [state()]
    for step in [
        lambda: page.get_by_role("combobox", name="Backend").select_option("narrow.py"),
        lambda: page.get_by_label("Words").press_sequentially("tile narrow"),
        lambda: page.locator("#matrix").get_by_role("link", name="pass").first.click(),
    ]:
        step()
        states.append(state())
        page.reload()
        assert state() == states[-1] != states[-2]
    for earlier in states[-2::-1]:
        page.go_back()
        assert state() == earlier
    page.go_forward()
    page.goto("about:blank")
    page.go_back()
    assert state() == states[1]


def test_filters_combine_and_clear(five, visit):
    page, wanted = visit(five.page), {}
    for label, field, value in [
        ("Backend", "backend", "lazy.py"),
        ("Operator", "op", "expand_v2"),
        ("Verdict", "verdict", "missed-error"),
        ("Rule", "rule", "expand_v2.size_matches"),
    ]:
        before, wanted[field] = listed(page), value
        page.get_by_role("combobox", name=label).select_option(value)
        assert before != listed(page) == among(five.results, **wanted) != []
    page.get_by_role("button", name="Clear").click()
    assert listed(page) == among(five.results)
    page.get_by_label("Words").fill(" NARROW  tile/ too ")
    assert listed(page) == among(five.results, backend="narrow.py", op="tile") != []


def test_a_search_finds_cases_of_any_verdict(five, visit):
    page = visit(five.page)
    page.get_by_label("Words").fill("partial.py matrices")
    assert set(among(five.results, detail="no matrices", verdict="unsupported")) <= {*listed(page)}
    page.get_by_label("Words").fill("sound.py tile/no-repeats")
    assert listed(page) == [("tile/no-repeats", "pass")]
    page.get_by_role("combobox", name="Verdict").select_option("notable")
    assert page.locator("#count").inner_text() == "No case matches."
    page.get_by_role("link", name="with other verdicts").click()
    assert listed(page) == [("tile/no-repeats", "pass")]


def test_every_count_leads_to_that_many_cases(five, visit):
    page = visit(five.page)
    green = page.locator("#matrix tbody", has_text="tile").locator("td.good a").first
    green.click()
    assert listed(page) == among(five.results, backend="sound.py", op="tile", verdict="pass") != []
    pairs = page.locator("main a").evaluate_all(
        """links => links.filter(a => parseInt(a.text) && a.hash.includes("=")).map(link => {
            link.click();
            return [parseInt(link.text), parseInt(document.getElementById("count").value)];
        })"""
    )
    assert len(pairs) > 100
    assert [pair for pair in pairs if pair[0] != pair[1]] == []


def test_a_large_wrong_result_shows_the_items_around_the_difference(
    oarlock, backend, write, visit, tmp_path
):
    table = f"""
        format = 1
        op = "expand_v2"
        [[case]]
        name = "long"
        why = "Too long to show."
        args.x = {{ dtype = "int32", data = {[*range(100)]} }}
        args.shape = [30, 100]
        result = "reference"
    """
    port = backend("out = oarlock.expand_v2(x, shape); out[17, 50] = -1; return out")
    oarlock("check", port, "--cases", write("t.toml", table), "--html", "r.html")
    page = visit(tmp_path / "r.html")
    lines = lines_of(page.locator("#list details"))
    assert lines["expected"] == lines["actual"]
    assert [line.split() for line in lines["items"].splitlines()[4:7]] == [
        ["[17,", "49]", "49", "49"],
        ["[17,", "50]", "50", "-1", "<-", "differs"],
        ["[17,", "51]", "51", "51"],
    ]
    assert page.locator("mark").inner_text().startswith("[17, 50]")


@pytest.mark.parametrize("verdict", ["unexpected-error", "pass", "unsupported"])
def test_the_copied_command_reruns_the_case(verdict, five, visit):
    page = visit(five.page)
    page.get_by_role("combobox", name="Backend").select_option(ODD_PORT)
    page.get_by_role("combobox", name="Verdict").select_option(verdict)
    case = page.locator("#list details", has=page.locator(".id", has_text="[")).first
    case.locator("summary").click()
    (result,) = shell(copied(page, "Copy command"), five.folder)["results"]
    wanted = [ODD_PORT, case.locator(".id").inner_text(), verdict]
    assert [result[field] for field in ("backend", "id", "verdict")] == wanted
    assert not (five.folder / "run").exists()


def test_without_a_clipboard_the_command_is_selected(five, visit):
    page = visit(five.page, permissions=[])
    page.locator("#list summary").first.click()
    page.get_by_role("button", name="Copy command").click()
    page.get_by_text("Press Ctrl+C").wait_for()
    command = lines_of(page.locator("#list details").first)["rerun"]
    assert page.evaluate("getSelection().toString()") == command


def test_on_a_phone_the_first_column_stays_in_view(five, visit):
    page = visit(five.page, **PHONE)
    for table in page.locator("#matrix").all():
        table.locator("tr").nth(1).locator("td").last.scroll_into_view_if_needed()
        assert table.bounding_box()["x"] < -100
        box = table.locator("tbody th").first.bounding_box()
        assert 0 <= box["x"] < box["x"] + box["width"] < 375 / 2
    page.locator("#list summary").first.tap()
    assert page.evaluate("document.documentElement.scrollWidth") == 375


FOCUS_IS_SEEN = """() => {
    const focused = document.activeElement, box = focused.getClientRects()[0];
    const onTop = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
    const { outlineStyle, outlineWidth } = getComputedStyle(focused);
    return focused.contains(onTop) && outlineStyle !== "none" && parseInt(outlineWidth) >= 2;
}"""


@pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"])
def test_focus_is_visible_and_follows(device, five, visit):
    def press(key):
        page.keyboard.press(key)
        focused = page.locator(":focus")
        assert page.evaluate(FOCUS_IS_SEEN), focused.inner_text()
        return focused.inner_text()

    page = visit(five.page, **device)
    assert any(press("Tab") and page.locator("button:focus").count() for _ in range(150))
    press("Enter")
    assert page.locator(".rule:visible").count() > 3
    for key in ["Tab"] * 12 + ["Shift+Tab"] * 12:  # out under the first column, and back
        press(key)
    count = press("Tab")
    assert press("Enter") == "Cases"
    press("Tab")
    assert page.locator("input:focus").count() == 1
    page.go_back()
    assert page.locator(":focus").inner_text() == count
    page.locator("#more").press("Enter")
    assert page.locator("#list details:nth-child(101) summary:focus").count() == 1


# WCAG's ratio for each piece of text, against the nearest colour behind it.
CONTRASTS = """() => {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    const luminance = colours => {
        for (canvas.fillStyle of colours) canvas.fillRect(0, 0, 1, 1);
        const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map(byte => byte / 255)
            .map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b;
    };
    const behind = node =>
        node ? [...behind(node.parentElement), getComputedStyle(node).backgroundColor] : [];
    const hasText = node => [...node.childNodes].some(child => child.data?.trim());
    const nodes = [...document.querySelectorAll("body *")];
    return nodes.filter(node => node.checkVisibility() && hasText(node)).map(node => {
        const back = luminance(behind(node));
        const text = luminance([...behind(node), getComputedStyle(node).color]);
        const ratio = (Math.max(back, text) + 0.05) / (Math.min(back, text) + 0.05);
        return { ratio, back, text: node.textContent };
    });
}"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_contrast(scheme, five, visit, against_known):
    _, changed = against_known("return x", "if x.size == 2: raise ValueError\n    return x")
    for page in (visit(five.page), changed):
        page.emulate_media(color_scheme=scheme)
        page.locator("summary, #matrix button").evaluate_all("all => all.forEach(e => e.click())")
        texts = page.evaluate(CONTRASTS)
        assert (len(texts) > 40, texts[0]["back"] < 0.5) == (True, scheme == "dark")
        assert [text for text in texts if text["ratio"] < 4.5] == []


def test_text_from_a_backend_or_an_address_stays_text(five, visit):
    page = visit(f"{five.page.as_uri()}#{urlencode({'words': MARKUP})}")
    assert listed(page) == among(five.results, backend=ODD_PORT) != []
    page.locator("#list summary").first.click()
    assert lines_of(page.locator("#list details").first)["actual"].endswith(MARKUP)
    assert page.locator("img, b").count() == 0
    names = "backend", "op", "verdict", "status", "rule", "case", "words"
    page = visit(f"{five.page.as_uri()}#{urlencode(dict.fromkeys(names, MARKUP))}&%zz&__proto__=1")
    assert {each.input_value() for each in page.locator("form :is(input, select)").all()} == {
        MARKUP
    }
    assert (listed(page), page.locator("img, b").count()) == ([], 0)


def test_without_scripts_every_backends_faults_show(five, visit):
    page = visit(five.page, java_script_enabled=False)
    assert "The run failed" in page.locator("body").inner_text()
    for number in range(1, 4):
        fault = page.locator(f"#faults-{number} .fault").first
        fault.locator("summary").click()
        name = page.locator("#totals tbody th").nth(number - 1).text_content()
        assert name.startswith(shlex.split(lines_of(fault)["rerun"])[2])


ROLL_AND_TRANSPOSE = """
import os, oarlock
TAKES_LOD = False

def roll(x, shifts, axis=()):
    return oarlock.roll(x, shifts, axis){roll}

def transpose(x, perm):
    {transpose}
    return oarlock.transpose(x, perm)

def tile(x, repeat_times):
    {tile}
    return oarlock.tile(x, repeat_times)
"""
SEGFAULT = "if x.ndim == 0: os.kill(os.getpid(), 11)"
THREE = "--op roll --op transpose --op tile --valid-only"


def save_port(path, roll="", transpose="pass", tile="pass"):
    path.write_text(ROLL_AND_TRANSPOSE.format(roll=roll, transpose=transpose, tile=tile))


@pytest.fixture(scope="module")
def one_crashes(tmp_path_factory):
    """The backend that crashes has the fewest failing cases, and comes last in the command."""
    folder = tmp_path_factory.mktemp("three")
    save_port(folder / "wrong.py", roll="[None]")
    save_port(folder / "raises.py", tile="if x.ndim: raise KeyError('no kernel for tile')")
    save_port(folder / "dies.py", transpose=SEGFAULT, tile="if x.dtype == 'bool': raise ValueError")
    shell(f"oarlock check wrong.py raises.py dies.py {THREE} --html r.html", folder)
    return folder / "r.html"


def is_on_the_first_screen(locator):
    box, screen = locator.bounding_box(), locator.page.viewport_size
    return (
        min(box["x"], box["y"]) >= 0
        and box["x"] + box["width"] <= screen["width"]
        and box["y"] + box["height"] <= screen["height"]
    )


@pytest.mark.parametrize(("width", "height"), [(390, 664), (768, 1024), (1280, 720)])
def test_the_first_screen_has_the_worst_backend_its_faults_and_what_to_fix_first(
    width, height, one_crashes, visit
):
    page = visit(one_crashes, viewport={"width": width, "height": height})
    row = page.locator("#totals tbody tr").first
    parts = [row.locator(each) for each in ("th", ".words a", "[data-label=faults]")]
    assert [each.inner_text().split()[0][:7] for each in parts] == ["dies.py", "crash", "2"]
    assert page.locator("#first").inner_text() == "Fix first: crash in transpose, on dies.py"
    assert all(map(is_on_the_first_screen, [*parts, page.locator("#first")]))
    assert page.evaluate("document.documentElement.scrollWidth") == width
    parts[1].click()
    fault = page.locator(".fault[open]")
    assert "every case of rank 0" in fault.locator("summary:focus").inner_text()
    fault.get_by_role("link", name="in the list").click()
    assert {verdict for _, verdict in listed(page)} == {"crash"}


@pytest.fixture
def mended_roll(tmp_path, visit):
    def mended_roll(**faults):
        save_port(tmp_path / "port.py", roll="[None]", tile="raise NotImplementedError")
        shell("oarlock check port.py --op roll --op transpose --write-known 'my k.toml'", tmp_path)
        save_port(tmp_path / "port.py", **faults)
        options = "--op roll --op transpose --known 'my k.toml' --html r.html"
        assert not shell(f"oarlock check port.py {options}", tmp_path)["passed"]
        return visit(tmp_path / "r.html")

    return mended_roll


def test_a_new_crash_comes_before_what_now_passes(mended_roll):
    page = mended_roll(transpose=SEGFAULT)
    assert page.locator("#matrix button").all_inner_texts() == ["transpose", "roll"]
    assert page.locator("#list .verdict").first.inner_text() == "crash"
    assert {*page.locator("#list .status").all_inner_texts()} == {"new", "now passes"}
    colours = page.locator("#matrix td:visible").evaluate_all(
        "cells => cells.map(cell => getComputedStyle(cell).backgroundColor.match(/[\\d.]+/g))"
    )
    assert [float(red) > float(blue) for red, _, blue in colours] == [True, False]


def test_a_file_that_is_out_of_date_is_named_with_the_command_for_it(mended_roll, tmp_path):
    page = mended_roll()
    file, command = page.locator("#update code").all_inner_texts()
    assert file == "my k.toml"
    page.locator("#list summary").first.click()
    rerun = copied(page, "Copy command")
    assert [shell(each, tmp_path)["passed"] for each in (rerun, command, rerun)] == [
        False,
        True,
        True,
    ]


def test_a_linked_case_is_followed_to_another_backend(one_crashes, visit):
    page = visit(f"{one_crashes.as_uri()}#backend=wrong.py&case=roll/no-axis")
    assert listed(page) == [("roll/no-axis", "wrong-result")]
    page.get_by_role("combobox", name="Backend").select_option("dies.py")
    assert listed(page) == [("roll/no-axis", "pass")]


def test_known_cases_that_are_unsupported_are_found(against_known):
    line = "if shape == [1]: raise NotImplementedError"
    _, page = against_known(line, line)
    page.get_by_role("combobox", name="Verdict").select_option("unsupported")
    page.get_by_label("Known or new").select_option("known")
    assert listed(page) == [("expand_v2/optional", "unsupported")]


def test_a_reload_keeps_the_place_in_a_long_list(one_crashes, visit):
    page = visit(one_crashes)
    page.locator("#more").click()
    case = page.locator("#list details").nth(130)
    case.locator("summary").click()
    before = case.inner_text(), round(case.bounding_box()["y"])
    page.reload()
    assert (case.inner_text(), round(case.bounding_box()["y"])) == before


def test_a_newcomer_is_told_what_the_words_mean(one_crashes, visit):
    page = visit(one_crashes)
    page.get_by_role("link", name="what the terms mean").click()
    meanings = lines_of(page.locator("#terms"))
    assert {*get_args(Verdict), *get_args(Level), "fault"} <= meanings.keys()
    assert is_on_the_first_screen(page.locator("#terms h2"))
    page.get_by_role("combobox", name="Verdict").select_option("broken")
    case = page.locator("#list details").first
    assert case.locator("summary").inner_text().endswith("KeyError: 'no kernel for tile'")
    case.locator("summary").click()
    assert next(iter(lines_of(case).items())) == ("error", "KeyError: 'no kernel for tile'")


def test_no_select_cuts_its_text(mended_roll):
    page = mended_roll(transpose=SEGFAULT)
    assert page.viewport_size["width"] == 1280
    spare = page.locator("select").evaluate_all(
        """selects => selects.map(select => {
            const free = document.body.appendChild(select.cloneNode(true));
            return select.offsetWidth - free.offsetWidth;
        })"""
    )
    assert min(spare) >= -1
