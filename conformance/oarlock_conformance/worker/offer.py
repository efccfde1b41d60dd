"""Which of a backend's functions are operators, and which only share a name with one."""

from __future__ import annotations

import inspect
from collections.abc import Iterable
from typing import Any

from oarlock_conformance.worker.load import RECORDS, LoadError

RUN_MODEL = "run_paddle_model"
MODEL_FORMATS = ("json", "pdmodel")


def model_formats(backend: Any) -> list[str]:
    """Those that a converter reads. An older backend may have a helper with a converter's name."""
    older = [op for op, record in RECORDS.items() if record["edition"] == 1]
    if not hasattr(backend, RUN_MODEL) or any(hasattr(backend, op) for op in older):
        return []
    listed = getattr(backend, "MODEL_FORMATS", MODEL_FORMATS)
    if not (isinstance(listed, (list, tuple)) and listed and set(listed) <= set(MODEL_FORMATS)):
        raise LoadError(f"MODEL_FORMATS is {listed!r}, and must list json, pdmodel or both")
    for op in getattr(backend, "OPERATORS", []):
        if op not in RECORDS:
            raise LoadError(f"OPERATORS has {op!r}, which is none of {', '.join(RECORDS)}")
    return [name for name in MODEL_FORMATS if name in listed]


def functions_of(backend: Any) -> list[str]:
    if model_formats(backend):
        return _listed_operators(backend)
    names = [name for record in RECORDS.values() for name in record["functions"]]
    return [name for name in [*names, "run_op"] if callable(getattr(backend, name, None))]


def declined_operators(backend: Any) -> dict[str, str]:
    """The operators that are not to be asked, each with the reason."""
    if model_formats(backend):
        return {}
    listed = _listed_operators(backend)
    if listed:
        return {op: "it is not in the backend's OPERATORS" for op in RECORDS if op not in listed}
    return {
        op: f"{mismatch(name, keywords)}, and is not in its OPERATORS"
        for op, record in RECORDS.items()
        for name, keywords in record["functions"].items()
        if record["edition"] > 1
        and hasattr(backend, name)
        and not takes(getattr(backend, name), keywords)
    }


def _listed_operators(backend: Any) -> list[str]:
    """Empty for an `OPERATORS` that names none, which an older backend may have for its own use."""
    listed = getattr(backend, "OPERATORS", None)
    return [op for op in RECORDS if op in listed] if isinstance(listed, (list, tuple, set)) else []


def takes(function: Any, keywords: Iterable[str]) -> bool | None:
    """Whether it can be called with these keywords; None for a compiled one that does not say."""
    try:
        inspect.signature(function).bind(**dict.fromkeys(keywords))
    except TypeError:
        return False
    except ValueError:
        return None
    return True


def mismatch(name: str, keywords: Iterable[str]) -> str:
    return f"the backend's {name} does not take ({', '.join(keywords)})"
