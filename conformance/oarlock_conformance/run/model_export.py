"""Cases as model files with their inputs and outputs, for a converter's tests without Python."""

import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from oarlock_conformance.cases.case import Case
from oarlock_conformance.cases.outputs import flat_outputs
from oarlock_conformance.files import UsageError, at, real_path, scratch_file, writing
from oarlock_conformance.run.backend import Backend
from oarlock_conformance.run.models import (
    Model,
    PaddleFailedError,
    paddles_objection,
    saved_models,
)
from oarlock_conformance.worker.offer import MODEL_FORMATS, forms_of
from oarlock_conformance.worker.wire import Tensor, decode

INDEX = "oarlock-models.json"


class TensorFile(msgspec.Struct):
    name: str
    dtype: str
    shape: list[int]
    file: str


class ExportedModel(msgspec.Struct):
    case: str
    op: str
    why: str
    form: str
    model: str
    source: str
    inputs: list[TensorFile]
    outputs: list[TensorFile] | None  # None if it must be refused
    may_refuse: bool


class LeftOut(msgspec.Struct):
    case: str
    form: str | None  # None for all of them
    reason: str


class Index(msgspec.Struct):
    format: int
    paddle: str
    profile: str
    models: list[ExportedModel] = []
    left_out: list[LeftOut] = []


def check_replaceable(folder: Path) -> None:
    with writing(folder):
        if folder.exists() and not (folder / INDEX).is_file() and any(folder.iterdir()):
            raise UsageError(f"{folder} holds something other than exported models")
        _exported_files(folder)


def _exported_files(folder: Path) -> set[Path]:
    """Those that an earlier export has written there."""
    if not (folder / INDEX).is_file():
        return set()
    with at(folder / INDEX):
        index = msgspec.json.decode((folder / INDEX).read_bytes(), type=Index)
    tensors = [each for model in index.models for each in [*model.inputs, *(model.outputs or [])]]
    names = [INDEX, *(model.model for model in index.models), *(each.file for each in tensors)]
    return {folder / name for name in names}


def _copy_users_files(old: Path, new: Path) -> None:
    exported = _exported_files(old)
    made = {folder for file in exported for folder in file.parents}
    for path in sorted(old.rglob("*")):
        if path in exported or (path in made and not path.is_symlink()):
            continue
        copy, is_folder = new / path.relative_to(old), path.is_dir() and not path.is_symlink()
        if copy.exists() and not (is_folder and copy.is_dir()):
            raise UsageError(f"{path} is not from an export, and this one would replace it")
        copy.parent.mkdir(parents=True, exist_ok=True)
        if is_folder:
            copy.mkdir(exist_ok=True)
        else:
            shutil.copy2(path, copy, follow_symlinks=False)


def export_models(
    paddle: Backend, cases: Sequence[Case], folder: Path, advance: Callable[[], None]
) -> Index:
    """An earlier export is replaced whole or not at all, and any other file in the folder stays."""
    index = Index(1, paddle.greeting.version, paddle.profile)
    with writing(folder), _replacing(real_path(folder)) as root:
        for number, case in enumerate(cases):
            # The number keeps apart names that differ only in what a file's name cannot hold.
            name = re.sub(r"[^\w=-]+", "-", case.id.partition("/")[2], flags=re.ASCII).strip("-")
            for entry in _entries(paddle, case, root, root / case.op / f"{number}-{name[:80]}"):
                if isinstance(entry, LeftOut):
                    index.left_out.append(entry)
                else:
                    index.models.append(entry)
            advance()
        if not index.models:
            reason = index.left_out[0].reason if index.left_out else "no case is selected"
            raise UsageError(f"there is no model to write: {reason}")
        (root / INDEX).write_bytes(msgspec.json.format(msgspec.json.encode(index), indent=1))
    return index


@contextmanager
def _replacing(folder: Path) -> Iterator[Path]:
    scratch = scratch_file(folder.parent)
    try:
        (scratch / "new").mkdir(parents=True)
        yield scratch / "new"
        check_replaceable(folder)
        if folder.exists():
            _copy_users_files(folder, scratch / "new")
            folder.rename(scratch / "old")
        (scratch / "new").rename(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _entries(
    paddle: Backend, case: Case, root: Path, folder: Path
) -> Iterator[ExportedModel | LeftOut]:
    if case.op not in paddle.greeting.operators:
        yield LeftOut(case.id, None, "no model of this operator is made")
        return
    case = msgspec.structs.replace(case, before=None)  # an exported model stands alone
    try:
        for model in saved_models(paddle, case, forms_of(MODEL_FORMATS), folder):
            if not isinstance(model, Model):
                yield LeftOut(case.id, model.form, model.reason)
            elif objection := paddles_objection(paddle, case, paddle.profile, model):
                shutil.rmtree(model.path.parent)
                yield LeftOut(case.id, model.form, objection)
            else:
                yield _exported(case, paddle.profile, model, root)
    except PaddleFailedError as error:
        raise UsageError(f"{case.id}: {error}") from None


def _exported(case: Case, profile: str, model: Model, root: Path) -> ExportedModel:
    def written(name: str, tensor: Tensor) -> TensorFile:
        path = model.path.with_name(f"{name}.bin")
        path.write_bytes(tensor.astype(tensor.dtype.newbyteorder("<"), copy=False).tobytes())
        return TensorFile(name, tensor.dtype.name, [*tensor.shape], str(path.relative_to(root)))

    outputs = expected_outputs(case, profile)
    expected = case.expect[profile]
    return ExportedModel(
        case=case.id,
        op=case.op,
        why=case.why,
        form=model.form,
        model=str(model.path.relative_to(root)),
        source=model.source,
        inputs=[written(name, tensor) for name, tensor in model.feed.items()],
        outputs=outputs and [written(f"output_{i}", each) for i, each in enumerate(outputs)],
        may_refuse=expected.level == "safety" or any(each.error for each in expected.outcomes),
    )


def expected_outputs(case: Case, profile: str) -> list[Any] | None:
    """The first result that the case accepts, as a model's outputs."""
    results = [each.result for each in case.expect[profile].outcomes if not each.error]
    return list(flat_outputs(case.op, decode(results[0]))) if results else None
