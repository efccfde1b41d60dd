"""tile does not refuse a negative repeat that is an input, and two of them crash it.

This script fails on the CPU with python 3.11.7, numpy 2.4.6, openvino 2026.5.1, paddle 3.3.1.
"""

import sys

import numpy as np
import paddle


def run_in_paddle(feed: dict) -> list:
    x = paddle.static.data("x", [2], "float32")
    repeat_times = paddle.static.data("repeat_times", [1], "int32")
    out = paddle.tile(x, repeat_times)
    executor = paddle.static.Executor(paddle.CPUPlace())
    paddle.static.save_inference_model("model", [x, repeat_times], out, executor)
    return executor.run(feed=feed, fetch_list=out if isinstance(out, list) else [out])


def run_converted(model: str, feed: dict) -> list:
    sys.modules["openvino_telemetry"] = None
    import openvino

    compiled = openvino.compile_model(model, "CPU", {"EXECUTION_MODE_HINT": "ACCURACY"})
    inputs = [openvino.Tensor(feed[port.any_name]) for port in compiled.inputs]
    return list(compiled(inputs).to_tuple())


feed = {"x": np.array([1.0, 2.0], "float32"), "repeat_times": np.array([-1], "int32")}
paddle.enable_static()
with paddle.pir_utils.OldIrGuard(), np.testing.assert_raises(Exception):
    run_in_paddle(feed)
print("Paddle refuses this input", flush=True)
with np.testing.assert_raises(Exception) as refusal:
    print("The converted model gives", run_converted("model.pdmodel", feed))
assert not isinstance(refusal.exception, (AssertionError, MemoryError))
