"""Refuses, before anything runs, an output that cannot be written or that would destroy a file."""

import errno
import os
import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from importlib.machinery import PathFinder
from itertools import combinations
from pathlib import Path

from oarlock_conformance.files import UsageError, is_stream, real_path, scratch_file, writing
from oarlock_conformance.run.target import Target

CODE = (".py", ".pyc", ".pyx", ".so")


def check_outputs(
    reports: Mapping[str, Path],
    tables: Mapping[str, Path] = {},
    targets: Sequence[Target] = (),
    cases: Sequence[Path] = (),
    known: Path | None = None,
    reproducers: Path | None = None,
    read: Sequence[tuple[str, Path]] = (),
) -> None:
    """`reports` and `tables`, the outputs that are TOML, hold each path by its option's name.

    `read` has the command's other inputs, each with what it is.
    """
    outputs = {
        option: path for option, path in {**reports, **tables}.items() if path != Path(os.devnull)
    }
    if reproducers:
        with writing(reproducers):
            _check_writable(scratch_file(reproducers))
    for option, path in outputs.items():
        if reproducers and real_path(reproducers).is_relative_to(real_path(path)):
            raise UsageError(f"{option} and --reproducers: one's file would be the other's folder")
        with writing(path):
            _check_writable(path)
        # The known-failure file is the one input that is there to be rewritten.
        for role, source in [*read, *_inputs(targets, cases, known if option in reports else None)]:
            if _is_same(path, source) and real_path(source).is_file():
                raise UsageError(f"{option} {path} would overwrite {role}, {source}")
        refused = (*CODE, ".toml") if option in reports else CODE
        for suffix in (path.suffix.lower(), real_path(path).suffix.lower()):
            if suffix in refused:
                raise UsageError(f"{option} {path}: this is never written to a {suffix} file")
    for (option, path), (other_option, other) in combinations(outputs.items(), 2):
        if _is_same(path, other):
            raise UsageError(f"{option} and {other_option} would both write {path}")
        if (
            real_path(path) in real_path(other).parents
            or real_path(other) in real_path(path).parents
        ):
            raise UsageError(f"{option} and {other_option}: one's file would be the other's folder")


def _check_writable(path: Path) -> None:
    with suppress(FileNotFoundError):
        path.stat()  # a loop of links, a name that is too long, or a file in place of a folder
    if path.is_dir():
        raise OSError(errno.EISDIR, "it is a folder")
    if path.exists() and not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, "it is read-only")
    if not is_stream(path):
        probe = scratch_file(next(each for each in real_path(path).parents if each.exists()))
        probe.touch(exist_ok=False)
        probe.unlink()


def _is_same(path: Path, other: Path) -> bool:
    try:
        return path.samefile(other)
    except OSError:  # one is yet to be made
        return real_path(path) == real_path(other)


def _inputs(
    targets: Sequence[Target], cases: Sequence[Path], known: Path | None
) -> Iterator[tuple[str, Path]]:
    for target in targets:
        if target.command is not None:
            yield from (("a file of --command", file) for file in _files_in(target.command))
        else:
            yield from (("the backend", file) for file in _sources_of(target.backend))
        if target.python:
            yield "--python", Path(target.python)
    for path in cases:
        yield from (("a case table", file) for file in (path, *path.glob("*.toml")))
    if known:
        yield "the known-failure file", known


def _files_in(command: str) -> Iterator[Path]:
    """Whatever in it may name a file: a word, an option's value, or a word of `sh -c "..."`."""
    with suppress(ValueError):  # a word need not be a command, and may hold a lone quote
        words = shlex.split(command)
        for word in words:
            yield from map(Path, (word, word.partition("=")[2]))
            if len(word) < len(command):
                yield from _files_in(word)
        yield from (Path(folder, word) for word in words[:1] for folder in os.get_exec_path())


def _sources_of(backend: str) -> Iterator[Path]:
    """The file, or those of the module and its packages. Finding them imports nothing."""
    if backend.endswith(".py"):
        yield Path(backend)
        return
    folders = [str(Path.cwd()), *sys.path]
    for name in backend.partition(":")[0].split("."):
        if not (spec := PathFinder.find_spec(name, folders)):
            return
        if spec.origin:
            yield Path(spec.origin)
        folders = list(spec.submodule_search_locations or ())
