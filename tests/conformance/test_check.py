"""`oarlock check` against backends that lie, crash, hang, print and exit."""

import os
import shlex
import signal
import sys
from pathlib import Path

import msgspec
import pytest

from oarlock_conformance.cases.tables import built_in_outlines
from oarlock_conformance.run.backend import Backend
from oarlock_conformance.run.runner import Runner
from oarlock_conformance.run.target import Target

FIRST = "if x.size == 2: "  # only in the first of the three cases
LABELLED = "class E(ValueError): category = {!r}; rule = {!r}"


@pytest.mark.parametrize(
    ("line", "top", "expected"),
    [
        ("pass", "", "pass pass pass"),
        (FIRST + "return [[1, 2], [1, 2]]", "", "wrong-result pass pass"),
        (FIRST + "return np.array([[1, 2], [1, 2]], 'int32')", "", "wrong-result pass pass"),
        (FIRST + "return np.array([1, 2, 1, 2])", "", "wrong-result pass pass"),
        (FIRST + "return np.array([[1, 2], [1, None]])", "", "wrong-result pass pass"),
        (FIRST + "return np.broadcast_to(1, [2**40])", "", "wrong-result pass pass"),
        ("return None", "", "wrong-result missed-error wrong-result"),
        ("raise RuntimeError", "", "unexpected-error wrong-error wrong-error"),
        ("raise E", LABELLED.format("NotFound", None), "unexpected-error wrong-error wrong-error"),
        ("raise IndexError", "", "broken broken broken"),
        (
            "if x.ndim == 1: raise IndexError",
            "REFUSALS = (IndexError,)",
            "unexpected-error pass pass",
        ),
        ("raise ValueError", "REFUSALS = (IndexError,)", "broken broken broken"),
        (FIRST + "raise NotImplementedError('no')", "", "unsupported pass pass"),
        (
            FIRST + "y = oarlock.expand_v2(x, shape); x[0] = 9; return y",
            "",
            "changed-input pass pass",
        ),
        ("if shape == [0]: shape.append(1)", "", "pass changed-input pass"),
        (FIRST + "import ctypes; ctypes.string_at(0)", "", "crash pass pass"),
        (FIRST + "sys.exit(0)", "", "crash pass pass"),
        (FIRST + "os.fork() and os._exit(1); time.sleep(99)", "", "crash pass pass"),
        (FIRST + "time.sleep(99)", "", "timeout pass pass"),
        (FIRST + "[print('x' * 999) for _ in iter(int, 1)]", "", "timeout pass pass"),
        (
            "print('{}'); os.write(1, b'\\xff' * 300_000); sys.stdin.read()",
            "print('hi')",
            "pass pass pass",
        ),
    ],
)
def test_verdicts(line, top, expected, oarlock, backend, trio):
    run = oarlock(
        "check", backend(line, top), *trio, "--timeout", 1 if "timeout" in expected else 30
    )
    assert " ".join(run.verdicts.values()) == expected
    assert run.status == (not set(expected.split()) <= {"pass", "unsupported"})


def test_strict_demands_the_rule_and_the_result(oarlock, backend, trio):
    port = backend("if x.size == 1: raise E", LABELLED.format("InvalidArgument", "expand_v2.other"))
    assert oarlock("check", port, *trio).status == 0
    assert [*oarlock("check", port, *trio, "--strict").verdicts.values()] == [
        "pass",
        "wrong-error",
        "unexpected-error",
    ]


def test_by_default_both_of_ours_pass_every_case_strictly(oarlock, cases):
    run = oarlock("check")
    assert run.status == 0
    assert [(b["name"], b["strict"]) for b in run.report["backends"]] == [
        ("oarlock", True),
        ("reference", True),
    ]
    assert [each["verdict"] for each in run.report["results"]] == ["pass"] * 2 * sum(
        not c.large for c in cases
    )


