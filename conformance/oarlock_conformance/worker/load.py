"""Finds a backend by its built-in name, its module name or its file."""

from __future__ import annotations

import importlib
import importlib.util
import shlex
import sys
from pathlib import Path
from typing import Any

OURS = {"oarlock": "oarlock", "reference": "oarlock_reference"}
PADDLE = "paddlepaddle setuptools"
# Each adapter's module, and what to install for it.
ADAPTERS = {
    "numpy": ("adapters.numpy.backend", "numpy"),
    "torch": ("adapters.torch.backend", "torch"),
    "onnxruntime": ("adapters.onnx.backend", "onnx onnxruntime"),
    "openvino": ("adapters.openvino.backend", "openvino"),
    "paddle": ("adapters.paddle.backend", PADDLE),
    "paddle-openvino": ("adapters.openvino.converter", f"{PADDLE} openvino"),
    "paddle-onnx": ("adapters.onnx.converter", f"{PADDLE} paddle2onnx onnx onnxruntime"),
    "paddle-inference": ("adapters.paddle.inference", PADDLE),
}
MODEL_MAKER = "paddle-models"  # no backend of the user's: it saves a converter's models
# Each operator's record as plain data, for the worker and the adapters. `load_backend` fills it.
RECORDS: dict[str, Any] = {}


class LoadError(Exception):
    """A backend cannot be loaded, for a reason that needs no traceback."""


def load_backend(spec: str, records: dict[str, Any]) -> Any:
    RECORDS.update(records)
    if spec.endswith(".py"):
        return load_file(Path(spec))
    if spec == MODEL_MAKER:
        return _load_adapter("models.maker", PADDLE)
    name, _, device = spec.partition(":")
    if name in ADAPTERS:
        backend = _load_adapter(*ADAPTERS[name])
    else:
        backend = _load_module(OURS.get(name, name))
    if device:
        if not hasattr(backend, "use_device"):
            raise LoadError(f"{name} takes no device")
        backend.use_device(device)
    return backend


def load_file(path: Path) -> Any:
    if not path.is_file():
        raise LoadError(f"there is no file {path}")
    sys.path.insert(0, str(path.resolve().parent))  # it can import its neighbours, as a script can
    name = path.stem if path.stem not in sys.modules else f"{path.stem}_backend"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec
    assert spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _load_adapter(module: str, packages: str) -> Any:
    try:
        return importlib.import_module(f"oarlock_conformance.{module}")
    except ModuleNotFoundError as error:
        raise LoadError(
            f"{error.name} is not installed. Install it with: "
            f"{shlex.quote(sys.executable)} -m pip install {packages}"
        ) from None


def _load_module(name: str) -> Any:
    if name not in OURS.values():
        sys.path.insert(0, str(Path.cwd()))
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise  # the backend exists, and lacks something
        raise LoadError(
            f"there is no module {name}. A backend is a module, a .py file, or one of: "
            + ", ".join([*OURS, *ADAPTERS])
        ) from None
