"""What a harvest keeps of the table that it replaces: all but its own rows, as it wrote them."""

import hashlib
import re
from pathlib import Path
from typing import Any, NamedTuple

import tomli

from oarlock_conformance.cases.budget import Budget
from oarlock_conformance.cases.tables import Document, Table
from oarlock_conformance.files import UsageError, at, is_stream, parse_toml, read_text
from oarlock_conformance.toml_blocks import Block, comments_in, split_blocks

MARK = "# Written by `oarlock harvest`"
HEADING = f"{MARK}. Another harvest replaces the rows that you have not changed.\n"
OLD_HEADING = f"{MARK}, which may replace it.\n"  # of a table whose rows have no seals
SOURCE = re.compile(rf"^{MARK}.*\n(# From .*\n)?", re.MULTILINE)


class Kept(NamedTuple):
    head: str = f"{HEADING}format = 1\n"
    rows: str = ""  # which follow the harvested ones
    ids: frozenset[str] = frozenset()  # without their variants' suffixes
    budget: Budget = Budget()  # what its cases take of a file's

    def under_heading(self, source: str) -> str:
        return SOURCE.sub(lambda _: f"{HEADING}# From {source}.\n", self.head, count=1)


def sealed(row: str) -> str:
    """The row with a digest of itself, by which a later harvest knows that it is unchanged."""
    header, _, keys = row.strip().partition("\n")
    return f"\n{header} # harvested {hashlib.sha256(keys.encode()).hexdigest()[:8]}\n{keys}\n"


def kept_of(path: Path) -> Kept:
    if not path.exists() or is_stream(path) or not path.stat().st_size:
        return Kept()
    with at(f"--save {path}"):
        if not SOURCE.search(text := read_text(path)):
            raise UsageError("this would replace a file that no harvest wrote")
        parse_toml(text, Document)
        head, blocks, tail = split_blocks(text, "case")
        is_unsealed = OLD_HEADING in head
        users = [each for each in blocks if not _is_harvested(each, is_unsealed)]
        rows = "".join(block.heading + block.body for block in users) + tail
        table = Table(path, parse_toml(head + rows, Document))
    ids = frozenset(outline.build().id.partition("[")[0] for outline in table.outlines())
    return Kept(head, rows, ids, table.budget)


def _is_harvested(block: Block, is_unsealed: bool) -> bool:
    """A comment of the user's makes the row theirs."""
    if block.heading.strip():
        return False
    if is_unsealed:
        return not comments_in(block.body) and _is_named_after_its_node(tomli.loads(block.body))
    unsealed = re.sub(r" # harvested \w+\n", "\n", block.body, count=1)
    return sealed(unsealed).strip() == block.body.strip()


def _is_named_after_its_node(document: dict[str, Any]) -> bool:
    (row,) = document["case"]
    nodes = re.fullmatch(r"Nodes? (\S+?)(?:,| in | of ).*\.", str(row.get("why")))
    name = re.sub(r"#\d+$", "", str(row.get("name")))
    return nodes is not None and name.endswith(":" + re.sub(r"[/\[\]#]", "_", nodes[1]))
