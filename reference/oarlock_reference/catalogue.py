"""Every operator in ops/, and what follows from their records."""

from functools import partial
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from oarlock_reference.spec import Operator, errors
from oarlock_reference.spec.graph import run_graph
from oarlock_reference.spec.profiles import PROFILES
from oarlock_reference.spec.record import as_profile
from oarlock_reference.spec.rules import CALL_RULES, KNOWN_TYPE

_MODULES = [
    import_module(f"{__package__}.ops.{file.stem}")
    for file in Path(__file__).with_name("ops").glob("[a-z]*.py")
]
_RECORDS = [each for module in _MODULES for each in vars(module).values() if type(each) is Operator]
OPERATORS = {each.name: each for each in sorted(_RECORDS, key=lambda each: each.name)}
RULES = {rule.id: rule for rule in CALL_RULES} | {
    rule.id: rule for operator in OPERATORS.values() for rule in operator.rules
}


def run_op(
    type: str, inputs: Any, attrs: Any = None, outputs: Any = None, *, profile: str = "original"
) -> dict[str, Any]:
    """An operator as a Paddle graph holds it: a type, named slots and attributes."""
    profile = as_profile("run_op", profile)
    for operator in OPERATORS.values():
        if operator.has_node(type, attrs) and profile in operator.profiles:
            return run_graph(operator.as_type(type), inputs, attrs, outputs, profile)
    raise KNOWN_TYPE.broken(f"there is no operator {type!r}", "run_op")


class _Backend(SimpleNamespace):
    def __getattr__(self, name: str) -> Any:
        known = any(each.__name__ == name for record in _RECORDS for each in record.functions)
        lacker = f"the profile {self.PROFILE}" if known else "the reference"
        raise AttributeError(f"{lacker} has no {name}")


def for_profile(name: str) -> SimpleNamespace:
    """A backend with the members of this package, less the operators that the profile lacks."""
    profile = as_profile("for_profile", name)
    operators = [operator for operator in OPERATORS.values() if profile in operator.profiles]
    functions = [run_op, *(function for operator in operators for function in operator.functions)]
    return _Backend(
        PROFILE=name,
        PROFILES=PROFILES,
        RULES=RULES,
        for_profile=for_profile,
        **{error: getattr(errors, error) for error in errors.__all__},
        **{function.__name__: partial(function, profile=name) for function in functions},
    )
