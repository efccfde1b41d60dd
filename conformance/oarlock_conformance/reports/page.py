"""The report as one HTML page. Its tables are written here, and page.js lists the cases."""

import base64
import hashlib
from collections.abc import Hashable
from importlib.resources import files
from typing import Any, get_args
from urllib.parse import urlencode

from oarlock_conformance.faults.grouping import grouped
from oarlock_conformance.faults.symptoms import headline
from oarlock_conformance.reports.tally import (
    Tally,
    by_backend,
    by_operator,
    count_of,
    outcome,
    tallies,
    urgency,
    worst_first,
)
from oarlock_conformance.run.judge import Verdict
from oarlock_conformance.run.results import Report, Result, case_options
from oarlock_reference import RULES

VALID = "valid input"  # in place of a rule

MEANINGS = {
    "pass": "It gave an acceptable outcome.",
    "crash": "Its process died, or lost its device.",
    "timeout": "It gave no answer in time.",
    "wrong-result": "It returned other values, or another dtype or shape.",
    "changed-input": "Its result was right, but it changed an argument or other memory.",
    "broken": "It raised an error that is no refusal, ran out of memory, or sent a bad reply.",
    "unexpected-error": "It refused valid input.",
    "wrong-error": "It refused bad input with the wrong kind of error, or refuses good input too.",
    "missed-error": "It returned a result for input that it must refuse.",
    "unsupported": "It cannot take the case. That is neither a pass nor a failure.",
}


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
        faults_of={
            name: {n: fault for n, fault in enumerate(report.faults, 1) if fault.backend == name}
            for name in backends
        },
        count_of=count_of,
        meanings=MEANINGS,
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
    fault_of = {
        (fault.backend, id_): number
        for number, fault in enumerate(report.faults, 1)
        for id_ in fault.cases
    }
    places = {key: place for place, key in enumerate(fault_of)}
    for result in sorted(
        report.results, key=lambda r: (urgency(r)[0], places.get((r.backend, r.id), 0))
    ):
        backend, options = backends[result.backend], case_options(result)
        usual = "rerun", f"{report.backends[backend].command} {options}"
        explanation = tuple(lines[line] for line in result.explanation() if line != usual)
        finding = (
            *(result.verdict, result.level, result.rule or VALID, _status(result), explanation),
            fault_of.get((result.backend, result.id), 0),
            headline(result) if result.verdict == "broken" else "",
        )
        results.append([backend, cases[result.title, result.op, options], findings[finding]])
    return {
        "backends": [(backend.name, backend.command) for backend in report.backends],
        "cases": list(cases),
        "findings": list(findings),
        "lines": list(lines),
        "results": results,
    }


def _status(result: Result) -> str:
    return result.cause or ("" if result.known is None else "known")
