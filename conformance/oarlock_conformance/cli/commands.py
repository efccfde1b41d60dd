"""Turns parsed options into a command with typed fields. Only that command is imported."""

import argparse
import os
import shlex
import sys
from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

from oarlock_conformance.cases.case import check_operators
from oarlock_conformance.cases.editions import read_edition
from oarlock_conformance.cases.selection import Filter
from oarlock_conformance.cli.outputs import check_outputs
from oarlock_conformance.describe import command_line
from oarlock_conformance.files import UsageError
from oarlock_conformance.run.target import Target
from oarlock_conformance.worker.load import MODEL_MAKER, OURS

MAX_JOBS = 64
MODEL_TIMEOUT = 120.0
EXPORTED = ("cases.json", "schema.json")
REPORTS = {"json": "JSON", "junit": "JUnit XML", "html": "one HTML page"}


class Command(Protocol):
    def run(self) -> int:
        """The exit status."""


def check(options: argparse.Namespace) -> Command:
    from oarlock_conformance.cli.check import Check

    check_operators(options.op)
    targets = _targets(options, options.backends, default=list(OURS))
    if (options.known or options.write_known) and len(targets) > 1:
        raise UsageError("a known-failure file belongs to one backend: name just one")
    if options.maxfail and options.write_known:
        raise UsageError("--write-known records every failure, so it takes no --maxfail")
    if options.form and options.write_known:
        raise UsageError("--write-known records every form, so it takes no --form")
    # Ours can always run side by side. Another backend may have its device to itself.
    is_default = not options.backends and options.command is None
    jobs = options.jobs or (min(os.cpu_count() or 1, 4) if is_default else 1)
    if jobs > MAX_JOBS:
        raise UsageError(f"--jobs takes a number from 1 to {MAX_JOBS}")
    reports = {kind: path for kind in REPORTS if (path := getattr(options, kind))}
    check_outputs(
        reports={f"--{kind}": path for kind, path in reports.items()},
        tables={"--write-known": options.write_known} if options.write_known else {},
        targets=targets,
        cases=options.cases,
        known=options.known,
        reproducers=options.reproducers,
    )
    return Check(
        targets=targets,
        filter=Filter(
            tables=options.cases,
            ops=options.op,
            keywords=options.keywords,
            level=options.level,
            large=options.large,
            valid_only=options.valid_only,
        ),
        strict=options.strict,
        edition=None if options.edition is None else read_edition(options.edition),
        known=options.known,
        write_known=options.write_known,
        reports=reports,
        reproducers=options.reproducers,
        maxfail=options.maxfail,
        jobs=jobs,
    )


def verify(options: argparse.Namespace) -> Command:
    from oarlock_conformance.cli.verify import Verify
    from oarlock_conformance.harvest.model import find_model

    (target,) = _targets(options, [options.backend] if options.backend else [])
    if options.real_values and not options.reproducers:
        raise UsageError("--real-values goes with --reproducers")
    model = find_model(options.model, options.params)
    reports = {kind: path for kind in REPORTS if (path := getattr(options, kind))}
    read = [("the model", model.program), ("the parameters", model.params)]
    read += [("an input", Path(text.partition("=")[2]).expanduser()) for text in options.input]
    outputs = {f"--{kind}": path for kind, path in reports.items()}
    check_outputs(outputs, targets=[target], reproducers=options.reproducers, read=read)
    words = ["oarlock", "verify", str(options.model), *target.arguments(MODEL_TIMEOUT)]
    words += [word for text in options.input for word in ("--input", text)]
    for name in ("params", "seed", "tolerance"):
        if (value := getattr(options, name)) is not None and (value or name == "tolerance"):
            words += [f"--{name}", str(value)]
    return Verify(
        model=model,
        target=target,
        inputs=options.input,
        seed=options.seed,
        tolerance=options.tolerance,
        time_limit=options.time_limit,
        reports=reports,
        reproducers=options.reproducers,
        real_values=options.real_values,
        command=command_line(words),
    )


def diff(options: argparse.Namespace) -> Command:
    from oarlock_conformance.cli.diff import Compare

    read = [("a report that is compared", path) for path in (options.old, options.new)]
    check_outputs({"--json": options.json} if options.json else {}, read=read)
    return Compare(options.old, options.new, options.json)


def rules(options: argparse.Namespace) -> Command:
    from oarlock_conformance.cli.catalogue import Rules

    check_operators([] if options.op in (None, "call") else [options.op])
    return Rules(options.op)


def export(options: argparse.Namespace) -> Command:
    from oarlock_conformance.cli.catalogue import Export

    check_operators(options.op)
    if options.python and not options.models:
        raise UsageError("--python goes with --models")
    outputs = {f"the export's {name}": options.folder / name for name in EXPORTED}
    check_outputs(outputs, cases=options.cases)
    return Export(
        options.folder,
        read_edition(options.edition),
        Filter(tables=options.cases, ops=options.op, keywords=options.keywords),
        Target(MODEL_MAKER, options.python) if options.models else None,
    )


def fuzz(options: argparse.Namespace) -> Command:
    _require("fuzz", "hypothesis")
    from oarlock_conformance.cli.fuzz import Fuzz

    check_operators(options.op)
    (target,) = _targets(options, [options.backend] if options.backend else [])
    check_outputs(
        {"--json": options.json} if options.json else {},
        {"--save": options.save} if options.save else {},
        [target],
        reproducers=options.reproducers,
    )
    return Fuzz(
        target,
        options.op,
        options.seed,
        options.examples,
        options.save,
        options.reproducers,
        options.graphs,
        options.json,
    )


def harvest(options: argparse.Namespace) -> Command:
    from oarlock_conformance.cli.harvest import Harvest

    return Harvest(
        options.model,
        options.params,
        options.input,
        options.python,
        options.timeout,
        options.save,
        options.real_indices,
    )


def bench(options: argparse.Namespace) -> Command:
    _require("bench", "pytest-benchmark", "matplotlib", "threadpoolctl")
    from oarlock_conformance.cli.bench import Bench

    if any(word.startswith("--benchmark-json") for word in options.passed_on):
        raise UsageError("give --json in place of --benchmark-json")
    reports = {"--json": options.json, "--chart": options.chart}
    check_outputs(reports, targets=[Target(name) for name in options.backends], cases=options.cases)
    return Bench(
        backends=options.backends,
        ops=options.op,
        keyword=options.keyword,
        tables=options.cases,
        threads=options.threads,
        laps=options.laps,
        json=options.json,
        chart=options.chart,
        passed_on=options.passed_on,
    )


def _require(command: str, *packages: str) -> None:
    missing = [package for package in packages if not find_spec(package.replace("-", "_"))]
    if missing:
        install = shlex.join([sys.executable, "-m", "pip", "install", *missing])
        raise UsageError(f"`oarlock {command}` needs more packages. Install them with: {install}")


def _targets(
    options: argparse.Namespace, named: Sequence[str], default: Sequence[str] = ()
) -> list[Target]:
    target = Target(
        profile=options.profile,
        timeout=options.timeout,
        paddle_python=options.paddle_python,
        forms=tuple(options.form),
    )
    if options.command is not None:
        if named or options.python:
            raise UsageError("--command is the backend, so it takes no BACKEND and no --python")
        return [replace(target, command=options.command)]
    backends = dict.fromkeys(named or default)
    if not backends or "" in backends:
        raise UsageError("name a BACKEND, or give --command")
    return [replace(target, backend=name, python=options.python) for name in backends]
