"""How a script gets a converter's model."""

from pathlib import Path

from oarlock_conformance.reproducers.callers import Caller
from oarlock_conformance.reproducers.layout import as_comment, indented
from oarlock_conformance.run.models import Model


def new_path(caller: Caller, suffix: str) -> str:
    caller.script.add_import("import tempfile")
    return f'model = tempfile.mkdtemp() + "/model{suffix}"'


def unpacking(caller: Caller, file: Path) -> list[str]:
    caller.script.add_import("from pathlib import Path")
    content = caller.literals.packed(file.read_bytes())
    return [new_path(caller, file.suffix), f"Path(model).write_bytes({content})"]


def saving(caller: Caller, model: Model) -> list[str]:
    """Statements that set `model` to the path of its file."""
    paddle = caller.backend.model_maker()
    if caller.backend.target.paddle_python:  # Paddle is not beside the converter
        source = ["# Paddle saved the model from this:", *map(as_comment, model.source.split("\n"))]
        return [*source, *unpacking(caller, model.path)]
    caller.script.add_import("import paddle")
    is_paddle_2 = paddle.greeting.version.startswith("2.")
    guards = ["paddle.pir_utils.OldIrGuard()"] * (
        model.path.suffix == ".pdmodel" and not is_paddle_2
    )
    guards.append("paddle.static.program_guard(paddle.static.Program(), paddle.static.Program())")
    body = [
        model.source,
        "paddle.scale = lambda x, *_, **__: x  # or saving would append one" * is_paddle_2,
        "executor = paddle.static.Executor(paddle.CPUPlace())",
        f'prefix = model.removesuffix("{model.path.suffix}")',
        f"paddle.static.save_inference_model(prefix, [{', '.join(model.feed)}], out, executor)",
    ]
    return [
        new_path(caller, model.path.suffix),
        "paddle.enable_static()",
        f"with {', '.join(guards)}:",
        indented(body),
        "paddle.disable_static()",
    ]
