"""The reuse of large results' memory."""

import ctypes
import os
import pickle
import sys
import textwrap
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import oarlock
from oarlock._core.blocks import force_reuse

MB = 2**20
HEADER = 2048
SANITIZED = hasattr(ctypes.CDLL(None), "__asan_init")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
maps_freely = pytest.mark.skipif(SANITIZED, reason="the sanitizer maps and holds memory too")

PRELUDE = f"""
import os, re, resource, numpy as np, oarlock
oarlock.set_num_threads(1)
def large(mb=40, value=1):
    return oarlock.expand_v2(np.full(1, value, "uint8"), [mb * {MB} - {HEADER}])
def megabytes(field, file="status"):
    return int(re.search(field + r":\\s*(\\d+)", open("/proc/self/" + file).read())[1]) >> 10
start = megabytes("VmSize")
def kept():
    return megabytes("VmSize") - start
"""


@pytest.fixture
def printed(python):
    """The numbers that some code prints in a new process, which has no blocks yet."""

    def printed(code, **environment):
        code = PRELUDE + textwrap.dedent(code)
        run = python("-c", code, env=os.environ | environment, timeout=120)
        assert (run.returncode, run.stderr) == (0, "")
        return [*map(int, run.stdout.split())]

    return printed


def large(value, size=40 * MB):
    return oarlock.expand_v2(np.full(1, value, "uint8"), [size])


def address(array):
    return array.ctypes.data


def handler_name(*array):
    return (np._core if hasattr(np, "trapezoid") else np.core).multiarray.get_handler_name(*array)


def test_a_dropped_result_lends_its_memory_to_the_next():
    first = address(large(1))
    elsewhere = np.ones(40 * MB, "uint8")  # would take the place of a block that was unmapped
    assert address(large(2, 40 * MB - 1000)) == first != address(elsewhere)


def test_a_result_is_an_ordinary_array():
    result = large(7)
    assert (type(result), result.base, result.flags.owndata) == (np.ndarray, None, True)
    for protocol in (4, 5):
        assert np.array_equal(pickle.loads(pickle.dumps(result, protocol)), result)


@pytest.mark.parametrize("size", [0, 10, 40 * MB - 10, 40 * MB + 10, 44 * MB, 90 * MB])
def test_resizing_keeps_the_items_and_adds_zeros(size):
    dropped = [large(9, length) for length in (40 * MB + 10, 44 * MB, 90 * MB)]
    del dropped
    result = large(7)
    result.resize(size, refcheck=False)
    assert (result[: 40 * MB] == 7).all()
    assert not result[40 * MB :].any()


