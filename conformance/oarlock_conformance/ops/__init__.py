"""One folder for an operator or a family. docs/add-an-operator.md says what it holds."""

from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from oarlock_reference.catalogue import OPERATORS


def folder_of(op: str) -> Path:
    """The gradients that follow from their forward operators share one."""
    operator = OPERATORS[op]
    return Path(__file__).with_name("gradients" if operator.is_adjoint else operator.family)


def table_of(op: str) -> Path:
    """A family has one table for all its members, or one under each member's name."""
    own = folder_of(op) / f"{op}.toml"
    return own if own.exists() else folder_of(op) / "cases.toml"


def module_of(op: str, name: str) -> ModuleType | None:
    """Such as `fuzz` or `bench`: that module of the operator or its family, if there is one."""
    folder = folder_of(op)
    exists = (folder / f"{name}.py").exists()
    return import_module(f"{__name__}.{folder.name}.{name}") if exists else None


def declared_for(op: str, module: str, name: str) -> Any:
    """What a module has under this name, or None. A family's has a dict of those, by member."""
    declared = getattr(module_of(op, module), name, None)
    return declared.get(op) if isinstance(declared, dict) else declared
