"""The docs' examples run, their links lead somewhere, and their rule tables are the catalogue's."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import oarlock
from oarlock_conformance.cases.editions import built_in_ids
from oarlock_conformance.cases.tables import load_cases
from oarlock_conformance.cli import main
from oarlock_conformance.run.known_file import read_known
from tests.peers import test_device
from tools.pages import DOCS, generated_parts, with_part

PAGES = [DOCS.parent / "README.md", DOCS.parent / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]
PEERS = DOCS.parent / ".peers"
PYTHON = str(PEERS / "current" / "bin" / "python")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "pycon")], ids=str)
def test_examples(page):
    names, text = {"oarlock": oarlock, "np": np}, "\n".join(blocks(page, "pycon"))
    test = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
    assert doctest.DocTestRunner().run(test).failed == 0


def test_generated_parts_are_current():
    for page, name, text in generated_parts():
        assert page.read_text("utf-8") == with_part(page, name, text), "python -m tools.pages"


def test_links():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), (page, file)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
                slugs = [re.sub("[.,']", "", text.lower()).replace(" ", "-") for text in headings]
                assert anchor in slugs, (page, file, anchor)


def test_the_readme_leads_to_every_page():
    linked = set(re.findall(r"\]\(docs/([\w-]+\.md)", PAGES[0].read_text("utf-8")))
    assert linked == {page.name for page in DOCS.glob("*.md")}


def test_no_page_of_the_manual_is_long():
    words = {page.name: len(page.read_text("utf-8").split()) for page in DOCS.glob("*.md")}
    assert {name: count for name, count in words.items() if count > 2500} == {}


def test_the_sample_files_are_valid(write):
    for text in blocks(DOCS / "cases.md", "toml"):
        table = write("table.toml", text)
        assert (
            load_cases([table])
            if "nodes =" in text
            else main(["check", "--cases", str(table)]) == 0
        )
    known = read_known(write("known.toml", *blocks(DOCS / "known-failures.md", "toml")))
    assert known.missing_from(built_in_ids()) == []


def run_commands(page, folder, **variables):
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    environment = os.environ | variables | {"PATH": path}
    return [
        subprocess.run(line, shell=True, cwd=folder, env=environment, capture_output=True)
        for line in "".join(blocks(page, "sh")).splitlines()
    ]


def test_the_walk_through_word_for_word(write, tmp_path):
    page = DOCS / "check-your-backend.md"
    for name, code in zip(["my_port.py", "test_port.py"], blocks(page, "python"), strict=True):
        write(name, code)
    runs = run_commands(page, tmp_path)
    assert [run.returncode for run in runs] == [1, 0, 0, 0, 1, 1, 0]
    assert blocks(page, "text")[0] in runs[0].stdout.decode()
    report = (tmp_path / "report.html").read_text("utf-8")
    assert "gather_tree/parent-bad-with-one-beam" in report


@pytest.mark.peers
def test_the_device_page_word_for_word(tmp_path):
    page = DOCS / "check-your-device.md"
    (wheel,) = PEERS.glob("current/lib/*/site-packages/paddle")
    plug_ins = test_device.build(wheel, tmp_path, "-DKERNELS")
    runs = run_commands(
        page, tmp_path, PYTHON=PYTHON, BACKEND=test_device.DEVICE, CUSTOM_DEVICE_ROOT=plug_ins
    )
    assert [run.returncode for run in runs] == [1, 0, 0]
    assert blocks(page, "text")[0] in runs[0].stdout.decode()


@pytest.mark.peers
def test_the_page_on_whole_models_word_for_word(write, tmp_path):
    page = DOCS / "verify.md"
    write("save_model.py", blocks(page, "python")[0])
    runs = run_commands(page, tmp_path, PYTHON=PYTHON)
    assert [run.returncode for run in runs] == [0, 0, 1, 1]
    for text, run in zip(blocks(page, "text"), runs[1:3], strict=True):
        shown = [re.sub(r"\d\.\de-\d+", "", each) for each in (text, run.stdout.decode())]
        assert all(line.removesuffix(" ...") in shown[1] for line in shown[0].splitlines())
    assert b"must be equal to type" in runs[3].stderr
    assert blocks(PAGES[0], "text")[0] in blocks(page, "text")[1]
