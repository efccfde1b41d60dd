"""Writes the source that follows from the reference's records: `python -m tools.derive`.

That is the kernels' records and stubs, and the operators among each package's exports.
"""

import builtins
import inspect
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NoReturn

from oarlock_reference.catalogue import OPERATORS
from oarlock_reference.spec import Operator, Profile, Rule, Tensor
from oarlock_reference.spec.ragged import Ragged
from oarlock_reference.spec.record import roles_in

ROOT = Path(__file__).parents[1]
KERNELS = ROOT / "pyx" / "oarlock"
NOTICE = "# `python -m tools.derive` writes this file from the reference's records.\n"
RECORD_FIELDS = (
    *("inputs", "attributes", "outputs", "other_types"),
    *("profiles", "executable", "graph_profile"),
)
RESULT_TYPES = {
    Tensor: "NDArray[Any]",
    Ragged: "LoDTensor",
    Tensor | Ragged: "Any",
    list[Tensor]: "list[NDArray[Any]]",
    list[Any]: "list[Any]",
    tuple[Tensor, Tensor]: "tuple[NDArray[Any], NDArray[Any]]",
    tuple[tuple[int, ...], str, str]: "VarDesc",
    NoReturn: "NoReturn",
}
WITHOUT_LOD = {Tensor | Ragged: Tensor, list[Tensor | Ragged]: list[Tensor]}
OWN_KEYWORDS = {"out": "NDArray[Any] | None", "profile": "str"}
STUB_IMPORTS = {
    "collections.abc": ["Sequence"],
    "typing": ["Any", "NoReturn", "overload"],
    "numpy.typing": ["ArrayLike", "DTypeLike", "NDArray"],
    "oarlock._values": ["Integer", "Integers", "LoDTensor", "Ragged", "VarDesc"],
}

Function = Callable[..., Any]


def derived_files() -> Iterator[tuple[Path, str]]:
    """Each with its text, before ruff has laid it out."""
    families: dict[str, list[Function]] = defaultdict(list)
    for operator in OPERATORS.values():
        families[operator.family] += operator.functions
    yield KERNELS / "_core" / "catalogue.py", _catalogue()
    for family, functions in families.items():
        yield KERNELS / "_ops" / f"{family}.pyi", _stubs(functions)
    for package, ops in [(KERNELS, "_ops"), (ROOT / "reference" / "oarlock_reference", "ops")]:
        path = package / "__init__.py"
        yield path, _with_exports(path.read_text("utf-8"), f"{package.name}.{ops}", families)


def _catalogue() -> str:
    records = "".join(f"{name!r}: {_record(each)}," for name, each in OPERATORS.items())
    imports = {
        "oarlock._core.profiles": [profile.name for profile in Profile],
        "oarlock._core.records": ["Attribute", "Input", "Operator", "Output"],
    }
    return _with_imports(f"OPERATORS = {{{records}}}", imports)


def _record(operator: Operator) -> str:
    names = tuple(function.__name__ for function in operator.functions)
    fields = [repr(operator.family), repr(names), repr(operator.graph_type)]
    fields += _own_fields(operator, RECORD_FIELDS)
    fields += [f"node={operator.node.__name__!r}"] if operator.node else []
    return f"Operator({', '.join(fields)})"


def _own_fields(record: Any, names: tuple[str, ...]) -> list[str]:
    """Those that are not at their defaults."""
    values = {name: getattr(record, name) for name in names}
    return [
        f"{name}={_literal(value)}" if name in record._field_defaults else _literal(value)
        for name, value in values.items()
        if name not in record._field_defaults or value != record._field_defaults[name]
    ]


def _literal(value: Any) -> str:
    if isinstance(value, Profile):
        return value.name
    if isinstance(value, Rule):
        return repr(value.id)
    if hasattr(value, "_fields"):
        return f"{type(value).__name__}({', '.join(_own_fields(value, value._fields))})"
    if isinstance(value, tuple):
        return f"({', '.join(map(_literal, value))}{',' * (len(value) == 1)})"
    return repr(value)


def _stubs(functions: list[Function]) -> str:
    return _with_imports("\n".join(map(_stub, functions)), STUB_IMPORTS)


def _stub(function: Function) -> str:
    """A dense operator gives a plain tensor for a plain one, and may give a LoDTensor for one."""
    roles, result = roles_in(function), inspect.signature(function).return_annotation
    types = {name: argument.stub for name, argument in roles.items()} | OWN_KEYWORDS
    ragged = {n: a.stub.replace("ArrayLike", "LoDTensor") for n, a in roles.items() if a.takes_lod}
    if not ragged or result not in WITHOUT_LOD:
        return _definition(function, types, RESULT_TYPES[result])
    overloads = [(types | ragged, "Any"), (types, RESULT_TYPES[WITHOUT_LOD[result]])]
    return "\n".join(f"@overload\n{_definition(function, *each)}" for each in overloads)


def _definition(function: Function, types: dict[str, str], result: str) -> str:
    parts: list[str] = []
    for name, each in inspect.signature(function).parameters.items():
        parts += ["*"] * (each.kind == each.KEYWORD_ONLY and "*" not in parts)
        default = "" if each.default is each.empty else f" = {each.default!r}"
        parts.append(f"{name}: {types[name]}{default}")
    return f"def {function.__name__}({', '.join(parts)}) -> {result}: ..."


def _with_imports(code: str, offered: dict[str, list[str]]) -> str:
    words = set(re.findall(r"\w+", code))
    used = {module: [name for name in names if name in words] for module, names in offered.items()}
    lines = [
        f"from {module} import {', '.join(names)}\n" for module, names in used.items() if names
    ]
    return f"{NOTICE}\n{''.join(lines)}\n{code}\n"


def _with_exports(text: str, ops: str, families: dict[str, list[Function]]) -> str:
    """A name of Python's own stays out of `__all__`, so that `import *` does not hide it."""
    old_imports = re.search(rf"(?:from {re.escape(ops)}\..* import (?:\([^)]*\)|.*)\n)+", text)
    old_list = re.search(r"__all__ = \[[^]]*\]", text)
    assert old_imports
    assert old_list
    names = set(re.findall(r'"(\w+)"', old_list[0])) - set(re.findall(r"\w+", old_imports[0]))
    lines = []
    for family, functions in families.items():
        for name in (function.__name__ for function in functions):
            alias = f" as {name}" if hasattr(builtins, name) else ""
            lines.append(f"from {ops}.{family} import {name}{alias}\n")
            names |= set() if alias else {name}
    text = text.replace(old_imports[0], "".join(lines))
    return text.replace(old_list[0], f"__all__ = {sorted(names)}")


if __name__ == "__main__":
    files = dict(derived_files())
    for path, text in files.items():
        path.write_text(text, "utf-8")
    for action in (["check", "--fix-only"], ["format"]):
        subprocess.run([sys.executable, "-m", "ruff", *action, "-q", *files], check=True)
