"""That the benchmark runs and checks. No test asserts a speed."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

import oarlock as kernels
from oarlock_conformance.bench import peer_numpy
from oarlock_conformance.bench.contenders import function_of, without_lod
from oarlock_conformance.bench.ratios import read_races
from oarlock_conformance.bench.workloads import WORKLOADS
from oarlock_conformance.cli.bench_tables import show
from oarlock_conformance.worker.wire import arrays_in
from tools import speed_page
from tools.pages import DOCS

SMALL = "--op", "expand_v2", "-k", "[4,1,16]", "--threads", "1"


def test_a_backend_is_raced_charted_and_compared(oarlock, backend, tmp_path):
    run = oarlock("bench", "numpy", backend(), *SMALL)
    assert (run.status, "geometric mean" in run.out, "my port.py" in run.out) == (0, True, True)
    (race,) = read_races(tmp_path / ".benchmarks/latest.json")
    assert {each.role for each in race.timings} == {"ours", "own", "peer", "reference"}
    assert (tmp_path / ".benchmarks/latest.png").read_bytes().startswith(b"\x89PNG")


# assign_pos may give an expert's slots in any order.
@pytest.mark.parametrize("op", sorted({w.op for w in WORKLOADS} - {"assign_pos", "routing"}))
def test_the_idiom_that_results_are_checked_against_is_right(op):
    args = next(each for each in WORKLOADS if each.op == op).args()
    idiom = peer_numpy.contender(op, peer_numpy.ways(op)[0], args, 1).call()
    ours = function_of(kernels, op)(**args)
    pairs = zip(arrays_in(without_lod(idiom)), arrays_in(without_lod(ours)), strict=True)
    assert all(np.allclose(*pair) for pair in pairs)


def test_saved_runs_compare(python):
    command = "-m", "oarlock_conformance", "bench", "numpy", *SMALL
    python(*command, check=True)
    assert "(0001_oarlock)" in python(*command, "--benchmark-compare", check=True).stdout


def test_a_copy_is_timed_against_a_plain_one_and_claims_nothing(python, tmp_path):
    chosen = "--op", "unsqueeze", "-k", "int64", "--threads", "1", "--json", tmp_path / "run.json"
    out = python("-m", "oarlock_conformance", "bench", "numpy", *chosen, check=True).stdout
    assert "[1/1] unsqueeze .\n" in out
    assert ("over a plain copy" in out, "speed-up" in out.lower()) == (True, False)
    (race,) = read_races(tmp_path / "run.json")
    assert {each.role for each in race.timings} == {"ours", "copy", "reference"}


@pytest.mark.parametrize(
    "line",
    [
        "return x",
        "return np.broadcast_to(x, shape).view('int32')",
        "return np.broadcast_to(np.where(x == 0, -x, x), shape)",
    ],
)
def test_a_wrong_result_is_not_timed(line, oarlock, backend, tmp_path):
    assert oarlock("bench", "numpy", backend(line), *SMALL).status == 1
    timed = json.loads((tmp_path / ".benchmarks/latest.json").read_bytes())["benchmarks"]
    assert "own" not in [each["extra_info"]["role"] for each in timed]


def test_a_peer_that_gives_a_view_is_not_timed(python, backend):
    viewing = """
