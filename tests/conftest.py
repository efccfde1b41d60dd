import gc
import subprocess
import sys
import textwrap

import pytest

import oarlock
import tools.generated  # noqa: F401  (it makes a seed give the same examples in every run)
from oarlock._core.blocks import force_reuse
from oarlock._core.threads import force_paths
from oarlock_conformance.cases.tables import built_in_cases

gc.set_threshold(50_000)  # as the command does

# Every tuned path, forced on inputs of any size.
PATHS = {
    "default": ({}, None),
    "portable": ({"portable": True}, 1),
    "avx2-far": ({"avx2": True, "far": True}, 1),
    "two-threads": ({"split": True}, 2),
    "five-threads-portable-far": ({"portable": True, "split": True, "far": True}, 5),
}


@pytest.hookimpl(tryfirst=True)  # before xdist reads the marks
def pytest_collection_modifyitems(items):
    """Tests of one operator, peer or file run in one process, and share what is slow to make."""
    for item in items:
        params = item.callspec.params if hasattr(item, "callspec") else {}
        keys = ["name", "peer", "environment"] if item.get_closest_marker("peers") else ["op"]
        subject = next((params[key] for key in keys if key in params), item.path.stem)
        item.add_marker(pytest.mark.xdist_group(getattr(subject, "name", subject)))


@pytest.fixture(params=PATHS)
def path(request):
    flags, threads = PATHS[request.param]
    force_paths(**flags)
    force_reuse("far" in flags)  # so results start dirty, and are streamed once a block is reused
    oarlock.set_num_threads(threads)
    yield
    force_paths()
    force_reuse(False)
    oarlock.set_num_threads(None)


@pytest.fixture(scope="session")
def cases():
    built = built_in_cases()
    gc.freeze()  # or every later collection would walk them all
    return built


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        file = tmp_path / name
        file.write_text(textwrap.dedent(text), encoding="utf-8")
        return file

    return write


@pytest.fixture
def python(tmp_path):
    """Runs a new interpreter in a scratch folder."""

    def python(*arguments, **options):
        command = [sys.executable, *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, **options)

    return python
