"""Chooses the cases of a run, and loads no more than those."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from oarlock_conformance.cases.case import Level, Listed, Outline
from oarlock_conformance.cases.editions import LATEST
from oarlock_conformance.cases.tables import add_distinct, built_in_outlines, load_outlines


@dataclass(frozen=True)
class Filter:
    tables: Sequence[Path] = ()  # the user's own, in place of the built-in ones
    ops: Sequence[str] = ()
    keyword: str = ""
    level: Level | None = None
    large: bool = False
    valid_only: bool = False

    @property
    def takes_all(self) -> bool:
        """Whether it leaves out none of the built-in cases that run by default."""
        return not (self.tables or self.ops or self.keyword or self.level or self.valid_only)

    def arguments(self) -> list[str]:
        """What asks for these cases on the command line."""
        words = [word for table in self.tables for word in ("--cases", str(table))]
        words += [word for op in self.ops for word in ("--op", op)]
        words += ["-k", self.keyword] if self.keyword else []
        words += ["--level", self.level] if self.level else []
        return words + ["--valid-only"] * self.valid_only + ["--large"] * self.large

    @cached_property
    def own_tables(self) -> dict[Path, list[Outline]]:
        """They are read whole, to check them."""
        return {path: load_outlines(path) for path in self.tables}

    def load(self) -> list[Outline]:
        """All that `select` could choose."""
        if not self.tables:
            return built_in_outlines(self.ops, self.keyword)
        outlines: dict[str, Outline] = {}
        for path, own in self.own_tables.items():
            add_distinct(outlines, own, path)
        return list(outlines.values())

    def select(self, cases: Sequence[Listed], profile: str, strict: bool) -> list[Listed]:
        # A whole id picks that case alone, even if other ids contain it.
        named = [case for case in cases if case.id == self.keyword]
        return [
            case
            for case in named or cases
            if profile in case.expect
            and self.keyword in case.id
            and (not self.ops or case.op in self.ops)
            and self.level in (None, case.expect[profile].level)
            and not (self.valid_only and case.expect[profile].outcomes[0].error)
            and (self.large or not case.large)
            and (strict or not case.own_api)
        ]


def up_to_edition(cases: Sequence[Listed], edition: int) -> list[Listed]:
    """The user's own cases belong to no edition, and always stay."""
    return [case for case in cases if case.edition is None or case.edition <= edition]


def newer_cases_note(count: int, edition: int, how: str) -> str:
    cases = "1 newer case is" if count == 1 else f"{count} newer cases are"
    return f"{cases} left out of edition {edition}. To take on edition {LATEST}, {how}"
