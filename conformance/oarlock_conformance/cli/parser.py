"""The command line's options."""

import argparse
import math
import sys
from collections.abc import Sequence
from pathlib import Path

from oarlock_conformance.cli import commands
from oarlock_conformance.cli.commands import MODEL_TIMEOUT, REPORTS, Command
from oarlock_conformance.run.target import DEFAULT_TIMEOUT
from oarlock_conformance.worker.load import ADAPTERS, OURS
from oarlock_reference import PROFILES

BACKEND_HELP = f"a .py file, a module, or one of: {', '.join([*OURS, *ADAPTERS])}"


class ShowVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version  # slow to load

        print(version("oarlock"))
        parser.exit()


def parse(argv: Sequence[str] | None) -> Command:
    parser = _parser()
    options, unknown = parser.parse_known_args(argv)
    if unknown and not (options.build is commands.bench and unknown[0].startswith("--benchmark-")):
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    options.passed_on = unknown
    command: Command = options.build(options)
    return command


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="oarlock", description="Check and time implementations of PaddlePaddle operators."
    )
    parser.add_argument("--version", action=ShowVersion, nargs=0, help="show the version and exit")
    subcommands = parser.add_subparsers(required=True, metavar="COMMAND")

    _define_check(subcommands.add_parser("check", help="run the case tables against backends"))
    _define_verify(subcommands.add_parser("verify", help="run a whole model, and find its faults"))
    _define_diff(subcommands.add_parser("diff", help="say what broke between two JSON reports"))
    command = subcommands.add_parser("rules", help="list the rules, each with its cases")
    command.add_argument("op", nargs="?", metavar="OP")
    command.set_defaults(build=commands.rules)
    _define_export(subcommands.add_parser("export", help="write the cases as JSON, or as models"))
    _define_fuzz(subcommands.add_parser("fuzz", help="search for faults beyond the tables"))
    _define_harvest(
        subcommands.add_parser("harvest", help="turn a Paddle model's nodes into cases")
    )
    _define_bench(
        subcommands.add_parser(
            "bench",
            help="time the kernels against their peers",
            epilog="Options that start with --benchmark- go to pytest-benchmark.",
        )
    )
    return parser


def _define_check(command: argparse.ArgumentParser) -> None:
    command.set_defaults(build=commands.check)
    add = command.add_argument
    add("backends", nargs="*", metavar="BACKEND", help=f"{BACKEND_HELP} (default: the first two)")
    _add_target_options(command)
    _add_keyword_option(command)
    add("--level", choices=["required", "safety"], help="only cases of this level")
    add("--valid-only", action="store_true", help="only cases whose input breaks no rule")
    add("--strict", action="store_true", help="demand exactly the reference's outcome")
    add("--large", action="store_true", help="add the cases that take gigabytes")
    _add_cases_option(command, "run")
    add("--maxfail", type=count, metavar="N", help="stop at the Nth case that fails the run")
    add("--jobs", type=count, metavar="N", help="run N processes of the backend at once")
    add("--edition", metavar="N", help="a number, or latest (default: that of --known, or latest)")
    add("--known", type=Path, metavar="FILE", help="expect exactly these failures")
    add("--write-known", type=Path, metavar="FILE", help="record the failures, keeping reasons")
    _add_report_options(command)


def _define_verify(command: argparse.ArgumentParser) -> None:
    command.set_defaults(build=commands.verify, profile=None, form=[])
    add = command.add_argument
    _add_model_options(command)
    add("backend", nargs="?", metavar="BACKEND", help="a converter, or paddle:DEVICE")
    _add_process_options(command, MODEL_TIMEOUT, "one run of the model")
    add("--seed", type=natural, default=0, metavar="N", help="the same seed makes the same inputs")
    add("--tolerance", type=share, metavar="T", help="for every float (default: by its dtype)")
    add(
        "--time-limit",
        type=seconds,
        default=600.0,
        metavar="S",
        help="seconds for finding the nodes at fault (default: %(default)g)",
    )
    _add_report_options(command)
    add("--real-values", action="store_true", help="let a script hold your weights and inputs")


def _define_diff(command: argparse.ArgumentParser) -> None:
    command.set_defaults(build=commands.diff)
    add = command.add_argument
    add("old", type=Path, metavar="OLD.json")
    add("new", type=Path, metavar="NEW.json")
    add("--json", type=Path, metavar="FILE", help="write the changes as JSON")


def _define_export(command: argparse.ArgumentParser) -> None:
    command.set_defaults(build=commands.export)
    add = command.add_argument
    add("folder", type=Path, metavar="DIR")
    add("--edition", default="latest", metavar="N", help="a number, or latest")
    _add_operator_option(command)
    _add_keyword_option(command)
    _add_cases_option(command, "write")
    add("--models", action="store_true", help="also save each case as Paddle models, in DIR/models")
    add("--python", metavar="EXE", help="for --models, a Python that has Paddle")


