"""What programs may rely on, as lines of text, read only through the public interface.

After a release, `python tests/releases/surface.py > tests/releases/release_N/surface.txt` pins what
it added.
"""

import hashlib
import inspect
import json
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from importlib import import_module
from pathlib import Path

MODULES = "oarlock", "oarlock_reference", "oarlock_conformance.testing"
PINS = sorted(Path(__file__).parent.glob("release_*/surface.txt"))


def oarlock(*arguments):
    command = [sys.executable, "-m", "oarlock_conformance", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True).stdout


def parameters(name, function):
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        place = "by keyword" if each.kind == each.KEYWORD_ONLY else f"at {position}"
        default = "" if each.default is each.empty else f" = {each.default!r}"
        yield f"{name} takes {each.name} {place}{default}"


def members(name, value):
    yield f"{name} exists"
    if inspect.isclass(value):
        yield from (f"{name} is a {base.__name__}" for base in value.__mro__[1:-1])
        for member in vars(value):
            if not member.startswith("_"):
                yield from members(f"{name}.{member}", getattr(value, member))
    if inspect.isroutine(value) or (inspect.isclass(value) and issubclass(value, tuple)):
        yield from parameters(name, value)


def python_interface():
    for module in map(import_module, MODULES):
        for name in module.__all__:
            yield from members(f"{module.__name__}.{name}", getattr(module, name))
    reference = import_module("oarlock_reference")
    for position, profile in enumerate(reference.PROFILES):
        yield f"profile {position} is {profile!r}"
        for name in vars(reference.for_profile(profile)):
            yield f"the reference under {profile} has {name}"
    for rule in reference.RULES.values():
        kind = f"{rule.origin}, {rule.category}, {rule.error.__name__}"
        yield f"rule {rule.id} is of {rule.op}: {kind}"


def flags():
    for command in re.findall(r"^    (\w+)  ", oarlock("--help"), re.MULTILINE):
        options = oarlock(command, "--help").partition("options:")[2]
        for flag in re.findall(r"^  (-[\w-]+)", options, re.MULTILINE):
            yield f"oarlock {command} takes {flag}"


def fields(path, value):
    """Each key that occurs, and the type of what it holds."""
    yield f"{path} is {type(value).__name__}"
    if isinstance(value, list):
        for entry in value:
            yield from fields(f"{path}[]", entry)
    elif isinstance(value, dict) and not path.endswith((".args", ".result")):
        for key, entry in value.items():
            yield from fields(f"{path}.{key}", entry)


def editions(cases):
    """A digest stands for the ids, so that none can be lost, or join an edition that is closed."""
    ids = defaultdict(list)
    for case in cases:
        ids[case["edition"], case["op"]].append(case["id"])
    for (edition, op), own in ids.items():
        digest = hashlib.sha256("\n".join(sorted(own)).encode()).hexdigest()[:12]
        yield f"edition {edition} brought {len(own)} cases of {op}: {digest}"


def documents(folder):
    oarlock("export", folder)
    export = json.loads((folder / "cases.json").read_bytes())
    yield f"export has format {export['format']}"
    yield from fields("export", export)
    yield from (f"case {case['id']}" for case in export["cases"] if case["edition"] == 1)
    yield from editions(export["cases"])
    (folder / "k.toml").write_text(
        'format = 1\n[[known]]\ncases = ["expand_v2/minus-two"]\nverdict = "crash"\nreason = "r"\n'
        '[[known]]\nop = "gather_tree"\nverdict = "unsupported"\nreason = "r"\n'
    )
    oarlock("check", "numpy", "--known", folder / "k.toml", "--json", folder / "report.json")
    report = json.loads((folder / "report.json").read_bytes())
    yield f"report has format {report['format']}"
    yield from fields("report", report)


def surface():
    with tempfile.TemporaryDirectory() as folder:
        return {*python_interface(), *flags(), *documents(Path(folder))}


def pinned():
    return {line for pin in PINS for line in pin.read_text("utf-8").splitlines()}


if __name__ == "__main__":
    print(*sorted(surface() - pinned()), sep="\n")
