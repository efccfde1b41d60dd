"""One folder an operator, under its name. docs/add-an-operator.md says what it holds."""

from importlib import import_module
from pathlib import Path
from types import ModuleType


def folder_of(op: str) -> Path:
    return Path(__file__).with_name(op)


def module_of(op: str, name: str) -> ModuleType | None:
    """The operator's `fuzz`, `bench` or `freedom` module, if it has one."""
    exists = (folder_of(op) / f"{name}.py").exists()
    return import_module(f"{__name__}.{op}.{name}") if exists else None
