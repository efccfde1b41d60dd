"""A model of one node, and a backend's function that runs it."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np

from oarlock_conformance.adapters.openvino import models
from oarlock_conformance.adapters.openvino.models import FedModel
from oarlock_conformance.adapters.sizes import as_one_array

MODELS: dict[str, Callable[..., FedModel]] = {}  # of one output, for the benchmark


def runs(model_of: Callable[..., FedModel]) -> Callable[..., Any]:
    MODELS[model_of.__name__] = model_of
    return wraps(model_of)(lambda **arguments: models.run(*model_of(**arguments))[0])


def model_of_node(make_node: Callable[..., Any], *arguments: Any) -> FedModel:
    """Tensors are fed, and integers and lists of them are constants."""
    arrays = [np.array(each) if isinstance(each, int) else as_one_array(each) for each in arguments]
    graph = models.Graph(x for x, given in zip(arrays, arguments) if isinstance(given, np.ndarray))
    return graph.model(make_node(*map(graph.input, arrays)).outputs())
