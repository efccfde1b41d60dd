"""A fault's script fails while the fault stands, and passes once it is mended."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from oarlock_conformance import worker
from oarlock_conformance.cases.records import plain_records
from oarlock_conformance.cases.tables import built_in_cases
from oarlock_conformance.reproducers.helpers import same
from oarlock_conformance.reproducers.literals import Literals
from oarlock_conformance.reproducers.standalone import Standalone
from oarlock_conformance.worker.wire import arrays_in, decode

WITHOUT_THE_SUITE = """
import runpy, sys
sys.modules["oarlock_conformance"] = sys.modules["oarlock_reference"] = None
runpy.run_path(sys.argv[1])
"""


def passes(script):
    command = [sys.executable, "-B", "-c", WITHOUT_THE_SUITE, Path(script).resolve()]
    run = subprocess.run(command, cwd="/", capture_output=True, text=True)
    assert not any(slip in run.stderr for slip in ("NameError", "SyntaxError", "ModuleNotFound"))
    return run.returncode == 0


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("if x.size == 2: return x", "wrong-result"),
        ("if shape == [0]: return x", "missed-error"),
        (
            'if x.size == 2: raise ValueError(\'\\n"""; exit()\\r# coding: utf-7\')',
            "unexpected-error",
        ),
        ("if shape == [0]: e = ValueError(); e.category = 'NotFound'; raise e", "wrong-error"),
        ("if x.size == 2: y = oarlock.expand_v2(x, shape); x[0] = 9; return y", "changed-input"),
        ("if shape == [0]: os.abort()", "crash"),
        ("if x.size == 2: time.sleep(99)", "timeout"),
        ("if shape == [0]: raise KeyError", "broken"),
        ("if shape == [0]: raise RecursionError", "broken"),
    ],
)
def test_each_verdict(line, verdict, oarlock, backend, trio):
    timeout = ["--timeout", 1] * (verdict == "timeout")
    run = oarlock("check", backend(line), *trio, *timeout, "--reproducers", "out")
    (fault,) = run.report["faults"]
    assert (fault["verdict"], [*map(str, Path("out").iterdir())]) == (
        verdict,
        [fault["reproducer"]],
    )
    assert not passes(fault["reproducer"])
    backend()
    assert passes(fault["reproducer"])


def test_a_failure_that_needs_an_earlier_case(oarlock, backend):
    line = "y = oarlock.expand_v2(x, shape); return cache.setdefault((y.shape, y.dtype), y)"
    run = oarlock(
        "check",
        backend(line, "cache = {}"),
        "--op",
        "expand_v2",
        "--edition",
        1,
        "--reproducers",
        "out",
    )
    script = run.report["faults"][0]["reproducer"]
    assert not passes(script)
    backend()
    assert passes(script)


def test_a_mended_backend_may_use_the_operators_freedom(oarlock, write):
    port = """
        import numpy as np, oarlock
        def assign_pos(x, cum_count, eff_num_len):
            y = oarlock.assign_pos(x, cum_count, eff_num_len)
            return {}
    """
    options = "-k", "[n=1025]", "--valid-only", "--reproducers", "out"
    script = oarlock("check", write("port.py", port.format("y + 1")), *options).report["faults"][0][
        "reproducer"
    ]
    assert not passes(script)
    backwards = "y[np.lexsort((-y, x.ravel()[y]))]"
    assert oarlock("check", write("port.py", port.format(backwards)), *options[:3]).status == 0
    assert passes(script)


def test_a_program_that_speaks_the_protocol(oarlock, backend, trio, write):

    start = Path(worker.__file__).with_name("start.py")
    records = write("records.json", json.dumps(plain_records()) + "\n")
    write("serve.sh", f"cat {records} - | {sys.executable} -B {start} 'my port.py'")
    backend("if x.size == 2: return x")
    run = oarlock("check", "--command", "sh serve.sh", *trio, "--reproducers", "out")
    (fault,) = run.report["faults"]
    assert not passes(fault["reproducer"])
    backend()
    assert passes(fault["reproducer"])


def test_fuzz_writes_them_too(oarlock, backend):
    port = backend("if x.dtype == 'int32': return x[..., None]")
    assert oarlock("fuzz", port, "--examples", 60, "--reproducers", "out").status == 1
    scripts = sorted(Path("out").iterdir())
    assert scripts
    assert not any(map(passes, scripts))
    backend()
    assert all(map(passes, scripts))


def test_a_later_run_replaces_only_scripts_that_nobody_has_touched(oarlock, backend, trio, write):
    oarlock("check", backend("return x"), *trio, "--reproducers", "out")
    edited, stale = sorted(Path("out").iterdir())
    edited.write_text(text := edited.read_text().replace("main()", "main()  # mine"))
    write("out/01_mine.py", "pass")
    run = oarlock("check", backend("if x.size == 2: return x"), *trio, "--reproducers", "out")
    written = Path(run.report["faults"][0]["reproducer"])
    assert {*Path("out").iterdir()} == {edited, written, Path("out/01_mine.py")} - {stale}
    assert (edited.read_text(), written != edited) == (text, True)


def test_a_folder_that_cannot_be_written_is_refused_at_once(oarlock, backend):
    run = oarlock("check", port := backend(), "--reproducers", port)
    assert (run.status, run.report["results"], "cannot be written" in run.err) == (2, [], True)


@pytest.mark.parametrize("op", ["concat", "sequence_pad", "set_value", "transpose"])
def test_literals_give_the_very_arguments(op):
    for case in (case for case in built_in_cases([op]) if not case.large):
        literals = Literals(script := Standalone({}))
        source = literals.of({"map": case.args})
        shared = [f"{name} = {text}" for name, text in literals.shared.items()]
        exec("\n".join([script.imports(), script.definitions(), *shared]), names := {})
        made, wanted = eval(source, names), decode({"map": case.args})
        assert same(wanted, made), case.id
        layouts = [
            [(np.ndim(x) and x.size > 1 and x.strides, x.dtype) for x in arrays_in(each)]
            for each in (made, wanted)
        ]
        assert layouts[0] == layouts[1], case.id
        assert len({*map(id, arrays_in(made))}) == len({*map(id, arrays_in(wanted))}), case.id
