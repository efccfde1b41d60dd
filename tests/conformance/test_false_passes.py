"""What looks like a refusal or a clean run, and is neither."""

import shlex
import sys

import pytest

from oarlock_reference.catalogue import OPERATORS

LABELLED = "class E({}): category = {!r}"
SEGFAULT = "import ctypes; ctypes.string_at(0)"
ABORTS = "REFUSES_BY_ABORTING = True"
DOUBLE_FREE = (
    "import ctypes; c = ctypes.CDLL(None); c.malloc.restype = ctypes.c_void_p; "
    "p = ctypes.c_void_p(c.malloc(24)); c.free(p); c.free(p)"
)


def verdicts(run):
    return " ".join(run.verdicts.values())


@pytest.fixture
def program(write):
    """Writes a program for --command, which computes the plainest call, and refuses any other.

    Before it refuses, it runs one line.
    """

    def program(line, greeting=""):
        text = f"""
            import json, os, sys
            print(json.dumps(dict(protocol=1, name="raw", operators=["expand_v2"], {greeting})))
            for request in map(json.loads, sys.stdin):
                reply = dict(id=request["id"], status="refusal")
                if (x := request["args"]["x"])["dtype"] == "float32":
                    value = dict(x, shape=[2, 2, 3], hex=x["hex"] * 2)
                    reply.update(status="result", value=value)
                else:
                    {line}
                print(json.dumps(reply))
        """
        return shlex.join([sys.executable, "-u", str(write("raw.py", text))])

    return program


@pytest.mark.parametrize("base", ["RuntimeError", "NotImplementedError", "OSError"])
def test_a_device_error_is_a_crash_and_does_not_stick(base, oarlock, backend, trio):
    line = "if shape == [0] or lost: lost.append(1); raise E('CUDA error(719)')"
    run = oarlock("check", backend(line, LABELLED.format(base, "External") + "\nlost = []"), *trio)
    assert (verdicts(run), "CUDA error(719)" in run.out) == ("pass crash pass", True)


@pytest.mark.parametrize(
    ("category", "status", "verdict"),
    [
        ("External", "refusal", "crash"),
        ("External", "unsupported", "crash"),
        ("ResourceExhausted", "refusal", "broken"),
        ("OutOfMemory", "refusal", "broken"),
        ("Unimplemented", "refusal", "pass"),
    ],
)
def test_a_programs_categories(category, status, verdict, oarlock, program, trio):
    command = program(f"reply.update(category={category!r}, status={status!r})")
    assert verdicts(oarlock("check", "--command", command, *trio, "-k", "optional")) == verdict


@pytest.mark.parametrize(
    ("line", "top"),
    [
        ("expand_v2(x, shape)", ""),
        ("np.empty(2**60, 'int8')", "REFUSALS = Exception"),
        ("raise OutOfMemoryError", "class OutOfMemoryError(RuntimeError): pass"),
        ("raise E", LABELLED.format("RuntimeError", "ResourceExhausted")),
    ],
)
def test_running_out_of_stack_or_memory_is_no_refusal(line, top, oarlock, backend, trio):
    run = oarlock("check", backend(line, top), *trio)
    assert (verdicts(run), "list it in REFUSALS" in run.out) == ("broken broken broken", False)


@pytest.mark.parametrize(("error", "hints"), [("PortError", True), ("IndexError", False)])
def test_a_backends_own_exception_hints_at_refusals(error, hints, oarlock, backend, trio):
    top = "class PortError(Exception): pass"
    run = oarlock("check", backend(f"raise {error}", top), *trio, "-k", "zero")
    assert verdicts(run) == "broken"
    assert (f"If {error} is how it refuses input, list it in REFUSALS" in run.out) == hints
    port = backend(f"if x.ndim == 1: raise {error}", f"{top}\nREFUSALS = [{error}]")
    assert verdicts(oarlock("check", port, *trio, "-k", "zero")) == "pass"


def at_exit(line):
    return f"import atexit\n@atexit.register\ndef end(): print('x' * 99999, 'farewell'); {line}"


