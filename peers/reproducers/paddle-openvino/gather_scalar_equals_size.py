"""gather, index_select and embedding do not refuse an index that is out of range.

This script fails on the CPU with python 3.11.7, numpy 2.4.6, openvino 2026.5.1, paddle 3.3.1.
"""

import sys

import numpy as np
import paddle


def run_in_paddle(feed: dict) -> list:
    x = paddle.static.data("x", [3], "float32")
    index = paddle.static.data("index", [], "int64")
    out = paddle.gather(x, index, 0)
    executor = paddle.static.Executor(paddle.CPUPlace())
    paddle.static.save_inference_model("model", [x, index], out, executor)
    return executor.run(feed=feed, fetch_list=out if isinstance(out, list) else [out])


def run_converted(model: str, feed: dict) -> list:
    sys.modules["openvino_telemetry"] = None
    import openvino

    compiled = openvino.compile_model(model, "CPU", {"EXECUTION_MODE_HINT": "ACCURACY"})
    inputs = [openvino.Tensor(feed[port.any_name]) for port in compiled.inputs]
    return list(compiled(inputs).to_tuple())


feed = {"x": np.array([1.0, 2.0, 3.0], "float32"), "index": np.array(3, "int64")}
paddle.enable_static()
with paddle.pir_utils.OldIrGuard(), np.testing.assert_raises(Exception):
    run_in_paddle(feed)
print("Paddle refuses this input", flush=True)
with np.testing.assert_raises(Exception) as refusal:
    print("The converted model gives", run_converted("model.pdmodel", feed))
assert not isinstance(refusal.exception, (AssertionError, MemoryError))
