"""How a script reaches each sort of backend."""

import shlex
import sys
from pathlib import Path
from typing import Any, NamedTuple

from oarlock_conformance.cases.case import Case
from oarlock_conformance.files import UsageError
from oarlock_conformance.reproducers.literals import Literals
from oarlock_conformance.reproducers.standalone import PACKAGE, Standalone
from oarlock_conformance.run.backend import Backend
from oarlock_conformance.run.protocol import requests_for
from oarlock_conformance.worker.load import ADAPTERS, OURS
from oarlock_conformance.worker.offer import LOAD_MODEL, RUN_MODEL
from oarlock_conformance.worker.wire import encode, tensors_in

HELPERS = "reproducers.helpers"
READING_RESULTS = """
@contextmanager
def reading_results():
    try:
        yield
    except Exception as error:
        raise AssertionError("the call returned, but its result cannot be read") from error
"""


class Call(NamedTuple):
    variables: dict[str, Any]  # on the wire
    expression: str
    before: str = ""  # statements
    holds_first: bool = False  # whether those make the first of a case's two calls


class Caller:
    """For a module or a file of the user's."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.name, _, self.device = backend.target.backend.partition(":")
        self.script = Standalone(self._replacements())
        self.literals = Literals(self.script)

    def _replacements(self) -> dict[str, str]:
        return {}

    def setup(self) -> list[str]:
        """Statements at the top of the script."""
        target = self.backend.target
        if target.backend.endswith(".py"):
            lines, device = self._loading(Path(target.backend).resolve()), ""
        else:
            self.script.add_import("import importlib")
            lines = [] if target.is_ours else self._searching(Path.cwd())
            lines.append(f"backend = importlib.import_module({OURS.get(self.name, self.name)!a})")
            device = self.device
        lines += [f"backend.use_device({device!a})"] if device else []
        if target.profile:
            lines += ['if hasattr(backend, "for_profile"):']
            lines += [f"    backend = backend.for_profile({target.profile!a})"]
        return lines

    def refusals(self) -> str:
        return f"{self.script.take(HELPERS, 'refusals_of')}(backend)"

    def has_category(self, category: str) -> str:
        return f'getattr(error, "category", None) == {category!a}'

    def is_unchanged(self, allowed: list[str]) -> str | None:
        """If the backend says so itself."""
        return None

    def call(self, case: Case, form: str | None) -> Call:
        before = f"backend.use_form({form!a})" if form else ""
        return Call(case.args, f"backend.{case.call}({_keywords(case)})", before)

    def model_call(self) -> str:
        """With the variables `model` and `feed`."""
        if self.backend.paddle:
            return f"backend.{RUN_MODEL}(model, feed)"
        return f"{self.model_loader()}(model)(feed)"

    def model_loader(self) -> str:
        if self.backend.greeting.keeps_models:
            return f"backend.{LOAD_MODEL}"
        return f"(lambda model: lambda feed: backend.{RUN_MODEL}(model, feed))"

    def _searching(self, folder: Path) -> list[str]:
        self.script.add_import("import sys")
        return [f"sys.path.insert(0, {str(folder)!a})"]

    def _loading(self, file: Path) -> list[str]:
        if file.stem.isidentifier() and file.stem not in {*sys.stdlib_module_names, *ADAPTERS}:
            return [*self._searching(file.parent), f"backend = __import__({file.stem!a})"]
        self.script.add_import("from pathlib import Path")
        return [f"backend = {self.script.take('worker.load', 'load_file')}(Path({str(file)!a}))"]


class _Program(Caller):
    """For one that speaks the protocol."""

    def setup(self) -> list[str]:
        self.script.add_import("import os")
        command = shlex.split(self.backend.target.command or "")
        program = self.script.take(HELPERS, "Program")
        return [f"os.chdir({str(Path.cwd())!a})", f"backend = {program}({command!a})"]

    def refusals(self) -> str:
        return self.script.take(HELPERS, "Refusal")

    def is_unchanged(self, allowed: list[str]) -> str:
        return f"set(backend.changed) <= set({allowed!a})"

    def call(self, case: Case, form: str | None) -> Call:
        *first, request = requests_for(case, form)
        lines = [*(f"backend.ask({each!a})" for each in first), f"request = {request!a}"]
        return Call({}, "backend.ask(request)", "\n".join(lines), holds_first=True)

    def model_call(self) -> str:
        args = f'{{"model": model, "feed": {self.script.take("worker.wire", "encode")}(feed)}}'
        return f'backend.ask({{"call": "{RUN_MODEL}", "args": {args}}})'

    def model_loader(self) -> str:
        return f"(lambda model: lambda feed: {self.model_call()})"


class _Adapter(Caller):
    @property
    def _module(self) -> str:
        return ADAPTERS[self.name][0]

    def _replacements(self) -> dict[str, str]:
        versions = self.backend.greeting.versions
        return {
            "_opset": f"_opset = {int(versions.get('opset', 0))}",
            "reading_results": READING_RESULTS,
        }

    def setup(self) -> list[str]:
        return []

    def refusals(self) -> str:
        if "paddle" in self._module:  # it raises each category as another class
            return "(ValueError, RuntimeError, OSError, IndexError, TypeError)"
        return self.script.take(self._module, "REFUSALS")

    def has_category(self, category: str) -> str:
        return f"{category!a} in str(error)"

    def call(self, case: Case, form: str | None) -> Call:
        return Call(case.args, f"{self._function(case, self._module)}({_keywords(case)})")

    def model_call(self) -> str:
        return f"{self.model_loader()}(model)(feed)"

    def model_loader(self) -> str:
        return self.script.take(self._module, LOAD_MODEL)

    def _function(self, case: Case, module: str) -> str:
        """Under a name that hides no builtin, as `slice` would."""
        return self.script.take(
            self.script.holder_of(module, case.call), case.call, alias=f"run_{case.call}"
        )


class _Torch(_Adapter):
    def _replacements(self) -> dict[str, str]:
        return {"_device": f"_device = torch.device({self.device or 'cpu'!a})"}

    def call(self, case: Case, form: str | None) -> Call:
        caller = self.script.take("adapters.torch.calls", "call_with_tensors")
        return Call(
            case.args, f"{caller}({self._function(case, self._module)}, dict({_keywords(case)}))"
        )


class _Paddle(_Adapter):
    def _replacements(self) -> dict[str, str]:
        return super()._replacements() | {"_device": f"_device = {self.device or 'cpu'!a}"}

    def setup(self) -> list[str]:
        self.script.add_import("import paddle")
        no_fallback = 'paddle.set_flags({"FLAGS_enable_api_kernel_fallback": False})'
        return [
            f"paddle.set_device({self.device or 'cpu'!a})",
            *[no_fallback] * bool(self.backend.greeting.forms),
        ]

    def call(self, case: Case, form: str | None) -> Call:
        """Only Paddle's side knows which way the call takes to the kernel."""
        args = {"call": case.call, "arguments": {"map": case.args}}
        request = {"call": "recipe", "args": args} | ({"form": form} if form else {})
        reply = self.backend.send(case.id, request)
        if reply.status in (
            "crash",
            "timeout",
        ):  # in a gradient's forward pass, the one thing it runs
            reply = self.backend.send(case.id, request | {"args": args | {"dies_forward": True}})
        if reply.status != "result":
            raise UsageError(f"Paddle does not say how it makes the call: {reply.message}")
        recipe, calls = reply.value, "adapters.paddle.calls"
        if recipe["way"] == "plain":
            return super().call(case, form)
        if recipe["way"] == "program":
            return self._in_program(case, recipe, as_pir=form == "pir")
        function = self._function(case, recipe["module"].removeprefix(f"{PACKAGE}."))
        arguments = f"dict({_keywords(case)})"
        if recipe["way"] == "eager":
            return Call(
                case.args, f"{self.script.take(calls, 'call_eagerly')}({function}, {arguments})"
            )
        names, wanted = recipe["leaves"]
        autograd = f"{self.script.take(calls, 'Autograd')}({arguments}, {names!a}, {wanted!a})"
        return Call(case.args, f"{autograd}.forward({function}).backward()")

    def model_loader(self) -> str:
        saved, place = (
            self.script.take("adapters.paddle.saved", "SavedModel"),
            self.script.take("adapters.paddle.device", "place"),
        )
        return f"(lambda model: {saved}(model, {place}()).run_with_empties)"

    def _in_program(self, case: Case, recipe: dict[str, Any], as_pir: bool) -> Call:
        take, node = self.script.take, recipe["node"]
        variables = {name: encode(node[name]) for name in ("inputs", "attrs", "outputs")}
        shared = [each for each in tensors_in(case.args) if "object" in each]
        for tensor in tensors_in(variables):  # the reply does not say which are one
            tensor.update(next((each for each in shared if tensor.items() <= each.items()), {}))
        made = f"{take('adapters.paddle.slots', 'Node')}({node['type']!a}, inputs, attrs, outputs)"
        run_node = take("adapters.paddle.calls", "run_node")
        run = f"{run_node}({made}, {recipe['returned']!a}, as_pir={as_pir})"
        if case.call != "run_op":
            run = f"{take('adapters.paddle.calls', 'one_or_all')}({run}.values())"
        return Call(variables, run)


def caller_for(backend: Backend) -> Caller:
    name = backend.target.backend.partition(":")[0]
    if backend.target.command is not None:
        return _Program(backend)
    if name not in ADAPTERS or backend.target.backend.endswith(".py"):
        return Caller(backend)
    return {"torch": _Torch, "paddle": _Paddle}.get(name, _Adapter)(backend)


def _keywords(case: Case) -> str:
    return ", ".join(f"{name}={name}" for name in case.args)
