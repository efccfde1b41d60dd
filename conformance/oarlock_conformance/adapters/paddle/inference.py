"""A Paddle model, optimised and run by Paddle Inference with its default settings, on the CPU."""

from __future__ import annotations

from typing import Any

import numpy as np
import paddle
from paddle import inference

from oarlock_conformance.adapters.arrays import as_bfloat16, as_bits
from oarlock_conformance.adapters.errors import DeviceError
from oarlock_conformance.adapters.paddle.errors import PaddleRefusalError, translated

__version__ = paddle.__version__
REFUSALS = (PaddleRefusalError, DeviceError, RuntimeError)  # oneDNN's errors have no category

paddle.set_device("cpu")
paddle.disable_signal_handler()


def run_paddle_model(model: str, feed: dict[str, Any]) -> list[Any]:
    with translated():
        config = inference.Config(model, "")
        config.disable_glog_info()
        predictor = inference.create_predictor(config)
        tensors = [paddle.to_tensor(as_bits(feed[name])) for name in predictor.get_input_names()]
        outputs = [tensor.numpy() for tensor in predictor.run(tensors)]
    return [as_bfloat16(each) if each.dtype == np.uint16 else each for each in outputs]
