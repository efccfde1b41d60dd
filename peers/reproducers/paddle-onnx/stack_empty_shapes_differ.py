"""stack of dynamic inputs accepts an empty one of another shape, and may return uninitialised
memory.

This script fails on the CPU with python 3.11.7, numpy 2.4.6, paddle2onnx 2.1.0, onnx 1.17.0,
onnxruntime 1.32.0, opset 13, paddle 3.3.1.
"""

import os

import numpy as np
import paddle


def run_in_paddle(feed: dict) -> list:
    xs = paddle.static.data("xs", [-1, -1], "float32")
    xs_1 = paddle.static.data("xs_1", [-1, -1], "float32")
    out = paddle.stack([xs, xs_1], 0)
    executor = paddle.static.Executor(paddle.CPUPlace())
    paddle.static.save_inference_model("model", [xs, xs_1], out, executor)
    return executor.run(feed=feed, fetch_list=out if isinstance(out, list) else [out])


def run_converted(model: str, feed: dict) -> list:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime
    import paddle2onnx

    exported = paddle2onnx.export(model, "", opset_version=13, optimize_tool=None)
    session = onnxruntime.InferenceSession(exported)
    inputs = {each.name: feed[each.name] for each in session.get_inputs()}
    return session.run(None, inputs)


feed = {"xs": np.zeros([0, 2], "float32"), "xs_1": np.zeros([0, 3], "float32")}
paddle.enable_static()
with np.testing.assert_raises(Exception):
    run_in_paddle(feed)
print("Paddle refuses this input", flush=True)
with np.testing.assert_raises(Exception) as refusal:
    print("The converted model gives", run_converted("model.json", feed))
assert not isinstance(refusal.exception, (AssertionError, MemoryError))
