"""The default number of threads, and the limits that others set on it."""

import math
import os

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import oarlock
from oarlock._core.cpus import cpus_allowed

V1_QUOTA, V1_PERIOD = "cpu.cfs_quota_us", "cpu.cfs_period_us"
SHOW_COUNT = "import oarlock; oarlock.set_num_threads(None); print(oarlock.get_num_threads())"


@pytest.fixture(autouse=True)
def no_variables(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.delenv("OARLOCK_NUM_THREADS", raising=False)


@pytest.mark.parametrize(
    ("memberships", "files", "expected"),
    [
        ("0::/", {"cpu.max": "200000 100000"}, 2),
        ("0::/", {"cpu.max": "250000 100000"}, 3),
        ("0::/", {"cpu.max": "1000 100000"}, 1),
        ("0::/", {"cpu.max": "max 100000"}, math.inf),
        ("0::/", {}, math.inf),
        ("0::/a/b:c", {"a/cpu.max": "300000 100000", "a/b:c/cpu.max": "max 100000"}, 3),
        ("0::/a/b", {"a/cpu.max": "800000 100000", "a/b/cpu.max": "200000 50000"}, 4),
        ("0::/a", {"b/cpu.max": "100000 100000"}, math.inf),
        # A container's own group is mounted as the root, though the host's name for it shows.
        ("3:cpu,cpuacct:/docker/f00", {f"cpu/{V1_QUOTA}": "400", f"cpu/{V1_PERIOD}": "100"}, 4),
        ("3:cpu:/\n0::/", {f"cpu/{V1_QUOTA}": "-1", f"cpu/{V1_PERIOD}": "100000"}, math.inf),
        ("3:cpuset:/", {f"cpu/{V1_QUOTA}": "400", f"cpu/{V1_PERIOD}": "100"}, math.inf),
    ],
)
def test_the_cpu_quota_is_the_least_of_a_group_and_its_ancestors(
    memberships, files, expected, tmp_path
):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": memberships}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert cpus_allowed(tmp_path) == expected


@pytest.mark.parametrize(
    ("value", "expected"),
    [("3", 3), (" 4 ", 4), ("4,2", 4), *[(bad, math.inf) for bad in ("", "0", "-1", "all", "2.5")]],
)
def test_omp_num_threads_is_read_as_openmp_does(value, expected, tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", value)
    assert cpus_allowed(tmp_path) == expected


@pytest.mark.parametrize(
    ("variables", "expected"),
    [({"OMP_NUM_THREADS": "1"}, 1), ({"OMP_NUM_THREADS": "1", "OARLOCK_NUM_THREADS": "5"}, 5)],
)
def test_our_variable_outranks_openmps(variables, expected, python):
    assert python("-c", SHOW_COUNT, env=os.environ | variables).stdout == f"{expected}\n"


@pytest.mark.parametrize("chosen", [None, 7])
def test_threadpoolctl_lists_and_limits_the_threads(chosen):
    oarlock.set_num_threads(chosen)
    try:
        before = oarlock.get_num_threads()
        (ours,) = [pool for pool in threadpool_info() if pool["user_api"] == "oarlock"]
        assert (ours["num_threads"], ours["version"]) == (before, oarlock.__version__)
        for limits, api, expected in [(1, None, 1), (3, "oarlock", 3), (1, "blas", before)]:
            with threadpool_limits(limits, api):
                assert oarlock.get_num_threads() == expected
            assert oarlock.get_num_threads() == before
    finally:
        oarlock.set_num_threads(None)


def test_threadpoolctl_is_optional(python):
    run = python("-c", f"import sys; sys.modules['threadpoolctl'] = None; {SHOW_COUNT}")
    assert (run.returncode, run.stderr) == (0, "")
