"""Programs and files made with release 1 (ef45619) still work. Never edit those in release_1/."""

import json
import shlex
import shutil
import sys
from pathlib import Path

import msgspec
import pytest

from oarlock_conformance.run.results import Report

RELEASE = Path(__file__).parent / "release_1"


@pytest.fixture
def check(python, tmp_path):
    shutil.copytree(RELEASE, tmp_path, dirs_exist_ok=True)
    with (tmp_path / "port.py").open("a") as port:  # the changelog's step for one with helpers
        port.write('OPERATORS = ["concat", "concat_grad", "expand_v2", "number_count"]\n')

    def check(*arguments):
        run = python("-m", "oarlock_conformance", "check", *arguments, "--json", "now.json")
        return run.returncode, verdicts_in(tmp_path / "now.json")

    return check


def verdicts_in(report):
    return {each["id"]: each["verdict"] for each in json.loads(report.read_bytes())["results"]}


def test_a_backend_with_its_known_failures(check):
    status, verdicts = check("port.py", "--known", "known.toml")
    assert (status, len(verdicts)) == (0, 974)
    assert sum(verdict == "pass" for verdict in verdicts.values()) == 335


def test_the_same_in_pytest(check, write, python):
    write(
        "test_port.py",
        "from oarlock_conformance.testing import conformance_tests\n"
        "test_it = conformance_tests('port.py', known='known.toml')\n",
    )
    run = python("-m", "pytest", "-q")
    assert (run.returncode, "335 passed" in run.stdout) == (0, True)


def test_a_case_table_gives_the_report_that_it_gave(check):
    assert check("port.py", "--cases", "table.toml", "--large") == (
        0,
        verdicts_in(RELEASE / "report.json"),
    )
    status, verdicts = check("--cases", "table.toml", "--large")
    assert (status, len(verdicts), set(verdicts.values())) == (0, 15, {"pass"})


def test_its_report_is_read_whole():
    stored = json.loads((RELEASE / "report.json").read_bytes())
    read = msgspec.to_builtins(msgspec.convert(stored, Report))
    assert [backend.pop("command") for backend in read["backends"]] == [""]
    assert ({field: read[field] for field in stored}, read["edition"]) == (stored, 1)


def test_a_program_that_speaks_the_protocol(check):
    command = shlex.join([sys.executable, "program.py"])
    _, verdicts = check("--command", command, "--cases", "table.toml", "-k", "wire")
    assert [*verdicts.values()] == ["pass", "wrong-result", "pass", "unsupported"]
