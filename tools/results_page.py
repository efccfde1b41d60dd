"""Runs every real backend and rewrites docs/results.md: `python -m tools.results_page`."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import msgspec

from oarlock_conformance.reports.tally import Tally, by_operator
from oarlock_conformance.run.judge import is_failure
from oarlock_conformance.run.results import Report, Result
from tools.pages import DOCS, table, write_part
from tools.peers import PEERS, Peer


def report_of(peer: Peer) -> Report:
    return msgspec.convert(peer.check("--known", str(peer.known)), Report)


def counts_row(peer: Peer, report: Report) -> list[Any]:
    backend, total = report.backends[0], Tally(report.results)
    tallies = by_operator(report.results, backend.name)
    computes = [
        op for op, each in tallies.items() if each.unsupported < each.total and not each.checks_only
    ]
    checks = [op for op, each in tallies.items() if each.checks_only]
    operators = ", ".join(computes) + (f"; checks only: {', '.join(checks)}" if checks else "")
    required = Tally(result for result in report.results if result.level == "required").failed
    counts = total.passed, required, total.failed - required, total.unsupported
    return [
        f"[{peer.name}](#{peer.name.replace('.', '')})",
        backend.version,
        backend.profile,
        *counts,
        operators,
    ]


def telling_first(result: Result) -> tuple[bool, int]:
    assert result.evidence
    return result.level != "required", len(result.evidence.input)


def faults(peer: Peer, report: Report) -> str:
    """One row for each recorded reason, with its smallest case."""
    kinds: dict[str, list[Result]] = defaultdict(list)
    for result in report.results:
        if is_failure(result.verdict):
            kinds[result.known or "**Not in the known-failure file.**"].append(result)
    rows = []
    for reason, results in kinds.items():
        smallest = min(results, key=telling_first)
        assert smallest.evidence
        shown = {"missed-error": smallest.evidence.actual, "wrong-result": smallest.detail}
        outcome: str = smallest.verdict
        outcome += f": `{shown[outcome]}`" if outcome in shown else ""
        rows.append(
            (reason, len(results), f"`{smallest.id}`: `{smallest.evidence.input}`", outcome)
        )
    heading = "Fault" if peer.claims_paddle else "Difference or fault"
    return f"### {peer.name}\n\n" + table([heading, "Cases", "Smallest case", "It gives"], rows)


def main() -> None:
    with ThreadPoolExecutor(2) as pool:
        reports = dict(zip(PEERS, pool.map(report_of, PEERS)))
    headings = (
        "Backend",
        "Version",
        "Profile",
        "Pass",
        "Fail, required",
        "Fail, safety",
        "Unsupported",
        "Operators",
    )
    page = DOCS / "results.md"
    write_part(page, "counts", table(headings, [counts_row(*pair) for pair in reports.items()]))
    write_part(page, "faults", "\n\n".join(faults(*pair) for pair in reports.items()))


if __name__ == "__main__":
    main()
