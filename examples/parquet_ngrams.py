"""Features of each document in a Parquet column of token ids, one batch in memory at a time.

python examples/parquet_ngrams.py [FILE COLUMN]
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

import oarlock

STOP_TOKENS, N, HASHES, BATCH = [1, 2, 3], 2, 2, 1024
TABLE = np.random.default_rng(0).normal(size=(4096, 8)).astype(np.float32)  # a model would learn it


def features_of(documents: oarlock.LoDTensor) -> NDArray[np.float32]:
    """For each document and hash, the sum of its n-grams' embeddings."""
    words = oarlock.sequence_erase(documents.astype(np.int64), STOP_TOKENS)
    buckets, (offsets,) = oarlock.hash(oarlock.sequence_enumerate(words, N), HASHES, len(TABLE))
    rows = oarlock.embedding(buckets[..., 0], TABLE)
    # sequence_pool refuses more sequences than rows, so empty documents stay out of it.
    features = np.zeros((len(offsets) - 1, *rows.shape[1:]), np.float32)
    features[np.diff(offsets) > 0] = oarlock.sequence_pool((rows, [np.unique(offsets)]), "SUM")
    return features


def feature_batches(path: Path, column: str) -> Iterator[NDArray[np.float32]]:
    # Without these options the reader holds a whole row group, however large.
    with pq.ParquetFile(path, buffer_size=2**16, pre_buffer=False) as file:
        for batch in file.iter_batches(BATCH, columns=[column]):
            yield features_of(oarlock.LoDTensor.from_arrow(batch[column]))


def write_sample(path: Path, documents: int) -> None:
    rng = np.random.default_rng(0)
    lengths = rng.integers(0, 40, documents)
    batch = oarlock.LoDTensor.from_lengths(rng.zipf(1.2, lengths.sum()) % 30_000, lengths)
    pq.write_table(pa.table({"ids": batch.astype(np.uint16).to_arrow()}), path)


def summary(path: Path, column: str) -> str:
    count, total = 0, 0.0
    for features in feature_batches(path, column):
        count, total = count + len(features), total + features.sum(dtype=float)
    return f"{count} documents, whose features add up to {total:.2f}"


if __name__ == "__main__":
    if sys.argv[1:]:
        print(summary(Path(sys.argv[1]), sys.argv[2]))
    else:
        with tempfile.TemporaryDirectory() as folder:
            write_sample(Path(folder, "sample.parquet"), 10_000)
            print(summary(Path(folder, "sample.parquet"), "ids"))
