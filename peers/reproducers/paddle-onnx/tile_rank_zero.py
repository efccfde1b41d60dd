"""tile is refused if it has more repeats than x has axes, or none for a scalar. Repeats that are
an input must be one for each axis.

This script fails on the CPU with python 3.11.7, numpy 2.4.6, paddle2onnx 2.1.0, onnx 1.17.0,
onnxruntime 1.32.0, opset 13, paddle 3.3.1.
"""

import os

import numpy as np
import paddle


def run_in_paddle(feed: dict) -> list:
    x = paddle.static.data("x", [], "float32")
    out = paddle.tile(x, [])
    executor = paddle.static.Executor(paddle.CPUPlace())
    paddle.static.save_inference_model("model", [x], out, executor)
    return executor.run(feed=feed, fetch_list=out if isinstance(out, list) else [out])


def run_converted(model: str, feed: dict) -> list:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime
    import paddle2onnx

    exported = paddle2onnx.export(model, "", opset_version=13, optimize_tool=None)
    session = onnxruntime.InferenceSession(exported)
    inputs = {each.name: feed[each.name] for each in session.get_inputs()}
    return session.run(None, inputs)


feed = {"x": np.array(7.0, "float32")}
paddle.enable_static()
expected = run_in_paddle(feed)
print("Paddle gives", expected, flush=True)
actual = run_converted("model.json", feed)
print("The converted model gives", actual)
for wanted, found in zip(expected, actual, strict=True):
    assert (found.dtype, found.shape) == (wanted.dtype, wanted.shape)
    assert found.tobytes() == wanted.tobytes()
