"""The report as a file of each kind."""

import json
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec

from oarlock_conformance.describe import printable
from oarlock_conformance.files import UsageError, at
from oarlock_conformance.reports.junit import as_junit
from oarlock_conformance.reports.page import as_html
from oarlock_conformance.run.results import Report

MAX_REPORT_BYTES = 2**28


def render(kind: str, report: Report) -> str:
    versions = {
        "oarlock": version("oarlock"),
        "python": platform.python_version(),
        "numpy": version("numpy"),
        "platform": platform.platform(),
    }
    as_kind = {"json": as_json, "junit": as_junit, "html": as_html}[kind]
    return as_kind(msgspec.structs.replace(report, passed=not report.fails, versions=versions))


def as_json(report: msgspec.Struct) -> str:
    return msgspec.json.format(msgspec.json.encode(report), indent=1).decode() + "\n"


def read_report(path: Path) -> Report:
    """One of any release. Its text is made safe to print, as that of a new one is."""
    with at(f"{path} cannot be read as a JSON report"):
        try:
            with path.open("rb") as file:
                content = file.read(MAX_REPORT_BYTES + 1)
        except OSError as error:
            raise UsageError(error.strerror) from None
        if len(content) > MAX_REPORT_BYTES:
            raise UsageError(f"it is larger than {MAX_REPORT_BYTES // 2**20} MiB")
        document = json.loads(content, object_hook=_printable)
        if not (isinstance(document, dict) and {"backends", "results"} <= document.keys()):
            raise UsageError("`oarlock check --json FILE` writes one")
        if (version := document.get("format")) != 1:
            raise UsageError(f"this release reads format 1, and the file has {version!r}")
        return msgspec.convert(document, Report)


def _printable(fields: dict[str, Any]) -> dict[str, Any]:
    def safe(value: Any) -> Any:
        if isinstance(value, list):
            return [*map(safe, value)]
        return printable(value) if isinstance(value, str) else value

    return {printable(key): value if key == "id" else safe(value) for key, value in fields.items()}
