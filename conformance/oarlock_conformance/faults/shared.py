"""What the cases of a fault share, and those that pass do not."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from oarlock_conformance.cases.traits import Trait
from oarlock_conformance.run.judge import is_failure
from oarlock_conformance.run.results import Result
from oarlock_conformance.worker.wire import DTYPES

Held = frozenset[Trait]

MAX_TRAITS = 2
FORM_WORDS = ("fed", "dynamic", "json", "pdmodel")


class Shared(NamedTuple):
    traits: list[Trait]
    exceptions: int  # the passing cases that have them too

    @property
    def is_exact(self) -> bool:
        return bool(self.traits) and not self.exceptions


def common_traits(results: Sequence[Result]) -> frozenset[Trait]:
    return frozenset.intersection(*(each.traits.held for each in results))


def shared_by(failing: Sequence[Result], passing: Sequence[Result]) -> Shared:
    return shared_among(*([each.traits.held for each in own] for own in (failing, passing)))


def shared_among(failing: Sequence[Held], passing: Sequence[Held]) -> Shared:
    common, left, chosen = frozenset.intersection(*failing), passing, list[Trait]()
    while left and common and len(chosen) < MAX_TRAITS:
        counts = Counter(trait for held in left for trait in held & common)
        telling = [each for each in common if _tells(each, len(failing), counts[each], len(left))]
        if not telling:
            break
        best = min(telling, key=lambda trait: (counts[trait], trait))
        chosen.append(best)
        left = [held for held in left if best in held]
    return Shared(sorted(chosen), len(left))


def _tells(trait: Trait, failing: int, passing_with_it: int, passing: int) -> bool:
    """It must rule out half of the passing cases, and be unlikely to do so by chance."""
    share = (passing_with_it + failing) / (passing + failing)
    return 2 * passing_with_it <= passing and share**failing <= _chance_allowed(trait)


def _chance_allowed(trait: Trait) -> float:
    """A case has few plain traits and dozens of obscure ones, some of which always seem to tell."""
    return 0.3 * 0.5**trait.obscurity if trait.obscurity <= 2 else 0.03


def in_words(failing: Sequence[Result], passing: Sequence[Result]) -> list[str]:
    return [words for words in (_of_input(failing, passing), _of_forms(failing)) if words]


def _of_input(failing: Sequence[Result], passing: Sequence[Result]) -> str:
    if failing[0].nodes:  # those say more
        return ""
    if not passing:
        return "no such case passes" if len(failing) > 1 else ""
    shared = shared_by(failing, passing)
    if not shared.traits or (len(failing) == 1 and not shared.is_exact):
        return ""
    words = " and ".join(trait.words for trait in shared.traits)
    if words.removeprefix("of ") in DTYPES:
        return f"only {words.removeprefix('of ')}"
    return f"every case {words}" if shared.is_exact else f"only cases {words}"


def _of_forms(failing: Sequence[Result]) -> str:
    verdicts = [pair for each in failing for pair in each.forms.items()]
    failed = dict.fromkeys(form for form, verdict in verdicts if is_failure(verdict))
    spared = {form for form, verdict in verdicts if verdict == "pass"} - failed.keys()
    if not spared:
        return ""
    common = [word for word in FORM_WORDS if all(word in form.split("-") for form in failed)]
    telling = [word for word in common if any(word not in form.split("-") for form in spared)]
    if (telling and len(failed) > 1) or telling == ["fed"]:
        return f"only {' '.join(reversed(telling))} forms"
    if len(spared) < len(failed):
        return f"not the form{'s' * (len(spared) > 1)} {', '.join(sorted(spared))}"
    return f"only the form{'s' * (len(failed) > 1)} {', '.join(failed)}"
