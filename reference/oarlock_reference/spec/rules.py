"""What a rule is, and the rules of every call."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from oarlock_reference.spec.errors import InvalidArgumentError, NotFoundError, OperatorError
from oarlock_reference.spec.profiles import Profile

Origin = Literal["source", "framework", "guard"]


@dataclass(frozen=True)
class Rule:
    """One condition on a call.

    Its origin is `source` if the operator's own file in Paddle states it, `framework` if Paddle's
    code around that file does, and `guard` if Paddle is undefined or varies by device.
    `origin_from` has the profiles from which on that changes, to None where the rule is dropped.
    """

    id: str
    origin: Origin
    statement: str
    error: type[OperatorError] = InvalidArgumentError
    origin_from: Mapping[Profile, Origin | None] = field(default_factory=dict, hash=False)

    def of(self, op: str) -> "Rule":
        """A rule that several operators have is written once, with an id that starts at the dot."""
        return replace(self, id=op + self.id)

    def origin_under(self, profile: str) -> Origin | None:
        changes = [since for since in self.origin_from if since <= profile]
        return self.origin_from[max(changes)] if changes else self.origin

    @property
    def origins(self) -> str:
        """Its origin under each profile, in words."""
        changes = [f"{origin or 'gone'} from {since}" for since, origin in self.origin_from.items()]
        return "; ".join([self.origin, *changes])

    @property
    def op(self) -> str:
        return self.id.partition(".")[0]

    @property
    def category(self) -> str:
        return self.error.category

    def broken(self, detail: str, op: str = "", allowed_by: Profile | None = None) -> OperatorError:
        """The error to raise. A rule that all operators share is told which `op` was called.

        `allowed_by` is a later profile that has no such objection, where the rule itself stays.
        """
        dropped = (since for since, origin in self.origin_from.items() if origin is None)
        if later := next(dropped, allowed_by):
            detail += f'; profile="{later}" allows that'
        return self.error(f"{op or self.op}: {detail} (rule {self.id})", self.id)


def rules_of(op: str, *rules: Rule) -> tuple[Rule, ...]:
    return tuple(rule.of(op) for rule in rules)


KNOWN_TYPE = Rule(
    "call.known_type", "guard", "The operator exists under the profile.", NotFoundError
)
SLOT_GIVEN = Rule(
    "call.slot_given", "guard", "`run_op` has every required slot and attribute.", NotFoundError
)
KNOWN_NAME = Rule("call.known_name", "guard", "`run_op` has no unknown slot or attribute.")
ARGUMENT_FORM = Rule(
    "call.argument_form",
    "guard",
    "A tensor is rectangular, is a LoDTensor only where one is taken, and holds no objects, masked "
    "items or integers that its dtype would round; an integer is no float or bool and fits "
    "64 bits; sizes are one integer array, or a sequence of integers and one-item integer arrays; "
    "a LoD is levels of integers; a VarDesc is well formed; a profile is known.",
)
RESULT_FITS = Rule(
    "call.result_fits",
    "guard",
    "The result's size in bytes, taking a size of 0 as 1, fits 63 bits, and NumPy allows its rank.",
)
OUT_VALID = Rule(
    "call.out_valid",
    "guard",
    "`out` is a writable C-contiguous ndarray of the result's shape and dtype, masks no item, and "
    "overlaps no input.",
)
CALL_RULES = KNOWN_TYPE, SLOT_GIVEN, KNOWN_NAME, ARGUMENT_FORM, RESULT_FITS, OUT_VALID