def test_a_failure_shows_what_is_needed_and_its_command_reruns_it_alone(oarlock, backend, trio):
    run = oarlock("check", backend(FIRST + "return np.array([[1, 2], [7, 2]])"), *trio)
    for text in [
        "Café.",
        "x=int64[2] [1, 2]",
        "[[1, 2], [1, 2]]",
        "[[1, 2], [7, 2]]",
        "result[1, 0]: 7, not 1",
    ]:
        assert text in run.out
    command = next(line for line in run.out.splitlines() if "rerun" in line)
    assert oarlock(*shlex.split(command)[2:]).verdicts == {"valid": "wrong-result"}


def test_a_terminal_without_accents(python, backend, trio):
    arguments = "-m", "oarlock_conformance", "check", backend("return x"), *trio
    assert r"Caf\xe9." in python(*arguments, env=os.environ | {"PYTHONIOENCODING": "ascii"}).stdout


def test_last_output_goes_with_a_crash(oarlock, backend, trio):
    run = oarlock("check", backend(FIRST + "print('last words'); os.abort()"), *trio)
    assert "last words" in run.out
    assert "signal 6" in run.out


def test_a_backend_that_cannot_restart_keeps_its_earlier_verdicts(oarlock, backend, trio):
    port = backend(
        "if shape == [0]: open('dead', 'w'); os._exit(1)", "assert not os.path.exists('dead')"
    )
    assert [*oarlock("check", port, *trio).verdicts.values()] == ["pass", "crash", "broken"]


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        (["--level", "safety"], ["optional"]),
        (["--valid-only"], ["valid", "optional"]),
        (["-k", "al"], ["valid", "optional"]),
        (["--op", "expand_v2"], ["valid", "zero", "optional"]),
    ],
)
def test_filters(options, ids, oarlock, trio):
    assert [*oarlock("check", "oarlock", *trio, *options).verdicts] == ids


def test_a_whole_id_picks_one_case(oarlock):
    assert [*oarlock("check", "oarlock", "-k", "expand_v2/minus-two").verdicts] == ["minus-two"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere.py"], "there is no file nowhere.py"),
        (["nowhere"], "there is no module nowhere"),
        (["numpy:gpu"], "numpy takes no device"),
        (["numpy", "--python", "/no/python"], "/no/python"),
        (["--command", "true"], "exited with status 0"),
        (["--command", "echo hello"], "b'hello'"),
        (["--command", "'"], "No closing quotation"),
        (["numpy", "--command", "true"], "takes no BACKEND"),
        (["--op", "expand"], "no operator 'expand'"),
        (["--known", "k.toml"], "one backend"),
        (["numpy", "-k", "no such case"], "none is selected"),
        (["numpy", "--op", "concat", "--op", "gather_tree"], "no case of gather_tree was judged"),
        (["numpy", "--op", "gather_tree"], "supports none"),
    ],
)
def test_status_two(arguments, message, oarlock):
    run = oarlock("check", *arguments)
    assert run.status == 2
    assert message in run.out + run.err


def test_a_missing_framework_gets_its_install_command(oarlock, write, monkeypatch, tmp_path):
    write("sitecustomize.py", "import sys; sys.modules['torch'] = None")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert "pip install torch" in oarlock("check", "torch").err


def test_a_module_and_its_profile(oarlock, write):
    write(
        "later.py",
        "import oarlock_reference\n"
        "globals().update(vars(oarlock_reference.for_profile('paddle-3.3')))\n"
        "del for_profile",
    )
    selection = ["-k", "scalar-to"]
    assert oarlock("check", "later", *selection).status == 0
    assert oarlock("check", "later", *selection, "--profile", "original").status == 1
    assert oarlock("check", "oarlock", *selection, "--profile", "paddle-2.6").status == 0
    assert oarlock("check", "reference", *selection, "--profile", "paddle-2.6").status == 0


def test_checks_only(oarlock, backend, trio):
    assert (
        "checks only"
        in oarlock("check", backend("if 0 not in shape: raise NotImplementedError"), *trio).out
    )