def test_tracemalloc_sees_a_result_come_and_go():
    large(0)
    tracemalloc.start()
    try:
        result = large(1)
        held = tracemalloc.get_traced_memory()[0]
        del result
        left = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert (held // MB, left // MB) == (40, 0)


@pytest.mark.parametrize("view", [lambda x: x[5::3], memoryview, np.from_dlpack])
def test_a_live_view_is_never_written_again(view):
    held = view(large(1))
    for value in (2, 3):
        large(value)
    assert (np.asarray(held) == 1).all()


def test_forcing_reuse_gives_even_a_tiny_result_a_block():
    """The tables rely on it, to show that no kernel leaves a byte of its result unwritten."""
    force_reuse(True)
    try:
        assert handler_name(large(1, 3)) == "oarlock"
    finally:
        force_reuse(False)
    assert handler_name(large(1, 3)) == "default_allocator"


def test_a_refusal_holds_no_half_written_result():
    large(0xEE)
    index = np.zeros(40, int)
    index[-1] = 1
    with pytest.raises(oarlock.OutOfRangeError) as caught:
        oarlock.gather(np.zeros((1, MB), "uint8"), index)
    held, traceback = [*caught.value.args, *vars(caught.value).values()], caught.tb.tb_next
    while traceback:
        held += traceback.tb_frame.f_locals.values()
        traceback = traceback.tb_next
    assert not [each for each in held if isinstance(each, np.ndarray)]


def test_other_arrays_keep_numpys_allocator():
    result = large(1)
    with pytest.raises(MemoryError):
        large(1, 2**61)
    assert handler_name(result) == "oarlock"
    assert handler_name() == handler_name(result.copy()) == "default_allocator"


@linux_only
def test_a_users_own_allocator_is_respected(printed):
    code = """
    import ctypes
    api, capsule = ctypes.pythonapi, ctypes.py_object
    api.PyCapsule_GetPointer.restype, api.PyCapsule_New.restype = ctypes.c_void_p, capsule
    multiarray = (np._core if hasattr(np, "trapezoid") else np.core).multiarray
    table = api.PyCapsule_GetPointer(capsule(multiarray._ARRAY_API), None)
    set_handler, get_handler = ctypes.cast(table, ctypes.POINTER(ctypes.c_void_p))[304:306]
    name = b"mem_handler"
    default = api.PyCapsule_GetPointer(capsule(ctypes.PYFUNCTYPE(capsule)(get_handler)()), name)
    own = ctypes.create_string_buffer(ctypes.string_at(default, 168))
    own.value = b"own"
    ctypes.PYFUNCTYPE(capsule, capsule)(set_handler)(api.PyCapsule_New(own, name, None))
    print(int(multiarray.get_handler_name(large()) == multiarray.get_handler_name() == "own"))
    os.sys.stdout.flush()
    os._exit(0)  # before the handler is freed
    """
    assert printed(code) == [1]


def test_python_threads_never_share_a_block():
    def is_right(value):
        results = [large(value, 3000 + 500 * (turn % 9)) for turn in range(12)]
        return all((result == value).all() for result in results)

    force_reuse(True)
    try:
        with ThreadPoolExecutor(8) as pool:
            assert all(pool.map(is_right, [*range(256)] * 2))
    finally:
        force_reuse(False)


@linux_only
def test_a_fork_shares_neither_kept_blocks_nor_live_ones(printed):
    code = """
    import threading, warnings
    warnings.simplefilter("ignore")  # of a fork beside a thread
    live = large(value=1)
    threading.Thread(target=lambda: [large().size for _ in range(100)]).start()
    for _ in range(5):
        large()
        if (pid := os.fork()) == 0:
            del live
            results = [large(value=value) for value in (2, 3, 4)]
            os._exit(any((result != value).any() for value, result in enumerate(results, 2)))
        mine = large(value=5)
        print(os.waitpid(pid, 0)[1], live.max(), mine.min())
    """
    assert printed(code) == [0, 1, 5] * 5


@linux_only
@maps_freely
@pytest.mark.parametrize(
    ("setting", "sizes", "expected"),
    [
        ("", [40] * 14, 12 * 40),
        ("", [200] * 3, 2 * 200),
        ("", [40, 514], 40),
        ("100", [40] * 3, 2 * 40),
        (" 600 ", [514], 514),
        ("0", [40], 0),
    ],
)
def test_the_bound_on_what_is_kept(setting, sizes, expected, printed):
    (kept,) = printed(f"[*map(large, {sizes})]; print(kept())", OARLOCK_KEEP_MB=setting)
    assert expected <= kept < expected + 16


@linux_only
@maps_freely
def test_the_pieces_of_a_split_are_kept_up_to_a_count(printed):
    code = """
    x = np.broadcast_to(np.uint8(1), 24 << 20)
    for count in (1, 6):
        [oarlock.split(x[:-16 * 2048], 16) for _ in range(count)]
        print(kept() // 8)
    """
    assert printed(code) == [24 // 8, 4 * 24 // 8]  # 64 blocks


@linux_only
@maps_freely
def test_a_chain_of_calls_and_a_growing_result_take_few_new_pages(printed):
    code = """
    def faults(sizes):
        before = resource.getrusage(0).ru_minflt
        for size in sizes:
            [oarlock.expand_v2(np.ones(1, "uint8"), [size]) for _ in range(3)]
        return resource.getrusage(0).ru_minflt - before
    print(faults([1 << 20]), faults([1 << 20] * 50), faults(range(1 << 20, 9 << 17, 2000)))
    """
    first, repeated, growing = printed(code)
    assert max(repeated, growing) < 2 * first


def test_a_large_result_starts_on_a_cache_line():
    held = [large(1, size) for size in range(256 << 10, 3 * MB, 300_001)]
    assert {address(each) % 64 for each in held} == {0}


@pytest.mark.skipif(SANITIZED, reason="the sanitizer maps memory of its own")
@linux_only
@pytest.mark.parametrize("is_capped", [False, True])
def test_pieces_take_little_more_address_space_than_their_size(is_capped, printed):
    code = f"""
    x, before = np.ones(4 << 20, "uint8"), megabytes("VmSize")
    oarlock.set_num_threads(1)
    if {is_capped}:
        resource.setrlimit(resource.RLIMIT_AS, [(before + 220) << 20] * 2)
    held = [oarlock.split(x, 16) for _ in range(50)]
    print(megabytes("VmSize") - before)
    """
    assert 200 <= printed(code)[0] <= 230


@pytest.mark.parametrize("setting", ["-1", "1.5", "1GB", "off"])
def test_a_bad_bound_is_named(setting, python):
    run = python("-c", "import oarlock", env=os.environ | {"OARLOCK_KEEP_MB": setting})
    assert f"OARLOCK_KEEP_MB is {setting!r}, but must be a whole number" in run.stderr


@linux_only
def test_the_system_may_take_a_kept_block(printed):
    code = f"""
    import ctypes
    where = large(100, 1).ctypes.data - {HEADER}
    print(megabytes("LazyFree", "smaps_rollup"))
    before = megabytes("VmRSS")
    MADV_PAGEOUT = 21  # what the system does when it is short of memory
    assert not ctypes.CDLL(None).madvise(ctypes.c_void_p(where), 100 << 20, MADV_PAGEOUT)
    print(before - megabytes("VmRSS"))
    again = large(100, 2)
    print(again.ctypes.data - {HEADER} - where, again.min())
    """
    offered, taken, moved, least = printed(code)
    assert min(offered, taken) > 80
    assert (moved, least) == (0, 2)


@linux_only
def test_only_the_newest_32_mb_are_held_back_from_the_system(printed):
    code = f"""
    x = np.broadcast_to(np.uint8(1), (20 << 20) - 2 * {HEADER})
    for count in (1, 5):
        [oarlock.split(x, 2) for _ in range(count)]
        print(megabytes("LazyFree", "smaps_rollup"))
    """
    none, seven_of_ten = printed(code)
    assert none == 0
    assert 6 * 8 < seven_of_ten <= 7 * 8  # a block's last 2 MB are never offered


@linux_only
@maps_freely
@pytest.mark.parametrize("limit", ["RLIMIT_AS", "RLIMIT_DATA"])
@pytest.mark.parametrize("call", ["large(250)", "large(10), np.ones(250 << 20, 'uint8')"])
def test_kept_blocks_are_given_up_under_a_cap(limit, call, printed):
    code = f"""
    used = megabytes("VmSize" if "{limit}" == "RLIMIT_AS" else "VmData")
    large(100), large(150)
    resource.setrlimit(resource.{limit}, [(used + 300) << 20] * 2)
    {call}
    print(kept())
    try:
        large(400)
    except MemoryError:
        print(large(200, 3).min())
    """
    kept, value = printed(code)
    assert (kept < 16, value) == (True, 3)


@pytest.mark.skipif(not SANITIZED, reason="needs the sanitized build")
@pytest.mark.parametrize("place", ["start + result.size", "start - 1", "(result := 0) + start"])
def test_the_sanitizer_sees_the_edges_of_a_block(place, python):
    code = "import ctypes; large(); result = large()[:]; start = result.ctypes.data; "
    run = python("-c", f"{PRELUDE}{code}ctypes.memset({place}, 0, 1)")
    assert "ERROR: AddressSanitizer" in run.stderr
