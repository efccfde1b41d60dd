"""Finds a model's two files."""

import os
from pathlib import Path
from typing import NamedTuple

from oarlock_conformance.files import UsageError

FORMATS = (".json", ".pdmodel")
PARAMETERS = ".pdiparams"


class Model(NamedTuple):
    program: Path
    params: Path  # which a model without parameters need not have


def find_model(path: Path, params: Path | None) -> Model:
    """`path` is the file, its folder, or the file without its suffix, as Paddle takes it."""
    try:
        program = _program_at(path)
        for file in filter(None, (program, params)):
            if not file.is_file():
                file.stat()
                raise UsageError(f"{file} is not a plain file")
            file.open("rb").close()
    except OSError as error:
        raise UsageError(f"{error.filename}: {error.strerror}") from None
    if program.suffix not in FORMATS:
        raise UsageError(f"{program} is no Paddle model, whose name ends in {' or '.join(FORMATS)}")
    return Model(program, params or program.with_suffix(PARAMETERS))


def _program_at(path: Path) -> Path:
    if path.is_dir():
        # A folder often holds other JSON too, such as a configuration.
        found = [
            file
            for file in sorted(path.iterdir())
            if file.suffix == ".pdmodel"
            or (file.suffix == ".json" and (file.with_suffix(PARAMETERS).exists() or _is_pir(file)))
        ]
        if not found:
            raise UsageError(f"{path} holds no .pdmodel, and no .json that is a model")
    elif path.exists():
        return path
    else:
        found = [Path(name) for suffix in FORMATS if os.path.lexists(name := f"{path}{suffix}")]
    if len(found) > 1:
        raise UsageError(f"name one model: {', '.join(map(str, found))}")
    return found[0] if found else path


def _is_pir(file: Path) -> bool:
    """Paddle writes the keys in their order, and this one is first."""
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        return b'"base_code"' in stream.read(200)
