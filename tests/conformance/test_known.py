import codecs
import re
import tomllib

import pytest

from oarlock_conformance.files import MAX_FILE_BYTES
from oarlock_reference.catalogue import OPERATORS

WRONG = "if x.size == 2: return x"
UNSUPPORTED = "if x.size == 2: raise NotImplementedError('not yet')"


@pytest.fixture
def known(oarlock, backend, trio, tmp_path):
    """A file that lists one wrong result, with a reason that someone has written."""
    assert oarlock("check", backend(WRONG), *trio, "--write-known", "known é.toml").status == 0
    path = tmp_path / "known é.toml"
    text = path.read_text("utf-8")
    path.write_text(re.sub('reason = ".*"', 'reason = "Déjà vu"', text, count=1), "utf-8")
    return path


@pytest.mark.parametrize(
    ("line", "options", "message"),
    [
        (WRONG, [], None),
        ("pass", ["-k", "zero"], None),
        ("pass", [], "listed as wrong-result, but now gets pass"),
        (UNSUPPORTED, [], "listed as wrong-result, but now gets unsupported"),
        ("return x", [], "missed-error is new"),
        (WRONG + "\n    if shape == [1]: raise NotImplementedError", [], "unsupported is new"),
    ],
)
def test_any_departure_fails_the_run(line, options, message, oarlock, backend, trio, known):
    run = oarlock("check", backend(line), *trio, "--known", known, *options)
    assert run.status == bool(message)
    assert (message or "The run passed") in run.out


def test_a_listed_case_must_exist(oarlock, backend, trio, known):
    known.write_bytes(known.read_bytes().replace(b'valid",', b'valid", "expand_v2/gone",'))
    run = oarlock("check", backend(WRONG), *trio, "--known", known, "-k", "zero")
    assert (run.status, "expand_v2/gone is listed as known, but does not exist" in run.out) == (
        1,
        True,
    )


@pytest.mark.parametrize(
    ("line", "options", "entries"),
    [
        (WRONG, [], [("wrong-result", "Déjà vu")]),
        ("pass", ["-k", "zero"], [("wrong-result", "Déjà vu")]),
        (UNSUPPORTED, [], [("unsupported", "Déjà vu")]),
        ("pass", [], []),
    ],
)
def test_rewriting_keeps_reasons_and_filtered_cases(
    line, options, entries, oarlock, backend, trio, known
):
    known.write_bytes(codecs.BOM_UTF8 + known.read_bytes().replace(b"\n", b"\r\n"))
    assert oarlock("check", backend(line), *trio, "--write-known", known, *options).status == 0
    written = tomllib.loads(known.read_text("utf-8")).get("known", [])
    assert [(entry["verdict"], entry["reason"]) for entry in written] == entries


def test_an_unsupported_operator_takes_one_entry(oarlock, backend, tmp_path):
    port, path = backend(), tmp_path / "k.toml"
    oarlock("check", port, "--write-known", path)
    text = path.read_text()
    assert "gather_tree" in [entry.get("op") for entry in tomllib.loads(text)["known"]]
    assert "gather_tree/" not in text
    oarlock("check", port, "--write-known", path, "-k", "one")
    assert path.read_text() == text
    assert oarlock("check", port, "--known", path).status == 0
    assert oarlock("check", "oarlock", "--known", path, "-k", "gather_tree/one-element").status == 1


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ('cases = ["a"]\nverdict = "crash"', "`reason`"),
        ('cases = ["a"]\nverdict = "crashes"\nreason = "r"', "crashes"),
        ('cases = ["a", "a"]\nverdict = "crash"\nreason = "r"', "a is listed twice"),
        ('case = "a"\nverdict = "crash"\nreason = "r"', "unknown field `case`"),
        ('op = "concat"\nverdict = "crash"\nreason = "r"', "can only be unsupported"),
    ],
)
def test_a_faulty_file_is_refused_and_not_overwritten(entry, message, oarlock, write):
    path = write("k.toml", f"format = 1\n[[known]]\n{entry}")
    run = oarlock("check", "numpy", "--write-known", path)
    assert (run.status, "k.toml: entry 1: " in run.err, message in run.err) == (2, True, True)
    assert path.read_text().endswith(entry)


