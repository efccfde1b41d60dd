"""The report as a file of each kind."""

import platform
from importlib.metadata import version

import msgspec

from oarlock_conformance.reports.junit import as_junit
from oarlock_conformance.reports.page import as_html
from oarlock_conformance.run.results import Report


def render(kind: str, report: Report) -> str:
    versions = {
        "oarlock": version("oarlock"),
        "python": platform.python_version(),
        "numpy": version("numpy"),
        "platform": platform.platform(),
    }
    as_kind = {"json": as_json, "junit": as_junit, "html": as_html}[kind]
    return as_kind(msgspec.structs.replace(report, passed=not report.fails, versions=versions))


def as_json(report: Report) -> str:
    return msgspec.json.format(msgspec.json.encode(report), indent=1).decode() + "\n"
