"""Programs and files made with release 2 (4b47048) still work. Never edit those in release_2/."""

import json
import shutil
from collections import Counter
from pathlib import Path

import msgspec
import pytest

from oarlock_conformance.run import model_export
from oarlock_conformance.run.results import Report

RELEASE = Path(__file__).parent / "release_2"


@pytest.mark.parametrize(
    ("selection", "verdicts"),
    [
        (["--cases", "table.toml"], {"pass": 4, "missed-error": 3}),
        (["-k", "transpose/"], {"pass": 145, "missed-error": 2, "unsupported": 23}),
    ],
)
def test_a_backend_with_its_known_failures(selection, verdicts, python, tmp_path):
    shutil.copytree(RELEASE, tmp_path, dirs_exist_ok=True)
    options = *selection, "--known", "known.toml", "--json", "now.json"
    assert python("-m", "oarlock_conformance", "check", "port.py", *options).returncode == 0
    report = json.loads((tmp_path / "now.json").read_bytes())
    assert report["edition"] == 2
    assert Counter(each["verdict"] for each in report["results"]) == verdicts


def test_its_report_is_read_whole():
    stored = json.loads((RELEASE / "report.json").read_bytes())
    read = msgspec.to_builtins(msgspec.convert(stored, Report))
    assert {field: read[field] for field in stored} == stored


def test_an_export_over_its_own_removes_only_what_that_wrote(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    old.mkdir()
    index = json.loads(Path(shutil.copy(RELEASE / "oarlock-models.json", old)).read_bytes())
    model = old / index["models"][0]["model"]
    model.parent.mkdir(parents=True)
    for name in (model.name, "xs.bin", "output_0.bin", "mine.onnx"):
        model.with_name(name).touch()
    model_export._copy_users_files(old, new)
    assert [path.name for path in new.rglob("*.*")] == ["mine.onnx"]
