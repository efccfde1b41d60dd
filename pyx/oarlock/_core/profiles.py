"""The Paddle releases whose rules a call can follow."""

from typing import NamedTuple


class Profile(NamedTuple):
    """Profiles compare by age, so that a rule reads `if profile >= PADDLE_3_3`."""

    position: int
    label: str

    @property
    def allows_that(self) -> str:
        """The end of a refusal's detail, where only an earlier profile objects."""
        return f'; profile="{self.label}" allows that'


ORIGINAL = Profile(0, "original")
PADDLE_2_6 = Profile(1, "paddle-2.6")
PADDLE_3_3 = Profile(2, "paddle-3.3")

EVERY_PROFILE = (ORIGINAL, PADDLE_2_6, PADDLE_3_3)
PROFILES = tuple(profile.label for profile in EVERY_PROFILE)
