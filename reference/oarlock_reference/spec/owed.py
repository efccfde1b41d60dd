"""The dtypes and ranks that every backend must take. It may refuse any others."""

from typing import NamedTuple

IDS = ("int32", "int64")
FLOATS = ("float16", "float32", "float64")
NUMBERS = ("float32", *IDS)
USUAL = ("float16", *NUMBERS, "bool")


class Owed(NamedTuple):
    dtypes: tuple[str, ...] = USUAL  # of the operator's main argument
    max_rank: int | None = 6  # of that and of the result; None for any that the rules allow

    @property
    def usual(self) -> str:
        return "float32" if "float32" in self.dtypes else self.dtypes[-1]

    def covers(self, dtype: str, rank: int) -> bool:
        return dtype in self.dtypes and rank <= (self.max_rank or rank)
