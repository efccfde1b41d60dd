"""set_value accepts a value that does not broadcast to the slice.

This script fails on the CPU with python 3.11.7, numpy 2.4.6, paddle2onnx 2.1.0, onnx 1.17.0,
onnxruntime 1.32.0, opset 13, paddle 3.3.1.
"""

import os

import numpy as np
import paddle


def run_in_paddle(feed: dict) -> list:
    x = paddle.static.data("x", [4], "float32")
    value = paddle.static.data("value", [3], "int32")
    out = paddle.static.setitem(x, np.s_[:], value)
    executor = paddle.static.Executor(paddle.CPUPlace())
    paddle.static.save_inference_model("model", [x, value], out, executor)
    return executor.run(feed=feed, fetch_list=out if isinstance(out, list) else [out])


def run_converted(model: str, feed: dict) -> list:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime
    import paddle2onnx

    exported = paddle2onnx.export(model, "", opset_version=13, optimize_tool=None)
    session = onnxruntime.InferenceSession(exported)
    inputs = {each.name: feed[each.name] for each in session.get_inputs()}
    return session.run(None, inputs)


feed = {"x": np.array([0.0, 1.0, 2.0, 3.0], "float32"), "value": np.array([1, 2, 3], "int32")}
paddle.enable_static()
with np.testing.assert_raises(Exception):
    run_in_paddle(feed)
print("Paddle refuses this input", flush=True)
with np.testing.assert_raises(Exception) as refusal:
    print("The converted model gives", run_converted("model.json", feed))
assert not isinstance(refusal.exception, (AssertionError, MemoryError))