def _define_fuzz(command: argparse.ArgumentParser) -> None:
    command.set_defaults(build=commands.fuzz)
    add = command.add_argument
    add("backend", nargs="?", metavar="BACKEND", help=BACKEND_HELP)
    _add_target_options(command)
    add("--seed", type=int, default=0, metavar="N", help="the same seed makes the same inputs")
    add("--examples", type=count, default=500, metavar="N", help="for each operator (default: 500)")
    add("--json", type=Path, metavar="FILE", help="write the report as JSON")
    add("--graphs", action="store_true", help="generate graphs, --examples in all, for a converter")
    add("--save", type=Path, metavar="FILE", help="write the faults as rows for `check --cases`")
    _add_reproducers_option(command)


def _define_harvest(command: argparse.ArgumentParser) -> None:
    command.set_defaults(build=commands.harvest)
    add = command.add_argument
    _add_model_options(command)
    add("--python", default=sys.executable, metavar="EXE", help="a Python that has Paddle")
    add(
        "--timeout",
        type=seconds,
        default=600.0,
        metavar="S",
        help="seconds for Paddle to load the model, and again to run it (default: %(default)g)",
    )
    add("--real-indices", action="store_true", help="write the model's own, which may be private")
    add("--save", type=Path, required=True, metavar="FILE", help="the table, for `check --cases`")


def _define_bench(command: argparse.ArgumentParser) -> None:
    command.set_defaults(build=commands.bench)
    add = command.add_argument
    add(
        "backends",
        nargs="*",
        metavar="BACKEND",
        help="your own .py files or modules, or the only peers to race (default: all installed)",
    )
    _add_operator_option(command)
    add("-k", dest="keyword", default="", metavar="TEXT", help="only workloads named with TEXT")
    _add_cases_option(command, "time the backends on")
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


def _add_model_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("model", type=Path, metavar="MODEL", help="a .pdmodel or .json file, or its folder")
    add(
        "--input",
        action="append",
        default=[],
        metavar="NAME=SHAPE",
        help="an input's shape, as in x=1,3,48,320, or its data, as in x=file.npy (repeatable)",
    )
    add("--params", type=Path, metavar="FILE", help="the parameters (default: those beside MODEL)")


def _add_operator_option(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--op", action="append", default=[], metavar="NAME", help="only this operator (repeatable)"
    )


def _add_keyword_option(command: argparse.ArgumentParser) -> None:
    help_text = "only cases whose id holds TEXT (repeatable)"
    command.add_argument(
        "-k", dest="keywords", action="append", default=[], metavar="TEXT", help=help_text
    )


def _add_report_options(command: argparse.ArgumentParser) -> None:
    for kind, name in REPORTS.items():
        command.add_argument(
            f"--{kind}", type=Path, metavar="FILE", help=f"write the report as {name}"
        )
    _add_reproducers_option(command)


def _add_reproducers_option(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--reproducers", type=Path, metavar="DIR", help="write a script for each fault"
    )


def _add_cases_option(command: argparse.ArgumentParser, verb: str) -> None:
    command.add_argument(
        "--cases",
        action="append",
        default=[],
        type=Path,
        metavar="PATH",
        help=f"{verb} this table, or folder of tables, in place of the built-in ones (repeatable)",
    )


def _add_target_options(command: argparse.ArgumentParser) -> None:
    _add_operator_option(command)
    add = command.add_argument
    add("--profile", choices=PROFILES, help="whose rules apply (default: the backend's choice)")
    add(
        "--form",
        action="append",
        default=[],
        metavar="NAME",
        help="only this form of a converter's or a device's (repeatable)",
    )
    _add_process_options(command, DEFAULT_TIMEOUT, "one case")


def _add_process_options(command: argparse.ArgumentParser, timeout: float, task: str) -> None:
    add = command.add_argument
    add("--python", metavar="EXE", help="run the backend under this Python; it needs only NumPy")
    add("--paddle-python", metavar="EXE", help="run Paddle under this Python, and not that one")
    add("--command", metavar="CMD", help="run a program that speaks the protocol as the backend")
    add(
        "--timeout",
        type=seconds,
        default=timeout,
        metavar="S",
        help=f"seconds for {task} (default: %(default)g)",
    )


def seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError(text)
    return float(text)


def share(text: str) -> float:
    if not 0 <= float(text) < 1:
        raise ValueError(text)
    return float(text)


def natural(text: str) -> int:
    if int(text) < 0:
        raise ValueError(text)
    return int(text)


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)