def test_a_large_case_is_judged_by_its_samples(oarlock, backend):
    port = backend("return np.broadcast_to(x, [size % 2**32 for size in shape])")
    run = oarlock("check", port, "--large", "-k", "expand_v2/size-past-3")
    assert run.verdicts == {"size-past-31-bits": "pass", "size-past-32-bits": "wrong-result"}
    assert oarlock("check", port, "-k", "expand_v2/size-past-3").verdicts == {}


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("'nonsense'", "broken"),
        ("""'{"id": 99, "status": "refusal"}'""", "broken"),
        ("""'{"id": 1, "status": "crash"}'""", "broken"),
        ("""'{"id": 1, "status": "result", "value": {"dtype": "int8", "hex": ""}}'""", "broken"),
        ("'x' * 50_000_000", "broken"),
        ("end=''", "timeout"),
    ],
)
def test_a_bad_reply_costs_one_case(reply, verdict, oarlock, write, trio):
    program = f"""
        import json, sys
        print(json.dumps(dict(protocol=1, name="raw", operators=["expand_v2"])))
        for request in map(json.loads, sys.stdin):
            if request["id"] == 1:
                print({reply})
            else:
                refusal = dict(status="refusal", category="InvalidArgument")
                print(json.dumps(dict(id=request["id"], **refusal)))
    """
    command = shlex.join([sys.executable, "-u", str(write("raw.py", program))])
    run = oarlock(
        "check", "--command", command, *trio, "--timeout", 1 if verdict == "timeout" else 30
    )
    assert [*run.verdicts.values()][:2] == [verdict, "pass"]


def is_running(pid):
    stat = Path(f"/proc/{pid}/stat")
    try:
        return stat.read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


# A fork, a daemon with no environment in a session of its own, and the backend in another.
SCATTERS = """
import subprocess
def scatter():
    daemon = "sleep 99 & touch $!.pid"
    subprocess.run(daemon, shell=True, start_new_session=True, env={"PATH": os.defpath})
    if not os.fork():
        open(f"{os.getpid()}.pid", "w")
        time.sleep(99)
    os.setsid()
    open(f"{os.getpid()}.pid", "w")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(
    ("then", "ending", "status"),
    [
        ("time.sleep(99)", signal.SIGINT, 130),
        ("time.sleep(99)", signal.SIGTERM, 143),
        ("time.sleep(99)", signal.SIGKILL, -9),
        ("os._exit(1)", None, 1),
        ("pass", None, 0),
    ],
)
def test_no_descendant_outlives_the_run(
    then, ending, status, start, backend, trio, tmp_path, eventually
):
    run = start("check", backend(f"scatter(); {then}", SCATTERS), *trio, "-k", "valid")
    assert eventually(lambda: len([*tmp_path.glob("*.pid")]) == 3)
    if ending:
        run.send_signal(ending)
    assert "Traceback" not in run.communicate()[1]
    pids = [file.stem for file in tmp_path.glob("*.pid")]
    if ending == signal.SIGKILL:  # only then is the killing left until after the run's end
        eventually(lambda: not any(map(is_running, pids)))
    assert ([*filter(is_running, pids)], run.returncode) == ([], status)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_backend_that_signals_its_whole_group_costs_one_case(number, oarlock, backend, trio):
    run = oarlock("check", backend(FIRST + f"os.killpg(0, {number})"), *trio)
    assert [*run.verdicts.values()] == ["crash", "pass", "pass"]
    assert f"signal {number}" in run.out


def test_a_backend_that_stops_its_whole_group_times_out(oarlock, backend, trio):
    port = backend(f"os.killpg(0, {signal.SIGSTOP})")
    assert oarlock("check", port, *trio, "-k", "zero", "--timeout", 1).verdicts == {
        "zero": "timeout"
    }


def test_with_every_standard_stream_closed(start, backend, trio):
    assert start("check", backend(), *trio, setup=lambda: os.closerange(0, 3)).wait() == 0


def test_a_case_of_an_operator_that_is_not_claimed_is_not_built(backend):
    def not_built():
        raise AssertionError

    with Backend(Target(str(backend()))) as child:
        runner = Runner(child, strict=False)
        for outline in built_in_outlines(["gather_tree"]):
            spared = runner.build_and_run(msgspec.structs.replace(outline, build=not_built))
            assert spared == msgspec.structs.replace(runner.run(outline.build()), seconds=0.0)
