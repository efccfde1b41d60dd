"""Each real backend's reproducers are made, and run where there is no Oarlock."""

import json
import os
import subprocess

import pytest

from oarlock_conformance.run.known_file import read_known
from tests.peers.judged import judged
from tools.peers import PEERS

pytestmark = pytest.mark.peers
# Runs each script in a fork, which saves importing the framework again, and prints how it ended.
FORKING = """
import importlib.util, json, os, runpy, sys, traceback
import zlib  # before Paddle 2.6, as in a script: that release exports a zlib of its own
assert not importlib.util.find_spec("oarlock_conformance")
if sys.argv[1].startswith("paddle"):
    import paddle
    paddle.disable_signal_handler()
elif sys.argv[1] == "torch":
    import torch
report, endings = os.fdopen(os.dup(1), "w"), {}
os.dup2(2, 1)
for script in sys.argv[2:]:
    if not os.fork():
        try:
            runpy.run_path(script)
        except BaseException as error:
            traceback.print_exc()
            is_slip = type(error) in (NameError, AttributeError, ImportError, SyntaxError)
            frames = traceback.extract_tb(error.__traceback__)
            is_slip |= any(frame.name == "save_inference_model" for frame in frames)
            os._exit(3 if is_slip else 1 if isinstance(error, AssertionError) else 2)
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.wait()[1])
    endings[script] = "signal" if status < 0 else ["fine", "differs", "raises", "slips"][status]
json.dump(endings, report)
report.flush()
"""
ENDINGS = {"crash": {"signal"}, "unexpected-error": {"raises"}, "broken": {"differs", "raises"}}


def endings_of(peer, faults, folder):
    scripts = [fault.reproducer for fault in faults]
    command = [peer.python, "-I", "-c", FORKING, peer.name, *scripts]
    environment = os.environ | {"TMPDIR": str(folder)}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
    return json.loads(done.stdout)


@pytest.mark.parametrize("peer", PEERS, ids=lambda peer: peer.name)
def test_each_fault_has_a_script_that_shows_it(peer, tmp_path):
    # Where the backend reads memory that is not its own, no script can repeat the failure.
    erratic = {id_ for id_, each in read_known(peer.known).by_case.items() if each.verdicts[1:]}
    results = [result for result in judged(peer)[0] if result.id not in erratic]
    faults = peer.write_reproducers(results, tmp_path)
    assert len(faults) == len([*tmp_path.glob("*.py")]) > 15
    assert [path for path in tmp_path.glob("*.py") if "oarlock" in path.read_text().lower()] == []
    endings = endings_of(peer, faults, tmp_path)
    assert {
        fault.cases[0]: (fault.verdict, endings[fault.reproducer])
        for fault in faults
        if endings[fault.reproducer] not in ENDINGS.get(fault.verdict, {"differs"})
    } == {}
