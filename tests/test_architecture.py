"""Imports point one way, an operator has one place, and a command loads only what it needs."""

import ast
import re
from pathlib import Path

import pytest

from oarlock_conformance.ops import table_of
from oarlock_reference.catalogue import OPERATORS
from tools.pages import page_of

ROOT = Path(__file__).parents[1]
SUITE = ROOT / "conformance" / "oarlock_conformance"
# Each part of the suite may import those in the rows above its own.
LAYERS = [
    ["worker"],
    ["adapters", "files", "describe", "toml_blocks", "ops"],
    ["models"],
    ["cases"],
    ["run"],
    ["faults"],
    ["reports", "reproducers", "fuzz", "bench", "harvest"],
    ["verify"],
    ["cli", "testing"],
    ["__main__", "__init__"],
]
DEPTH = {part: depth for depth, parts in enumerate(LAYERS) for part in parts}
BESIDE_THE_BACKEND = ("worker", "adapters", "models")
PART_OF_OPERATOR_FILE = {
    "sized": "cases",
    "freedom": "run",
    "fuzz": "fuzz",
    "bench": "bench",
    "__init__": "ops",
}


def imports_in(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, path
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def part_of(path):
    part = path.relative_to(SUITE).parts[0].removesuffix(".py")
    return PART_OF_OPERATOR_FILE[path.stem] if part == "ops" else part


def test_the_suites_imports_point_one_way():
    wrong = []
    for path in SUITE.rglob("*.py"):
        part = part_of(path)
        for name in imports_in(path):
            package, *inner = name.split(".")
            if package == "oarlock_conformance":
                is_right = inner[0] == part or DEPTH[inner[0]] < DEPTH[part]
                if part in BESIDE_THE_BACKEND:
                    is_right &= inner[0] in BESIDE_THE_BACKEND
            elif package == "oarlock_reference":
                is_private = any(each.startswith("_") for each in inner)
                is_right = part not in BESIDE_THE_BACKEND and not is_private
            elif package == "oarlock":
                is_right = "bench" in (part, path.stem)
            else:
                is_right = package != "argparse" or path.name in ("parser.py", "commands.py")
            wrong += [] if is_right else [(str(path.relative_to(SUITE)), name)]
    assert wrong == []


@pytest.mark.parametrize(
    ("folder", "own"), [("pyx", "oarlock"), ("reference", "oarlock_reference")]
)
def test_the_kernels_and_the_reference_stand_alone(folder, own):
    sources = [
        path for path in (ROOT / folder).rglob("*") if path.suffix in (".py", ".pyx", ".pxd")
    ]
    imported = {
        package
        for path in sources
        for package in re.findall(r"^\s*(?:from|c?import) (oarlock\w*)", path.read_text(), re.M)
    }
    assert imported == {own}


def test_the_references_spec_knows_no_operator_and_not_its_package():
    for path in (ROOT / "reference" / "oarlock_reference").rglob("*.py"):
        inner = {name.split(".")[1] for name in imports_in(path) if name.startswith("oarlock")}
        allowed = {"spec", "ops", "catalogue"} if path.parent.name != "spec" else {"spec"}
        assert inner <= allowed, path


def test_one_case_loads_one_table_and_nothing_slow(python):
    code = """
import sys
opened = []
sys.addaudithook(lambda event, args: event == "open" and opened.append(str(args[0])))
from oarlock_conformance.cli import main
assert main(["check", "reference", "-k", "gather_tree/parent-equals-beam-width[int64]"]) == 0
print(sum(name.endswith(".toml") for name in opened), *sys.modules)
"""
    tables, *modules = python("-c", code, check=True).stdout.splitlines()[-1].split()
    slow = {"hypothesis", "jinja2", "rich.progress", "importlib.metadata", "pytest", "oarlock"}
    assert (tables, slow & set(modules)) == ("1", set())


@pytest.mark.parametrize("op", OPERATORS)
def test_an_operator_has_its_place_in_each_folder(op):
    family = OPERATORS[op].family
    places = [
        f"reference/oarlock_reference/ops/{family}.py",
        table_of(op),
        f"conformance/oarlock_conformance/ops/{family}/fuzz.py",
        f"pyx/oarlock/_ops/{family}.pyx",
        page_of(op),
    ]
    if OPERATORS[op].executable:
        places.append(f"conformance/oarlock_conformance/ops/{family}/bench.py")
    assert [place for place in places if not (ROOT / place).exists()] == []


def test_no_operator_imports_from_another():
    kernels = (ROOT / "pyx" / "oarlock" / "_ops").glob("*.pyx")
    for path in [*kernels, *(ROOT / "reference" / "oarlock_reference" / "ops").glob("*.py")]:
        assert not re.search(r"c?import .*\._?ops\b|from .*\._?ops\b", path.read_text("utf-8")), (
            path
        )


def test_shared_code_names_no_operator():
    """Adapters, specialists and the readers of models may. A whole job names its steps."""
    names = OPERATORS.keys() - {"shape", "min", "equal"}  # which are also keys, or parts of names
    own = {
        "ops",
        "_ops",
        "adapters",
        "jobs",
        "specialists",
        "models",
        "__init__.py",
        "catalogue.py",
    }
    for folder in ("conformance", "reference", "pyx"):
        for path in (ROOT / folder).rglob("*.py"):
            if not own & set(path.relative_to(ROOT).parts):
                nodes = ast.walk(ast.parse(path.read_text("utf-8")))
                assert not names & {n.value for n in nodes if isinstance(n, ast.Constant)}, path
