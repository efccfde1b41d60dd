"""Whose rules a release of Paddle follows."""

from __future__ import annotations


def profiles_of(version: str) -> tuple[str, str | None]:
    """Its profile and, for a release between two, the earlier one. 0.0.0 is a build from source."""
    release = tuple(int(part) for part in version.split(".")[:2])
    if release[0] == 2:
        return "paddle-2.6", None
    return "paddle-3.3", "paddle-2.6" if (3, 0) <= release < (3, 3) else None
