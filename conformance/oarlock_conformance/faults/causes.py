"""Reads the inputs for causes: two may lie behind one symptom, and one behind several."""

from collections import Counter
from collections.abc import Sequence

from oarlock_conformance.cases.traits import SECOND_CALL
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


def split_by_cause(results: Group, passing: Group) -> list[Group]:
    """Wrong results all look alike. They are apart if two traits or more each always fail."""
    parts: list[Group] = []
    left = results
    while left and results[0].verdict == "wrong-result" and not results[0].alone:
        if _is_explained(left, passing):
            return [*parts, left]
        harmless = {trait for each in passing for trait in each.traits.held}
        counts = Counter(trait for each in left for trait in each.traits.held - harmless)
        share = len(left) / (len(left) + len(passing))
        telling = [t for t in counts if t.obscurity < PLAIN and share ** counts[t] <= CHANCE]
        if share > BROAD or not telling:
            break
        best = min(telling, key=lambda trait: (-counts[trait], trait))
        parts.append([each for each in left if best in each.traits.held])
        left = [each for each in left if best not in each.traits.held]
    return [part for part in [*parts, left] if part] if len(parts) > 1 else [results]


def _is_explained(results: Group, passing: Group) -> bool:
    shared = shared_by(results, passing)
    return bool(shared.traits) and shared.exceptions <= EXCEPTIONS * len(results)


def joined_by_cause(groups: Sequence[Group], passing: Group) -> list[Group]:
    """Each leads with its most serious part."""
    joined: list[Group] = []
    for group in sorted(
        groups, key=lambda group: (severity(group[0]), bool(group[0].alone), -len(group))
    ):
        for earlier in joined:
            if _have_one_cause(earlier, group, passing):
                earlier += group
                break
        else:
            joined.append(list(group))
    return joined


def _have_one_cause(first: Group, second: Group, passing: Group) -> bool:
    one, other = symptom_of(first[0]), symptom_of(second[0])
    # A case of two calls shows alone what other cases show only in a run.
    is_state = all(each.alone or SECOND_CALL in each.traits.held for each in first + second)
    if is_state and (one.needs_earlier or other.needs_earlier) and one.known == other.known:
        return one.verdict == other.verdict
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
    if says_the_same and one.verdict == "wrong-result":
        # In which way a result is wrong may depend on its shape, unless each has its own trait.
        valid = comparable(passing, both)
        if len(both) > len(valid) or not (
            _is_explained(first, valid) or _is_explained(second, valid)
        ):
            return True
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
