"""A new case or operator cannot fail a run that was green, and no case moves unseen."""

import tomllib

import numpy as np
import pytest
from msgspec.structs import replace

from oarlock_conformance.cases import tables
from oarlock_conformance.cases.editions import LATEST, locked_cases
from oarlock_reference.catalogue import OPERATORS
from oarlock_reference.ops import number_count
from tools import lock

NEW = "concat/negative-axis-of-three-inputs"
PORT = "import oarlock\ndef concat(xs, axis=0):\n    {}\n    return oarlock.concat(xs, axis)\n"
FAILS_THE_NEW_CASE = "if [x.shape for x in xs] == [(2, 1, 1), (2, 2, 1), (2, 1, 1)]: return xs[0]"


def test_every_case_is_locked_with_its_content():
    cases = tables.built_in_cases(graphs=True)
    locked = {id_: entry for op in OPERATORS for id_, entry in locked_cases(op).items()}
    assert {case.id: lock.entry_for(case) for case in cases} == locked, "python -m tools.lock"
    assert sum(entry.edition == 1 for entry in locked.values()) == 1150


def test_the_lock_refuses_a_falsified_result_of_release_2(monkeypatch, tmp_path):
    cases = tables.built_in_cases(["roll"], graphs=True)
    first, second, *_ = (case for case in cases if case.edition == 2)
    falsified = [replace(case, expect=second.expect) if case is first else case for case in cases]
    monkeypatch.setattr(lock, "built_in_cases", lambda ops, graphs: falsified)
    monkeypatch.setattr(lock, "lock_file", lambda op: tmp_path / op)
    assert lock.lock("roll", []) == [f"{first.id} has changed: name it if that is a correction"]
    assert not (tmp_path / "roll").exists()


def test_the_lock_notices_a_result_that_the_reference_has_moved(monkeypatch, tmp_path):
    monkeypatch.setattr(tables, "_built_in_table", tables._built_in_table.__wrapped__)  # uncached
    monkeypatch.setattr(lock, "lock_file", lambda op: tmp_path / op)
    assert lock.lock("number_count", []) == []
    monkeypatch.setattr(number_count, "new_result", lambda _, shape, *__: np.zeros(shape, "int32"))
    moved = [problem.partition(" has changed")[0] for problem in lock.lock("number_count", [])]
    assert moved
    assert lock.lock("number_count", moved) == []


@pytest.fixture
def check(oarlock, write):
    port = write("port.py", PORT.format(FAILS_THE_NEW_CASE))
    return lambda *options: oarlock("check", port, *options)


@pytest.fixture
def old_file(write):
    return write("old.toml", "format = 1\n")


def test_a_known_failure_file_holds_its_edition(check, old_file):
    choice = "-k", "concat/negative-axis"
    run = check(*choice, "--known", old_file, "--op", "concat")
    assert run.report["edition"] == 1
    assert NEW not in [each["id"] for each in run.report["results"]]
    assert "left out of edition 1" in run.out
    assert "--edition latest" in run.out
    assert check("-k", NEW, "--known", old_file, "--edition", "latest").status == 1
    assert check("-k", NEW).status == 1
    assert check("-k", NEW, "--edition", 1).status == 2


@pytest.mark.parametrize(
    ("options", "edition"),
    [
        ([], LATEST),
        (["--edition", 1], 1),
        (["--op", "concat"], 1),
        (["--op", "concat", "--edition", "latest"], LATEST),
    ],
)
def test_rewriting_writes_the_edition_that_ran(options, edition, check, old_file):
    assert check("--write-known", old_file, *options).status == 0
    written = tomllib.loads(old_file.read_text())
    assert (written["format"], written["edition"]) == (3, edition)
    assert (NEW in old_file.read_text()) == (edition > 1)
    assert check("--known", old_file, "--op", "concat").status == 0


def test_the_users_own_cases_always_run(oarlock, backend, trio, old_file):
    run = oarlock("check", backend(), *trio, "--known", old_file)
    assert (len(run.verdicts), "left out" in run.out) == (3, False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format = 2", "`edition` is missing"),
        ("format = 2\nedition = 99", "`edition` is 99"),
        ("format = 2\nedition = 0", "`edition` is 0"),
        ('format = 2\nedition = "latest"', "edition"),
        ("format = 1\nedition = 2", "needs `format = 2`"),
        ("format = 4\nedition = 2", "the file has 4"),
    ],
)
def test_a_file_with_a_wrong_edition(text, message, check, write):
    run = check("--known", write("k.toml", text))
    assert (run.status, "k.toml: " in run.err, message in run.err) == (2, True, True)


def test_an_unknown_edition(check):
    assert "there is no edition 99; choose from latest, 1, 2, 3" in check("--edition", 99).err


def test_the_export_of_an_edition(oarlock):
    assert oarlock("export", "out", "--edition", 1).out.startswith("1150 cases")


@pytest.mark.parametrize(("edition", "status"), [(None, 0), ("latest", 1)])
def test_in_pytest(edition, status, check, old_file, write, python):
    check("--write-known", old_file, "--edition", 1)
    write(
        "test_port.py",
        "from oarlock_conformance.testing import conformance_tests\n"
        f"test_it = conformance_tests('port.py', known='old.toml', edition={edition!r}, "
        "ops=['concat'])\n",
    )
    run = python("-m", "pytest", "-qrs", "-Werror")
    assert (run.returncode, "left out of edition 1" in run.stdout) == (status, not edition)
