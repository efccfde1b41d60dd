"""No output destroys a file, and a run that is cut short still reports what it judged."""

import json
import os
import resource
import signal
import stat
import sys
import tomllib
from xml.etree import ElementTree

import pytest

from oarlock_conformance.cli import main

REPORTS = "--json", "r.json", "--junit", "r.xml", "--html", "r.html"
WRONG = "if x.size == 2: return x"
HANGS_AT_THE_THIRD = f"{WRONG}\n    if shape == [1]: open('third', 'w'); time.sleep(99)"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def listed_in(path):
    entries = tomllib.loads(path.read_text("utf-8")).get("known", [])
    return {id_: entry["reason"] for entry in entries for id_ in entry.get("cases", ())}


@pytest.fixture
def project(tmp_path, write, monkeypatch):
    """A backend that leaves a file if it is ever started, and files that are not to be lost."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pkg").mkdir()
    (tmp_path / "out").mkdir()
    for name in ("port.py", "source.txt", "pkg/__init__.py", "script", "other.PY"):
        write(name, "open('started', 'w')\nfrom oarlock import concat\n")
    for name in ("k", "table", "empty.toml", "pkg/t.toml"):
        write(name, "format = 1\n")
    links = {"link": "port.py", "pkg/linked.py": "../source.txt", "loop": "loop", "later": "r"}
    for name, target in (links | {"out/cases.json": "../port.py", "c.png": "port.py"}).items():
        (tmp_path / name).symlink_to(target)
    (tmp_path / "hard").hardlink_to("port.py")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("check --json port.py numpy", "never written to a .py file"),
        ("check numpy --html other.PY", "never written to a .py file"),
        ("check numpy --junit empty.toml", "never written to a .toml file"),
        ("check numpy --json link", "never written to a .py file"),
        ("check port.py --json ./pkg/../port.py", "would overwrite the backend"),
        ("check port.py --json link", "would overwrite the backend"),
        ("check port.py --json hard", "would overwrite the backend"),
        ("check port --json hard", "would overwrite the backend"),
        ("check pkg.linked:gpu --json source.txt", "would overwrite the backend"),
        ("check port.py --python ./script --json script", "would overwrite --python"),
        ("check port.py --known k --json k", "would overwrite the known-failure file"),
        ("check port.py --cases table --html table", "would overwrite a case table"),
        ("check port.py --cases pkg --write-known pkg/t.toml", "would overwrite a case table"),
        (["check", "--command", f"{sys.executable} script", "--json", "script"], "of --command"),
        (["check", "--command", "sh -c 'x --file=script'", "--json", "script"], "of --command"),
        ("check port.py --json r --html ./r", "would both write"),
        ("check port.py --json r --junit later", "would both write"),
        ("check port.py --write-known k --json k", "would both write"),
        ("check port.py --json r --html r/h", "the other's folder"),
        ("check port.py --json pkg", "it is a folder"),
        ("check port.py --write-known k/k.toml", "Not a directory"),
        ("check port.py --html loop", "symbolic links"),
        ("check port.py --html " + "x" * 300, "too long"),
        ("check port.py --junit /proc/none/r.xml", "cannot be written"),
        ("fuzz port.py --save pkg", "it is a folder"),
        ("fuzz port.py --save link", "would overwrite the backend"),
        ("fuzz port.py --save k/found.toml", "Not a directory"),
        ("fuzz port.py --save /dev/null", "not a plain file"),
        ("export out", "never written to a .py file"),
        ("export k", "Not a directory"),
        ("bench port.py -k none --json port.py", "would overwrite the backend"),
        ("bench -k none --chart c.png", "never written to a .py file"),
        ("bench -k none --json r.png --chart r.png", "would both write"),
        ("bench -k none --benchmark-json=port.py", "give --json"),
    ],
    ids=lambda value: str(value)[-50:],
)
def test_an_output_is_refused_before_the_run(arguments, message, project, tmp_path, capsys):
    before = contents(tmp_path)
    status = main(arguments.split() if isinstance(arguments, str) else arguments)
    assert contents(tmp_path) == before
    assert (status, message in capsys.readouterr().err) == (2, True)


def test_a_file_keeps_its_mode_and_a_link_stays_a_link(oarlock, backend, trio, write, tmp_path):
    real = write("real", "format = 1\n")
    real.chmod(0o604)
    (tmp_path / "k.toml").symlink_to(real)
    both = "--known", "k.toml", "--write-known", "k.toml"
    with real.open() as reader:
        assert oarlock("check", backend(WRONG), *trio, *both).status == 1
        assert reader.read() == "format = 1\n"  # never half of a file
    assert ([*listed_in(real)], stat.S_IMODE(real.stat().st_mode)) == (["expand_v2/valid"], 0o604)
    assert (tmp_path / "k.toml").is_symlink()


def test_a_report_on_standard_output(start, backend, trio, write):
    arguments = "check", backend(), *trio, "--html", os.devnull, "--junit", os.devnull
    out, err = start(*arguments, "--json", "/dev/stdout").communicate()
    assert (len(json.loads(out)["results"]), "3 passed" in err) == (3, True)
    log = write("log", "# earlier\n")
    with log.open("a") as file:
        assert start(*arguments, "--write-known", "/dev/stdout", stdout=file).wait() == 0
    assert log.read_text().startswith("# earlier\n# Known failures")


@pytest.mark.parametrize("command", ["check", "fuzz"])
def test_a_failed_write_leaves_the_file_whole(command, start, backend, trio, write, tmp_path):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    path = write("k.toml", "format = 1\n# mine\n")
    options = [*trio, "--write-known"] if command == "check" else ["--examples", 5, "--save"]
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    run = start(command, backend("return None"), *options, path, setup=fill_the_disk, env=env)
    assert ("File too large" in run.communicate()[1], run.returncode) == (True, 2)
    assert (path.read_text(), [*tmp_path.glob(".oarlock*")]) == ("format = 1\n# mine\n", [])


def test_runs_that_write_one_known_file_at_once(start, backend, trio, tmp_path):
    # No run ends until all have read the file.
    waits = "open(f'{os.getpid()}.pid', 'w')\nwhile len(glob('*.pid')) < 3: time.sleep(0.01)"
    port = backend("return None", f"from glob import glob\n{waits}")
    names = ["optional", "valid", "zero"]
    runs = [start("check", port, *trio, "-k", f"/{n}", "--write-known", "k.toml") for n in names]
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert sorted(listed_in(tmp_path / "k.toml")) == [f"expand_v2/{name}" for name in names]


def test_saving_to_one_table_at_once(cases, tmp_path):
    from concurrent.futures import ThreadPoolExecutor

    from oarlock_conformance.fuzz.save import save, saved_ids

    plain = [case for case in cases if case.op == "gather_tree" and "[" not in case.id][:12]
    with ThreadPoolExecutor(len(plain)) as pool:
        list(pool.map(lambda case: save([case], tmp_path / "t.toml"), plain))
    assert saved_ids(tmp_path / "t.toml") == {case.id for case in plain}


ONE_BUILT_IN = "-k", "expand_v2/minus-two"


def test_rewriting_keeps_the_users_own_cases(oarlock, backend, trio, tmp_path):
    port, path = backend("return x"), tmp_path / "k.toml"
    oarlock("check", port, *trio, "--write-known", path)
    own = listed_in(path)
    assert oarlock("check", port, *ONE_BUILT_IN, "--write-known", path).status == 0
    assert [*own] == ["expand_v2/valid", "expand_v2/zero"]
    assert listed_in(path).keys() == {*own, ONE_BUILT_IN[1]}
    for choice in (trio, ONE_BUILT_IN):
        assert oarlock("check", port, *choice, "--known", path).status == 0

    # Only a run that reads its table can tell that a case is gone.
    trio[1].write_bytes(trio[1].read_bytes().replace(b'"zero"', b'"nought"'))
    assert "zero is listed as known, but" in oarlock("check", port, *trio, "--known", path).out
    oarlock("check", port, *trio, "--write-known", path)
    assert listed_in(path).keys() == {"expand_v2/valid", "expand_v2/nought", ONE_BUILT_IN[1]}


def test_rewriting_keeps_own_cases_of_a_file_that_names_no_table(oarlock, backend, trio, write):
    entry = '[[known]]\ncases = ["expand_v2/valid"]\nverdict = "wrong-result"\nreason = "Mine."'
    port, path = backend(WRONG), write("k.toml", f"format = 1\n{entry}")
    assert oarlock("check", port, *ONE_BUILT_IN, "--write-known", path).status == 0
    assert listed_in(path)["expand_v2/valid"] == "Mine."
    for choice in (trio, ONE_BUILT_IN):
        assert oarlock("check", port, *choice, "--known", path).status == 0


def judged_in_incomplete_reports(folder):
    report = json.loads((folder / "r.json").read_bytes())
    assert report["incomplete"]
    failures = ElementTree.parse(folder / "r.xml").iterfind(".//failure")
    assert any("incomplete" in failure.get("message") for failure in failures)
    assert "report (incomplete)</h1>" in (folder / "r.html").read_text("utf-8")
    return [result["verdict"] for result in report["results"]]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_loses_no_verdict(number, start, backend, trio, tmp_path, eventually):
    run = start("check", backend(HANGS_AT_THE_THIRD), *trio, *REPORTS)
    assert eventually((tmp_path / "third").exists)
    run.send_signal(number)
    run.send_signal(number)  # as `timeout` does
    out = run.communicate()[0]
    assert judged_in_incomplete_reports(tmp_path) == ["wrong-result", "pass"]
    assert (f"incomplete: it was stopped by {number.name}" in out, run.returncode) == (
        True,
        128 + number,
    )


def test_a_signal_after_the_files_are_written_reaches_them(start, backend, trio, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    run = start("check", backend(), *trio, "--json", "r.json", "--junit", "pipe")
    assert any(line.startswith("The run passed") for line in run.stdout)
    run.terminate()  # it waits for the pipe's reader
    (tmp_path / "pipe").read_bytes()
    assert (run.stdout.readlines()[-1].startswith("The run failed"), run.wait()) == (True, 143)
    assert json.loads((tmp_path / "r.json").read_bytes())["passed"] is False


def test_under_nohup_a_hangup_stops_nothing(start, backend, trio):
    def ignore_it():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        os.putenv("RUN", str(os.getpid()))

    port = backend("os.kill(int(os.environ['RUN']), 1)")
    assert start("check", port, *trio, setup=ignore_it).wait() == 0


def test_a_stopped_rewrite_keeps_the_rest_and_its_edition(
    start, backend, trio, write, tmp_path, eventually
):
    entry = '[[known]]\ncases = ["expand_v2/optional"]\nverdict = "crash"\nreason = "Mine."'
    path = write("k.toml", f"format = 1\n{entry}")
    run = start("check", backend(HANGS_AT_THE_THIRD), *trio, "--write-known", path, "--edition", 2)
    assert eventually((tmp_path / "third").exists)
    run.terminate()
    assert run.wait() == 143
    assert listed_in(path).keys() == {"expand_v2/optional", "expand_v2/valid"}
    assert tomllib.loads(path.read_text())["edition"] == 1


def test_a_stopped_search_saves_what_it_found(start, backend, tmp_path, eventually):
    line = "if next(calls) == 9: open('late', 'w'); time.sleep(99)\n    return None"
    run = start("fuzz", backend(line, "calls = iter(range(99))"), "--save", "found.toml")
    assert eventually((tmp_path / "late").exists)
    run.terminate()
    assert ("incomplete" in run.communicate()[0], run.returncode) == (True, 143)
    assert "gave wrong-result" in (tmp_path / "found.toml").read_text()


@pytest.mark.parametrize(
    ("line", "judged"), [(WRONG, ["wrong-result"]), ("pass", ["pass", "pass", "pass"])]
)
def test_a_closed_pipe_loses_no_verdict(line, judged, start, backend, trio, tmp_path):
    run = start("check", backend(line), *trio, *REPORTS)
    run.stdout.close()
    assert ("Error" in run.stderr.read(), run.wait()) == (False, 141)
    assert judged_in_incomplete_reports(tmp_path) == judged


@pytest.mark.parametrize(
    ("path", "line"), [("/dev/full", "pass"), ("lost", "os.makedirs('lost', exist_ok=True)")]
)
def test_one_unwritable_report_loses_no_other(path, line, start, backend, trio, tmp_path):
    run = start("check", backend(line), *trio, *REPORTS, "--junit", path)
    assert (f"{path} cannot be written" in run.communicate()[1], run.returncode) == (True, 2)
    report = json.loads((tmp_path / "r.json").read_bytes())
    assert (len(report["results"]), report["incomplete"]) == (3, True)
    assert f"{path} cannot be written" in (tmp_path / "r.html").read_text("utf-8")


def test_a_backend_that_cannot_start_loses_no_earlier_one(oarlock, backend, trio):
    run = oarlock("check", backend(), "nowhere.py", *trio)
    assert (run.status, len(run.verdicts), run.report.get("incomplete")) == (2, 3, True)
