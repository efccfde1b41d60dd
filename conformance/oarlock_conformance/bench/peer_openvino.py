"""OpenVINO models, compiled and with their inputs set beforehand."""

from functools import partial
from typing import Any

from oarlock_conformance.adapters.openvino import backend as adapter
from oarlock_conformance.adapters.openvino import models
from oarlock_conformance.bench.contenders import Contender
from oarlock_conformance.bench.record import Args, Build
from oarlock_conformance.bench.workloads import BENCHMARKS
from oarlock_conformance.worker.slots import as_list
from oarlock_conformance.worker.wire import arrays_in

# isort: split
# Only now, since the adapter switches its telemetry off.
import openvino

VERSION = models.VERSION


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
    graph = models.Graph(arrays_in(args))
    result = build(graph.node, *args.values())
    return graph.model(as_list(result))
