"""The report as one HTML page. Its tables are written here, and page.js lists the cases."""

import base64
import hashlib
from collections.abc import Hashable
from importlib.resources import files
from typing import Any, get_args
from urllib.parse import urlencode

from oarlock_conformance.reports.tally import (
    Tally,
    by_backend,
    by_operator,
    grouped,
    outcome,
    tallies,
    worst_first,
)
from oarlock_conformance.reports.terminal import explain
from oarlock_conformance.run.judge import Verdict, is_failure
from oarlock_conformance.run.results import Report, Result, case_options
from oarlock_reference import RULES

VALID = "valid input"  # in place of a rule


def as_html(report: Report) -> str:
    import jinja2  # slow to load

    template, style, script = (
        (files(__package__) / f"page.{kind}").read_text("utf-8") for kind in ("html", "css", "js")
    )
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    backends = by_backend(report)
    return environment.from_string(template).render(
        report=report,
        outcome=outcome(report),
        total=Tally(report.results),
        backends=worst_first(backends),
        operators_of={name: worst_first(by_operator(report.results, name)) for name in backends},
        operators=worst_first(tallies(report.results, lambda result: result.op)),
        rules=_rules(report),
        catalogue=RULES,
        verdicts=get_args(Verdict),
        data=_data(report),
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        link=_link,
        explain=explain,
    )


def _link(**filters: str | None) -> str:
    return "#" + urlencode({name: value for name, value in filters.items() if value})


def _rules(report: Report) -> dict[str, dict[str, dict[str, Tally]]]:
    """By operator, then by rule in checking order, then by backend."""
    order = {rule: position for position, rule in enumerate([VALID, *RULES])}
    rules = {}
    for op, results in grouped(report.results, lambda result: result.op).items():
        by_rule = grouped(results, lambda result: result.rule or VALID)
        rules[op] = {
            rule: tallies(by_rule[rule], lambda result: result.backend)
            for rule in sorted(by_rule, key=order.__getitem__)
        }
    return rules


class _Pool(dict[Hashable, int]):
    """Numbers each distinct value, so that the page holds it once."""

    def __missing__(self, value: Hashable) -> int:
        self[value] = len(self)
        return self[value]


def _data(report: Report) -> dict[str, Any]:
    """Every result, as three numbers. Most share their finding with thousands of others."""
    backends = {backend.name: number for number, backend in enumerate(report.backends)}
    cases, findings, lines = _Pool(), _Pool(), _Pool()
    results = []
    for result in sorted(report.results, key=lambda result: not result.fails_run):
        case = result.title, result.op, case_options(result)
        explanation = tuple(lines[line] for line in result.explanation() if line[0] != "rerun")
        finding = result.verdict, result.level, result.rule or VALID, _status(result), explanation
        results.append([backends[result.backend], cases[case], findings[finding]])
    return {
        "backends": [(backend.name, backend.command) for backend in report.backends],
        "cases": list(cases),
        "findings": list(findings),
        "lines": list(lines),
        "results": results,
    }


def _status(result: Result) -> str:
    return result.cause or ("known" if is_failure(result.verdict) else "")
