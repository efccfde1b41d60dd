from oarlock_conformance.cases.editions import LATEST
from releases.surface import PINS, pinned, surface


def test_nothing_public_in_any_release_is_lost():
    assert sorted(pinned() - surface()) == []


def test_the_edition_of_every_pinned_release_is_closed():
    assert [pin.parent.name for pin in PINS] == [f"release_{n}" for n in range(1, LATEST)]