def test_in_the_users_own_pytest_run(oarlock, backend, write, python):
    def summary():
        return python("-m", "pytest", "-q", "--tb=line").stdout.splitlines()[-1]

    wrong = "if x.dtype == 'int8': return x"
    run = oarlock("check", backend(wrong), "--write-known", "k.toml")
    int8_cases = sum(each["verdict"] == "wrong-result" for each in run.report["results"])
    write(
        "test_port.py",
        "from oarlock_conformance.testing import conformance_tests\n"
        "test_it = conformance_tests('my port.py', known='k.toml', ops=['expand_v2'])\n",
    )
    passing = summary()
    assert (f" {int8_cases} xfailed" in passing, " failed" in passing) == (True, False)
    backend("if x.dtype == 'uint8': return x")  # one is fixed, and one is new
    assert summary().startswith(f"{2 * int8_cases} failed")


@pytest.mark.parametrize(
    ("later", "message"),
    [
        ("right.astype('int32')", None),
        ("right + 1", "listed with wrong dtype, but now has wrong values"),
        ("(right + 1).astype('int32')", "but now has wrong dtype and values"),
        ("right[0]", "but now has wrong shape and values"),
    ],
)
def test_a_wrong_result_is_held_to_its_kind(later, message, oarlock, backend, trio):
    def port(result):
        return backend(f"if x.size == 2: right = np.broadcast_to(x, shape); return {result}")

    oarlock("check", port("right.astype('int32')"), *trio, "--write-known", "k.toml")
    run = oarlock("check", port(later), *trio, "--known", "k.toml")
    assert (run.status, (message or "The run passed") in run.out) == (bool(message), True)


@pytest.fixture
def device(write):
    """A backend with three forms, each of which is right unless it is given a line to run."""

    def device(**lines):
        source = f"""
            import oarlock
            OARLOCK_FORMS, now = ["a", "b", "c"], []
            use_form = now.append
            def expand_v2(x, shape):
                if x.size == 2:
                    exec({lines!r}.get(now[-1], ""), names := dict(x=x))
                    x = names["x"]
                return oarlock.expand_v2(x, shape)
        """
        return write("device.py", source)

    return device


OFF, DECLINES = "x = x + 1", "raise NotImplementedError"


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        ({"a": OFF}, {"a": OFF}, None),
        (
            {"a": OFF},
            {"a": OFF, "c": OFF},
            "form c is expected to get pass, but now gets wrong values",
        ),
        (
            {"a": OFF, "c": OFF},
            {"a": OFF},
            "form c is expected to get wrong values, but now gets pass",
        ),
        ({"a": OFF, "b": OFF}, {"a": OFF, "b": "import os; os.abort()"}, "but now gets crash"),
        ({}, {"b": DECLINES}, "form b is expected to get pass, but now gets unsupported"),
        ({"b": DECLINES}, {"b": DECLINES}, None),
        ({"b": DECLINES}, {}, "form b is expected to get unsupported, but now gets pass"),
    ],
)
def test_each_form_is_held(before, after, message, oarlock, device, trio):
    assert oarlock("check", device(**before), *trio, "--write-known", "k.toml").status == 0
    run = oarlock("check", device(**after), *trio, "--known", "k.toml")
    assert (run.status, (message or "The run passed") in run.out) == (bool(message), True)
    assert oarlock("check", device(**after), *trio, "--write-known", "k.toml").status == 0
    assert oarlock("check", device(**after), *trio, "--known", "k.toml").status == 0


def test_an_older_file_is_told_what_it_cannot_hold(oarlock, backend, trio, write):
    entry = '[[known]]\ncases = ["expand_v2/valid"]\nverdict = "wrong-result"\nreason = "Mine."'
    path = write("k.toml", f"format = 2\nedition = 2\n{entry}")
    run = oarlock("check", backend(WRONG), *trio, "--known", path)
    assert (run.status, "listed without their kind or forms" in run.out) == (0, True)
    oarlock("check", backend(WRONG), *trio, "--write-known", path)
    assert "listed without" not in oarlock("check", backend(WRONG), *trio, "--known", path).out


ANNOTATED = """\
# Owner: the runtime team
format = 3 # the newest
edition = 3

# --- Refusals ---
[[known]] # ticket 12
reason = '''
Two lines,
# and this one is no comment
[[known]]'''
verdict = "missed-error"
table = "my cases.toml"
cases = [
    # since March
    "expand_v2/zero", # seen on CI
]

# --- Results ---
[[ known ]]
cases = ["expand_v2/valid"] # just the one
verdict = "wrong-result"
kind = "wrong shape and values"
table = "my cases.toml"
reason = "Returns its input."
# The end
"""


