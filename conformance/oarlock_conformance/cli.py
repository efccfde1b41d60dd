"""The `oarlock` command."""

import argparse
import math
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from oarlock_conformance.backend import DEFAULT_TIMEOUT, Target
from oarlock_conformance.catalogue import export, show_rules
from oarlock_conformance.check import check
from oarlock_conformance.describe import printable
from oarlock_conformance.files import UsageError
from oarlock_conformance.worker.load import ADAPTERS, OURS
from oarlock_reference import PROFILES

BACKEND_HELP = f"a .py file, a module, or one of: {', '.join([*OURS, *ADAPTERS])}"


def main(argv: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(argv)
    try:
        return options.run(options) or 0
    except UsageError as error:
        print(f"oarlock: {printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="oarlock", description="Check and time implementations of PaddlePaddle operators."
    )
    parser.add_argument("--version", action="version", version=version("oarlock"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    _define_check(commands.add_parser("check", help="run the case tables against backends"))
    command = commands.add_parser("rules", help="list the rules, each with its cases")
    command.add_argument("op", nargs="?", metavar="OP")
    command.set_defaults(run=lambda options: show_rules(options.op))
    command = commands.add_parser("export", help="write all cases as JSON, with a schema")
    command.add_argument("folder", type=Path, metavar="DIR")
    command.set_defaults(run=lambda options: export(options.folder))
    return parser


def _define_check(command: argparse.ArgumentParser) -> None:
    command.set_defaults(run=lambda options: check(_targets(options, default=list(OURS)), options))
    add = command.add_argument
    add("backends", nargs="*", metavar="BACKEND", help=f"{BACKEND_HELP} (default: the first two)")
    _add_target_options(command)
    add("-k", dest="keyword", default="", metavar="TEXT", help="only cases whose id holds TEXT")
    add("--level", choices=["required", "safety"], help="only cases of this level")
    add("--strict", action="store_true", help="demand exactly the reference's outcome")
    add("--large", action="store_true", help="add the cases that take gigabytes")
    add(
        "--cases",
        action="append",
        default=[],
        type=Path,
        metavar="PATH",
        help="run this table, or folder of tables, in place of the built-in ones (repeatable)",
    )
    add("--known", type=Path, metavar="FILE", help="expect exactly these failures")
    add("--write-known", type=Path, metavar="FILE", help="record the failures, keeping reasons")
    for kind, name in [("json", "JSON"), ("junit", "JUnit XML"), ("html", "one HTML page")]:
        add(f"--{kind}", type=Path, metavar="FILE", help=f"write the report as {name}")


def _add_operator_option(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--op", action="append", default=[], metavar="NAME", help="only this operator (repeatable)"
    )


def _add_target_options(command: argparse.ArgumentParser) -> None:
    _add_operator_option(command)
    add = command.add_argument
    add("--profile", choices=PROFILES, help="whose rules apply (default: the backend's choice)")
    add("--python", metavar="EXE", help="run the backend under this Python; it needs only NumPy")
    add("--command", metavar="CMD", help="run a program that speaks the protocol as the backend")
    add(
        "--timeout",
        type=seconds,
        default=DEFAULT_TIMEOUT,
        metavar="S",
        help="seconds for one case (default: %(default)g)",
    )


def seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError(text)
    return float(text)


def _targets(options: argparse.Namespace, default: Sequence[str] = ()) -> list[Target]:
    if options.command is not None:
        if options.backends or options.python:
            raise UsageError("--command is the backend, so it takes no BACKEND and no --python")
        return [Target(command=options.command, profile=options.profile, timeout=options.timeout)]
    backends = dict.fromkeys(options.backends or default)
    if not backends or "" in backends:
        raise UsageError("name a BACKEND, or give --command")
    return [
        Target(name, options.python, None, options.profile, options.timeout) for name in backends
    ]
