"""Reading the TOML files that users write, with errors that say where the fault is."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import tomli

MAX_FILE_BYTES = 4 * 2**20
Shape = TypeVar("Shape")


class UsageError(Exception):
    """A fault in what the user passed. The command prints it and exits with status 2."""


class Strict(msgspec.Struct, forbid_unknown_fields=True, kw_only=True, omit_defaults=True):
    """A table in which a misspelt key is a fault."""


@contextmanager
def at(place: object) -> Iterator[None]:
    """Puts `place` in front of any fault that is found inside."""
    try:
        yield
    except (UsageError, ValueError, OverflowError) as error:
        raise UsageError(f"{place}: {error}") from None
    except RecursionError:
        raise UsageError(f"{place}: it is nested too deeply") from None


def read_toml(path: Path, shape: type[Shape], newest_format: int = 1) -> Shape:
    with at(path):
        try:
            with path.open("rb") as file:
                content = file.read(MAX_FILE_BYTES + 1)
            if len(content) > MAX_FILE_BYTES:
                raise UsageError(f"the file is larger than {MAX_FILE_BYTES // 2**20} MiB")
            document: dict[str, Any] = tomli.loads(content.decode("utf-8-sig"))
        except OSError as error:
            raise UsageError(error.strerror) from None
        except UnicodeDecodeError as error:
            raise UsageError(f"the file must be saved as UTF-8: {error}") from None
        except tomli.TOMLDecodeError as error:  # escaped, since the culprit is often invisible
            raise UsageError(f"{error}: {error.doc[error.pos : error.pos + 20]!a}") from None
        version = document.get("format")
        if type(version) is not int or not 1 <= version <= newest_format:
            formats = " or ".join(f"`format = {n + 1}`" for n in range(newest_format))
            raise UsageError(f"this release reads {formats}, and the file has {version!r}")
        return msgspec.convert(document, shape)


def write_text(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
