"""`oarlock check`: runs the cases against each backend, and reports."""

from argparse import Namespace
from collections.abc import Sequence

from oarlock_conformance.backend import Backend, Target
from oarlock_conformance.cases import Case, Filter, check_operators
from oarlock_conformance.files import UsageError, write_text
from oarlock_conformance.known import Known
from oarlock_conformance.loader import load_cases
from oarlock_conformance.reports import documents, terminal
from oarlock_conformance.runner import Report, Result, Runner


def check(targets: Sequence[Target], options: Namespace) -> int:
    check_operators(options.op)
    if (options.known or options.write_known) and len(targets) > 1:
        raise UsageError("a known-failure file belongs to one backend: name just one")
    cases = load_cases(options.cases)
    # Read before the run, so that a faulty file costs no time and is never overwritten.
    known = Known.read(options.known) if options.known else None
    is_rewrite = options.write_known and options.write_known.exists()
    previous = Known.read(options.write_known) if is_rewrite else known or Known()
    chosen = Filter(options.op, options.keyword, options.level, options.large)

    report, unjudged = Report(), []
    for target in targets:
        with Backend(target) as backend, terminal.new_progress() as progress:
            runner = Runner(backend, options.strict, options.cases)
            selected = chosen.select(cases, backend.profile, runner.strict)
            results = [
                runner.run(case) for case in progress.track(selected, description=backend.name)
            ]
        report.backends.append(runner.info())
        report.results += results
        unjudged += _unjudged(backend.name, results, options.op)

    # With tables of the user's own, entries about the built-in ones are only filtered out.
    existing = _with_built_in(cases) if options.cases and (known or is_rewrite) else cases
    if options.write_known and not unjudged:
        usual = {case.id for case in Filter().select(existing, backend.profile, runner.strict)}
        rewritten = previous.rewritten(report.results, existing, usual)
        rewritten.write(options.write_known)
        known = known or rewritten
    if known:
        for result in report.results:
            known.mark(result)
        report.problems += known.missing_from(existing)
    report.problems += unjudged

    terminal.show_report(terminal.new_console(), report)
    for path, render in [
        (options.json, documents.as_json),
        (options.junit, documents.as_junit),
        (options.html, documents.as_html),
    ]:
        if path:
            write_text(path, render(report))
    if unjudged:
        return 2
    return int(bool(report.problems) or any(result.fails_run for result in report.results))


def _with_built_in(cases: list[Case]) -> list[Case]:
    return list({case.id: case for case in [*load_cases(), *cases]}.values())


def _unjudged(backend: str, results: list[Result], named_ops: list[str]) -> list[str]:
    """A message for each part of the run that would otherwise pass by testing nothing."""
    judged = {result.op for result in results if result.verdict != "unsupported"}
    if not judged:
        cause = "it supports none of those selected" if results else "none is selected"
        return [f"no case was judged on {backend}: {cause}"]
    return [f"no case of {op} was judged on {backend}" for op in named_ops if op not in judged]
