"""Tensors and columns of the real libraries, as the kernels' inputs."""

import runpy
import subprocess
import textwrap
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest

import oarlock
import oarlock_reference
from tools.peers import ROOT, Peer

pytestmark = pytest.mark.peers

PREAMBLE = """
import re
import ml_dtypes, numpy as np, oarlock, oarlock_reference
from oarlock import LoDTensor

def refused(message, function, *args):
    try:
        function(*args)
    except (oarlock.InvalidArgumentError, oarlock_reference.InvalidArgumentError) as error:
        assert re.search(message, str(error)), error
    else:
        raise AssertionError(f"no refusal: {message}")

def check_tensors(tensor, bfloat16):
    x = np.arange(6).reshape(2, 3)
    for module in (oarlock, oarlock_reference):
        for axis in (tensor(1), tensor([1]), tensor([-1])):
            assert module.concat([x, x], axis).shape == (2, 6)
        for odd in (1.5, True, [1.0], [0, 1]):
            refused("axis is .* one integer", module.concat, [x, x], tensor(odd))
    assert oarlock.reshape(x, tensor([3, 2])).shape == (3, 2)
    assert oarlock.reshape(x, [tensor(3), tensor([2])]).shape == (3, 2)
    assert len(oarlock.split(x, tensor(3), tensor([1]))) == 3
    refused("shape is .* must be a sequence", oarlock.reshape, x, bfloat16)

    for result, expected in [
        (oarlock.concat([bfloat16, bfloat16]), [1.5, -2, 1.5, -2]),
        (oarlock.transpose([bfloat16, bfloat16], [1, 0]), [[1.5, 1.5], [-2, -2]]),
        (oarlock.expand_v2_grad(bfloat16[:1], bfloat16), [-0.5]),
        (LoDTensor.from_sequences([bfloat16, []]).data, [[1.5], [-2]]),
    ]:
        assert (result.dtype, result.astype(float).tolist()) == (ml_dtypes.bfloat16, expected)
    refused("x is bfloat16", oarlock.sequence_pool, (bfloat16, [[0, 2]]), "SUM")
"""


