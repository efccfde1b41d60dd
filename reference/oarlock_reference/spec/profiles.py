"""Whose rules apply: those of the original sources, or of a Paddle release."""

from enum import StrEnum


class Profile(StrEnum):
    """A profile equals its name, and is ordered by age: `profile >= PADDLE_3_3`."""

    ORIGINAL = "original"
    PADDLE_2_6 = "paddle-2.6"
    PADDLE_3_3 = "paddle-3.3"

    def __lt__(self, other: str) -> bool:
        return PROFILES.index(self) < PROFILES.index(other)

    def __gt__(self, other: str) -> bool:
        return Profile(other) < self

    def __le__(self, other: str) -> bool:
        return not self > other

    def __ge__(self, other: str) -> bool:
        return not self < other


ORIGINAL, PADDLE_2_6, PADDLE_3_3 = Profile
PROFILES = tuple(profile.value for profile in Profile)