@pytest.mark.parametrize(
    ("line", "message"), [(SEGFAULT, "signal 11"), ("time.sleep(2.5); os._exit(3)", "status 3")]
)
def test_death_at_shutdown_fails_the_run(line, message, oarlock, backend, trio):
    run = oarlock("check", backend(top=at_exit(line)), *trio, "--write-known", "k.toml")
    assert (run.status, verdicts(run)) == (1, "pass pass pass")
    (problem,) = run.report["problems"]
    assert all(text in problem for text in ("died at shutdown", message, "farewell"))
    assert "died at shutdown" in run.out


def test_death_at_shutdown_fails_the_search(oarlock, backend):
    run = oarlock("fuzz", backend(top=at_exit(SEGFAULT)), "--examples", 5)
    assert (run.status, "died at shutdown" in run.out, "0 distinct" in run.out) == (1, True, True)


def test_a_backend_that_will_not_exit_is_killed_and_noted(oarlock, backend, trio):
    run = oarlock("check", backend(top=at_exit("time.sleep(99)")), *trio, "--timeout", 2)
    assert (run.status, "did not exit within 2 s" in run.out) == (0, True)


@pytest.fixture
def in_pytest(write, python):
    def in_pytest(*options, arguments=""):
        text = f"""
            import pytest
            from oarlock_conformance.testing import conformance_tests
            test_it = conformance_tests('my port.py', ops=['expand_v2'], {arguments})
            @pytest.mark.xfail
            def test_another(): assert False
        """
        write("test_port.py", text)
        return python("-m", "pytest", "-q", *options)

    return in_pytest


def test_death_at_shutdown_fails_pytest(in_pytest, backend):
    backend(top=at_exit("os._exit(3)"))
    run = in_pytest("-k", "minus-two or another")
    assert (run.returncode, "died at shutdown" in run.stdout) == (1, True)


def test_pytest_is_not_green_when_every_case_is_skipped(in_pytest, backend):
    backend("raise NotImplementedError")
    run = in_pytest()
    assert (run.returncode, "no case was judged" in run.stdout) == (1, True)


def test_pytest_judges_a_share_of_the_cases_by_all_of_them(in_pytest, backend, write):
    """As under xdist, where each process collects every test and runs only some."""
    runs_the_first = """
        def pytest_runtestloop(session):
            session.config.hook.pytest_runtest_protocol(item=session.items[0], nextitem=None)
            return True
    """
    write("conftest.py", runs_the_first)
    backend("if next(calls) < 5: raise NotImplementedError", "calls = iter(range(999))")
    run = in_pytest()
    assert (run.returncode, "1 skipped" in run.stdout) == (0, True)
    backend("raise NotImplementedError")
    assert in_pytest().returncode == 1


def test_pytest_with_valid_input_only(in_pytest, backend):
    backend()
    collected = in_pytest("--collect-only", arguments="valid_only=True").stdout
    assert ("negative-zero" in collected, "minus-two" in collected) == (True, False)


def test_a_crash_that_does_not_recur_names_its_suspects(oarlock, backend, trio, tmp_path):
    line = f"calls.append(1)\n    if len(calls) == 3: {SEGFAULT}"
    run = oarlock("check", backend(line, "calls = []"), *trio, "--junit", "j", "--html", "h")
    assert (run.status, verdicts(run)) == (1, "pass pass crash")
    crash = run.report["results"][2]
    assert (crash["alone"], crash["suspects"]) == ("pass", ["expand_v2/valid", "expand_v2/zero"])
    for text in (run.out, (tmp_path / "j").read_text("utf-8"), (tmp_path / "h").read_text("utf-8")):
        assert "expand_v2/valid" in text.partition("did not recur")[2]


def test_a_crash_that_recurs_has_no_suspects(oarlock, backend, trio):
    run = oarlock("check", backend(f"if shape == [0]: {SEGFAULT}"), *trio)
    assert (verdicts(run), "suspects" in run.out) == ("pass crash pass", False)


