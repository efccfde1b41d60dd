"""Finds the failures of a device that are its framework's own."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from oarlock_conformance.cases.case import Case
from oarlock_conformance.faults.symptoms import symptom_of
from oarlock_conformance.run.backend import Backend
from oarlock_conformance.run.judge import is_failure
from oarlock_conformance.run.results import Result
from oarlock_conformance.run.runner import Runner


def mark_inherited(
    runner: Runner, failures: Sequence[Result], case_of: Callable[[str], Case]
) -> None:
    """Raises UsageError if the backend cannot start on the CPU."""
    device = runner.backend
    framework, _, name = device.target.backend.partition(":")
    is_device = name not in ("", "cpu") and not name.endswith(".py")
    if not (failures and is_device) or device.paddle:  # what follows a converter is its setting
        return
    on_cpu = replace(device.target, backend=f"{framework}:cpu", forms=())
    with Backend(on_cpu) as cpu:
        cpu.forms = device.forms
        for result in failures:
            own = Runner(cpu, runner.strict).run(case_of(result.id))
            result.inherited = _is_alike(result, own)


def _is_alike(device: Result, cpu: Result) -> bool:
    """A device that fails in another way, or in one more form, has a fault of its own."""
    failing = {form: kind for form, kind in device.kinds.items() if is_failure(kind)}
    if device.alone or device.verdict != cpu.verdict or not failing.items() <= cpu.kinds.items():
        return False
    if device.verdict == "wrong-result":
        return device.detail == cpu.detail
    return device.verdict == "crash" or symptom_of(device).wording == symptom_of(cpu).wording
