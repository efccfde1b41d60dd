"""Mechanical changes to the reference, one at a time."""

import ast
import copy
import inspect
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from types import FunctionType, ModuleType
from typing import Any

from oarlock_reference.spec import Profile

SWAPS: dict[type[ast.AST], list[type[Any]]] = {
    ast.Lt: [ast.LtE, ast.NotEq, ast.Gt],
    ast.LtE: [ast.Lt, ast.Eq],
    ast.Gt: [ast.GtE, ast.NotEq, ast.Lt],
    ast.GtE: [ast.Gt, ast.Eq],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add],
    ast.Mod: [ast.Add],
    ast.FloorDiv: [ast.Mult],
    ast.BitXor: [ast.BitOr],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
}
OPPOSITES = {
    "min": "max",
    "max": "min",
    "sum": "max",
    "all": "any",
    "any": "all",
    "reversed": "list",
}
# What `!=` can be compared by order in, so that a one-sided test is a mistake that could be made.
ORDERED = ("size", "ndim", "len(", "shape[", "count", "offsets[", "item()")


@dataclass(frozen=True)
class Mutant:
    id: str
    original: FunctionType
    definition: ast.FunctionDef
    node: ast.AST  # within the definition
    replacement: ast.AST

    def compiled(self) -> FunctionType:
        # Copying with the node already in the memo puts its replacement in its place.
        mutated = copy.deepcopy(self.definition, {id(self.node): self.replacement})
        names = dict(self.original.__globals__)
        exec(ast.unparse(_with(mutated, decorator_list=[])), names)
        function: FunctionType = names[self.definition.name]
        return function


def mutants_of(module: ModuleType) -> Iterator[Mutant]:
    """Only functions are changed. Records are data, which a test compares with the kernels' own."""
    seen, prefix = Counter[str](), module.__name__.rpartition(".")[2]
    for definition, original in _functions_in(ast.parse(inspect.getsource(module)), module):
        for node in _logic_in(definition):
            for change, replacement in _changes(node):
                name = f"{prefix}/{definition.name}: {change}"
                seen[name] += 1
                name += f" #{seen[name]}" * (seen[name] > 1)
                yield Mutant(name, original, definition, node, replacement)


def _functions_in(tree: Any, holder: Any) -> Iterator[tuple[ast.FunctionDef, FunctionType]]:
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            yield from _functions_in(node, getattr(holder, node.name))
        elif isinstance(node, ast.FunctionDef) and node.name != "__init__":  # that declares rules
            yield node, inspect.unwrap(getattr(holder, node.name))


def _logic_in(node: ast.AST) -> Iterator[ast.AST]:
    """All but messages, annotations and the count of work, which no judge reads."""
    yield node
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            is_logic = field not in ("annotation", "returns")
            if (
                is_logic
                and isinstance(child, ast.AST)
                and not isinstance(child, ast.Raise | ast.JoinedStr)
                and not (isinstance(child, ast.Expr) and _head(child).startswith("spend("))
            ):
                yield from _logic_in(child)


def _with(node: Any, **fields: Any) -> Any:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _head(node: ast.AST) -> str:
    return ast.unparse(node).partition("\n")[0].removesuffix(":")


def _changes(node: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    for replacement in _replacements(node):
        yield f"{_head(node)} -> {_head(replacement)}", replacement
    if isinstance(node, ast.If | ast.IfExp):
        for word, always in [("false", False), ("true", True)]:
            yield f"{_head(node)} -> always {word}", _with(node, test=ast.Constant(always))
    if isinstance(node, ast.For):
        for missed, turns in [("first", "[1:]"), ("last", "[:-1]")]:
            fewer = ast.parse(f"[*{ast.unparse(node.iter)}]{turns}", mode="eval").body
            yield f"{_head(node)} -> no {missed} turn", _with(node, iter=fewer)
    body = getattr(node, "body", None)
    for i, pair in enumerate(pairwise(body if isinstance(body, list) else [])):
        if all(
            isinstance(each, ast.If | ast.For) and "raise " in ast.unparse(each) for each in pair
        ):
            assert isinstance(body, list)
            reordered = _with(node, body=[*body[:i], *reversed(pair), *body[i + 2 :]])
            yield f"{_head(pair[1])}, before {_head(pair[0])}", reordered
    if isinstance(node, ast.Call) and ast.unparse(node.func) == "enumerate":
        return  # its start only numbers the inputs in a message
    for field, value in ast.iter_fields(node):  # constants are named by what holds them
        for i, child in enumerate(value if isinstance(value, list) else [value]):
            if isinstance(child, ast.Constant) and type(child.value) is int:
                for number in (child.value - 1, child.value + 1):
                    new: Any = ast.Constant(number)
                    new = [*value[:i], new, *value[i + 1 :]] if isinstance(value, list) else new
                    changed = _with(node, **{field: new})
                    yield f"{_head(node)} -> {_head(changed)}", changed


def _replacements(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, ast.Compare):
        for i, op in enumerate(node.ops):
            others = [*SWAPS[type(op)]]
            if isinstance(op, ast.NotEq) and any(word in _head(node) for word in ORDERED):
                others += [ast.Lt, ast.Gt]
            if _head(node).endswith(max(Profile).name):  # `>=` the newest is `==`, and `<` is `!=`
                others = [other for other in others if other not in (ast.Eq, ast.NotEq)]
            for other in others:
                yield _with(node, ops=[*node.ops[:i], other(), *node.ops[i + 1 :]])
        if isinstance(choices := node.comparators[0], ast.Tuple) and len(choices.elts) > 1:
            for i in range(len(choices.elts)):
                fewer = _with(choices, elts=choices.elts[:i] + choices.elts[i + 1 :])
                yield _with(node, comparators=[fewer])
    if isinstance(node, ast.BinOp | ast.AugAssign | ast.BoolOp):
        yield from (_with(node, op=other()) for other in SWAPS.get(type(node.op), []))
    if isinstance(node, ast.BoolOp):
        yield from node.values
    if isinstance(node, ast.UnaryOp):
        yield node.operand
    is_call = isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
    # No case names a profile that lacks its operator.
    if isinstance(node, ast.AugAssign) or (is_call and "_profile(" not in _head(node)):
        yield ast.Pass()
    if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Subscript):
        yield ast.Pass()
    if isinstance(node, ast.Call) and (name := OPPOSITES.get(ast.unparse(node.func))):
        yield _with(node, func=ast.Name(name, ast.Load()))
