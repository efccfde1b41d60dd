"""What the strategies of the sequence operators share."""

from itertools import accumulate

from hypothesis import strategies as st

from oarlock_conformance.fuzz.parts import SIZES, Draw, position, rung, shape

LOD_FAULTS = ("no lod", "offsets", "rows")


def batch(draw: Draw, least_rank: int, most_rank: int) -> tuple[list[int], list[int]]:
    """The offsets of sequences that are not all empty, and the shape of a row of such a rank."""
    if long := rung(draw):
        lengths = draw(st.sampled_from([[long], [1] * long]))
        return [0, *accumulate(lengths)], [1] * least_rank
    row = shape(draw, least_rank, most_rank, items=40)
    if max(row, default=0) > 1024:
        return [0, 2], row
    lengths = draw(st.lists(SIZES | st.just(0), max_size=4))
    lengths.insert(position(draw, len(lengths) + 1), draw(SIZES))
    return [0, *accumulate(lengths)], row


def lod_with(draw: Draw, fault: str, offsets: list[int]) -> list[list[int]]:
    """One level, with the fault if that is among LOD_FAULTS."""
    if fault == "no lod":
        return []
    if fault == "offsets":
        at, stray = position(draw, len(offsets)), draw(st.sampled_from([-1, offsets[-1] + 1]))
        return [[*offsets[:at], stray, *offsets[at:]]]
    return [[*offsets[:-1], offsets[-1] + (fault == "rows")]]


def nested(draw: Draw, lod: list[list[int]]) -> list[list[int]]:
    """With a level on top, which divides the sequences of level 0 in two."""
    count = len(lod[0]) - 1
    return [[0, position(draw, count + 1), count], *lod]
