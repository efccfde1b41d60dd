"""Chooses the cases of a run, and loads no more than those."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from oarlock_conformance.cases.case import GRAPH, Level, Listed, Outline
from oarlock_conformance.cases.editions import LATEST
from oarlock_conformance.cases.tables import add_distinct, built_in_outlines, load_outlines


@dataclass(frozen=True)
class Filter:
    tables: Sequence[Path] = ()  # the user's own, in place of the built-in ones
    ops: Sequence[str] = ()
    keywords: Sequence[str] = ()
    level: Level | None = None
    large: bool = False
    valid_only: bool = False

    @property
    def takes_all(self) -> bool:
        """Whether it leaves out none of the built-in cases that run by default."""
        return not (self.tables or self.ops or self.keywords or self.level or self.valid_only)

    def arguments(self) -> list[str]:
        """What asks for these cases on the command line."""
        words = [word for table in self.tables for word in ("--cases", str(table))]
        words += [word for op in self.ops for word in ("--op", op)]
        words += [word for keyword in self.keywords for word in ("-k", keyword)]
        words += ["--level", self.level] if self.level else []
        return words + ["--valid-only"] * self.valid_only + ["--large"] * self.large

    @cached_property
    def own_tables(self) -> dict[Path, list[Outline]]:
        """They are read whole, to check them."""
        return {path: load_outlines(path) for path in self.tables}

    def load(self) -> list[Outline]:
        """All that `select` could choose."""
        if not self.tables:
            keyword = self.keywords[0] if len(self.keywords) == 1 else ""
            return built_in_outlines(self.ops, keyword, graphs=True)
        outlines: dict[str, Outline] = {}
        for path, own in self.own_tables.items():
            add_distinct(outlines, own, path)
        return list(outlines.values())

    def named(self, cases: Sequence[Listed]) -> list[Listed]:
        """Those of the operators and the keywords. A whole id picks that case alone."""
        ids = {case.id for case in cases}.intersection(self.keywords)
        parts = [keyword for keyword in self.keywords or [""] if keyword not in ids]
        return [
            case
            for case in cases
            if (case.id in ids or any(part in case.id for part in parts))
            and (not self.ops or case.op in self.ops)
        ]

    def select(
        self, cases: Sequence[Listed], profile: str, strict: bool, graphs: bool = False
    ) -> list[Listed]:
        """`graphs` is for a backend that takes models. The user's own are chosen for any."""
        return [
            case
            for case in self.named(cases)
            if profile in case.expect
            and self.level in (None, case.expect[profile].level)
            and not (self.valid_only and case.expect[profile].outcomes[0].error)
            and (self.large or not case.large)
            and (graphs or case.call != GRAPH or case.edition is None)
            and (strict or not case.own_api)
        ]


def up_to_edition(cases: Sequence[Listed], edition: int) -> list[Listed]:
    """The user's own cases belong to no edition, and always stay."""
    return [case for case in cases if case.edition is None or case.edition <= edition]


def newer_cases_note(count: int, edition: int, how: str) -> str:
    cases = "1 newer case is" if count == 1 else f"{count} newer cases are"
    return f"{cases} left out of edition {edition}. To take on edition {LATEST}, {how}"
