"""The generated parts of the docs. Each lies between `<!-- NAME -->` and `<!-- end -->`.

`python -m tools.pages` rewrites those that follow from the operators' records and cases.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from oarlock_conformance.cases.tables import built_in_cases
from oarlock_reference.catalogue import OPERATORS
from oarlock_reference.spec import Job, Operator, Rule
from oarlock_reference.spec.owed import Owed
from oarlock_reference.spec.profiles import Profile
from oarlock_reference.spec.rules import CALL_RULES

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


def rule_table(rules: Iterable[Rule]) -> str:
    rows = [(f"`{rule.id}`", rule.origins, rule.category, rule.statement) for rule in rules]
    return table(["Rule", "Origin", "Category", "Condition"], rows)


def page_of(op: str) -> Path:
    """A family has one page for all its members, or one under each member's name."""
    own = DOCS / "operators" / f"{op}.md"
    return own if own.exists() else own.with_stem(OPERATORS[op].family)


def graph_table(operator: Operator) -> str:
    others = "".join(
        f", or `{kind}` with the output `{out}`" for kind, out in operator.other_types.items()
    )
    heading = f"Its type is `{operator.graph_type}`{others}."
    if not operator.executable:
        return f"{heading} `run_op` refuses it."
    forms = {"tensor": "", "list": " list", "integer": " of one item", "unused": ", not computed"}
    forms["shape"] = ", empty, of the sizes 0 and then those of"
    forms["number"] = " of one item, in the result's dtype"
    holds = {"plain": "", "dtype": ", Paddle's number for", "text": ", as text"}
    holds |= {"entry": ", if positive an entry of", "omits": ", which if true leaves out"}

    def fed(argument: str | None) -> str:
        return f"`{argument}`" if argument else "not read"

    rows = [
        *(
            (
                f"`{s.name}`",
                "optional " * (not s.required) + f"input{forms[s.form]}",
                fed(s.argument),
            )
            for s in operator.inputs
        ),
        *(
            (
                f"`{a.name}`",
                "optional " * (not a.required)
                + "attribute"
                + holds.get(a.form, f", which must be `{a.default!r}`"),
                fed(a.argument) if a.form in holds else "",
            )
            for a in operator.attributes
        ),
        *((f"`{s.name}`", f"output{forms[s.form]}", "") for s in operator.outputs),
    ]
    return f"{heading}\n\n{table(['Name', 'Is', 'Argument'], rows)}"


def owed_text(operator: Operator) -> str:
    def in_words(owed: Owed) -> str:
        *others, last = sorted(owed.dtypes)
        dtypes = f"{', '.join(others)} and {last}" if others else last
        return dtypes + f", up to rank {owed.max_rank}" * bool(owed.max_rank)

    owes = "Every backend [owes](../operators.md#what-a-backend-owes)"
    sentences = [f"{owes} `{operator.main_argument}` of {in_words(operator.owed)}."]
    for since, owed in operator.owed_from.items():
        sentences.append(f"From `{since}` on, it owes {in_words(owed)}.")
    return "\n".join(sentences)


def family_parts(members: Sequence[Operator]) -> dict[str, str]:
    """Members with the same text share it."""

    def shared(text_of: Callable[[Operator], str]) -> str:
        owners = defaultdict(list)
        for member in members:
            owners[text_of(member)].append(member.name)
        return "\n\n".join(f"**{', '.join(ops)}.** {text}" for text, ops in owners.items() if text)

    def rules(member: Operator) -> str:
        own = [
            replace(rule, id=rule.id.replace(f"{member.name}.", "NAME.")) for rule in member.rules
        ]
        return f"With the operator for `NAME`:\n\n{rule_table(own)}" if own else "It has none."

    def graph(member: Operator) -> str:
        return graph_table(member).replace(f"type is `{member.name}`", "type is its name")

    return {"owed": shared(owed_text), "graph": shared(graph), "rules": shared(rules)}


def job_table() -> str:
    """A row for each family that shares a page, and one for a job's other operators."""
    rows = []
    for job in Job:
        families = defaultdict(list)
        for op in (op for op, operator in OPERATORS.items() if operator.job == job):
            page = page_of(op)
            families[page.stem * (page.stem != op)].append(f"[{op}](operators/{page.name})")
        for number, family in enumerate(sorted(families)):
            rows.append([f"**{job}**" * (not number), family, ", ".join(families[family])])
    return table(["Job", "Family", "Operators"], rows)


def operator_table() -> str:
    """Each with the first line of its reference's docstring, which starts with its name."""
    rows: list[list[str]] = []
    for job in Job:
        rows.append([f"**{job}**", "", *[""] * len(Profile)])
        for op in (op for op, operator in OPERATORS.items() if operator.job == job):
            summary = _summary(OPERATORS[op]).removeprefix(op)
            rows.append([f"[{op}]({page_of(op).name})", summary, *_under_each_profile(op)])
    return table(["Operator", "What it does", *(f"`{each}`" for each in Profile)], rows)


def _under_each_profile(op: str) -> Iterator[str]:
    before, cases = None, built_in_cases([op])
    for profile in Profile:
        now = [case.expect.get(profile) for case in cases]
        if profile not in OPERATORS[op].profiles:
            yield "no"
        else:
            yield "yes" if before in (None, now) else "changed"
        before = now


def _summary(operator: Operator) -> str:
    function = operator.functions[0]
    return str(function.__doc__ or sys.modules[function.__module__].__doc__).partition("\n")[0]


def generated_parts() -> Iterator[tuple[Path, str, str]]:
    """The page, name and text of each."""
    yield DOCS / "operators.md", "jobs", job_table()
    yield DOCS / "operators" / "README.md", "operators", operator_table()
    yield DOCS / "operators.md", "rules", rule_table(CALL_RULES)
    pages = defaultdict(list)
    for op, operator in OPERATORS.items():
        pages[page_of(op)].append(operator)
    for page, (operator, *others) in pages.items():
        parts = {"graph": graph_table(operator), "rules": rule_table(operator.rules)}
        parts |= {"owed": owed_text(operator)} if operator.executable else {}
        for name, text in (family_parts([operator, *others]) if others else parts).items():
            yield page, name, text


if __name__ == "__main__":
    for part in generated_parts():
        write_part(*part)