@pytest.mark.parametrize(
    ("line", "top", "expected"),
    [
        ("if shape == [0]: os.abort()", ABORTS, "pass pass pass"),
        ("if shape == [0]: os.abort()", "", "pass crash pass"),
        ("if x.ndim == 1: os.abort()", ABORTS, "crash pass crash"),
        ("os.abort()", ABORTS, "crash wrong-error crash"),
        (f"if shape == [0]: {SEGFAULT}", ABORTS, "pass crash pass"),
        ("if shape == [0]: os._exit(1)", ABORTS, "pass crash pass"),
        (f"if shape == [0]: {DOUBLE_FREE}", ABORTS, "pass crash pass"),
        ("if next(calls) == 1: os.abort()", f"{ABORTS}\ncalls = iter(range(9))", "pass crash pass"),
    ],
)
def test_refusing_by_aborting(line, top, expected, oarlock, backend, trio):
    assert verdicts(oarlock("check", backend(line, top), *trio)) == expected


@pytest.mark.parametrize("wrapper", [[], ["sh", "-c", '"$@"; exit $?', "sh"]])
def test_a_program_that_refuses_by_aborting(wrapper, oarlock, program, trio):
    command = shlex.join(wrapper) + " " + program("os.abort()", "refuses_by_aborting=True")
    assert verdicts(oarlock("check", "--command", command, *trio)) == "crash pass crash"


@pytest.mark.parametrize("refusals", ["", "REFUSALS = Exception"])
def test_a_misspelt_keyword_is_broken(refusals, oarlock, write):
    port = write("port.py", f"{refusals}\ndef roll(x, shift, axis=()): return x")
    run = oarlock("check", port, "--op", "roll", "--level", "required")
    assert (run.status, set(run.verdicts.values())) == (1, {"broken", "unsupported"})
    assert "roll does not take (x, shifts" in run.out


@pytest.mark.parametrize(
    ("source", "verdict", "detail"),
    [
        ("from oarlock import roll, run_op", "pass", ""),
        ("from oarlock import concat, run_op", "pass", ""),
        ("from oarlock import run_op\nOPERATORS = ['roll']", "pass", ""),
        ("from oarlock import roll, run_op\nOPERATORS = ['concat']", "unsupported", "OPERATORS"),
        ("def run_op(**_): raise KeyError", "broken", "KeyError"),
        ("def run_op(**_): raise KeyError\nOPERATORS = ['roll']", "broken", "KeyError"),
        ("def run_op(**_): raise KeyError\nroll = run_op", "broken", "KeyError"),
        ("def run_op(**_): raise KeyError\nconcat = run_op", "unsupported", "does not have this"),
    ],
)
def test_which_nodes_a_backend_has(source, verdict, detail, oarlock, write):
    run = oarlock("check", write("port.py", source), "-k", "roll/graph-attributes")
    (result,) = run.report["results"]
    assert (result["verdict"], detail in result.get("detail", "")) == (verdict, True)


def test_a_misspelt_operator_stops_the_run(oarlock, write):
    run = oarlock("check", write("port.py", "from oarlock import *\nOPERATORS = ['concat', 'rol']"))
    assert (run.status, "OPERATORS has 'rol'" in run.err) == (2, True)


def test_a_backend_that_only_raises_passes_nothing(oarlock, write):
    names = ["run_op", *(each.__name__ for op in OPERATORS.values() for each in op.functions)]
    source = f"def refuse(**_): raise RuntimeError\n{' = '.join(names)} = refuse"
    run = oarlock("check", write("port.py", source), "--level", "safety", "-k", "-")
    assert (run.status, {each["verdict"] for each in run.report["results"]}) == (1, {"wrong-error"})
    assert {each["op"] for each in run.report["results"]} == set(OPERATORS)


