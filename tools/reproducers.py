"""Writes a converter's fault as a script for its maintainers, which needs no Oarlock."""

import re
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import numpy as np

from oarlock_conformance.cases.tables import built_in_cases
from oarlock_conformance.run.backend import Backend, Target
from oarlock_conformance.run.models import Model, saved_models
from oarlock_conformance.run.results import BackendInfo, Result
from oarlock_conformance.worker.load import MODEL_MAKER
from oarlock_conformance.worker.offer import MODEL_FORMATS
from oarlock_conformance.worker.wire import Tensor
from tools.peers import Peer

# The body of a function from `model` and `feed` to the outputs, with the adapter's settings.
CONVERTERS = {
    "paddle-onnx": """
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        import paddle2onnx

        exported = paddle2onnx.export(model, "", opset_version=13, optimize_tool=None)
        session = onnxruntime.InferenceSession(exported)
        inputs = {each.name: feed[each.name] for each in session.get_inputs()}
        return session.run(None, inputs)
    """,
    "paddle-openvino": """
        sys.modules["openvino_telemetry"] = None
        import openvino

        compiled = openvino.compile_model(model, "CPU", {"EXECUTION_MODE_HINT": "ACCURACY"})
        inputs = [openvino.Tensor(feed[port.any_name]) for port in compiled.inputs]
        return list(compiled(inputs).to_tuple())
    """,
    "paddle-inference": """
        paddle.disable_static()
        predictor = paddle.inference.create_predictor(paddle.inference.Config(model, ""))
        inputs = [paddle.to_tensor(feed[name]) for name in predictor.get_input_names()]
        outputs = predictor.run(inputs)
        try:
            return [tensor.numpy() for tensor in outputs]
        except ValueError as error:
            raise AssertionError("It gave a result that cannot be read") from error
    """,
}
SCRIPT = '''"""{reason}

{versions}
"""

import os
import sys

import numpy as np
import paddle


def run_in_paddle(feed: dict) -> list:
{source}
    executor = paddle.static.Executor(paddle.CPUPlace())
    paddle.static.save_inference_model("model", [{inputs}], out, executor)
    return executor.run(feed=feed, fetch_list=out if isinstance(out, list) else [out])


def run_converted(model: str, feed: dict) -> list:
{converter}


feed = {feed}
paddle.enable_static()
{check}
'''
MUST_AGREE = """
{guard}expected = run_in_paddle(feed)
print("Paddle gives", expected, flush=True)
actual = run_converted("{model}", feed)
print("The converted model gives", actual)
for wanted, found in zip(expected, actual, strict=True):
    assert (found.dtype, found.shape) == (wanted.dtype, wanted.shape)
    assert found.tobytes() == wanted.tobytes()
"""
MUST_REFUSE = """
with {guard}np.testing.assert_raises(Exception):
    run_in_paddle(feed)
print("Paddle refuses this input", flush=True)
with np.testing.assert_raises(Exception) as refusal:
    print("The converted model gives", run_converted("{model}", feed))
assert not isinstance(refusal.exception, (AssertionError, MemoryError))
"""
OLD_FORMAT = "paddle.pir_utils.OldIrGuard()"


def path_for(peer: Peer, case_id: str) -> Path:
    return peer.reproducers / (re.sub(r"\W+", "_", case_id).strip("_") + ".py")


def write_reproducers(peer: Peer, backend: BackendInfo, results: list[Result]) -> None:
    """One for each of these failures, in place of those that the peer had."""
    cases, scripts = {case.id: case for case in built_in_cases()}, {}
    with Backend(Target(MODEL_MAKER, str(peer.python))) as paddle:
        for result in results:
            with tempfile.TemporaryDirectory() as folder:
                models = saved_models(paddle, cases[result.id], MODEL_FORMATS, Path(folder))
                model = next(each for each in models if each.form == result.form)
            assert isinstance(model, Model)
            scripts[path_for(peer, result.id)] = _script(backend, result, model)
    peer.reproducers.mkdir(parents=True, exist_ok=True)
    for path in peer.reproducers.glob("*.py"):
        path.unlink()
    for path, text in scripts.items():
        path.write_text(text, "utf-8")
    for action in (["format"], ["check", "--fix"], ["format"]):  # it drops the unused imports
        subprocess.run([sys.executable, "-m", "ruff", *action, "-q", peer.reproducers], check=True)


def _script(backend: BackendInfo, result: Result, model: Model) -> str:
    is_old = model.path.suffix == ".pdmodel"
    if result.rule:
        check = MUST_REFUSE.format(guard=f"{OLD_FORMAT}, " * is_old, model=model.path.name)
    else:
        check = MUST_AGREE.format(guard=f"with {OLD_FORMAT}:\n    " * is_old, model=model.path.name)
    versions = ", ".join(f"{name} {version}" for name, version in backend.versions.items())
    feed = ", ".join(f'"{name}": {_literal(tensor)}' for name, tensor in model.feed.items())
    return SCRIPT.format(
        reason=textwrap.fill(result.known or "", 96),
        versions=textwrap.fill(f"This script fails on the CPU with {versions}.", 96),
        source=textwrap.indent(model.source, "    "),
        inputs=", ".join(model.feed),
        converter=textwrap.indent(textwrap.dedent(CONVERTERS[backend.name]).strip(), "    "),
        feed=f"{{{feed}}}",
        check=check.strip(),
    )


def _literal(tensor: Tensor) -> str:
    if not tensor.size:
        return f'np.zeros({list(tensor.shape)}, "{tensor.dtype}")'
    if not np.isfinite(tensor).all():  # a NaN's payload has no other spelling
        return f'{_literal(tensor.view(f"u{tensor.itemsize}"))}.view("{tensor.dtype}")'
    return f'np.array({tensor.tolist()}, "{tensor.dtype}")'
