"""Damaged input gives our parsers' own clear error, within a cap on time and memory."""

import json
import re
import signal
import tracemalloc
from contextlib import contextmanager, suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from oarlock_conformance.cases.tables import load_cases
from oarlock_conformance.describe import describe
from oarlock_conformance.files import UsageError
from oarlock_conformance.ops import table_of
from oarlock_conformance.run.known_file import read_known
from oarlock_conformance.run.protocol import ProtocolError, read_greeting, read_reply
from oarlock_reference.catalogue import OPERATORS

ROWS = [
    f'format = 1\nop = "{op}"\n[[case]]{row}'
    for op in OPERATORS
    for row in table_of(op).read_text("utf-8").split("[[case]]")[1:]
    if not re.search(r"\d{4}.*reference", row, re.DOTALL)  # those take long when intact
]
KNOWN = """format = 1
[[known]]
op = "concat"
verdict = "unsupported"
reason = "r"
[[known]]
cases = ["a/b"]
verdict = ["crash", "pass"]
reason = "r"
"""
TENSOR = {"dtype": "int16", "shape": [2, 1], "hex": "01000200", "layout": "strided"}
LINES = [
    json.dumps(
        {"id": 1, "status": "result", "value": {"map": {"a": {"tuple": [TENSOR, [{"int": "9"}]]}}}}
    ),
    json.dumps({"protocol": 1, "name": "n", "operators": ["concat"], "versions": {"a": "1"}}),
]
TOKEN = re.compile(r'"[^"\n]*"|-?[\w.]+|\[[^\[\]\n]*\]|\S')
REPLACEMENTS = [
    *(
        "",
        "0",
        "-1",
        "1.5",
        "true",
        "null",
        "nan",
        '""',
        '"x"',
        '"reference"',
        "[]",
        "[[]]",
        "{}",
        "[{}]",
    ),
    *(
        "99999999999",
        "9" * 30,
        "9" * 5000,
        "1e999",
        "2026-01-01",
        "[" * 2000,
        "\x00",
        "\udcff",
        "\n",
    ),
]
seeded = settings(
    max_examples=1500,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)


@st.composite
def damaged(draw, texts):
    text = draw(st.sampled_from(texts))
    for _ in range(draw(st.integers(1, 2))):
        tokens = [*TOKEN.finditer(text)]
        token = draw(st.sampled_from(tokens))
        new = draw(st.sampled_from(REPLACEMENTS) | st.sampled_from(tokens).map(lambda t: t[0]))
        text = text[: token.start()] + new + text[token.end() :]
    return text.encode(errors="surrogateescape")


@contextmanager
def capped():
    signal.signal(signal.SIGALRM, lambda *_: pytest.fail("the parser hangs"))
    signal.alarm(60)
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < 200 * 2**20
    finally:
        signal.alarm(0)
        tracemalloc.stop()


def error_from(read, path, content):
    path.write_bytes(content)
    try:
        with capped():
            read(path)
    except UsageError as error:
        return str(error)
    return None


@seeded
@given(damaged(ROWS))
def test_case_loader(tmp_path, content):
    error = error_from(lambda path: load_cases([path]), tmp_path / "t.toml", content)
    assert error is None or error.startswith(f"{tmp_path / 't.toml'}: ")


@settings(seeded, max_examples=500)
@given(damaged([KNOWN]))
def test_known_failure_reader(tmp_path, content):
    error = error_from(read_known, tmp_path / "k.toml", content)
    assert error is None or error.startswith(f"{tmp_path / 'k.toml'}: ")


@seeded
@given(damaged(LINES))
def test_protocol_reader(line):
    with capped():
        with suppress(ProtocolError):
            assert read_greeting(line).protocol == 1
        with suppress(ProtocolError):
            assert describe(read_reply(line, 1).value)


@pytest.mark.parametrize(
    "value", [b"[" * 900 + b"]" * 900, b"[" + b"[]," * 3_000_000 + b"0]"], ids=["deep", "wide"]
)
def test_a_reply_that_would_swell_is_refused(value):
    with capped(), pytest.raises(ProtocolError, match="more than"):
        read_reply(b'{"id": 1, "status": "result", "value": %s}' % value, 1)
