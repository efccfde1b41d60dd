"""`oarlock rules` and `oarlock export`: the rules and cases themselves, with nothing run."""

from dataclasses import dataclass
from pathlib import Path

from oarlock_conformance.cases.export import export_files
from oarlock_conformance.cases.selection import up_to_edition
from oarlock_conformance.cases.tables import built_in_cases
from oarlock_conformance.describe import one_line
from oarlock_conformance.files import write_text
from oarlock_conformance.reports.terminal import new_console
from oarlock_reference import RULES


@dataclass(frozen=True)
class Rules:
    op: str | None  # or "call", for the rules of every call

    def run(self) -> int:
        rows: dict[str | None, dict[str, None]] = {}
        for case in built_in_cases([self.op] if self.op and self.op != "call" else []):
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

    def run(self) -> int:
        cases = up_to_edition(built_in_cases(), self.edition)
        for name, text in export_files(cases).items():
            write_text(self.folder / name, text)
        done = f"{len(cases)} cases and their schema are in {one_line(str(self.folder))}"
        new_console().print(done, soft_wrap=True)
        return 0
