"""What follows from the records is current."""

import ast

import pytest

from tools.derive import KERNELS, derived_files

FILES = dict(derived_files())


def meaning_of(text):
    """Its statements, whatever their layout and the order of imports and exports."""
    for node in ast.parse(text).body:
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{ast.unparse(alias)}" for alias in node.names)
        elif ast.unparse(node).startswith("__all__"):
            yield from ast.literal_eval(node.value)
        else:
            yield ast.unparse(node)


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_derived_file_is_current(path):
    written = path.read_text("utf-8")
    assert sorted(meaning_of(written)) == sorted(meaning_of(FILES[path])), "python -m tools.derive"


def test_no_stub_is_left_over():
    assert set((KERNELS / "_ops").glob("*.pyi")) <= FILES.keys()
