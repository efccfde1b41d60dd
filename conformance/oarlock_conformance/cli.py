"""The `oarlock` command."""

import argparse
import io
import math
import shlex
import sys
from collections.abc import Sequence
from importlib.metadata import version
from importlib.util import find_spec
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
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal may lack a case's accents
    parser = _parser()
    options, unknown = parser.parse_known_args(argv)
    if unknown and not (options.run is _bench and unknown[0].startswith("--benchmark-")):
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    options.passed_on = unknown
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
    _define_fuzz(commands.add_parser("fuzz", help="search for faults beyond the tables"))
    _define_bench(
        commands.add_parser(
            "bench",
            help="time the kernels against their peers",
            epilog="Options that start with --benchmark- go to pytest-benchmark.",
        )
    )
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


def _define_fuzz(command: argparse.ArgumentParser) -> None:
    command.set_defaults(run=_fuzz)
    add = command.add_argument
    add("backend", nargs="?", metavar="BACKEND", help=BACKEND_HELP)
    _add_target_options(command)
    add("--seed", type=int, default=0, metavar="N", help="the same seed makes the same inputs")
    add("--examples", type=count, default=500, metavar="N", help="for each operator (default: 500)")
    add("--save", type=Path, metavar="FILE", help="write the faults as rows for `check --cases`")


def _define_bench(command: argparse.ArgumentParser) -> None:
    command.set_defaults(run=_bench)
    add = command.add_argument
    add(
        "backends",
        nargs="*",
        metavar="BACKEND",
        help="your own .py files or modules, or the only peers to race (default: all installed)",
    )
    _add_operator_option(command)
    add("-k", dest="keyword", default="", metavar="TEXT", help="only workloads named with TEXT")
    add(
        "--threads",
        action="append",
        default=[],
        type=count,
        metavar="N",
        help="race at this thread count (repeatable; default: 1, and all)",
    )
    add("--laps", type=count, default=1, metavar="N", help="race N times and keep each best time")
    for kind, default in [("json", "latest.json"), ("chart", "latest.png")]:
        path = Path(".benchmarks", default)
        add(f"--{kind}", type=Path, default=path, metavar="FILE", help=f"default: {path}")


def _fuzz(options: argparse.Namespace) -> int:
    _require("fuzz", "hypothesis")
    from oarlock_conformance.fuzz.command import fuzz

    options.backends = [options.backend] if options.backend else []
    return fuzz(_targets(options)[0], options)


def _bench(options: argparse.Namespace) -> int:
    _require("bench", "pytest-benchmark", "matplotlib", "threadpoolctl")
    from oarlock_conformance.bench.command import bench

    return bench(options, options.passed_on)


def _require(command: str, *packages: str) -> None:
    missing = [package for package in packages if not find_spec(package.replace("-", "_"))]
    if missing:
        install = shlex.join([sys.executable, "-m", "pip", "install", *missing])
        raise UsageError(f"`oarlock {command}` needs more packages. Install them with: {install}")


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


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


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
