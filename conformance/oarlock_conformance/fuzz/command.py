"""`oarlock fuzz`."""

import shlex
import tempfile
from argparse import Namespace
from functools import partial

from hypothesis.configuration import set_hypothesis_home_dir
from msgspec.structs import replace

from oarlock_conformance.backend import Backend, Target
from oarlock_conformance.cases import OPERATORS, Case, check_operators, reference_for
from oarlock_conformance.files import UsageError
from oarlock_conformance.fuzz.save import save, saved_ids
from oarlock_conformance.fuzz.search import Finding, Search
from oarlock_conformance.reports import terminal
from oarlock_conformance.runner import Runner


def fuzz(target: Target, options: Namespace) -> int:
    check_operators(options.op)
    if options.save:
        saved_ids(options.save)  # a faulty table is refused now, not after the search
    console, faults, judged = terminal.new_console(), 0, {}
    with Backend(target) as backend, tempfile.TemporaryDirectory() as home:
        set_hypothesis_home_dir(home)  # or it leaves its caches in the working directory
        runner = Runner(backend, strict=False, tables=[options.save] if options.save else [])
        for op in dict.fromkeys(options.op or OPERATORS):
            is_offered = {op, f"infer_{op}"} & set(backend.greeting.operators)
            if not is_offered or not hasattr(reference_for(backend.profile), op):
                continue
            search = Search(runner, op, options.seed, options.examples)
            findings = _findings(search, op, options.examples)
            for finding in findings:
                _show(finding, target, options)
            if options.save:  # after each operator, so that an interrupted run keeps its faults
                save([_explained(finding) for finding in findings], options.save)
            judged[op] = sum(result.verdict != "unsupported" for result in search.results.values())
            console.print(f"{op}: {judged[op]} inputs judged, {_faults(len(findings))}")
            faults += len(findings)

    unjudged = [op for op in options.op if not judged.get(op)]
    if unjudged or not any(judged.values()):
        raise UsageError(f"no input of {', '.join(unjudged) or 'any operator'} was judged")
    saved = f", saved in {options.save}" if faults and options.save else ""
    console.print(f"{_faults(faults)} with seed {options.seed}{saved}", soft_wrap=True)
    return int(faults > 0)


def _faults(count: int) -> str:
    return f"{count} distinct fault{'s' * (count != 1)}"


def _findings(search: Search, op: str, examples: int) -> list[Finding]:
    with terminal.new_progress() as progress:
        found = search.explore(partial(progress.advance, progress.add_task(op, total=examples)))
        faults = progress.track(found.items(), description="shrinking") if found else []
        return [search.shrink(fault, first) for fault, first in faults]


def _show(finding: Finding, target: Target, options: Namespace) -> None:
    if finding.result.evidence and not options.save:  # no table holds the case
        words = [*target.arguments(), "--op", finding.case.op, "--seed", str(options.seed)]
        words += ["--examples", str(options.examples)]
        finding.result.evidence.rerun = shlex.join(["oarlock", "fuzz", *words])
    terminal.show_result(terminal.new_console(), finding.result)


def _explained(finding: Finding) -> Case:
    why = f"Found by fuzzing: {finding.result.backend} gave {finding.result.verdict}."
    return replace(finding.case, why=why)
