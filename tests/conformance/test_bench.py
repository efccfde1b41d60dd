"""That the benchmark runs and checks. No test asserts a speed."""

import json

import pytest

from oarlock_conformance.bench.ratios import Race, Timing, read_races

SMALL = "--op", "expand_v2", "-k", "[4,1,16]", "--threads", "1"


def test_a_backend_is_raced_charted_and_compared(oarlock, backend, tmp_path):
    run = oarlock("bench", "numpy", backend(), *SMALL)
    assert (run.status, "geometric mean" in run.out, "my port.py" in run.out) == (0, True, True)
    (race,) = read_races(tmp_path / ".benchmarks/latest.json")
    assert {each.role for each in race.timings} == {"ours", "own", "peer", "reference"}
    assert (tmp_path / ".benchmarks/latest.png").read_bytes().startswith(b"\x89PNG")


def test_saved_runs_compare(python):
    command = "-m", "oarlock_conformance", "bench", "numpy", *SMALL
    python(*command, check=True)
    assert "(0001_oarlock)" in python(*command, "--benchmark-compare", check=True).stdout


def test_a_wrong_result_is_not_timed(oarlock, backend, tmp_path):
    assert oarlock("bench", "numpy", backend("return x"), *SMALL).status == 1
    timed = json.loads((tmp_path / ".benchmarks/latest.json").read_bytes())["benchmarks"]
    assert "own" not in [each["extra_info"]["role"] for each in timed]


@pytest.mark.parametrize("arguments", [["-k", "nothing"], ["nowhere.py"], ["--chart", "c.doc"]])
def test_wrong_calls(arguments, oarlock):
    assert oarlock("bench", *arguments).status == 2


def race_of(op, ours, **others):
    timings = [Timing(role, role.replace("_", " "), time) for role, time in others.items()]
    return Race(op, "[1]", 1, [Timing("oarlock", "ours", ours), *timings])


def test_the_rival_is_the_fastest_peer_even_if_it_recycles():
    race = race_of("op", 4, peer=6, recycling_peer=2, own=1, reference=1)
    assert (race.rival.role, race.speed_up) == ("recycling peer", 0.5)