@pytest.fixture
def beside_kernels(tmp_path):
    """Runs code in a peer's environment, which has no Oarlock of its own."""
    for package in (oarlock, oarlock_reference):
        (tmp_path / package.__name__).symlink_to(Path(package.__file__).parent)

    def run(environment, code):
        command = [Peer("", "", environment).python, "-c", PREAMBLE + textwrap.dedent(code)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

    return run


def test_torch_tensors(beside_kernels):
    code = """
    import torch
    check_tensors(torch.tensor, torch.tensor([1.5, 0, -2], requires_grad=True).bfloat16()[::2])

    layer = torch.nn.Embedding(5, 3)
    ids = torch.tensor([4, 0])
    assert oarlock.embedding(ids, layer.weight).tolist() == layer(ids).tolist()
    assert layer.weight.requires_grad
    refused("overlaps", lambda: oarlock.roll(layer.weight, [1], out=layer.weight.detach().numpy()))
    assert oarlock.concat([torch.tensor([1j]).conj()]).tolist() == [-1j]
    narrow = oarlock.concat([torch.tensor([1.5]).to(torch.float8_e4m3fn)])
    assert (narrow.dtype, float(narrow[0])) == (ml_dtypes.float8_e4m3fn, 1.5)
    refused(r"input 1 cannot be read.*cpu\\(\\)", oarlock.concat, [torch.ones(2, device="meta")])
    refused(r"x cannot be read.*to_dense\\(\\)", oarlock.shape, torch.ones(2).to_sparse())
    """
    beside_kernels("current", code)


@pytest.mark.parametrize("environment", ["paddle-2.6", "current"])
def test_paddles_tensors_and_their_lod(environment, beside_kernels):
    code = """
    import paddle
    floats = paddle.to_tensor([1.5, -2], stop_gradient=False)
    bfloat16 = floats.astype("bfloat16")  # held, since get_tensor() does not keep it alive
    check_tensors(paddle.to_tensor, bfloat16)
    assert oarlock.concat([bfloat16.get_tensor()]).dtype == ml_dtypes.bfloat16

    ids = np.arange(1, 6).reshape(5, 1)
    static = paddle.base.create_lod_tensor(ids, [[2, 3]], paddle.CPUPlace())
    eager = paddle.to_tensor(ids)
    refused("x has no LoD", oarlock.sequence_erase, eager, [4])
    eager.get_tensor().set_lod([[0, 2, 5]])
    for x in (static, eager):
        assert oarlock.sequence_erase(x, [4]).to_lists() == [[1, 2], [3, 5]]
        assert oarlock.sequence_enumerate(x, 2).to_lists()[0] == [[1, 2], [2, 0]]
        assert oarlock.hash(x, 1, 9).lod[0].tolist() == [0, 2, 5]
        padded = oarlock.run_op("sequence_pad", {"X": [x], "PadValue": 0})
        assert padded["Length"].tolist() == [2, 3]
    nested = paddle.base.create_lod_tensor(ids / 1, [[2], [2, 3]], paddle.CPUPlace())
    assert oarlock.sequence_pool(nested, "SUM").to_lists() == [[3, 12]]
    assert LoDTensor(nested, nested.lod()).to_lists() == [[[1, 2], [3, 4, 5]]]
    """
    beside_kernels(environment, code)


def test_columns_of_polars_pandas_and_awkward(beside_kernels):
    code = """
    import awkward as ak, pandas as pd, polars as pl, pyarrow as pa

    def columns(lists):
        backed = pd.Series(lists, dtype=pd.ArrowDtype(pa.array(lists).type))
        halves = pl.concat([pl.Series(lists)[:1], pl.Series(lists)[1:]], rechunk=False)
        return pl.Series(lists), halves, pd.Series(lists), backed, backed.array, ak.Array(lists)

    for lists in ([[1, 2], [], [3]], [[0.5], [1.5, 2.5]], [[[1], [2, 3]], [], [[], [4]]]):
        for column in columns(lists):
            assert LoDTensor.from_arrow(column).to_lists() == lists
            assert LoDTensor.from_arrow(column[1:]).to_lists() == lists[1:]
    for column in columns([[1, 2], [], [3]]):
        assert LoDTensor.from_sequences(column).to_lists() == [[1, 2], [], [3]]
    for lists, message in [
        ([[1], None], "sequence 1 is null"),
        ([[1], [], [2, None]], r"sequence 2 holds a null at \\[1\\] "),
        ([[[1]], [[2], None]], r"sequence 1 holds a null at \\[1\\] "),
        ([[[1]], [[2], [None]]], r"sequence 1 holds a null at \\[1\\]\\[0\\] "),
    ]:
        for column in columns(lists):
            refused(message, LoDTensor.from_arrow, column)

    rows = [[[1, 2]], [[3, 4], [5, 6]]]
    for column in (pl.Series(rows, dtype=pl.List(pl.Array(pl.Int64, 2))), ak.to_regular(rows, 2)):
        assert LoDTensor.from_arrow(column).data.shape == (3, 2)
    assert LoDTensor.from_arrow(ak.to_arrow(ak.Array(rows))).to_lists() == rows
    assert LoDTensor.from_arrow(pd.Series([np.uint16([1]), np.uint16([])])).data.dtype == "uint16"
    assert LoDTensor.from_arrow(pd.Series([], dtype=object)).to_lists() == []
    assert pl.Series(LoDTensor.from_sequences(rows).to_arrow()).to_list() == rows
    refused("pass one column", LoDTensor.from_arrow, pl.DataFrame({"ids": [[1]]}))
    refused("cannot read the column", LoDTensor.from_arrow, pd.Series([[1], "a"]))

    holes = pl.Series([[1], [2, None]])
    refused(r"sequence 1 .* null at \\[1\\]", LoDTensor.from_sequences, holes)
    for column in (holes[1], pd.Series([2, None], dtype="Int64"), pl.Series([0.5, None])):
        refused(r"null at \\[1\\]", oarlock.concat, [column])
        refused(r"null at \\[1\\]", LoDTensor.from_lengths, column, [2])
        assert oarlock.concat([column[:1]]).tolist() == [column[0]]
    pairs = pl.Series([[1, 2], [3, None]], dtype=pl.Array(pl.Int64, 2))
    refused(r"null at \\[1, 1\\]", oarlock.concat, [pairs])
    assert oarlock.concat([pairs[:1]]).tolist() == [[1, 2]]
    refused("input 1 cannot be read", oarlock.concat, [ak.Array([1, None])])
    for column in (pl.Series([np.nan]), pd.Series([np.nan])):  # a number, and no null
        assert np.isnan(oarlock.concat([column])).all()
    """
    beside_kernels("current", code)


def test_the_parquet_examples_features_equal_paddles(beside_kernels, tmp_path):
    example, file = runpy.run_path(ROOT / "examples" / "parquet_ngrams.py"), tmp_path / "ids"
    example["write_sample"](file, 3000)
    documents = pq.read_table(file)["ids"].to_pylist()
    np.savez(
        tmp_path / "job.npz",
        ids=[[token] for ids in documents for token in ids],
        lengths=[*map(len, documents)],
        **{name: example[name] for name in ("STOP_TOKENS", "N", "HASHES", "TABLE")},
    )
    code = """
    import paddle
    job, ops = np.load("job.npz"), paddle._legacy_C_ops
    x, table = paddle.to_tensor(job["ids"]), paddle.to_tensor(job["TABLE"])
    x.get_tensor().set_recursive_sequence_lengths([job["lengths"].tolist()])
    x = ops.sequence_erase(x, "tokens", job["STOP_TOKENS"].tolist())
    x = ops.sequence_enumerate(x, "win_size", job["N"].item(), "pad_value", 0)
    x = ops.hash(x, "num_hash", job["HASHES"].item(), "mod_by", len(table))
    x, _ = ops.sequence_pool(paddle.nn.functional.embedding(x, table), "pooltype", "SUM")
    np.save("features.npy", x.numpy()[:, :, 0])
    """
    beside_kernels("paddle-2.6", code)
    ours = np.concatenate([*example["feature_batches"](file, "ids")])
    assert ours.shape == (3000, 2, 8)
    assert np.array_equal(ours, np.load(tmp_path / "features.npy"))


@pytest.mark.parametrize(
    "holder",
    [
        'pd.DataFrame({"a": [1, 2], "b": pd.array(big, "Int64")})',
        'pd.DataFrame({"a": [1, 2], "b": pd.array(big, "int64[pyarrow]")})',
        'pl.DataFrame({"a": [1, 2], "b": big})',
        'pl.DataFrame({"a": [1, 2], "b": big}).to_arrow()',
        "[[1, 2], pl.Series(big)]",
        '(np.array([1, 2]), pd.Series(big, dtype="Int64"))',
    ],
)
def test_a_null_in_a_frame_or_a_list_of_columns(holder, beside_kernels):
    code = f"""
    import pandas as pd, polars as pl
    big = [2**60 + 1, None]
    refused(r"x holds a null at .1, 1.", oarlock.flatten, {holder})
    big = [2**60 + 1, 3]
    assert sorted(oarlock.flatten({holder}).tolist()) == [1, 2, 3, 2**60 + 1]
    """
    beside_kernels("current", code)


def test_a_nan_in_a_pandas_array_is_a_number_and_uint16_is_not_bfloat16(beside_kernels):
    code = """
    import paddle, pandas as pd
    assert str(oarlock.flatten(pd.Series([1.0, np.nan]).array).tolist()) == "[1.0, nan]"
    refused("which no float equals", oarlock.flatten, pd.DataFrame({"a": [2**60 + 1], "b": [0.5]}))
    result = oarlock.flatten(paddle.from_dlpack(np.array([1, 65535], "uint16")))
    assert (result.dtype, result.tolist()) == (np.uint16, [1, 65535])
    """
    beside_kernels("current", code)
