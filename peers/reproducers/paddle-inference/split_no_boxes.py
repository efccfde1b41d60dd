"""oneDNN's split refuses an empty tensor.

This script fails on the CPU with python 3.11.7, numpy 2.4.6, paddle 3.3.1.
"""

import numpy as np
import paddle


def run_in_paddle(feed: dict) -> list:
    x = paddle.static.data("x", [0, 4], "float32")
    out = paddle.split(x, 2, 1)
    executor = paddle.static.Executor(paddle.CPUPlace())
    paddle.static.save_inference_model("model", [x], out, executor)
    return executor.run(feed=feed, fetch_list=out if isinstance(out, list) else [out])


def run_converted(model: str, feed: dict) -> list:
    paddle.disable_static()
    predictor = paddle.inference.create_predictor(paddle.inference.Config(model, ""))
    inputs = [paddle.to_tensor(feed[name]) for name in predictor.get_input_names()]
    outputs = predictor.run(inputs)
    try:
        return [tensor.numpy() for tensor in outputs]
    except ValueError as error:
        raise AssertionError("It gave a result that cannot be read") from error


feed = {"x": np.zeros([0, 4], "float32")}
paddle.enable_static()
expected = run_in_paddle(feed)
print("Paddle gives", expected, flush=True)
actual = run_converted("model.json", feed)
print("The converted model gives", actual)
for wanted, found in zip(expected, actual, strict=True):
    assert (found.dtype, found.shape) == (wanted.dtype, wanted.shape)
    assert found.tobytes() == wanted.tobytes()
