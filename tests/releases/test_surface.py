from releases.surface import pinned, surface


def test_nothing_public_in_any_release_is_lost():
    lines = pinned()
    assert sum(line.startswith("case ") for line in lines) == 1150
    assert sum(line.startswith("edition 2 ") for line in lines) == 35
    assert sorted(lines - surface()) == []
