"""Paddle as the maker of models, and as the measure for them. It has a process of its own."""

import warnings

import paddle

from oarlock_conformance.adapters.paddle.errors import PaddleRefusalError
from oarlock_conformance.adapters.paddle.graph import EARLIER_PROFILE, PROFILE
from oarlock_conformance.adapters.paddle.public import BUILDERS
from oarlock_conformance.models.oracle import cut, describe, run_saved, trace
from oarlock_conformance.models.saving import OverLimitError, run_paddle_model, save, save_graph

__all__ = [
    "EARLIER_PROFILE",
    "PROFILE",
    "cut",
    "describe",
    "run_paddle_model",
    "run_saved",
    "save",
    "save_graph",
    "trace",
]

__version__ = paddle.__version__
OPERATORS = list(BUILDERS)
REFUSALS = (OverLimitError, PaddleRefusalError)

paddle.set_device("cpu")
paddle.disable_signal_handler()
warnings.simplefilter("ignore")  # that a model has no parameters
