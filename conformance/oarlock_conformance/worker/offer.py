"""What a backend says that it has: its operators, and a converter's formats."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from oarlock_conformance.worker.load import RECORDS, LoadError

RUN_MODEL = "run_paddle_model"
LOAD_MODEL = "load_paddle_model"
MODEL_FORMATS = ("json", "pdmodel")


def model_formats(backend: Any) -> list[str]:
    """Those that it reads, if it is a converter."""
    if not hasattr(backend, RUN_MODEL):
        return []
    listed = getattr(backend, "MODEL_FORMATS", MODEL_FORMATS)
    if not (isinstance(listed, (list, tuple)) and listed and set(listed) <= set(MODEL_FORMATS)):
        raise LoadError(f"MODEL_FORMATS is {listed!r}, and must list json, pdmodel or both")
    return [name for name in MODEL_FORMATS if name in listed]


def forms_of(formats: Sequence[str]) -> list[str]:
    """A converter's, the simplest first."""
    ways = ("", "-dynamic", "-fed", "-dynamic-fed")
    return [suffix + way for way in ways for suffix in formats]


def functions_of(backend: Any) -> list[str]:
    """With each listed operator, since its `run_op` may be all that there is of one."""
    listed = _listed_operators(backend) or []
    if model_formats(backend):
        return listed
    names = [name for record in RECORDS.values() for name in record["functions"]]
    return [
        name
        for name in [*names, "run_op"]
        if name in listed or callable(getattr(backend, name, None))
    ]


def declined_operators(backend: Any) -> dict[str, str]:
    """The operators that are not to be asked, each with the reason."""
    listed = _listed_operators(backend)
    unlisted = [] if listed is None else [op for op in RECORDS if op not in listed]
    return dict.fromkeys(unlisted, "it is not in the backend's OPERATORS")


def _listed_operators(backend: Any) -> list[str] | None:
    """A misspelt name would leave its operator unjudged, so it stops the run."""
    if not hasattr(backend, "OPERATORS"):
        return None
    listed = backend.OPERATORS
    if not isinstance(listed, (list, tuple, set, frozenset, dict)):
        raise LoadError(f"OPERATORS is {listed!r}, and must be a list of names")
    for op in listed:
        if op not in list(RECORDS):
            raise LoadError(f"OPERATORS has {op!r}, which is none of {', '.join(RECORDS)}")
    return [op for op in RECORDS if op in listed]
