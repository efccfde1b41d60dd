"""What the built-in converters share."""

from __future__ import annotations

from pathlib import Path


def parameters_of(model: str) -> str:
    """The file beside it, or "" for a model that has none."""
    file = Path(model).with_suffix(".pdiparams")
    return str(file) if file.is_file() and file.stat().st_size else ""