from oarlock_conformance.bench.workloads import BENCHMARKS
BENCHMARKS["expand_v2"].numpy["view"] = lambda x, shape: lambda: np.broadcast_to(x, shape)
"""
    run = python("-m", "oarlock_conformance", "bench", "numpy", backend(top=viewing), *SMALL)
    assert run.returncode == 1
    assert "numpy view is wrong, and was not timed: its result is a view" in run.stdout


@pytest.mark.parametrize("arguments", [["-k", "nothing"], ["nowhere.py"], ["--chart", "c.doc"]])
def test_wrong_calls(arguments, oarlock):
    assert oarlock("bench", *arguments).status == 2


def stored_run(path, *races):
    """Each race is an operator, a workload, and the seconds of each role."""
    info = {"threads": 1, "versions": {"numpy": "2"}}
    benchmarks = [
        {
            "extra_info": info | {"op": op, "workload": name, "contender": role, "role": role},
            "stats": {"min": seconds},
        }
        for op, name, times in races
        for role, seconds in times.items()
    ]
    machine = {"cpu": {"brand_raw": "CPU", "count": 2}}
    path.write_text(json.dumps({"machine_info": machine, "benchmarks": benchmarks}))
    return path


@pytest.fixture
def stored(tmp_path):
    return stored_run(
        tmp_path / "stored.json",
        ("tile", "[1]", {"ours": 4, "peer": 6, "recycling peer": 2, "own": 1, "reference": 1}),
        ("tile", "[2]", {"ours": 1, "peer": 8}),
        ("tile", "[3]", {"peer": 8}),
        ("reshape", "[1]", {"ours": 3, "copy": 2}),
    )


def test_earlier_runs_time_with_out_and_memory_limit_count_for_nothing(tmp_path):
    times = {"ours": 4, "ours, out=": 1, "recycling peer": 2, "limit": 1}
    (race,) = read_races(stored_run(tmp_path / "old.json", ("tile", "[1]", times)))
    assert race.speed_up == 0.5


def test_the_summary_shows_losses(stored, capsys):
    show(read_races(stored))
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert "reshape 1.50x 1.50x" in lines
    assert lines[-1] == "tile 2.00x 0.50x LOSS 1 of 2"


def test_a_specialist_counts_for_the_best_of_all_and_not_among_the_frameworks(tmp_path, capsys):
    times = {"ours": 2, "peer": 8, "specialist": 3}
    show(read_races(stored_run(tmp_path / "run.json", ("tile", "[1]", times))))
    assert capsys.readouterr().out.split()[-7:-3] == ["tile", "1.50x", "4.00x", "1.50x"]


def test_an_operator_without_the_first_thread_count_keeps_its_columns(tmp_path, capsys):
    times = {"ours": 2, "peer": 8, "specialist": 3}
    first, second = read_races(
        stored_run(tmp_path / "run.json", ("tile", "[1]", times), ("roll", "[1]", times))
    )
    show([first, replace(second, threads=2)])
    *_, tile, roll = capsys.readouterr().out.splitlines()
    assert roll.index("0 of 1") == tile.index("0 of 1")


TABLE = """
    format = 1
    op = "expand_v2"
    [[case]]
    name = "$x^$ slow"
    why = "w"
    args = { x = { dtype = "int32", data = [1] }, shape = [3] }
    result = "reference"
    [[case]]
    name = "wrong"
    why = "w"
    args = { x = { dtype = "int32", data = [1] }, shape = [2] }
    result = "reference"
    [[case]]
    name = "invalid"
    why = "w"
    args = { x = { dtype = "int32", data = [1, 2] }, shape = [3] }
    error = "expand_v2.size_matches"
"""


def test_a_backend_is_timed_on_the_valid_cases_that_it_passes(oarlock, backend, write, tmp_path):
    port, table = backend("if shape == [2]: return x"), write("model.toml", TABLE)
    run = oarlock("bench", port, "--cases", table)
    assert (run.status, "is not timed on expand_v2/wrong: wrong-result" in run.out) == (1, True)
    (race,) = read_races(tmp_path / ".benchmarks/latest.json")
    assert (race.workload, len(race.timings)) == ("$x^$ slow", 2)
    assert "expand_v2/$x^$ slow" in run.out
    assert oarlock("bench", port, "--cases", table, "-k", "wrong").status == 2
    assert oarlock("bench", "--cases", table).status == 2


def test_the_histogram_is_drawn(python, tmp_path):
    python(
        "-m", "oarlock_conformance", "bench", "numpy", *SMALL, "--benchmark-histogram", check=True
    )
    assert [*tmp_path.glob("*.svg")]


def test_the_page_takes_each_row_from_the_run_with_the_least_lead(stored, tmp_path):
    other = stored_run(
        tmp_path / "other.json",
        ("tile", "[1]", {"ours": 1, "peer": 9}),
        ("tile", "[2]", {"ours": 2, "peer": 9}),
    )
    shutil.copy(DOCS.parent / "README.md", tmp_path)
    speed_page.main([stored, other], shutil.copytree(DOCS, tmp_path / "docs"))
    pages = [page.read_text("utf-8") for page in tmp_path.glob("docs/speed/*.md")]
    assert {
        "| tile | 1.50x | 1.50x | **0.50x** |",
        "|  | [2] | 2 s | peer | 4.50x |",
        "| reshape | [1] | 3 s | 1.50x |",
    } <= set("".join(pages).splitlines())
