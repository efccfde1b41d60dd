import codecs
import tomllib

import pytest

WRONG = "if x.size == 2: return x"
UNSUPPORTED = "if x.size == 2: raise NotImplementedError('not yet')"


@pytest.fixture
def known(oarlock, backend, trio, tmp_path):
    """A file that lists one wrong result, with a reason that someone has written."""
    assert oarlock("check", backend(WRONG), *trio, "--write-known", "known é.toml").status == 0
    path = tmp_path / "known é.toml"
    text = path.read_text("utf-8")
    path.write_text(text.replace(tomllib.loads(text)["known"][0]["reason"], "Déjà vu"), "utf-8")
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
    oarlock("check", backend(wrong), "--write-known", "k.toml")
    write(
        "test_port.py",
        "from oarlock_conformance.testing import conformance_tests\n"
        "test_it = conformance_tests('my port.py', known='k.toml', ops=['expand_v2'])\n",
    )
    passing = summary()
    assert ("skipped, 1 xfailed" in passing, " failed" in passing) == (True, False)
    backend("if x.dtype == 'uint8': return x")  # one is fixed, and one is new
    assert summary().startswith("2 failed")
