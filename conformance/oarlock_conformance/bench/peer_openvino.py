"""OpenVINO models, compiled and with their inputs set beforehand."""

from functools import partial
from typing import Any

import numpy as np

from oarlock_conformance.adapters.openvino import backend as adapter
from oarlock_conformance.adapters.openvino import models
from oarlock_conformance.bench.contenders import Contender
from oarlock_conformance.bench.record import Args, Build
from oarlock_conformance.bench.workloads import BENCHMARKS
from oarlock_conformance.worker.wire import arrays_in

# isort: split
# Only now, since the adapter switches its telemetry off.
import openvino
from openvino.utils.node_factory import NodeFactory

VERSION = models.VERSION
FACTORY = NodeFactory("opset16")


def ways(op: str) -> list[str]:
    return [*BENCHMARKS[op].openvino] or [""] * (op in adapter.MODELS)


def contender(op: str, way: str, args: Args, threads: int) -> Contender:
    build = BENCHMARKS[op].openvino.get(way)
    model, feed = _model(build, args) if build else adapter.MODELS[op](**args)
    request = models.compile_model(model, threads).create_infer_request()
    for name, x in feed.items():
        request.set_tensor(name, openvino.Tensor(x, shared_memory=True))

    def as_arrays(outputs: Any) -> Any:
        return [*outputs.values()] if len(outputs) > 1 else outputs[0]

    call = partial(request.infer, share_outputs=True)
    return Contender(f"openvino {way}".strip(), "recycling peer", call, as_arrays)


def _model(build: Build, args: Args) -> models.FedModel:
    tensors = {f"in{id(array)}": array for array in arrays_in(args)}
    parameters: dict[str, Any] = {}

    def as_output(value: Any) -> Any:
        if isinstance(value, openvino.Output):
            return value
        if (name := f"in{id(value)}") not in tensors:
            return models.constant(np.array(value)).output(0)
        parameter = models.ops.parameter(value.shape, value.dtype, name=name)
        return parameters.setdefault(name, parameter).output(0)

    def node(op_type: str, *inputs: Any, outputs: int = 0, **attributes: Any) -> Any:
        made = FACTORY.create(op_type, [*map(as_output, inputs)], attributes)
        return made.outputs() if outputs else made.output(0)

    result = build(node, *args.values())
    model = openvino.Model(result if isinstance(result, list) else [result], [*parameters.values()])
    return model, {name: tensors[name] for name in parameters}
