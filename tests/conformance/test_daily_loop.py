"""Failures as they happen, `--maxfail` and `--jobs`."""

import json
import re

import pytest

SLOW_AND_FAULTY = (
    "time.sleep(0.01 * (x.size % 3))\n"
    "    if x.dtype == 'int8': os._exit(1)\n"
    "    if x.ndim == 3: return x"
)


def test_a_failure_is_printed_before_the_next_case_ends(start, backend, trio):
    run = start("check", backend("return x if x.size == 2 else time.sleep(99)"), *trio)
    assert run.stdout.readline().startswith("wrong-result: expand_v2/valid")
    run.terminate()
    assert "0 passed, 1 failed" in run.stdout.read()


@pytest.mark.parametrize(("limit", "judged"), [(1, 1), (2, 2), (3, 3), (4, 3)])
def test_maxfail(limit, judged, oarlock, backend, trio, tmp_path):
    port = backend("print(shape, file=open('calls', 'a')); return None")
    run = oarlock("check", port, *trio, "--maxfail", limit)
    assert (run.status, len(run.verdicts), run.report["incomplete"]) == (1, judged, judged < 3)
    assert len(set((tmp_path / "calls").read_text().splitlines())) == judged
    assert (f"with {3 - judged} of 3 cases left" in run.out) == (judged < 3)


def test_maxfail_counts_across_backends_and_not_known_failures(oarlock, backend, trio):
    port = backend("if shape == [1]: return None")
    run = oarlock("check", port, "numpy", *trio, "--maxfail", 1)
    assert (len(run.report["backends"]), "stopped it before numpy" in run.out) == (1, True)
    oarlock("check", backend("return None"), *trio, "--write-known", "k.toml")
    assert oarlock("check", port, *trio, "--known", "k.toml", "--maxfail", 1).status == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--maxfail", 1, "--write-known", "k"], "no --maxfail"), (["--jobs", 65], "from 1 to 64")],
)
def test_wrong_calls(options, message, oarlock):
    run = oarlock("check", "numpy", *options)
    assert (run.status, message in run.err) == (2, True)


@pytest.mark.parametrize("options", [[], ["--maxfail", 3]])
def test_jobs_give_the_reports_of_one(options, oarlock, backend, tmp_path):
    def reports(jobs):
        choice = "--op", "expand_v2", "--edition", 1, "--jobs", jobs, *options
        run = oarlock("check", backend(SLOW_AND_FAULTY), *choice, "--junit", "j", "--html", "h")
        texts = [json.dumps(run.report), *((tmp_path / name).read_text("utf-8") for name in "jh")]
        times = r'("seconds": |time=")[\d.e-]+|\d{4}-\d\d-\d\d[T ][\d:]+'
        return run.status, run.out, [re.sub(times, "", text) for text in texts]

    one = reports(1)
    assert (one[0], "wrong-result" in one[1]) == (1, True)
    assert reports(3) == one


def test_jobs_run_at_once_and_a_signal_keeps_what_each_judged(
    start, backend, trio, tmp_path, eventually
):
    # The first case holds one process, so the other answers the second and reaches the third.
    line = "if shape != [0]: open(f'{x.size}.asked', 'w'); time.sleep(99)"
    run = start("check", backend(line), *trio, "--jobs", 2, "--json", "r.json")
    assert eventually(lambda: len([*tmp_path.glob("*.asked")]) == 2)
    run.terminate()
    assert run.wait() == 143
    results = json.loads((tmp_path / "r.json").read_bytes())["results"]
    assert [(result["id"], result["verdict"]) for result in results] == [("expand_v2/zero", "pass")]


def test_a_job_that_cannot_start_leaves_its_share_to_the_others(oarlock, backend, trio):
    top = "if os.path.exists('taken'): open('busy', 'w'); os._exit(1)\nopen('taken', 'w')"
    port = backend("while not os.path.exists('busy'): time.sleep(0.01)\n    time.sleep(0.5)", top)
    run = oarlock("check", port, *trio, "--jobs", 2)
    assert (run.status, len(run.verdicts), "1 of the jobs did not run" in run.out) == (0, 3, True)
