import runpy
import shutil
from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from oarlock_conformance.cli import main

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.mark.parametrize(
    ("name", "ending"),
    [
        ("mixture_of_experts.py", "equal to the dense layer: True\n"),
        ("beam_search.py", "equal to the hypotheses carried in full: True\n"),
    ],
)
def test_example_equals_the_plain_computation(name, ending, python):
    assert python(EXAMPLES / name, check=True).stdout.endswith(ending)


def test_ngrams_equal_a_plain_count(tmp_path, python):
    example, file = runpy.run_path(EXAMPLES / "parquet_ngrams.py"), tmp_path / "ids.parquet"
    example["write_sample"](file, 3000)
    expected = Counter(
        (a + b * 1_000_003 + c * 1_000_003**2) % 4096
        for ids in pq.read_table(file)["ids"].to_pylist()
        for a, b, c in zip(ids, ids[1:], ids[2:])
    )
    assert example["ngram_counts"](file, "ids").tolist() == [expected[i] for i in range(4096)]
    assert python(EXAMPLES / "parquet_ngrams.py", file, "ids").stdout.startswith(
        f"{expected.total()} 3-grams"
    )
    assert "3-grams" in python(EXAMPLES / "parquet_ngrams.py", check=True).stdout


def test_ngrams_hold_a_small_part_of_the_file(tmp_path, python):
    file = tmp_path / "ids.parquet"
    runpy.run_path(EXAMPLES / "parquet_ngrams.py")["write_sample"](file, 400_000)
    code = f"""
import runpy, tracemalloc, pyarrow
count = runpy.run_path({str(EXAMPLES / "parquet_ngrams.py")!r})["ngram_counts"]
tracemalloc.start()
count({str(file)!r}, "ids")
print(tracemalloc.get_traced_memory()[1] + pyarrow.default_memory_pool().max_memory())
"""
    assert int(python("-c", code, check=True).stdout) < pq.read_table(file).nbytes / 5


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_javascript_backend_conforms(capsys, monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    assert main(["check", "--command", "node gather_tree_backend.js", "--op", "gather_tree"]) == 0
    assert " passed, 0 failed" in capsys.readouterr().out
