"""Reads the TOML files that users write, and writes files so that none is lost."""

import errno
import fcntl
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import tomli

MAX_FILE_BYTES = 4 * 2**20
Shape = TypeVar("Shape")


class UsageError(Exception):
    """A fault in what the user passed. The command prints it and exits with status 2."""


def as_usage_error(error: UsageError | MemoryError) -> UsageError:
    return error if isinstance(error, UsageError) else UsageError("this command ran out of memory")


class Strict(msgspec.Struct, forbid_unknown_fields=True, kw_only=True, omit_defaults=True):
    """A table in which a misspelt key is a fault."""


@contextmanager
def at(place: object) -> Iterator[None]:
    """Puts `place` in front of any fault that is found inside."""
    try:
        yield
    except (UsageError, ValueError, OverflowError, msgspec.MsgspecError) as error:
        raise UsageError(f"{place}: {error}") from None
    except RecursionError:
        raise UsageError(f"{place}: it is nested too deeply") from None


def read_toml(path: Path, shape: type[Shape]) -> Shape:
    with at(path):
        return parse_toml(read_text(path), shape)


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise UsageError(f"the file is larger than {MAX_FILE_BYTES // 2**20} MiB")
        return content.decode("utf-8-sig").replace("\r\n", "\n")
    except OSError as error:
        raise UsageError(error.strerror) from None
    except UnicodeDecodeError as error:
        raise UsageError(f"the file must be saved as UTF-8: {error}") from None


def parse_toml(text: str, shape: type[Shape], newest_format: int = 1) -> Shape:
    try:
        document: dict[str, Any] = tomli.loads(text)
    except tomli.TOMLDecodeError as error:  # escaped, since the culprit is often invisible
        raise UsageError(f"{error}: {error.doc[error.pos : error.pos + 20]!a}") from None
    version = document.get("format")
    if type(version) is not int or not 1 <= version <= newest_format:
        formats = " or ".join(f"`format = {n + 1}`" for n in range(newest_format))
        raise UsageError(f"this release reads {formats}, and the file has {version!r}")
    return msgspec.convert(document, shape)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns the system's refusal into one that names `path`."""
    try:
        yield
    except OSError as error:
        raise UsageError(f"{path} cannot be written: {error.strerror or error}") from None


def real_path(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Path.resolve raises RuntimeError for a loop of links


def standard_descriptor(path: Path) -> int | None:
    """1 or 2, if `path` leads to where this process's standard output or error goes."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None


def is_stream(path: Path) -> bool:
    """Whether it is written to, as a pipe or a device is, and can be neither read nor replaced."""
    return path.exists() and (not real_path(path).is_file() or bool(standard_descriptor(path)))


def write_text(path: Path, text: str) -> None:
    """A file is replaced whole or not at all, and keeps its mode. A link is followed."""
    content = text.encode()
    with writing(path):
        if descriptor := standard_descriptor(path):  # opening it again would truncate a log
            with open(descriptor, "wb", closefd=False) as stream:
                stream.write(content)
        elif is_stream(path):
            path.write_bytes(content)
        else:
            _replace(real_path(path), content)


def scratch_file(folder: Path) -> Path:
    return folder / f".oarlock-{os.urandom(8).hex()}"


def _replace(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = scratch_file(path.parent)
    try:
        with scratch.open("xb") as file:
            if path.exists():
                old = path.stat()
                with suppress(OSError):  # only root may give a file away
                    os.fchown(file.fileno(), old.st_uid, old.st_gid)
                os.fchmod(file.fileno(), stat.S_IMODE(old.st_mode))
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        scratch.replace(path)
    except OSError as error:
        if error.errno != errno.EBUSY:
            raise
        path.write_bytes(content)  # a file that is mounted into a container cannot be replaced
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def updating(path: Path) -> Iterator[None]:
    """Makes other runs wait, so that none writes `path` between our reading and our writing it."""
    if is_stream(path):
        yield
        return
    folder = real_path(path).parent  # the file itself is replaced, and a lock would go with it
    with writing(path):
        folder.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)
