"""A pytest plugin that shows a race as one line an operator, and a dot a workload."""

from typing import Any

import pytest


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: Any, nextitem: Any) -> Any:
    terminal, workload = item.config.get_terminal_writer(), _workload_of(item)
    if not terminal.width_of_current_line:
        ops = [*dict.fromkeys(_workload_of(each).op for each in item.session.items)]
        terminal.write(f"[{ops.index(workload.op) + 1}/{len(ops)}] {workload.op} ", flush=True)
    result = yield
    if not nextitem or _workload_of(nextitem) != workload:
        ends_line = nextitem and _workload_of(nextitem).op != workload.op
        terminal.write(".\n" if ends_line else ".", flush=True)
    return result


@pytest.hookimpl(tryfirst=True)
def pytest_report_teststatus(report: pytest.TestReport) -> tuple[str, str, str] | None:
    """Of the thousands of calls, only one that fails gets a letter."""
    if report.failed:
        return None
    return report.outcome if report.when == "call" else "", "", ""


def _workload_of(item: Any) -> Any:
    return item.callspec.params["workload"]
