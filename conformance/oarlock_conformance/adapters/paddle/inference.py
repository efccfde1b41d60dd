"""A Paddle model, optimised and run by Paddle Inference with its default settings, on the CPU."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import paddle
from paddle import inference

from oarlock_conformance.adapters.arrays import as_bfloat16, as_bits
from oarlock_conformance.adapters.converters import parameters_of
from oarlock_conformance.adapters.errors import DeviceError
from oarlock_conformance.adapters.paddle.errors import (
    PaddleRefusalError,
    reading_results,
    translated,
)

__version__ = paddle.__version__
REFUSALS = (PaddleRefusalError, DeviceError, RuntimeError)  # oneDNN's errors have no category

paddle.set_device("cpu")
paddle.disable_signal_handler()


def load_paddle_model(model: str) -> Callable[[dict[str, Any]], list[Any]]:
    with translated():
        config = inference.Config(model, parameters_of(model))
        config.disable_glog_info()
        predictor = inference.create_predictor(config)

    def run_on(feed: dict[str, Any]) -> list[Any]:
        with translated():
            names = predictor.get_input_names()
            tensors = predictor.run([paddle.to_tensor(as_bits(feed[name])) for name in names])
        with reading_results():
            outputs = [tensor.numpy() for tensor in tensors]
        return [as_bfloat16(each) if each.dtype == np.uint16 else each for each in outputs]

    return run_on


def run_paddle_model(model: str, feed: dict[str, Any]) -> list[Any]:
    return load_paddle_model(model)(feed)