@pytest.mark.parametrize(
    ("line", "top", "expected"),
    [
        ("raise RuntimeError", "", "unexpected-error wrong-error wrong-error"),
        (
            "raise E",
            LABELLED.format("ValueError", "InvalidArgument"),
            "unexpected-error pass wrong-error",
        ),
        (
            "raise ValueError if x.dtype != 'float32' else NotImplementedError",
            "",
            "unexpected-error unsupported unsupported",
        ),
        ("if x.dtype != 'float32': raise ValueError", "", "unexpected-error pass pass"),
    ],
)
def test_what_a_refusal_is_worth(line, top, expected, oarlock, backend, trio):
    assert verdicts(oarlock("check", backend(line, top), *trio)) == expected


def test_a_right_function_does_not_vouch_for_a_run_op_that_only_raises(oarlock, write):
    port = write("port.py", "from oarlock import roll\ndef run_op(**_): raise RuntimeError")
    run = oarlock("check", port, "-k", "roll/graph")
    assert set(run.verdicts.values()) == {"unexpected-error", "wrong-error"}


@pytest.mark.parametrize(("error", "device"), [("RuntimeError", ""), ("E", ":npu")])
def test_a_refusal_that_leaves_it_dead_is_a_crash(error, device, oarlock, write, trio):
    source = f"""
        import oarlock
        class E(RuntimeError): category = "InvalidArgument"
        use_device, lost = id, []
        def expand_v2(x, shape):
            if shape == [0] or lost:
                lost.append(True)
                raise {error}("a wording that nobody knows")
            return oarlock.expand_v2(x, shape)
    """
    write("port.py", source)
    assert verdicts(oarlock("check", f"port{device}", *trio)) == "pass crash pass"


@pytest.mark.parametrize("own", ["paddle-2.6", "paddle-3.3"])
def test_a_release_between_two_profiles_may_follow_either(own, oarlock, write):
    source = f"""
        import oarlock
        PROFILE, EARLIER_PROFILE = "paddle-3.3", "paddle-2.6"
        def gather(x, index, axis=0):
            return oarlock.gather(x, index, axis, profile="{own}") + wrong
    """
    write("right.py", source.replace(" + wrong", ""))
    run = oarlock("check", "right.py", "--op", "gather")
    assert (run.status, "lies between paddle-2.6 and paddle-3.3" in run.out) == (0, True)
    asked = oarlock("check", "right.py", "--op", "gather", "--profile", "paddle-3.3")
    assert (asked.status, "lies between" in asked.out) == (int(own != "paddle-3.3"), False)
    write("wrong.py", source.replace(" + wrong", "[None]"))
    assert "pass" not in verdicts(
        oarlock("check", "wrong.py", "--op", "gather", "--level", "required", "-k", "scalar-index")
    )


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        ("pieces", "pass"),
        ("[pieces[0], pieces[0]]", "wrong-result"),
        ("pieces[:1]", "wrong-result"),
        ("pieces * 2", "wrong-result"),
        ("np.stack(pieces)", "wrong-result"),
    ],
)
def test_a_large_case_samples_each_piece(change, verdict, oarlock, write):
    table = """
        format = 1
        [[case]]
        name = "sampled"
        why = "w"
        large = true
        args.x = { dtype = "int8", shape = [2, 4], start = 0 }
        args.num_or_sections = 2
        args.axis = 1
        result = [
            { dtype = "int8", shape = [2, 2], at = [[1, 1]], data = [5] },
            { dtype = "int8", shape = [2, 2], at = [[0, 0], [1, 1]], data = [2, 7] },
        ]
    """
    source = f"""
        import numpy as np
        def split(x, num_or_sections, axis):
            pieces = np.split(x, num_or_sections, axis)
            return {change}
    """
    options = "--cases", write("split.toml", table), "--large"
    assert verdicts(oarlock("check", write("port.py", source), *options)) == verdict


def test_no_built_in_case_samples_only_a_part_of_its_result(cases):
    for case in cases:
        outputs = [slot.form for slot in OPERATORS[case.op].outputs if slot.form != "unused"]
        assert not case.sample or outputs == ["tensor"], case.id
