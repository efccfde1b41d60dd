"""`oarlock rules` and `oarlock export`: the rules and cases themselves."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from oarlock_conformance.cases.case import GRAPH, Case
from oarlock_conformance.cases.export import export_files
from oarlock_conformance.cases.selection import Filter, up_to_edition
from oarlock_conformance.cases.tables import built_in_outlines
from oarlock_conformance.describe import one_line
from oarlock_conformance.files import UsageError, write_text
from oarlock_conformance.reports.terminal import Screen, new_console
from oarlock_conformance.run.backend import Backend
from oarlock_conformance.run.model_export import INDEX, check_replaceable, export_models
from oarlock_conformance.run.target import Target
from oarlock_reference import RULES


@dataclass(frozen=True)
class Rules:
    op: str | None  # or "call", for the rules of every call

    def run(self) -> int:
        rows: dict[str | None, dict[str, None]] = {}
        for case in built_in_outlines([self.op] if self.op and self.op != "call" else []):
            for expectation in case.expect.values():
                rule_id = expectation.outcomes[0].error
                rows.setdefault(rule_id, {})[case.id.partition("[")[0]] = None
        console = new_console()
        for rule in RULES.values():
            if self.op in (None, rule.op):
                console.print(
                    f"{rule.id} ({rule.origins}, {rule.category})", style="bold", soft_wrap=True
                )
                console.print(f"  {rule.statement}", soft_wrap=True)
                console.print(
                    "".join(f"    {row}\n" for row in rows.get(rule.id, ())), soft_wrap=True
                )
        return 0


@dataclass(frozen=True)
class Export:
    folder: Path
    edition: int
    filter: Filter
    paddle: Target | None  # saves each case as models too

    def run(self) -> int:
        named = self.filter.named(self.filter.load())
        cases = [case.build() for case in up_to_edition(named, self.edition)]
        if self.filter.keywords and not cases:
            raise UsageError("no case is selected")
        if self.paddle:
            self._write_models(self.paddle, cases)
        cases = [case for case in cases if case.call != GRAPH]  # no function can be called with one
        for name, text in export_files(cases).items():
            write_text(self.folder / name, text)
        done = f"{len(cases)} cases and their schema are in {one_line(str(self.folder))}"
        new_console().print(done, soft_wrap=True)
        return 0

    def _write_models(self, target: Target, cases: Sequence[Case]) -> None:
        folder, screen = self.folder / "models", Screen()
        check_replaceable(folder)
        with Backend(target) as paddle:
            cases = Filter().select(cases, paddle.profile, strict=False, graphs=True)
            with screen.progress("models", len(cases)) as advance:
                index = export_models(paddle, cases, folder, advance)
        count = len({model.case for model in index.models})
        screen.say(
            f"{len(index.models)} models of {count} cases are in {one_line(str(folder))}. "
            f"{INDEX} lists them, and why {len(cases) - count} cases have none"
        )
