"""The built-in converters against their known failures, and each fault's script."""

import json
import os
import subprocess
import zlib

import pytest

from oarlock_conformance.run.judge import is_failure
from oarlock_conformance.run.known_file import read_known
from tools.peers import PEERS
from tools.reproducers import path_for

pytestmark = [
    pytest.mark.peers,
    pytest.mark.parametrize("peer", [p for p in PEERS if p.is_converter], ids=lambda p: p.name),
]
ONE_IN = 12  # `python -m tools.peers` runs them all
# Runs each script in a fork, which saves importing Paddle again, and prints how it ended.
FORKING = """
import json, os, runpy, sys, tempfile, traceback, paddle
paddle.disable_signal_handler()
report, endings = os.fdopen(os.dup(1), "w"), {}
for script in sys.argv[1:]:
    os.chdir(tempfile.mkdtemp(dir=os.environ["FOLDER"]))
    if not os.fork():
        os.dup2(os.open("output", os.O_WRONLY | os.O_CREAT), 1)
        try:
            runpy.run_path(script)
        except AssertionError:
            os._exit(1)
        except BaseException as error:
            is_slip = type(error) in (NameError, TypeError, AttributeError, KeyError, ImportError)
            os._exit(2 if "in run_converted" in traceback.format_exc() and not is_slip else 3)
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.wait()[1])
    endings[script] = "signal" if status < 0 else ["fine", "differs", "raises", "slips"][status]
    if not any(line.startswith(b"Paddle ") for line in open("output", "rb")):
        endings[script] = "fails in Paddle"
json.dump(endings, report)
report.flush()
"""
ENDINGS = {
    "wrong-result": "differs",
    "missed-error": "differs",
    "unexpected-error": "raises",
    "broken": "differs",
    "crash": "signal",
    "pass": "fine",
}


def test_known_failures_hold_on_a_fixed_part_of_the_cases(peer):
    results, problems = peer.judged(lambda case_id: zlib.crc32(case_id.encode()) % ONE_IN == 0)
    assert problems == []
    assert [(result.id, result.surprise) for result in results if result.surprise] == []
    assert len({result.op for result in results if result.verdict == "pass"}) >= 15


def test_each_fault_has_a_script_that_shows_it(peer, tmp_path):
    known = read_known(peer.known).by_case
    faults = {id_: each for id_, each in known.items() if is_failure(each.verdicts[0])}
    by_script = {path_for(peer, id_): each for id_, each in faults.items()}
    scripts = sorted(peer.reproducers.glob("*.py"))
    reasons = {each.reason for each in faults.values()}
    assert sorted(by_script[script].reason for script in scripts) == sorted(reasons)
    assert [script for script in scripts if "oarlock" in script.read_text("utf-8").lower()] == []

    command, environment = [peer.python, "-c", FORKING, *scripts], os.environ | {"FOLDER": tmp_path}
    done = subprocess.run(command, env=environment, capture_output=True, check=True)
    endings = json.loads(done.stdout)
    assert {
        script.name: endings[str(script)]
        for script in scripts
        if endings[str(script)] not in map(ENDINGS.get, by_script[script].verdicts)
    } == {}
