import runpy
import shutil
from itertools import pairwise, product
from pathlib import Path
from struct import pack

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from xxhash import xxh64_intdigest

from oarlock import LoDTensor, gather_tree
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


def test_the_beam_search_needs_its_lengths():
    search = runpy.run_path(EXAMPLES / "beam_search.py")
    ids, parents, lengths, end = (search[name] for name in ("ids", "parents", "lengths", "end"))
    assert len(set(lengths)) > 1
    masked = np.where(np.c_[: len(ids)][..., None] < np.c_[lengths], gather_tree(ids, parents), end)
    assert not np.array_equal(masked.transpose(1, 2, 0), search["carried"])


def test_features_equal_a_plain_computation(tmp_path, python):
    example, file = runpy.run_path(EXAMPLES / "parquet_ngrams.py"), tmp_path / "ids.parquet"
    example["write_sample"](file, 1100)
    expected = np.zeros((1100, 2, 8), np.float32)
    for features, ids in zip(expected, pq.read_table(file)["ids"].to_pylist()):
        words = [token for token in ids if token > 3]
        for pair, seed in product(pairwise([*words, 0]), range(2)):
            features[seed] += example["TABLE"][xxh64_intdigest(pack("<2q", *pair), seed) % 4096]
    assert np.array_equal(np.concatenate([*example["feature_batches"](file, "ids")]), expected)
    summary = f"1100 documents, whose features add up to {expected.sum(dtype=float):.2f}\n"
    assert python(EXAMPLES / "parquet_ngrams.py", file, "ids").stdout == summary
    assert python(EXAMPLES / "parquet_ngrams.py").stdout.startswith("10000 documents")
    for documents in ([], [[1], [], [2]], [[], [9], []]):  # fewer words than documents
        features = example["features_of"](LoDTensor.from_sequences(documents))
        assert features.any((1, 2)).tolist() == [9 in ids for ids in documents]


def test_peak_memory_stays_flat_on_a_file_ten_times_the_size(tmp_path, python):
    """The smaller file already fills the reader's pages, of 1 MB."""
    write_sample = runpy.run_path(EXAMPLES / "parquet_ngrams.py")["write_sample"]
    write_sample(tmp_path / "small", 40_000)
    pq.write_table(pa.concat_tables([pq.read_table(tmp_path / "small")] * 10), tmp_path / "large")
    code = f"""
import runpy, tracemalloc, pyarrow
summary = runpy.run_path({str(EXAMPLES / "parquet_ngrams.py")!r})["summary"]
tracemalloc.start()
for file in ("small", "large"):
    summary(file, "ids")
    print(tracemalloc.get_traced_memory()[1] + pyarrow.default_memory_pool().max_memory())
"""
    small, large = map(int, python("-c", code, check=True).stdout.split())
    assert large < 1.2 * small


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_javascript_backend_conforms(capsys, monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    assert main(["check", "--command", "node gather_tree_backend.js", "--op", "gather_tree"]) == 0
    assert " passed, 0 failed" in capsys.readouterr().out
