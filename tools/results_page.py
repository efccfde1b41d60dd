"""Writes the reports that `tools.peers` saved into docs/results.md, and the pages below it.

`python -m tools.results_page [NAME...]` takes all of them by default.
"""

import re
import sys
from collections import defaultdict

from oarlock_conformance.faults.grouping import faults_in
from oarlock_conformance.reports.tally import Tally, by_operator
from oarlock_conformance.run.judge import is_failure
from oarlock_conformance.run.results import Report, Result
from tools.pages import DOCS, table, write_part
from tools.peers import Peer, named

PAGE = DOCS / "results.md"


def operators_text(report: Report) -> str:
    tallies = by_operator(report.results, report.backends[0].name)
    computes = [
        op for op, each in tallies.items() if each.unsupported < each.total and not each.checks_only
    ]
    checks = [op for op, each in tallies.items() if each.checks_only]
    text = f"It computes {', '.join(sorted(computes))}."
    return text + f"\n\nIt only refuses bad input to {', '.join(checks)}." * bool(checks)


def counts_row(peer: Peer, report: Report) -> str:
    backend, total = report.backends[0], Tally(report.results)
    required = Tally(result for result in report.results if result.level == "required").failed
    counts = (
        len(faults_in(report.results)),
        total.passed,
        required,
        total.failed - required,
        total.unsupported,
    )
    link = f"[{peer.name}](results/{peer.name}.md)"
    return f"| {' | '.join(map(str, [link, backend.version, backend.profile, *counts]))} |"


def telling_first(result: Result) -> tuple[bool, int]:
    assert result.evidence
    return result.level != "required", len(result.evidence.input)


def usual_first(result: Result) -> tuple[bool, bool, bool, int]:
    """Valid input, and an empty tensor only if the fault needs one."""
    assert result.evidence
    is_safety, size = telling_first(result)
    has_empty = re.search(r"\w\[(\d+, )*0(, \d+)*\]", result.evidence.input)
    return is_safety, bool(result.rule), bool(has_empty), size


def reasons_in(peer: Peer, report: Report) -> list[tuple[Result, int]]:
    """For each recorded reason, its smallest case and the number of its cases."""
    kinds: dict[str | None, list[Result]] = defaultdict(list)
    for result in report.results:
        if is_failure(result.verdict):
            kinds[result.known].append(result)
    order = usual_first if peer.is_converter else telling_first
    return [(min(results, key=order), len(results)) for results in kinds.values()]


def fault_row(peer: Peer, smallest: Result, count: int) -> tuple[object, ...]:
    evidence = smallest.evidence
    assert evidence
    shown = {"missed-error": evidence.actual, "wrong-result": smallest.detail}
    outcome: str = smallest.verdict
    outcome += f": `{shown[outcome]}`" if outcome in shown else ""
    case = f"`{smallest.id}`: `{' '.join(evidence.input.splitlines())}`"
    if peer.is_converter:
        lines = [line for line in evidence.model.splitlines() if "paddle.static.data" not in line]
        call = "; ".join(lines[:-1]) or lines[-1].removeprefix("out = ")  # a graph, or one call
        case = f"`{smallest.id}`, as `{smallest.form}`: `{call}`"
    return smallest.known or "**Not in the known-failure file.**", count, case, outcome


def publish(peer: Peer, report: Report) -> None:
    faults = reasons_in(peer, report)
    if peer.is_converter:
        faults.sort(key=lambda fault: fault[0].rule is not None)  # valid input first
    heading = "Fault" if peer.claims_paddle else "Difference or fault"
    rows = [fault_row(peer, *fault) for fault in faults]
    own = DOCS / "results" / f"{peer.name}.md"
    write_part(own, "failures", table([heading, "Cases", "Smallest case", "It gives"], rows))
    write_part(own, "operators", operators_text(report))
    old_row = re.compile(rf"^\| \[{re.escape(peer.name)}\].*", re.MULTILINE)
    text = old_row.sub(lambda _: counts_row(peer, report), PAGE.read_text("utf-8"))
    PAGE.write_text(text, "utf-8")


def main() -> None:
    for peer in named(sys.argv[1:]):
        publish(peer, peer.saved_report())


if __name__ == "__main__":
    main()