def test_rewriting_changes_nothing_that_it_need_not(oarlock, backend, trio, write):
    path = write("k.toml", ANNOTATED)
    assert oarlock("check", backend("return x"), *trio, "--write-known", path).status == 0
    assert path.read_text() == ANNOTATED


def test_rewriting_keeps_comments_and_order_around_what_changes(oarlock, backend, trio, write):
    path = write("k.toml", ANNOTATED)
    oarlock(
        "check", backend("if x.size == 1: os._exit(1)\n    return x"), *trio, "--write-known", path
    )
    text = path.read_text()
    assert text.startswith(ANNOTATED.replace('"missed-error"', '"crash"'))
    assert tomllib.loads(text)["known"][-1]["cases"] == ["expand_v2/optional"]

    oarlock("check", backend(WRONG), *trio, "--write-known", path)
    gone = ANNOTATED[ANNOTATED.index("[[known]] #") : ANNOTATED.index("\n# --- Results")]
    assert (
        path.read_text()
        == ANNOTATED.replace(gone, "").removesuffix("# The end\n") + "# The end\n\n"
    )


def test_an_entry_whose_cases_part_ways_keeps_its_comments(oarlock, backend, trio, write):
    entry = """
        [[known]]
        verdict = "crash"
        reason = "Mine."
        cases = [
            "expand_v2/valid", # first
            "expand_v2/zero", # second
            "expand_v2/optional", # third
        ]
    """
    path = write("k.toml", f"        format = 1{entry}")
    oarlock("check", backend("return x"), *trio, "--write-known", path)
    text = path.read_text()
    (found,) = tomllib.loads(text)["known"]
    assert found == {
        "verdict": "wrong-result",
        "kind": "wrong shape and values",
        "reason": "Mine.",
        "table": "my cases.toml",
        "cases": ["expand_v2/valid", "expand_v2/zero"],
        "exceptions": [{"case": "expand_v2/zero", "verdict": "missed-error"}],
    }
    assert ('valid", # first' in text, 'zero", # second' in text) == (True, True)


def test_entries_in_one_inline_array_keep_their_comments(oarlock, backend, trio, write):
    entry = '{ cases = ["expand_v2/valid"], verdict = "wrong-result", reason = "# Mine." }'
    path = write("k.toml", f"format = 1\nknown = [ # all\n  {entry}, # ours\n] # of them\n")
    assert oarlock("check", backend(WRONG), *trio, "--write-known", path).status == 0
    text = path.read_text()
    assert [word for word in ("# all", "# ours", "# of them") if word not in text] == []
    assert tomllib.loads(text)["known"][0]["reason"] == "# Mine."


def test_an_operators_reason_stays_beside_that_of_one_of_its_cases(oarlock, backend, write):
    entries = """
        format = 3
        edition = 3
        [[known]]
        op = "shape" # all of it
        verdict = "unsupported"
        reason = "Folded away."
        [[known]]
        cases = ["shape/rank-one"]
        verdict = "unsupported"
        reason = "Special."
    """
    path = write("k.toml", entries)
    before = path.read_text()
    oarlock("check", backend(), "--write-known", path)
    assert path.read_text().startswith(before.rstrip())

    port = backend(
        top="def shape(x):\n"
        "    if x.ndim != 2: raise NotImplementedError\n"
        "    return oarlock.shape(x)"
    )
    oarlock("check", port, "--write-known", path)
    first, second, *_ = tomllib.loads(path.read_text())["known"]
    assert (first["reason"], len(first["cases"]) > 5, second["reason"]) == (
        "Folded away.",
        True,
        "Special.",
    )
    assert "# all of it" in path.read_text()


def test_long_messages_make_a_file_that_can_be_read(oarlock, write):
    source = (
        "calls = iter(range(9**9))\ndef refuse(**_): raise KeyError(f'{next(calls)}' + 'x' * 1900)"
    )
    port = write("port.py", f"{source}\n{' = '.join(OPERATORS)} = refuse")
    run = oarlock("check", port, "--edition", 2, "--write-known", "k.toml")
    assert run.status == 0
    assert len(run.report["results"]) * 1900 > MAX_FILE_BYTES
    assert oarlock("check", port, "--known", "k.toml", "--op", "shape").status == 0


def test_a_file_that_could_not_be_read_again_is_not_written(oarlock, backend, trio, write):
    path = write("k.toml", "format = 3\nedition = 3\n#" + "-" * (4 * 2**20 - 99))
    run = oarlock("check", backend(WRONG), *trio, "--write-known", path)
    assert (run.status, "larger than 4 MiB" in run.err) == (2, True)
    assert path.read_text().endswith("-")
