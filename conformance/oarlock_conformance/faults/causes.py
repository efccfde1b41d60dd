"""Reads the inputs for causes: two may lie behind one symptom, and one behind several."""

from collections import Counter
from collections.abc import Iterator, Sequence

from oarlock_conformance.faults.shared import common_traits, shared_by
from oarlock_conformance.faults.symptoms import severity, symptom_of
from oarlock_conformance.run.results import Result
from oarlock_conformance.run.trial import UNPROVEN

Group = list[Result]

EXCEPTIONS = 2  # passing cases for each failing one, with a trait that still explains them
PLAIN = 3  # such as a dtype, a layout, a rank or an empty tensor
CHANCE = 0.1  # that the cases with such a trait all fail by accident
BROAD = 0.3  # a fault in more of the cases than this covers whole traits by chance
RARE = 0.25  # the share of the passing cases that may have a trait which points to a cause
ENOUGH = 10  # passing cases, to call any trait rare
MOSTLY = 0.6  # the share of the cases with such a trait that must fail


def comparable(passing: Sequence[Result], failing: Group) -> Group:
    """The passing cases that are valid if these are, or break the same rule."""
    rules = {each.rule for each in failing}
    return [each for each in passing if each.rule in rules]


def split_by_cause(results: Group, passing: Group) -> Iterator[Group]:
    """Wrong results all look alike. A trait that always fails takes its cases apart."""
    while results and results[0].verdict == "wrong-result" and not results[0].alone:
        shared = shared_by(results, passing)
        if shared.traits and shared.exceptions <= EXCEPTIONS * len(results):
            break
        harmless = {trait for each in passing for trait in each.traits.held}
        counts = Counter(trait for each in results for trait in each.traits.held - harmless)
        share = len(results) / (len(results) + len(passing))
        if share > BROAD:
            break
        plain = (trait for trait in counts if trait.obscurity < PLAIN)
        telling = [trait for trait in plain if share ** counts[trait] <= CHANCE]
        if not telling:
            break
        best = min(telling, key=lambda trait: (-counts[trait], trait))
        yield [each for each in results if best in each.traits.held]
        results = [each for each in results if best not in each.traits.held]
    if results:
        yield results


def joined_by_cause(groups: Sequence[Group], passing: Group) -> list[Group]:
    """Each leads with its most serious part."""
    joined: list[Group] = []
    for group in sorted(groups, key=lambda group: (severity(group[0]), -len(group))):
        for earlier in joined:
            if _have_one_cause(earlier, group, passing):
                earlier += group
                break
        else:
            joined.append(list(group))
    return joined


def _have_one_cause(first: Group, second: Group, passing: Group) -> bool:
    one, other = symptom_of(first[0]), symptom_of(second[0])
    if one.standing != other.standing or are_in_other_forms(first[0], second[0]):
        return False
    if second[0].detail.startswith(UNPROVEN):  # it only follows from the plainest call's failure
        return one.rule is None and not shared_by(first, comparable(passing, first)).is_exact
    says_the_same = (one.verdict, one.wording) == (other.verdict, other.wording)
    if says_the_same and one.needs_earlier:
        return True
    if says_the_same and one.verdict not in ("wrong-result", "missed-error"):
        # It dies, or raises, before it would see that the input breaks a rule.
        if one.rule is None and set(
            shared_by(first, comparable(passing, first)).traits
        ) <= common_traits(second):
            return True
        if one.verdict != "crash" and one.rule and other.rule:
            return True
    if (
        one.verdict == other.verdict == "broken"
        and one.wording.split(":")[0] == other.wording.split(":")[0]
    ):
        return True
    if "crash" in (one.verdict, other.verdict) and not says_the_same:
        return False  # it is never hidden in another fault
    if one.rule:  # what follows a check that is missing may go wrong in any way
        return one.rule == other.rule and one.verdict != "crash"
    if one.verdict == other.verdict and not says_the_same:
        return False
    both = first + second
    if (
        says_the_same
        and one.verdict == "wrong-result"
        and len(both) > len(comparable(passing, both))
    ):
        return True  # most results are wrong, and in which way depends on the shape
    others = comparable(passing, both)
    counts = Counter(trait for each in others for trait in each.traits.held)
    return (
        any(
            counts[trait] <= RARE * len(others)
            and len(both) >= MOSTLY * (len(both) + counts[trait])
            for trait in common_traits(both)
        )
        and len(others) >= ENOUGH
    )


def are_in_other_forms(one: Result, other: Result) -> bool:
    """Whether each passes in the form in which the other first fails."""
    return {one.forms.get(other.form or ""), other.forms.get(one.form or "")} == {"pass"}
