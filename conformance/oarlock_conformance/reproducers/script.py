"""The script for a fault of `check` or `fuzz`, from its smallest case."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from oarlock_conformance.cases.case import GRAPH, Case, Expectation
from oarlock_conformance.cases.outputs import flat_outputs
from oarlock_conformance.cases.plainest import plainest_case
from oarlock_conformance.cases.records import own_arguments
from oarlock_conformance.cases.writes import Freedom
from oarlock_conformance.files import UsageError
from oarlock_conformance.reproducers.callers import HELPERS, Call, caller_for
from oarlock_conformance.reproducers.layout import function, indented, laid_out
from oarlock_conformance.reproducers.models import saving
from oarlock_conformance.reproducers.standalone import PACKAGE
from oarlock_conformance.run.freedoms import freedom_of
from oarlock_conformance.run.models import Model, PaddleFailedError, saved_models
from oarlock_conformance.run.results import Fault
from oarlock_conformance.run.runner import Runner
from oarlock_conformance.run.trial import LEFT_DEAD, UNPROVEN
from oarlock_conformance.worker.wire import decode, encode
from oarlock_reference import RULES

MAX_EARLIER = 200  # cases in a script


def script_for(fault: Fault, runner: Runner, case_of: Callable[[str], Case]) -> str | UsageError:
    """Or why there is none."""
    first = fault.results[0]
    case, earlier = case_of(first.id), first.needs or first.suspects[-MAX_EARLIER:]
    writer, before = _Writer(runner, fault), [*map(case_of, earlier)]
    remarks = [f"The case is {case.id}. {case.why}"]
    if first.detail.startswith((UNPROVEN, LEFT_DEAD)):
        before += [case] * first.detail.startswith(LEFT_DEAD)
        case = plainest_case(case.op, as_node=case.call == "run_op" and not runner.backend.paddle)
    if first.alone and not first.needs:
        remarks.append("It did not recur alone, nor after the earlier cases. This script may pass.")
    try:
        return laid_out(
            fault, runner.info(), writer.caller, remarks, writer.functions(before, case)
        )
    except (UsageError, PaddleFailedError) as error:
        return UsageError(f"{first.title} has no script: {error}")


class _Writer:
    def __init__(self, runner: Runner, fault: Fault) -> None:
        self._backend, self._strict, self._first = runner.backend, runner.strict, fault.results[0]
        self.caller = caller_for(runner.backend)
        self._take, self._literals = self.caller.script.take, self.caller.literals

    def functions(self, before: list[Case], case: Case) -> list[str]:
        functions: list[str] = []
        lines: list[str] = []
        forms: list[str | None] = [*self._backend.forms] or [None]
        for earlier in before:
            for form in self._backend.model_forms if self._is_model(earlier) else forms:
                if made := self._call(earlier, form):
                    name = f"earlier_call_{len(functions) + 1}"
                    functions.append(function(name, [*self._setting(made), made.expression]))
                    lines += ["with suppress(Exception):", f"    {name}()"]
                    self.caller.script.add_import("from contextlib import suppress")
        # The plainest call need not have the form of the case that stands for it.
        forms = [self._first.form, *forms]
        if not (call := next(filter(None, (self._call(case, form) for form in forms)), None)):
            raise UsageError("Paddle does not save its model again")
        if case.before is not None and not call.holds_first:
            earlier = msgspec.structs.replace(case, args=case.before, before=None)
            if made := self._call(earlier, self._first.form):
                held = ", ".join(f"{name}={name}" for name in made.variables)
                body = f"return {made.expression}"
                if self._first.verdict == "changed-input":
                    kept = self._take("worker.watching", "Kept")
                    body = f"return {kept}(dict({held}), {made.expression})"
                functions.append(function("first_call", [*self._setting(made), body]))
                lines.append("first = first_call()")
        lines += [*self._setting(call), *self._judging(self._backend.widened(case), call)]
        return [function("main", lines), *functions]

    def _is_model(self, case: Case) -> bool:
        return bool(self._backend.paddle) or case.call == GRAPH

    def _call(self, case: Case, form: str | None) -> Call | None:
        if not self._is_model(case):
            return self.caller.call(case, form)
        if form not in self._backend.model_forms:
            return None
        paddle = self._backend.model_maker()
        with tempfile.TemporaryDirectory(prefix="oarlock-") as folder:
            model = next(saved_models(paddle, case, [form or ""], Path(folder)), None)
            if not isinstance(model, Model):
                return None
            lines = saving(self.caller, model)
        outputs_of = self._take(HELPERS, "outputs_of")
        if (
            model.before
            and model.before.path == model.path
            and self._first.verdict != "changed-input"
        ):
            first_feed = self._literals.of(encode(model.before.feed))
            lines += [f"run = {self.caller.model_loader()}(model)", f"run({first_feed})"]
            return Call(
                {"feed": encode(model.feed)}, f"{outputs_of}(run(feed))", "\n".join(lines), True
            )
        outputs = f"{outputs_of}({self.caller.model_call()})"
        return Call({"feed": encode(model.feed)}, outputs, "\n".join(lines))

    def _setting(self, call: Call) -> list[str]:
        self._literals.shared.clear()
        sources = {name: self._literals.of(value) for name, value in call.variables.items()}
        variables = self._literals.shared | sources
        return [call.before, *(f"{name} = {source}" for name, source in variables.items())]

    def _judging(self, case: Case, call: Call) -> list[str]:
        expected = case.expect[self._backend.profile]
        if self._strict:
            expected = Expectation("required", expected.outcomes[:1])
        keeping, kept = self._unchanged(case, call)
        lines = [*keeping, *self._freedom_setting(case)]
        attempt = [f"actual = {self._sampled(case, call.expression)}"]
        if self._first.verdict == "broken":  # a lack of memory comes in the class of a refusal
            attempt = [
                f"with {self._take('adapters.errors', 'memory_errors')}():",
                indented(attempt),
            ]
        if expected.level == "safety" or any(each.error for each in expected.outcomes):
            handling = [
                'print("It refuses:", error)',
                *self._right_refusal(expected),
                *kept,
                "return",
            ]
            refusals = self.caller.refusals()
            attempt = [
                "try:",
                indented(attempt),
                f"except {refusals} as error:",
                indented(handling),
            ]
        lines += [*attempt, 'print("It gives", actual)', *kept]
        results = [each.result for each in expected.outcomes if not each.error]
        if not results:
            rule = RULES[expected.outcomes[0].error or ""]
            return [
                *lines,
                f"raise AssertionError({f'it must refuse this input: {rule.statement}'!a})",
            ]
        names = ["expected", *(f"also_right_{number}" for number in range(1, len(results)))]
        lines += [f"{name} = {self._result(case, each)}" for name, each in zip(names, results)]
        is_right = " or ".join(self._is_right(case, *pair) for pair in zip(names, results))
        return [*lines, f'assert {is_right}, f"it should give {{expected!r}}"']

    def _sampled(self, case: Case, expression: str) -> str:
        if (case.sample is None and case.samples is None) or self._backend.target.command:
            return expression
        request = {"sample": case.sample} if case.samples is None else {"samples": case.samples}
        return f"{self._take('worker.serve', '_as_asked')}({expression}, {request})"

    def _right_refusal(self, expected: Expectation) -> list[str]:
        lines = []
        if self._first.verdict == "broken":
            lines.append("assert not isinstance(error, (MemoryError, RecursionError))")
        if self._first.verdict == "crash" and "the device failed" in self._first.detail:
            lines.append(f"assert not ({self.caller.has_category('External')})")
        if self._first.verdict == "wrong-error" and (
            errors := [e for e in expected.outcomes if e.error]
        ):
            tests = dict.fromkeys(self.caller.has_category(each.category or "") for each in errors)
            lines.append(f'assert {" or ".join(tests)}, "the error is of another category"')
            lines += [f"assert error.rule == {errors[0].error!a}"] * self._strict
        return lines

    def _unchanged(self, case: Case, call: Call) -> tuple[list[str], list[str]]:
        """The statements before the call, and after it."""
        if self._first.verdict != "changed-input":
            return [], []
        message = ', "the call changed what is not its own"'
        if "the earlier call's" in self._first.detail and not self._backend.target.command:
            return [], [f"assert not first.changed(){message}"]
        if "the memory around" in self._first.detail and call.variables:
            held = ", ".join(f"{name}={name}" for name in call.variables)
            watching = f"around = {self._take('worker.watching', 'Surroundings')}(dict({held}))"
            return [watching], [f"assert not around.changed(){message}"]
        allowed = ["out"] if self._strict else case.may_overwrite
        names = [name for name in call.variables or case.args if name not in allowed]
        if test := self.caller.is_unchanged(allowed):
            return [], [f'assert {test}, "the call changed an argument"']
        self.caller.script.add_import("import copy")
        listed = f"[{', '.join(names)}]"
        test = f"{self._take(HELPERS, 'same')}(before, {listed})"
        return [f"before = copy.deepcopy({listed})"], [
            f'assert {test}, "the call changed an argument"'
        ]

    def _result(self, case: Case, result: Any) -> str:
        if self._is_model(case):
            result = encode(list(flat_outputs(case.op, decode(result))))
        return self._literals.of(result)

    def _freedom(self, case: Case) -> tuple[str, str, Any] | None:
        """The function that allows other results, and the name and value of its first argument."""
        allows = freedom_of(case.op, self._strict)
        has_result = any(not each.error for each in case.expect[self._backend.profile].outcomes)
        if not (allows and has_result) or case.large or case.call == GRAPH:
            return None
        arguments = own_arguments(case.op, decode({"map": case.args}))
        if isinstance(allows, Freedom):  # finding the writes may take the reference
            writes = tuple(allows.writes_of(arguments))
            return self._take("cases.writes", "writes_allow"), "writes", writes
        module = allows.__module__.removeprefix(f"{PACKAGE}.")
        return (
            self._take(module, allows.__name__),
            "arguments",
            arguments | {"profile": self._backend.profile},
        )

    def _freedom_setting(self, case: Case) -> list[str]:
        """A copy, since the call may change its own."""
        if not (freedom := self._freedom(case)):
            return []
        _, name, value = freedom
        return [f"{name} = {self._literals.of(encode(value))}"]

    def _is_right(self, case: Case, name: str, result: Any) -> str:
        is_one = isinstance(result, dict) and "hex" in result and not self._is_model(case)
        same = self._take(HELPERS, "same_tensor" if is_one else "same")
        if not (freedom := self._freedom(case)):
            return f"{same}({name}, actual)"
        flat = self._take(HELPERS, "tensors_of")
        allows, given, _ = freedom
        is_free = f"{allows}({given}, {flat}({name}), {flat}(actual))"
        return f"{same}({name}, actual) or ({same}({name}, actual, in_values=False) and {is_free})"
