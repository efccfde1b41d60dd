"""Paddle's operators on ragged batches."""

from __future__ import annotations

from typing import Any

from paddle import _legacy_C_ops

from oarlock_conformance.adapters.paddle.spelling import spelt


@spelt(
    rules={
        "win_size|window size": "window_at_least_two",
        "contain LoD": "lod_given",
        "mismatched": "rows_match_lod",
        "rank should": "rank_two",
        "2nd dimension": "width_one",
    }
)
def sequence_enumerate(x: Any, win_size: int, pad_value: int = 0) -> Any:
    return _legacy_C_ops.sequence_enumerate(x, "win_size", win_size, "pad_value", pad_value)


@spelt(
    rules={
        "2nd dimension": "one_column",
        "contain LoD": "lod_given",
        "mismatches": "rows_match_lod",
    }
)
def sequence_erase(x: Any, tokens: Any) -> Any:
    return _legacy_C_ops.sequence_erase(x, "tokens", tokens)


@spelt(rules={"must be 2": "rank_two"})
def hash(x: Any, num_hash: int, mod_by: int) -> Any:
    return _legacy_C_ops.hash(x, "num_hash", num_hash, "mod_by", mod_by)


@spelt(
    rules={
        "enum container|pooltype": "type_known",
        "contain LoD|LoD level of": "lod_given",
        "no more than 2": "at_most_two_levels",
        "than batch size": "rows_cover_sequences",
        "is illegal": "levels_nest",
        "rank of input": "max_rank_two",
    }
)
def sequence_pool(x: Any, pool_type: str, pad_value: float = 0.0) -> Any:
    out, _ = _legacy_C_ops.sequence_pool(x, "pooltype", pool_type, "pad_value", pad_value)
    return out


@spelt(
    rules={
        "rank of SequencePadOp": "rank_at_least_two",
        r"Input\(PadValue\) must": "pad_shape",
        "hold lod|contain LoD|LoD level of": "lod_given",
        "size of SequencePadOp": "has_sequence",
        "mismatches": "rows_match_lod",
        r"Attr\(padded_length\)": "length_covers",
        "trying to retrieve": "same_dtype",
    },
)
def sequence_pad(x: Any, pad_value: Any, padded_length: int = -1) -> Any:
    return _legacy_C_ops.sequence_pad(x, pad_value, "padded_length", padded_length)


@spelt(
    rules={
        r"rank of Input\(X\)": "rank_at_least_two",
        r"Input\(Length\)": "length_shape",
        "trying to retrieve": "length_int64",
        "less than its original": "length_within_steps",
    },
)
def sequence_unpad(x: Any, length: Any) -> Any:
    return _legacy_C_ops.sequence_unpad(x, length)


@spelt(
    only="in a program",
    rules={
        "combiner|pooling type": "combiner_sum",
        "tensor 'W'": "weight_rank_two",
        "tensor 'Ids'": "last_size_one",
        "LoD [Ll]evel": "one_level",
        "trying to retrieve": "ids_dtype",
    },
)
def fused_embedding_seq_pool(ids: Any, weight: Any, padding_idx: int = -1) -> Any:
    raise NotImplementedError("its shape inference fails in eager mode")
