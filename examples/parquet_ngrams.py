"""Hashed n-gram counts from a Parquet column of token ids, one batch in memory at a time.

python examples/parquet_ngrams.py [FILE COLUMN]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

import oarlock

N, BUCKETS, BATCH, PAD = 3, 4096, 1024, -1


def ngram_counts(path: Path, column: str) -> NDArray[np.int64]:
    counts = np.zeros(BUCKETS, np.int64)
    # Without these options the reader holds a whole row group, however large.
    with pq.ParquetFile(path, buffer_size=2**16, pre_buffer=False) as file:
        for batch in file.iter_batches(BATCH, columns=[column]):
            documents = oarlock.LoDTensor.from_arrow(batch[column])
            windows = oarlock.sequence_enumerate(documents, N, PAD).data
            whole = windows[windows[:, -1] != PAD]
            counts += oarlock.number_count(whole @ 1_000_003 ** np.arange(N) % BUCKETS, BUCKETS)
    return counts


def write_sample(path: Path, documents: int) -> None:
    rng = np.random.default_rng(0)
    lengths = rng.integers(0, 40, documents)
    batch = oarlock.LoDTensor.from_lengths(rng.zipf(1.5, lengths.sum()) % 30_000, lengths)
    pq.write_table(pa.table({"ids": batch.to_arrow()}), path)


if __name__ == "__main__":
    if sys.argv[1:]:
        counts = ngram_counts(Path(sys.argv[1]), sys.argv[2])
    else:
        with tempfile.TemporaryDirectory() as folder:
            write_sample(Path(folder, "sample.parquet"), 10_000)
            counts = ngram_counts(Path(folder, "sample.parquet"), "ids")
    print(f"{counts.sum()} {N}-grams; the fullest of {BUCKETS} buckets holds {counts.max()}")
