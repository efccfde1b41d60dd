"""A TOML file as its `[[name]]` blocks, so that a rewrite keeps most of them as they were typed."""

import re
from typing import NamedTuple

# Strings come first, since one may hold a line that looks like a comment or a header.
STRING = "|".join(
    [
        r'"""(?s:\\.|[^\\])*?"{3,5}',
        r"'''(?s:.)*?'{3,5}",
        r'"(?:\\.|[^"\\\n])*"',
        r"'[^'\n]*'",
    ]
)
COMMENT = re.compile(rf"{STRING}|(?P<comment>#.*)")


class Block(NamedTuple):
    heading: str  # the blank lines and comments above it
    body: str  # from its header to its last key


def split_blocks(text: str, name: str) -> tuple[str, list[Block], str]:
    """What stands before the blocks of a valid file, the blocks, and what stands after them."""
    text += "" if text.endswith("\n") else "\n"
    header = rf"""(?P<header>^[ \t]*\[\[[ \t]*["']?{name}["']?[ \t]*\]\])"""
    starts, ends, code_end = [], [], 0
    for token in re.finditer(
        rf"{header}|{STRING}|(?P<comment>#.*)|[^\s\"'#][^\n\"'#]*", text, re.M
    ):
        if token["header"]:
            starts.append(token.start())
            ends.append(text.index("\n", code_end) + 1 if code_end else 0)
        if not token["comment"]:
            code_end = token.end()
    ends.append(text.index("\n", code_end) + 1)
    blocks = [
        Block(text[above:start], text[start:end])
        for above, start, end in zip(ends, starts, ends[1:])
    ]
    return text[: ends[0]], blocks, text[ends[-1] :]


def comments_in(text: str) -> str:
    """Each on a line of its own."""
    return "".join(f"{found['comment']}\n" for found in COMMENT.finditer(text) if found["comment"])
