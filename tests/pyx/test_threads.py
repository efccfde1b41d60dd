import ctypes
import os
import platform
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import oarlock
from oarlock._core.cpus import cpus_allowed
from oarlock_conformance.bench.contenders import function_of
from oarlock_conformance.bench.workloads import WORKLOADS
from oarlock_conformance.worker.wire import arrays_in

linux_only = pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")


@pytest.fixture(autouse=True)
def default_threads():
    yield
    oarlock.set_num_threads(None)


@pytest.mark.parametrize("workload", WORKLOADS, ids=lambda each: f"{each.op} {each.name}")
def test_results_do_not_depend_on_the_thread_count(workload):
    args = workload.args()
    if workload.op == "expand_v2_grad":  # sums that round, so that their order would show
        grad = args["out_grad"]
        grad[...] = np.random.default_rng(0).random(grad.shape, "float32")
    results = set()
    for threads in (1, 2, 7):
        oarlock.set_num_threads(threads)
        result = function_of(oarlock, workload.op)(**args)
        results.add(b"".join(array.tobytes() for array in arrays_in(result)))
    assert len(results) == 1


@pytest.mark.parametrize("threads", [1, 2, 7])
def test_the_first_bad_parent_is_reported_at_any_thread_count(threads):
    oarlock.set_num_threads(threads)
    parents = np.zeros((100, 400, 8), "int64")
    parents[99, 399, 0], parents[1, 150, 0], parents[50, 151, 0] = -1, 8, -1
    with pytest.raises(oarlock.InvalidArgumentError, match=r"parents\[1, 150, 0\] is 8"):
        oarlock.gather_tree(parents, parents)


def test_many_python_threads_at_once():
    def is_right(n):
        x = np.arange(n, n + 1000)[:, None]
        return all((oarlock.expand_v2(x, [1000, 300]) == x).all() for _ in range(10))

    oarlock.set_num_threads(3)
    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(is_right, range(32)))


@linux_only
def test_a_helper_falls_asleep_and_is_woken_again(python):
    """No result shows this, since the caller does the share of a helper that stays away."""
    code = r"""
import os, re, time, oarlock
oarlock.set_num_threads(2)
others = {*os.listdir("/proc/self/task")}
oarlock.expand_v2([3], [2**20])
(helper,) = {*os.listdir("/proc/self/task")} - others
def sleeps():
    return int(re.search(r"\nvoluntary_ctxt_switches:\s*(\d+)", status())[1])
def status():
    return open(f"/proc/self/task/{helper}/status").read()
for _ in range(3):
    while "sleeping" not in status():
        time.sleep(0.001)
    before = sleeps()
    while sleeps() < before + 2:
        assert oarlock.expand_v2([3], [2**20]).sum() == 3 * 2**20
        time.sleep(0.001)
"""
    python("-c", code, timeout=120, check=True)


@pytest.mark.skipif(platform.machine() != "x86_64" or sys.platform != "linux", reason="sets MXCSR")
@pytest.mark.parametrize(
    ("bits", "pair", "usual", "changed"),
    [(0x8040, [1e-40, 0], 1e-40, 0), (0x4000, [1, 1e-10], 1, 1 + 2**-23)],
    ids=["flush-to-zero", "round-up"],
)
def test_helpers_take_on_the_callers_floating_point_mode(bits, pair, usual, changed):
    grad, x = np.tile(np.float32(pair), (2**19, 1)), np.zeros((2**19, 1), "float32")
    libm, original = ctypes.CDLL("libm.so.6"), (ctypes.c_uint32 * 8)()
    libm.fegetenv(original)
    altered = (ctypes.c_uint32 * 8)(*original[:7], original[7] | bits)  # the last word is MXCSR
    oarlock.set_num_threads(3)
    for mode, expected in [(original, usual), (altered, changed), (original, usual)]:
        for _ in range(30):  # a helper that comes late is left out of a call
            libm.fesetenv(mode)
            try:
                result = oarlock.expand_v2_grad(x, grad)
            finally:
                libm.fesetenv(original)
            assert (result == np.float32(expected)).all()


def test_the_gil_is_released(python):
    code = """
import sys, threading, numpy as np, oarlock
sys.setswitchinterval(1000)  # so that only a release lets the other thread in
oarlock.set_num_threads(1)
x, out, go, seen = np.ones(1), np.empty(2**23), threading.Event(), []
threading.Thread(target=lambda: go.wait() and seen.append(1)).start()
go.set()
for _ in range(500):
    if not seen:
        oarlock.expand_v2(x, out.shape, out=out)
print(seen)
"""
    assert python("-c", code, timeout=120).stdout == "[1]\n"


@linux_only
def test_a_forked_child_gets_its_own_helpers(python):
    code = """
import os, threading, oarlock
oarlock.set_num_threads(3)
def work():
    return oarlock.expand_v2([1], [2**20]).sum() == 2**20
threading.Thread(target=lambda: [work() for _ in range(200)]).start()  # fork in mid-call
for _ in range(10):
    if (pid := os.fork()) == 0:
        os._exit(0 if work() and len(os.listdir("/proc/self/task")) == 3 else 1)
    print(os.waitpid(pid, 0)[1], end="")
"""
    assert python("-c", code, timeout=120).stdout == "0" * 10


@linux_only
def test_the_default_follows_the_cpu_affinity():
    def narrowed():
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        seen.append(oarlock.get_num_threads())

    oarlock.set_num_threads(None)
    seen = [oarlock.get_num_threads()]
    thread = threading.Thread(target=narrowed)
    thread.start()
    thread.join()
    assert seen == [min(len(os.sched_getaffinity(0)), cpus_allowed(), 64), 1]


@pytest.mark.parametrize(
    ("count", "error"), [(0, ValueError), (65, ValueError), (2.0, TypeError), (True, TypeError)]
)
def test_bad_thread_counts(count, error):
    with pytest.raises(error):
        oarlock.set_num_threads(count)


@pytest.mark.parametrize(
    ("value", "shown"), [("3", "3\n"), ("0", "OARLOCK_NUM_THREADS"), ("all", "OARLOCK_NUM_THREADS")]
)
def test_the_environment_sets_the_count(value, shown, python):
    code = "import oarlock; print(oarlock.get_num_threads())"
    run = python("-c", code, env=os.environ | {"OARLOCK_NUM_THREADS": value})
    assert shown in run.stdout + run.stderr
