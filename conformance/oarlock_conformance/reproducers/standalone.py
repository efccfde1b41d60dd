"""Copies into a script whatever it takes from this package, so that it runs without it.

So a script calls a framework with the very code that the suite did, less what only judges.
"""

import ast
import copy
import symtable
import sys
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

PACKAGE = "oarlock_conformance"
# These tell a refusal from a case that cannot be asked, and the script's case has been asked.
DECORATORS = {"spelt", "on_torch"}
GUARDS = {
    "require_default",
    "require_contiguous",
    "require_dense",
    "require_kernel",
    "require_operator",
}
CONTEXTS = {"translated", "memory_errors"}


class Standalone:
    def __init__(self, replacements: Mapping[str, str]) -> None:
        """`replacements` has the source for names that the suite sets at run time."""
        self._replacements = replacements
        self._origins: dict[str, str] = {}
        self._switches: dict[str, None] = {}
        self._imports: set[str] = set()
        self._definitions: list[str] = []

    def add_import(self, statement: str) -> None:
        self._imports.add(statement)

    @staticmethod
    def holder_of(module: str, name: str) -> str:
        """An adapter keeps some of its functions in the module `values` beside it."""
        return module if name in _bindings(module) else f"{module.rpartition('.')[0]}.values"

    def take(self, module: str, name: str, alias: str = "") -> str:
        """Gives the name under which the script has it. `module` is within the package."""
        node = _bindings(module).get(name)
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith(PACKAGE):
            return self.take(_inner(node), node.names[0].name, alias)
        if isinstance(node, ast.Assign) and ast.unparse(node.value).endswith(f".{name}"):
            inner = _module_named(module, ast.unparse(node.value).partition(".")[0])
            if inner:
                return self.take(inner, name, alias)  # it only hands that module's on
        if isinstance(node, ast.Import | ast.ImportFrom):
            self._imports.add(ast.unparse(node))
        elif node and (alias or name) not in self._origins:
            self._define(module, name, alias or name, node)
        elif node:
            assert self._origins[alias or name] == module, f"two modules define {name}"
        return alias or name

    def imports(self) -> str:
        """A framework's telemetry is switched off before it is imported."""
        standard = {each for each in self._imports if _package_of(each) in sys.stdlib_module_names}
        blocks = [_sorted(standard), [*self._switches], _sorted(self._imports - standard)]
        return "\n\n".join("\n".join(block) for block in blocks if block)

    def definitions(self) -> str:
        return "\n\n\n".join(self._definitions)

    def _define(self, module: str, name: str, alias: str, node: ast.stmt) -> None:
        self._origins[alias] = module
        for switch in _switches(module):
            self._switches[self._resolved(module, switch)] = None
        if name in self._replacements:
            node = ast.parse(self._replacements[name]).body[0]
        node = _Plain().visit(copy.deepcopy(node))
        if isinstance(node, ast.FunctionDef):
            node.name = alias
        elif alias != name and isinstance(node, ast.Assign):
            node.targets = [ast.Name(alias)]
        self._definitions.append(self._resolved(module, node))

    def _resolved(self, module: str, node: ast.stmt) -> str:
        """Its source, after all that it uses."""
        used = set(_globals_in(symtable.symtable(ast.unparse(node), module, "exec")))
        modules = {name: inner for name in used if (inner := _module_named(module, name))}
        node = _Unqualified(self, modules).visit(copy.deepcopy(node))
        for name in sorted(used - modules.keys()):
            self.take(module, name)
        return ast.unparse(node)


class _Plain(ast.NodeTransformer):
    """Leaves out the types, the docstrings and what only judges."""

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        node.decorator_list = [d for d in node.decorator_list if _name_of(d) not in DECORATORS]
        return self.generic_visit(node)

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        fields = [each for each in node.body if isinstance(each, ast.AnnAssign)]
        if not fields or "NamedTuple" not in map(ast.unparse, node.bases):
            self.generic_visit(node)
            node.body = node.body or [ast.Pass()]
            return node
        for field in fields:  # of a named tuple
            field.annotation = ast.Name("object")
        node.body = [*fields]
        return node

    def visit_arg(self, node: ast.arg) -> ast.AST:
        node.annotation = None
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | None:
        return node.value and self.visit(ast.Assign([node.target], node.value, lineno=0))

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        is_idle = isinstance(node.value, ast.Constant) or _name_of(node.value) in GUARDS
        return None if is_idle else self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        return node.args[0] if _name_of(node) in GUARDS else node

    def visit_If(self, node: ast.If) -> ast.AST | None:
        self.generic_visit(node)
        node.body = node.body or [ast.Pass()] * bool(node.orelse)
        return node if node.body else None

    def visit_For(self, node: ast.For) -> ast.AST | None:
        self.generic_visit(node)
        return node if node.body else None

    def visit_With(self, node: ast.With) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        node.items = [each for each in node.items if _name_of(each.context_expr) not in CONTEXTS]
        return node if node.items else node.body


class _Unqualified(ast.NodeTransformer):
    def __init__(self, script: Standalone, modules: dict[str, str]) -> None:
        self._script, self._modules = script, modules

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if isinstance(node.value, ast.Name) and node.value.id in self._modules:
            return ast.Name(self._script.take(self._modules[node.value.id], node.attr))
        return self.generic_visit(node)


def _name_of(call: ast.expr) -> str:
    return ast.unparse(call.func if isinstance(call, ast.Call) else call)


def _globals_in(table: symtable.SymbolTable) -> Iterator[str]:
    symbols = table.get_symbols()
    yield from (each.get_name() for each in symbols if each.is_global() and each.is_referenced())
    for child in table.get_children():
        yield from _globals_in(child)


def _file_of(module: str) -> Path:
    return Path(__file__).parents[1].joinpath(*module.split(".")).with_suffix(".py")


@cache
def _statements(module: str) -> list[ast.stmt]:
    return ast.parse(_file_of(module).read_text("utf-8")).body


@cache
def _bindings(module: str) -> dict[str, ast.stmt]:
    """The statement behind each of a module's names. An import is cut down to that name."""
    bindings: dict[str, ast.stmt] = {}
    for node in _statements(module):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                bindings[alias.asname or alias.name] = single = copy.copy(node)
                single.names = [alias]
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            bindings[node.name] = node
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            bindings[ast.unparse(target)] = node
    return bindings


def _switches(module: str) -> list[ast.stmt]:
    """Such as `os.environ[...] = ...`."""
    return [node for name, node in _bindings(module).items() if name.endswith("]")]


def _inner(node: ast.ImportFrom) -> str:
    return (node.module or "").removeprefix(f"{PACKAGE}.")


def _module_named(module: str, name: str) -> str | None:
    node = _bindings(module).get(name)
    if isinstance(node, ast.ImportFrom) and (node.module or "").startswith(PACKAGE):
        inner = f"{_inner(node)}.{node.names[0].name}"
        return inner if _file_of(inner).exists() else None
    return None


def _package_of(statement: str) -> str:
    return statement.split()[1].partition(".")[0]


def _sorted(imports: set[str]) -> list[str]:
    return sorted(imports, key=lambda statement: (statement.startswith("from"), statement))
