"""One-node OpenVINO models, compiled and with their inputs set beforehand."""

from collections.abc import Iterator
from functools import partial

from oarlock_conformance.adapters import _openvino, openvino
from oarlock_conformance.bench.contenders import Contender
from oarlock_conformance.bench.record import Args

VERSION = _openvino.VERSION


def contenders(op: str, args: Args, threads: int) -> Iterator[Contender]:
    if op in openvino.MODELS:
        model, feed = openvino.MODELS[op](**args)
        request = _openvino.compile_model(model, threads).create_infer_request()
        for name, x in feed.items():
            request.set_tensor(name, _openvino.tensor_of(x))
        call = partial(request.infer, share_outputs=True)
        yield Contender("openvino", "recycling peer", call, lambda outputs: outputs[0])
