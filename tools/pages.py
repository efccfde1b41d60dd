"""The generated parts of the docs. Each lies between `<!-- NAME -->` and `<!-- end -->`.

`python -m tools.pages` rewrites the rule tables from the catalogue.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

from oarlock_conformance.cases import OPERATORS
from oarlock_reference import RULES

DOCS = Path(__file__).parents[1] / "docs"


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    cells = [[" ".join(str(cell).replace("|", r"\|").split()) for cell in line] for line in lines]
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def with_part(page: Path, name: str, text: str) -> str:
    start = f"<!-- {name} -->\n"
    before, rest = page.read_text("utf-8").split(start)
    return f"{before}{start}{text}\n{rest[rest.index('<!-- end -->') :]}"


def write_part(page: Path, name: str, text: str) -> None:
    page.write_text(with_part(page, name, text), "utf-8")


def rule_tables() -> dict[Path, str]:
    pages = {op: DOCS / "operators" / f"{op}.md" for op in OPERATORS} | {"call": DOCS / "api.md"}
    return {
        page: table(
            ["Rule", "Origin", "Category", "Condition"],
            [
                (f"`{r.id}`", r.origin, r.category, r.statement)
                for r in RULES.values()
                if r.op == op
            ],
        )
        for op, page in pages.items()
    }


if __name__ == "__main__":
    for page, rules in rule_tables().items():
        write_part(page, "rules", rules)
