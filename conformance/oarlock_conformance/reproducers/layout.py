"""The parts of a script, in their order. A backend's text goes only into comments."""

import textwrap
from collections.abc import Sequence

from oarlock_conformance.describe import one_line
from oarlock_conformance.reproducers.callers import Caller
from oarlock_conformance.run.results import BackendInfo, Fault

# Python reads a coding declaration in the first two lines, so those are ours.
OPENING = '"""This script fails while the fault below stands, and passes once it is mended."""\n'


def laid_out(
    fault: Fault,
    info: BackendInfo,
    caller: Caller,
    remarks: Sequence[str],
    functions: Sequence[str],
) -> str:
    """One of the functions is `main`."""
    setup = caller.setup()
    if fault.verdict == "timeout":
        caller.script.add_import("import faulthandler")
        setup.append(
            f"faulthandler.dump_traceback_later({caller.backend.target.timeout}, exit=True)"
        )
    versions = {info.name: info.version} | info.versions
    seen = ", ".join(f"{name} {version}".strip() for name, version in versions.items())
    paragraphs = [f"{fault.verdict} in {fault.op}: {fault.summary}", *remarks, f"Seen with {seen}."]
    comment = "\n#\n".join(map(as_comment, paragraphs))
    blocks = [*functions, caller.script.definitions(), "\n".join([*setup, "main()"])]
    head = f"{OPENING}\n{comment}\n\n{caller.script.imports()}"
    return "\n\n\n".join(filter(None, [head, *blocks])) + "\n"


def as_comment(text: str) -> str:
    return textwrap.fill(one_line(text), 98, initial_indent="# ", subsequent_indent="# ")


def function(name: str, lines: Sequence[str], parameters: str = "") -> str:
    return f"def {name}({parameters}):\n" + indented(lines)


def indented(lines: Sequence[str]) -> str:
    return textwrap.indent("\n".join(filter(None, lines)), "    ")
