"""Mechanical changes to the reference, one at a time."""

import ast
import copy
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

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
    ast.And: [ast.Or],
    ast.Or: [ast.And],
}
OPPOSITES = {"min": "max", "sum": "max", "all": "any", "any": "all", "reversed": "list"}
# What `!=` can be compared by order in, so that a one-sided test is a mistake that could be made.
ORDERED = ("size", "ndim", "len(", "shape[", "count", "offsets[", "item()")


class Mutant(NamedTuple):
    id: str
    path: Path
    tree: ast.Module


def mutants_of(path: Path) -> Iterator[Mutant]:
    tree, seen = ast.parse(path.read_text("utf-8")), Counter[str]()
    for function in [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]:
        if function.name == "__init__":  # it only declares rules
            continue
        for node in _logic_in(function):
            for change, replacement in _changes(node):
                name = f"{path.stem.lstrip('_')}.{function.name}: {change}"
                seen[name] += 1
                # Copying with the node already in the memo puts its replacement in its place.
                mutated = ast.fix_missing_locations(copy.deepcopy(tree, {id(node): replacement}))
                yield Mutant(name + f" #{seen[name]}" * (seen[name] > 1), path, mutated)


def _logic_in(node: ast.AST) -> Iterator[ast.AST]:
    """All but messages and annotations, which no judge reads."""
    yield node
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            is_logic = field not in ("annotation", "returns")
            if (
                is_logic
                and isinstance(child, ast.AST)
                and not isinstance(child, ast.Raise | ast.JoinedStr)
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
    if isinstance(node, ast.If | ast.IfExp):
        yield from (_with(node, test=ast.Constant(always)) for always in (False, True))
    if isinstance(node, ast.For):  # the first or the last turn is missed
        for turns in ("[1:]", "[:-1]"):
            yield _with(
                node, iter=ast.parse(f"[*{ast.unparse(node.iter)}]{turns}", mode="eval").body
            )
    if isinstance(node, ast.AugAssign) or (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
    ):
        yield ast.Pass()
    if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Subscript):
        yield ast.Pass()
    if isinstance(node, ast.Call) and (name := OPPOSITES.get(ast.unparse(node.func))):
        yield _with(node, func=ast.Name(name, ast.Load()))
